import os
import subprocess
import sys
from pathlib import Path

import dagster as dg
import pytest
import yaml

from grb_assets.defs import home
from grb_assets.lake.store import Lake
from grb_assets_tests.helpers import grb, name_of

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["lake [2027]", "why?", "a*b", "100%25", "#1"])
def test_no_path_loses_the_settings(tmp_path, name):
    lake = Lake.open(tmp_path / name, create=True)
    with home.opening(lake) as folder, dg.DagsterInstance.from_config(str(folder)) as instance:
        assert not instance.telemetry_enabled
        instance.add_dynamic_partitions("bursts", ["A"])
    assert {"runs.db", "event_log.db"} <= {path.name for path in (lake.root / "dagster/history").iterdir()}
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_the_checkouts_settings_are_the_lakes():
    of_checkout, of_lake = (
        yaml.safe_load((path / "dagster.yaml").read_text()) for path in (ROOT, ROOT / "grb_assets/defs")
    )
    del of_checkout["instance_class"]
    assert of_checkout == of_lake


def test_dagster_dev_in_the_checkout_opens_the_lakes_history(tmp_path, mirror):
    grb("run", name_of(1), "--method", "linear", "--mirror", mirror.root, "--lake", tmp_path / "lake")
    (tmp_path / "dagster.yaml").write_bytes((ROOT / "dagster.yaml").read_bytes())
    script = """
from dagster._cli.utils import get_possibly_temporary_instance_for_cli as as_dagster_dev_does
with as_dagster_dev_does() as instance:
    jobs = [run.job_name for run in instance.get_runs()]
    print(jobs, instance.get_dynamic_partitions("bursts"), instance.telemetry_enabled)
"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | {"GRB_LAKE": "lake"},
        capture_output=True,
        text=True,
    )
    assert done.stdout.strip() == f"['process_bursts'] ['{name_of(1)}'] False", done.stderr
