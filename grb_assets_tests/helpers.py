"""Simulated bursts in the forms that the product reads, and ways to drive it."""

import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from grb_assets.lake import catalogue
from grb_assets.lake.store import Lake
from grb_assets.pipeline.bursts import Run
from grb_assets.pipeline.settings import BurstSettings
from grb_assets.sources import simulator
from grb_assets.sources.readers import read_bytes

GRB = str(Path(sys.executable).with_name("grb"))


def simulated(number):
    return read_bytes(simulator.flux_qdp(number), "simulated.qdp")[0]


def name_of(number):
    """An archive-style name for a simulated burst, dated before any real one."""
    return f"GRB60{1 + number // 28:02d}{1 + number % 28:02d}A"


@dataclass
class Mirror:
    """A mirror folder of simulated bursts."""

    root: Path

    @classmethod
    def of(cls, root, count):
        mirror = cls(root)
        for number in range(1, count + 1):
            mirror.add(number)
        return mirror

    def path(self, number):
        return self.root / f"www.swift.ac.uk/xrt_curves/{number:08d}/flux.qdp"

    def add(self, number, *, with_curve=True):
        self.path(number).parent.mkdir(parents=True, exist_ok=True)
        if with_curve:
            self.write(number)
        with (self.path(number).parents[1] / "grb.list").open("a") as listing:
            listing.write(f"GRB {name_of(number)[3:]}\t{number}\n")

    def write(self, number, rows=None):
        lines = simulator.flux_qdp(number).splitlines(keepends=True)
        self.path(number).write_bytes(b"".join(lines[: rows and rows + 4]))


def process(archive, names, **settings):
    run = Run(archive, BurstSettings(**{"method": "linear"} | settings))
    results = {result.record.name: result for result in run.process(names)}
    for name in names:
        run.unreported(name).unlink()
    return results


def sql(lake, query):
    with catalogue.connect(lake if isinstance(lake, Lake) else Lake.open(lake)) as connection:
        return connection.execute(query).fetchall()


def grb(*arguments, status=0, **options):
    done = subprocess.run([GRB, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def wait_for(condition, seconds, what):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.1)
    return value
