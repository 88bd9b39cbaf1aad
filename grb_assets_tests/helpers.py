"""Simulated bursts in the forms that the product reads, and ways to drive it."""

import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np

from grb_assets.cosmology.background import log_distance_cm
from grb_assets.cosmology.sample import LOG_4PI, PlateauSample
from grb_assets.curves.light_curve import LightCurve
from grb_assets.files import write_atomically
from grb_assets.lake.store import Lake
from grb_assets.pipeline.assets import GRAPH
from grb_assets.pipeline.bursts import selection
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.runner import Run
from grb_assets.pipeline.engine.survey import Survey
from grb_assets.pipeline.publish import tables
from grb_assets.sources import simulator
from grb_assets.sources.readers import read_bytes

GRB = str(Path(sys.executable).with_name("grb"))
BURST_ASSETS = GRAPH.names(selection.BURSTS)
SAMPLE_ASSETS = GRAPH.names(SAMPLES)

FAULTS = Path(__file__).parent / "sources" / "faults"


def simulated(number):
    return read_bytes(simulator.flux_qdp(number), "simulated.qdp")[0]


def curve_of(log_time, log_flux, error=0.05, seed=0):
    """Detections with white noise, of `error` in dex."""
    flux, none = 10 ** (log_flux + error * np.random.default_rng(seed).standard_normal(len(log_time))), 0 * log_time
    errors = np.log(10) * error * flux
    return LightCurve(10**log_time, none, none, flux, errors, errors, none > 0, np.full(len(flux), "PC"))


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

    def list_as(self, targets):
        """Replace the list with `targets`, which gives the target IDs of each burst's number."""
        lines = [f"GRB {name_of(number)[3:]}\t{target}\n" for number, own in targets.items() for target in own]
        write_atomically(self.path(1).parents[1] / "grb.list", "".join(lines).encode())

    def write(self, number, rows=None, target=None):
        lines = simulator.flux_qdp(number).splitlines(keepends=True)
        write_atomically(self.path(target or number), b"".join(lines[: rows and rows + 4]))


def environment(root, mirror=None):
    """A lake with its catalogue."""
    env = Environment(Lake.open(root, create=True), mirror and str(mirror))
    selection.update_catalogue(env)
    return env


def simulated_lake(root, count):
    Lake.open(root, create=True).configure(product="simulated", simulated_bursts=count)
    return environment(root)


def make(env, assets, keys=(), force=False, **changes):
    """Run the engine without Dagster, and give the finished run."""
    run = Run(GRAPH, env, frozenset(assets), keys, changes, force)
    list(run)
    return run


def process(env, names, **changes):
    """Run all assets of some bursts, and give their records."""
    make(env, BURST_ASSETS, names, **{"method": "linear"} | changes)
    return {name: env.lake.record(f"bursts/{name}") for name in names}


@contextmanager
def raised(asset):
    """As if a release had raised an asset's version."""
    with patch.dict(vars(GRAPH[asset]), version="next"):
        yield


def states(env, asset=None):
    """The state of every step by (asset, partition, variant), or of one asset's by partition."""
    statuses = list(Survey(GRAPH, env).everything())
    if asset:
        return {s.key: s.state for s in statuses if s.asset == asset}
    return {(s.asset, s.key, s.variant): s.state for s in statuses}


def sql(lake, query):
    with tables.querying(lake if isinstance(lake, Lake) else Lake.open(lake), query) as connection:
        return connection.execute(query).fetchall()


def grb(*arguments, status=0, **options):
    done = subprocess.run([GRB, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def in_own_group(command, **options):
    """Start a program that Ctrl-C reaches, even if the tests run in the background, where it is ignored."""
    return subprocess.Popen(
        list(map(str, command)),
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    )


def wait_for(condition, seconds, what):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.1)
    return value


def results(lake):
    """The hash of every per-burst result."""
    return sql(lake, "SELECT grb, asset, variant, data_version FROM provenance WHERE grb IS NOT NULL ORDER BY ALL")


def mock_sample(count, rng, a=-0.9, b=0.55, c0=22.4, sigma_int=0.3, k=0.0):
    """Plateaus on a known plane, at LCDM distances, with measurement errors."""
    z, zero, error = rng.uniform(0.5, 5, count), np.zeros(count), np.full(count, 0.04)
    log_t, log_lpeak, area = rng.normal(3.4, 0.5, count), rng.normal(52, 0.6, count), LOG_4PI + 2 * log_distance_cm(z)
    log_lx = c0 + a * log_t + b * log_lpeak + k * np.log10(1 + z) + rng.normal(0, sigma_int, count)
    log_t, log_fx, log_fpeak = (v + rng.normal(0, error) for v in (log_t, log_lx - area, log_lpeak - area))
    names = np.array([f"MOCK{n}" for n in range(count)])
    errors = dict.fromkeys(["log_t_err", "log_fx_err", "log_fpeak_err"], error)
    zeros = dict.fromkeys(["cov_t_fx", "log_k_plateau", "log_k_plateau_err", "log_k_prompt", "log_k_prompt_err"], zero)
    return PlateauSample(grb=names, z=z, log_t_rest=log_t, log_fx=log_fx, log_fpeak=log_fpeak, **errors, **zeros)


def compile_latex(folder, source, with_bibtex=False):
    """The log of a document that must compile, and keep inside its margins."""
    (folder / "paper.tex").write_text(source)
    latex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper"]
    for command in [latex, ["bibtex", "paper"], latex, latex] if with_bibtex else [latex, latex]:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
    log = (folder / "paper.log").read_text(errors="replace")
    assert not re.findall(r"(?:Overfull|Float too large|Missing character).*", log)
    return log
