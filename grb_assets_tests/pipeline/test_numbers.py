import json

import pytest

from grb_assets.pipeline.assets import GRAPH
from grb_assets_tests.pipeline import stored_numbers

STORED = json.loads(stored_numbers.PATH.read_text())


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    return stored_numbers.measure(tmp_path_factory.mktemp("lake"))


def test_numbers_change_only_with_a_version(measured):
    assert not stored_numbers.unversioned_changes(STORED, measured), (
        "raise the asset's or method's version, or lakes keep the old numbers"
    )


def test_the_stored_numbers_are_of_these_versions(measured):
    stored, now = ({step: each["versions"] for step, each in steps.items()} for steps in (STORED, measured))
    assert stored == now, "run python -m grb_assets_tests.pipeline.stored_numbers"
    assert {step.partition("/")[0] for step in stored} == {asset.name for asset in GRAPH.assets if asset.compute}


def test_a_small_change_is_caught(measured):
    step = json.loads(json.dumps(measured["plateau_fits"]))
    step["numbers"]["plateau_fits.log_ta"][0] += 0.001
    assert stored_numbers.unversioned_changes(STORED, {"plateau_fits": step}) == ["plateau_fits.log_ta of plateau_fits"]
    step["versions"]["plateau_fits"] = "next"
    assert stored_numbers.unversioned_changes(STORED, {"plateau_fits": step}) == []
