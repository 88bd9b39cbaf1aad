import pytest

from grb_assets.curves.plateau.window import Window
from grb_assets.errors import InputError
from grb_assets.pipeline.bursts import overrides
from grb_assets.sources import simulator
from grb_assets_tests.helpers import FAULTS, grb, name_of, process, sql

WINDOWS = (
    "SELECT window_source, round(t_start_s), len(flare_start_s) FROM plateau_fits WHERE model = 'bpl' ORDER BY grb"
)


def test_overrides_win_and_survive_a_changed_curve(env, mirror):
    names = [name_of(1), name_of(2)]
    process(env, names)
    automatic = sql(env.lake, WINDOWS)
    (env.lake.root / "overrides.csv").write_text(
        "\ufeffGRB;t_start_s;t_end_s;flares\r\n600102;700,2;;2e3:3e3 5e3:6e3\r\n"
    )
    for rows in (None, 140):
        mirror.write(1, rows)
        process(env, names)
        assert sql(env.lake, WINDOWS) == [("user", 700, 2), automatic[1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grb,start\n600102,5", "got start"),
        ("grb,t_start_s,t_end_s\n600102,500,100", "line 2: expected an interval"),
        ((FAULTS / "overrides_thousands.csv").read_text(), "line 2: .*'1.400', which is ambiguous"),
        ("# Times are in ks\ngrb,t_start_s\n600102,5", "expected times in seconds"),
        ("grb;flares\n600102;1.200:2.500", "line 2: .*ambiguous"),
        ("grb,verdict\n600102,maybe", "line 2: expected the verdict"),
        ("grb,z\n600102,-1", "line 2: expected a z"),
        ("grb,flares\n600102,100-200", "line 2: expected flares such as"),
        ("grb,t_start_s\n600102,5\nGRB600102A,6", "line 3: GRB600102A stands twice"),
    ],
)
def test_a_bad_table_stops_the_run(env, text, message):
    (env.lake.root / "overrides.csv").write_text(text)
    with pytest.raises(InputError, match=f"overrides.csv: .*{message}"):
        process(env, [name_of(1)])


def test_a_row_that_names_no_burst_is_reported(env, mirror):
    (env.lake.root / "overrides.csv").write_text((FAULTS / "overrides_typo.csv").read_text() + "600103,400,,\n")
    said = grb("run", name_of(1), "--lake", env.lake.root, "--mirror", mirror.root).stderr
    assert said.count("overrides.csv has a row") == 1 and "unknown burst 'GRB060481'" in said


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("grb,t_start_s,t_end_s,flares\n", {}),
        ("grb,t_start_s,t_end_s,flares\nmine,,,none\n", {"MINE": Window(None, None, ())}),
        ("grb,t_start_s,t_end_s,note\n# why\n060418,400\n", {"GRB060418": Window(400)}),
        ("grb\tt_start_s\tnote\n60418\t400\tseen on 12 and 13 May, #2\n", {"GRB060418": Window(400)}),
        ("grb;t_start_s;t_end_s\n060418;1.400,5;250.000\n", {"GRB060418": Window(1400.5, 250_000)}),
    ],
)
def test_tables_as_people_type_them(env, text, expected):
    (env.lake.root / "overrides.csv").write_text(text)
    assert overrides.read(env.lake).windows == expected


@pytest.mark.parametrize("fitter", ["posterior", "least-squares"])
def test_only_a_verdict_turns_off_the_test_for_a_plateau(env, fitter):
    query = "SELECT status, verdict, log_ta IS NULL, curve_class IS NULL FROM plateau_fits WHERE model = 'willingale'"
    late = 10 ** (simulator.burst(1).log_ta + 0.2)
    for verdict, expected in (("", ("no_fit", None, True, True)), ("Accept", ("ok", "accept", False, False))):
        (env.lake.root / "overrides.csv").write_text(f"grb,t_start_s,verdict\n{name_of(1)},{late},{verdict}\n")
        process(env, [name_of(1)], fitter=fitter)
        assert sql(env.lake, query) == [expected]


def test_a_note_keeps_its_comment_signs(env):
    (env.lake.root / "overrides.csv").write_text('grb,note\n060418,"flare #2, or ! worse"\n060729,flare #3\n')
    assert [row["note"] for row in overrides.read(env.lake).rows.values()] == ["flare #2, or ! worse", "flare #3"]


@pytest.mark.parametrize("note", ["N/A", "days", "mag"])
@pytest.mark.parametrize("name", ["GRB060418", "MINE"])
def test_a_first_row_is_not_taken_for_a_row_of_units(env, name, note):
    (env.lake.root / "overrides.csv").write_text(f"grb,t_start_s,verdict,note\n{name},,reject,{note}\n")
    assert overrides.read(env.lake).windows[name].verdict == "reject"
