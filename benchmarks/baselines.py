"""What a researcher would first write, from stock parts. Each function gives a time or a rate."""

import json
import re
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import emcee
import numpy as np

from benchmarks import real_data
from grb_assets.cosmology.distances import Distances
from grb_assets.cosmology.sample import LOG_4PI, PlateauSample
from grb_assets.curves.light_curve import LightCurve
from grb_assets.sources.anchors import pantheon

ORDINARY_BURSTS = ("GRB050318", "GRB050824", "GRB060109")
_LAFF = """
import json, sys, time, laff, pandas
laff.set_logging_level("quiet")
for rows in json.load(sys.stdin):
    start = time.perf_counter()
    try:
        slopes = laff.fitGRB(pandas.DataFrame(rows))[0]["params"]["slopes"]
        print("result", json.dumps([time.perf_counter() - start, list(map(float, slopes))]))
    except Exception:
        print("result null")
"""
_REDBACK = """
import json, sys, tempfile, time, bilby, numpy as np, redback
time_s, flux, error = np.array(json.load(sys.stdin))

def willingale(time, log_ta, log_fa, alpha, **_):
    ratio = time / 10**log_ta
    return 10**log_fa * np.where(ratio < 1, np.exp(alpha * (1 - ratio)), ratio**-alpha)

limits = {"log_ta": (1, 7), "log_fa": (-15, -7), "alpha": (0, 5)}
prior = bilby.prior.PriorDict({name: bilby.prior.Uniform(*ends, name) for name, ends in limits.items()})
burst = redback.transient.Transient(name="burst", time=time_s, flux=flux, flux_err=error, data_mode="flux")
with tempfile.TemporaryDirectory() as folder:
    start = time.perf_counter()
    redback.fit_model(burst, willingale, folder, "fit", "nestle", 500, prior, plot=False, resume=False)
    print("result", time.perf_counter() - start)
"""


def stock_keras() -> tuple[float, float]:
    """Seconds for a training step and for a burst of five networks, with `Bidirectional(LSTM)` layers and `fit`."""
    import keras

    rng, steps, networks = np.random.default_rng(0), [], []
    for name in ORDINARY_BURSTS:
        points, start = real_data.curves(real_data.XRT)[name], time.perf_counter()
        x = np.interp(rng.uniform(0, len(points) - 1, 900), np.arange(len(points)), points.log_time)
        y = np.log(10) * (np.interp(x, points.log_time, points.log_flux) - points.log_flux.min()) + 1
        keras.utils.set_random_seed(1)
        tensor = inputs = keras.Input((1, 1))
        for is_last in (False, False, False, True):
            tensor = keras.layers.Bidirectional(keras.layers.LSTM(100, return_sequences=not is_last))(tensor)
        model = keras.Model(inputs, keras.layers.Dense(1, "relu", bias_initializer="ones")(tensor))
        model.compile("adam", "mse")
        rows = ((x - x.mean()) / x.std())[:, None, None], y
        model.fit(*rows, 15, 100, 0, [keras.callbacks.EarlyStopping(patience=5)], validation_split=0.3)
        networks.append(time.perf_counter() - start)
        start = time.perf_counter()
        model.fit(*rows, 15, 5, 0)
        steps.append((time.perf_counter() - start) / 300)
    return float(np.mean(steps)), 5 * float(np.mean(networks))


def stock_distance_network() -> float:
    """Seconds for one batch-normalised network: 200 epochs of batches of 32, with covariance sub-matrices."""
    import torch

    supernovae = pantheon.supernovae()
    z, y, covariance = (
        torch.tensor(v).float() for v in (supernovae.z, supernovae.log_dl_cm - 27, supernovae.covariance)
    )
    layers = []
    for width, following in ((1, 128), (128, 128), (128, 1)):
        layers += [torch.nn.BatchNorm1d(width), torch.nn.Linear(width, following), torch.nn.ELU()]
    network = torch.nn.Sequential(*layers[:-1])
    optimizer, training, start = (
        torch.optim.Adam(network.parameters()),
        torch.randperm(len(z))[:1113],
        time.perf_counter(),
    )
    for rows in (rows for _ in range(200) for rows in training[torch.randperm(1113)].split(32)):
        network.zero_grad()
        misses = network(z[rows, None]).ravel() - y[rows]
        misses.dot(torch.linalg.solve(covariance[rows][:, rows], misses)).backward()
        optimizer.step()
    return time.perf_counter() - start


