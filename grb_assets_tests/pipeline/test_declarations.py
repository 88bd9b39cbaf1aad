import pytest

from grb_assets.lake.schema import Table, real, text
from grb_assets.lake.tables import TABLES
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.bursts.plateau_fits import PLATEAU_FITS
from grb_assets.pipeline.bursts.raw_light_curves import RAW_LIGHT_CURVES
from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.graph import Graph
from grb_assets.pipeline.engine.runner import Run
from grb_assets_tests.helpers import name_of


@pytest.fixture
def run(env, monkeypatch):
    """Add an asset as a maintainer would, by a table, a declaration and a place in the list, and run it."""
    monkeypatch.setitem(TABLES, "peaks", Table("peaks", "", (text("grb", ""), real("flux", "")), per_burst=True))

    def with_compute(compute):
        peaks = Asset(name="peaks", group="plateaus", scope=BURSTS, reads=(RAW_LIGHT_CURVES,), compute=compute)
        started = Run(Graph((*GRAPH.assets, peaks), ""), env, frozenset(["peaks"]), [name_of(1)])
        return {status.asset: status for progress in started for status in progress.statuses}["peaks"]

    return with_compute


def test_a_declaration_is_all_that_an_asset_needs(run):
    def compute(inputs, output):
        output.table("peaks", [{"grb": inputs.key, "flux": inputs.table(RAW_LIGHT_CURVES)["flux"].max()}])

    status = run(compute)
    assert (status.state, status.n_rows, list(status.entry.inputs)) == ("fresh", 1, ["raw_light_curves"])


@pytest.mark.parametrize(
    ("compute", "reason"),
    [
        (lambda inputs, _: inputs.table(PLATEAU_FITS), "plateau_fits is not among the step's declared inputs"),
        (lambda inputs, _: inputs.settings.rise, "no attribute 'rise'"),
        (lambda _, output: output.table("plateau_fits", []), "plateau_fits is not among the step's declared tables"),
    ],
)
def test_what_is_not_declared_is_an_error(run, compute, reason):
    status = run(compute)
    assert status.state == "failed" and reason in status.reason


def test_an_asset_must_stand_after_its_inputs():
    with pytest.raises(ValueError, match="plateau_fits reads raw_light_curves"):
        Graph((PLATEAU_FITS, RAW_LIGHT_CURVES), "")
