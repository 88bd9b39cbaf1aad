import pytest
from hypothesis import given
from hypothesis import strategies as st

from grb_assets.sources.names import burst_within, is_key, lake_key, resolve

KNOWN = ["GRB060418", "GRB060904A", "GRB060904B", "GRB130427A"]


@pytest.mark.parametrize("typed", ["060418", "GRB 060418", "grb060418a", " GRB_060418 ", "60418", "GRB 060418 A"])
def test_spellings_of_one_burst(typed):
    assert resolve([typed], KNOWN) == (["GRB060418"], [])


def test_letters_tell_bursts_apart():
    assert resolve(["060904b", "060904", "130427"], KNOWN)[0] == ["GRB060904B", "GRB060904A", "GRB130427A"]


def test_unknown_name_gets_the_nearest():
    found, (error,) = resolve(["060419", "060418"], KNOWN)
    assert found == ["GRB060418"]
    assert "'060419'; nearest: GRB060418" in str(error)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("GRB111209Axrtlc.txt", "GRB111209A"),
        ("GRB091127xrtlc.txt", "GRB091127"),
        ("GRB_130408A_3.758.data", "GRB130408A"),
        ("grb050502b.qdp", "GRB050502B"),
        ("061006_raw.txt", "GRB061006"),
        ("case0001.qdp", None),
        ("20240101.csv", None),
    ],
)
def test_burst_in_a_file_name(text, name):
    assert burst_within(text) == name


@given(st.text() | st.text("./\\a ", max_size=12))
def test_no_name_leaves_the_lake(text):
    key = lake_key(text)
    assert is_key(key)
    assert "/" not in key and "\\" not in key and not key.startswith(".")
