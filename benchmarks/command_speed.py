"""Whole commands, through Dagster where they use it, and SQL on the lakes that they make."""

import os
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd

import grb_assets
from benchmarks import real_data
from benchmarks.library_speed import seconds
from grb_assets.arrays import generator
from grb_assets.curves import methods, uncertainty
from grb_assets.curves.plateau.phases import segments_of
from grb_assets.curves.plateau.posterior_fit import fit_posteriors
from grb_assets.curves.plateau.published import fit_plateaus
from grb_assets.curves.plateau.window import Window
from grb_assets.errors import NoResultError
from grb_assets.lake.store import Lake
from grb_assets.pipeline.bursts import selection
from grb_assets.pipeline.publish import figures, tables
from grb_assets.plots.light_curves import chart
from grb_assets.plots.previews import preview
from grb_assets_tests.helpers import GRB, environment, mock_sample, process

MIRROR = ("--mirror", real_data.MIRROR)
# The peak memory of a child is never below that of its parent at the fork, so a small process stands between.
_MEASURED = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class Cost:
    """Of a command and all that it starts."""

    seconds: float
    processor_seconds: float
    peak_mb: float
    """Of the largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak_mb:.0f} MB"


def cost(*words: object, program: str = GRB, repeats: int = 1) -> Cost:
    """Run a command, and give its median cost."""
    command = [sys.executable, "-c", _MEASURED, program, *map(str, words)]
    runs = [subprocess.run(command, check=True, capture_output=True, text=True).stdout for _ in range(repeats)]
    return Cost(*np.median([list(map(float, run.split())) for run in runs], axis=0))


def on_files() -> Iterator[tuple[str, object]]:
    """With no lake."""
    paths = sorted(real_data.DATA.glob(real_data.XRT))
    yield "python -c 'import torch'", cost("-c", "import torch", program=sys.executable, repeats=7)
    yield "grb --help", cost("--help", repeats=5)
    with TemporaryDirectory() as folder:
        for command, out in (
            ("reconstruct", folder),
            ("forecast", f"{folder}/forecasts"),
            ("fit", f"{folder}/fits.csv"),
        ):
            yield f"grb {command}, 1 file", cost(command, paths[100], "--out", out, repeats=7)
            yield f"grb {command}, {len(paths):,} files", cost(command, *paths, "--out", out)


def on_a_lake() -> Iterator[tuple[str, object]]:
    """On one burst, and on the whole catalogue."""
    with TemporaryDirectory() as folder:
        small, full = ("--lake", f"{folder}/small"), ("--lake", f"{folder}/full")
        yield "grb run, the whole catalogue", cost("run", "--sample", "all", *MIRROR, *full)
        yield "the same again", cost("run", "--sample", "all", *MIRROR, *full, repeats=3)
        yield "grb run, the first burst of a new lake", cost("run", "180418A", *MIRROR, *small)
        for label, lake in (("a lake of one", small), ("the full lake", full)):
            seconds_each = []
            for _ in range(5):
                cost("remove", "180418A", *lake)
                seconds_each.append(cost("run", "180418A", *MIRROR, *lake).seconds)
            yield f"grb run, one new burst, in {label}", f"{np.median(seconds_each):.2f} s"
        yield (
            "python -c 'import dagster, torch'",
            cost("-c", "import dagster, torch", program=sys.executable, repeats=5),
        )
        for words in (
            ("sql", "select count(*) from reconstructed_curves"),
            ("status",),
            ("export", "plateau_fits", "--out", f"{folder}/fits.fits"),
            ("export", "swift_catalogue", "--out", f"{folder}/catalogue.tex"),
            ("export", "citations", "--out", f"{folder}/refs.bib"),
            ("plot", "180418A", "--out", folder),
            ("forecast", "180418A"),
            ("run", "--stale"),
            ("report",),
            ("report",),
        ):
            yield (
                f"grb {' '.join(words[:2])}, on 1 burst and on all",
                "; ".join(str(cost(*words, *lake)) for lake in (small, full)),
            )
        luminosity = cost("plot", "130427A", "--kind", "luminosity", "--out", folder, *full)
        yield "grb plot --kind luminosity, among all", luminosity
        yield from _by_name(Path(folder, "small"), Path(folder, "full"))
        yield "grb gap-benchmark", cost("gap-benchmark", *full)
        yield "grb import, 540 files", cost("import", real_data.DATA / "plateau_curves", *small)
        yield from _queries(Path(folder, "full"))


def _by_name(*lakes: Path) -> Iterator[tuple[str, str]]:
    for function in (grb_assets.read, grb_assets.reconstruct, grb_assets.forecast, grb_assets.fit, grb_assets.plot):
        times = [seconds(partial(function, "180418A", lake=lake), 5) for lake in lakes]
        yield (
            f"Python's {function.__name__} by name, on 1 burst and on all",
            "; ".join(f"{1e3 * t:.1f} ms" for t in times),
        )


def _queries(lake: Path) -> Iterator[tuple[str, str]]:
    with duckdb.connect(lake / "grb.duckdb", read_only=True) as connection:

        def milliseconds(query: str) -> str:
            return f"{1e3 * seconds(lambda: connection.execute(query).fetchall(), 31):.1f} ms"

        single = f"'{lake}/single.parquet'"
        connection.execute(f"COPY reconstructed_curves TO {single}")
        for label, query in (
            ("one burst", "SELECT time_s, log_flux FROM {} WHERE grb = 'GRB130427A'"),
            ("an aggregate over all", "SELECT grb, avg(log_flux_err) FROM {} GROUP BY grb"),
        ):
            ours, theirs = (milliseconds(query.format(source)) for source in ("reconstructed_curves", single))
            yield f"SQL, {label}", f"{ours}; on a single Parquet file {theirs}"
        for query in ("SELECT max(luminosity) FROM luminosity_curves", "FROM forecasts WHERE grb = 'GRB130427A'"):
            yield f"SQL, {query}", milliseconds(query)


def calibration() -> Iterator[tuple[str, object]]:
    """On tables of 50 to 3,000 bursts, and on the whole catalogue."""
    with TemporaryDirectory() as folder:
        lake = ("--lake", f"{folder}/lake", *MIRROR)
        yield "grb calibrate, Platinum", cost("calibrate", *lake)
        yield "the same again", cost("calibrate", *lake)
        yield "grb calibrate --grid, after that", cost("calibrate", "--grid", *lake)
        for count in (600, 3000):
            pd.DataFrame(vars(mock_sample(count, np.random.default_rng(0)))).to_csv(table := f"{folder}/mock.csv")
            yield f"grb calibrate, {count:,} bursts", cost("calibrate", "--sample", table, *lake)
        cost("run", "--sample", "all", "--product", "burst-analyser", *lake)
        yield "grb calibrate --sample lake", cost("calibrate", "--sample", "lake", *lake)
        cost("remove", "060729", "--lake", f"{folder}/lake")
        yield "grb run, a burst that joins that sample", cost("run", "060729", *lake)
        yield "grb demo", cost("demo", "--lake", f"{folder}/demo")


def shares() -> Iterator[tuple[str, str]]:
    """The whole catalogue's processor time on one core, by peeling off one layer after another."""

    def used(work: Callable[[], object]) -> float:
        before = sum(resource.getrusage(resource.RUSAGE_SELF)[:2])
        work()
        return sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) - before

    def science() -> None:
        for scene in scenes:
            points = scene.curve.detections()
            fit_posteriors(scene.curve, Window())
            segments_of(scene.curve, Window())
            fits = [fit for fit in fit_plateaus(points, Window()) if fit.solution]
            with suppress(NoResultError):
                filled = methods.reconstruct(points, "bilstm", methods.Options())
                for fit in fits:
                    uncertainty.error_fractions(points, fit, filled, generator(0, "placebo"))

    def previews() -> None:
        for scene in scenes:
            for filled, fits in (({}, []), ({}, scene.fits), (scene.filled, [])):
                preview(chart(scene.curve, filled, fits))

    def without_dagster() -> None:
        process(env, selection.listed(env), method="bilstm")
        tables.publish(env.lake)

    os.environ["GRB_WORKERS"] = "1"
    with TemporaryDirectory() as folder:
        total = cost("run", "--sample", "all", *MIRROR, "--lake", f"{folder}/first").processor_seconds
        env = environment(f"{folder}/second", real_data.MIRROR)
        bare = used(without_dagster)
        with tables.connect(env.lake) as connection:
            scenes = [bands[0] for bands in figures.scenes(connection, env.lake.names()).values()]
        parts = {"science": used(science), "figures": used(previews)}
    del os.environ["GRB_WORKERS"]
    parts |= {"reading and writing": bare - sum(parts.values()), "Dagster": total - bare}
    yield f"shares of {total:.0f} s", ", ".join(f"{name} {part / total:.0%}" for name, part in parts.items())


def scale() -> Iterator[tuple[str, str]]:
    """Simulated catalogues."""
    for count in (1000, 10_000):
        with TemporaryDirectory() as folder:
            Lake.open(folder, create=True).configure(product="simulated", simulated_bursts=count)
            spent = cost("run", "--sample", "all", "--lake", folder)
            yield (
                f"grb run, {count:,} simulated bursts",
                f"{1e3 * spent.seconds / count:.1f} ms a burst, {spent.peak_mb:.0f} MB",
            )
            yield "grb status", str(cost("status", "--lake", folder))