def scalar_emcee(sample: PlateauSample, distances: Distances, start: np.ndarray, *, nuisance: bool) -> float:
    """Effective samples a second, with default moves and one call a walker.

    With nuisance parameters the chain is far too short to converge, so the rate is an overestimate.
    """
    names = ("log_t_rest", "log_fx", "log_k_plateau", "log_fpeak", "log_k_prompt")
    measured = np.array([getattr(sample, name) for name in names])
    errors = np.array([getattr(sample, name.replace("_rest", "") + "_err") for name in names]) + 1e-6
    area = LOG_4PI + 2 * distances.log_dl_cm

    def log_density(point: np.ndarray) -> float:
        (a, b, c0, sigma), pulls = point[:4], point[4:].reshape(5, -1) if nuisance else 0 * errors
        if not (a < 0 < b < 2 and sigma > 0):
            return -np.inf
        t, fx, kx, fp, kp = measured + pulls * errors
        misses = area + fx + kx - c0 - a * t - b * (area + fp + kp)
        variance = (
            sigma**2 + (0 if nuisance else sample.residual_variance(a, b)) + (2 * (1 - b) * distances.log_dl_err) ** 2
        )
        return -0.5 * (np.sum(misses**2 / variance + np.log(variance)) + np.sum(pulls**2))

    extra, rng = errors.size * nuisance, np.random.default_rng(0)
    walkers = 2 * (extra + 16)
    first = np.hstack([start[rng.choice(len(start), walkers, replace=False)], rng.standard_normal((walkers, extra))])
    sampler, began = emcee.EnsembleSampler(walkers, 4 + extra, log_density), time.perf_counter()
    sampler.run_mcmc(first, 1500 if nuisance else 5000)
    seconds, chain = time.perf_counter() - began, sampler.get_chain()[..., :4]
    return chain[..., 0].size / emcee.autocorr.integrated_time(chain, tol=0).max() / seconds


@cache
def _python_with(name: str, *packages: str) -> Path:
    """Each rival gets an environment of its own, inside this one."""
    python = Path(sys.prefix, name, "bin", "python")
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True, capture_output=True)
    return python


def _results(python: Path, program: str, data: object) -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:  # They leave logs where they run.
        options: dict[str, Any] = {"capture_output": True, "text": True, "cwd": folder}
        done = subprocess.run([python, "-c", program], input=json.dumps(data), check=True, **options)
    return [json.loads(found) for found in re.findall(r"result (.*)", done.stdout)]


class LaffFit(NamedTuple):
    """LAFF's time for a curve, and the slopes of its segments."""

    seconds: float
    alphas: list[float]


def laff(curves: list[LightCurve], scale: float) -> list[LaffFit | None]:
    """For each curve, with its fluxes times `scale`; None where LAFF fails."""
    columns = (np.c_[c.time_s, c.time_err_hi, c.time_err_lo, c.flux, c.flux_err_hi, c.flux_err_lo] for c in curves)
    tables = [(each * [1, 1, -1, scale, scale, -scale]).tolist() for each in columns]
    return [each and LaffFit(*each) for each in _results(_python_with("laff", "laff==1.0.0"), _LAFF, tables)]


def redback(plateau: LightCurve) -> float:
    """Seconds for a Willingale posterior with nestle and 500 live points, on a curve that is already trimmed."""
    columns = [plateau.time_s.tolist(), plateau.flux.tolist(), plateau.flux_err_hi.tolist()]
    return _results(_python_with("redback", "redback==1.20.0", "nestle"), _REDBACK, columns)[0]
