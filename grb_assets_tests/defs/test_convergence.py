"""Seeded schedules of listings, growing curves, outages, hangs and kills."""

from collections import Counter
from contextlib import suppress

import numpy as np
import pytest

from grb_assets.defs import attempts
from grb_assets.defs.automation import changed_curves, new_bursts
from grb_assets.lake.store import Lake
from grb_assets.pipeline.assets import GRAPH
from grb_assets_tests.helpers import BURST_ASSETS, environment, make, name_of, results, sql
from grb_assets_tests.schedules import Archive


@pytest.fixture
def env(served_env):
    return served_env


class Killed(BaseException):
    pass


def die(*_):
    raise Killed


@pytest.mark.parametrize("seed", range(4))
def test_the_lake_ends_as_a_clean_run_and_no_finished_work_is_repeated(dagster, env, server, mirror, monkeypatch, seed):
    monkeypatch.setattr(attempts, "STARTING_LIMIT_S", -1)
    monkeypatch.setattr(attempts, "must_pause", lambda _: False)
    monkeypatch.setattr("grb_assets.pipeline.engine.displays.bring_up_to_date", lambda *_: None)
    rng, made = np.random.default_rng(seed), Counter()
    archive = Archive(mirror, server, rng)

    def carry_out(request):
        name = request.partition_key
        before = name and env.lake.record(f"bursts/{name}")
        dagster.carry_out(request)
        if name and (after := env.lake.record(f"bursts/{name}")).status != "failed":
            assert after != before or not archive.is_well, f"{name} was run for nothing"
            if after.entries != before.entries:
                made[name, after.entries["raw_light_curves"].data_version] += 1

    dagster.tick(new_bursts)
    for _ in range(14):
        archive.change()
        archive.misbehave()
        for request in dagster.evaluate(new_bursts if rng.random() < 0.7 else changed_curves).run_requests or ():
            if rng.random() < 0.2:
                archive.misbehave()
            fate = rng.choice(["runs", "STARTING", "CANCELED", "killed"], p=[0.55, 0.15, 0.15, 0.15])
            if fate == "runs":
                carry_out(request)
            elif fate == "killed" and request.partition_key:
                # Its files are written, and its manifest is not.
                with monkeypatch.context() as patched, suppress(Killed):
                    patched.setattr(Lake, "commit", die)
                    make(env, BURST_ASSETS, [request.partition_key])
            else:
                dagster.abandon(request, "STARTING" if fate == "killed" else fate)

    archive.recover()
    for _ in range(2):
        for request in dagster.evaluate(new_bursts).run_requests or ():
            carry_out(request)
    assert dagster.tick(new_bursts) == dagster.tick(changed_curves) == []

    clean = environment(env.lake.root.with_name("clean"), mirror.root)
    make(clean, GRAPH.names(GRAPH["raw_light_curves"].scope), [name_of(number) for number in archive.new])
    assert results(env.lake) == results(clean.lake) and len(results(clean.lake)) >= 5
    for table in ("burst_status", "swift_catalogue"):
        assert sql(env.lake, f"FROM {table} ORDER BY grb") == sql(clean.lake, f"FROM {table} ORDER BY grb")
    assert set(made.values()) == {1}
