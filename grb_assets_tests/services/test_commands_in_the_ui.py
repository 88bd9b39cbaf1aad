import subprocess

import numpy as np
import pandas as pd
import pytest

from grb_assets.lake.store import Lake
from grb_assets.pipeline.calibration.samples import READY
from grb_assets_tests.helpers import GRB, SAMPLE_ASSETS, grb, mock_sample, name_of, sql, wait_for
from grb_assets_tests.services.conftest import grb_ui, running

pytestmark = pytest.mark.services
NAMES = [name_of(k) for k in (1, 2, 3)]
WHERE = 'repositoryLocationName: "grb_assets.definitions", repositoryName: "__repository__"'


def status_of(ui, run_id):
    return next(run["status"] for run in ui.runs() if run["runId"] == run_id)


def test_a_commands_run_is_listed_stopped_and_repeated(tmp_path, mirror, page):
    lake = Lake.open(tmp_path / "lake [1]", create=True)
    (elsewhere := tmp_path / "no mirror").mkdir()
    command = ["run", *NAMES, "--method", "linear", "--mirror", mirror.root, "--lake", lake.root]
    with grb_ui(lake.root, elsewhere, GRB_SENSOR_SECONDS="2") as ui:
        # Holding one burst's lock keeps the command in mid-run.
        with lake.lock(f"bursts/{NAMES[1]}"), running([GRB, *command], stderr=subprocess.DEVNULL) as process:
            wait_for(lambda: NAMES[0] in lake.names(), 120, "the first burst")
            (run_id,) = [run["runId"] for run in ui.runs() if run["jobName"] == "process_bursts"]
            answer = ui.ask(f'mutation {{ terminateRun(runId: "{run_id}") {{ __typename }} }}')
            assert answer["__typename"] == "TerminateRunSuccess"
            assert process.wait(60) == 130 and status_of(ui, run_id) == "CANCELED"

        page.goto(f"{ui.url}/locations/grb_assets.definitions/jobs/process_bursts/runs")
        page.get_by_role("link", name=run_id[:8]).first.click(timeout=60_000)
        page.get_by_role("button", name="Re-execute all").click()
        wait_for(lambda: lake.names() == NAMES, 120, "the repeated run")
        wait_for(
            lambda: [r["status"] for r in ui.runs() if r["jobName"] == "process_bursts"] == ["CANCELED", "SUCCESS"],
            60,
            "its end",
        )
    assert "(0 run, 3 already up to date)" in grb(*command).stdout


def test_a_backfill_calibrates_a_table_at_a_relative_path(tmp_path, mirror, monkeypatch):
    sample = pd.DataFrame(vars(mock_sample(20, np.random.default_rng(0))))
    sample.assign(z=sample.z / 2.5).to_csv(tmp_path / "mine.csv")
    monkeypatch.chdir(tmp_path)
    with grb_ui("lake", mirror.root, GRB_SENSOR_SECONDS="2") as ui:
        ui.ask(
            f"""mutation {{ addDynamicPartition(repositorySelector: {{{WHERE}}},
                partitionsDefName: "samples", partitionKey: "mine.csv") {{ __typename }} }}"""
        )
        assets = ", ".join(f'{{path: ["{asset}"]}}' for asset in SAMPLE_ASSETS[:3])
        backfill = ui.ask(
            f"""mutation {{ launchPartitionBackfill(backfillParams: {{assetSelection: [{assets}],
                partitionNames: ["mine.csv"], runConfigData: {{ops: {{calibration: {{config: {{network: "gp"}}}}}}}}}})
                {{ ... on LaunchBackfillSuccess {{ backfillId }} }} }}"""
        )["backfillId"]
        query = f'{{ partitionBackfillOrError(backfillId: "{backfill}") {{ ... on PartitionBackfill {{ status }} }} }}'
        wait_for(lambda: ui.ask(query)["status"] != "REQUESTED", 180, "the backfill")
        assert ui.ask(query)["status"] == "COMPLETED_SUCCESS"
        keys = '{ assetNodeOrError(assetKey: {path: ["plateau_sample"]}) { ... on AssetNode { partitionKeys } } }'
        expected = {"lake", "mine", "platinum", *READY}
        wait_for(lambda: set(ui.ask(keys)["partitionKeys"]) == expected, 60, "the typed key to go")
    assert sql("lake", "SELECT DISTINCT sample, network FROM reconstructed_distances") == [("mine", "gp")]
