"""The Python library, beside stock implementations."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import loky
import numpy as np

import grb_assets
from benchmarks import baselines, real_data
from grb_assets.cosmology import distances
from grb_assets.cosmology.analyses import Analysis, posterior
from grb_assets.cosmology.anchors import Anchor
from grb_assets.curves.methods import Options, reconstruct
from grb_assets.inference.sampler import run_chain
from grb_assets.sources import platinum
from grb_assets.sources.anchors import pantheon
from grb_assets.sources.simulator import FLUX_PER_COUNT


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time of `work`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def reconstruction() -> Iterator[tuple[str, str]]:
    """Time and memory against the number of points."""
    rng, sizes = np.random.default_rng(0), (40, 4000, 40_000)
    calls = {name: partial(grb_assets.reconstruct, method=name) for name in ("bilstm", "gp", "linear")}
    for label, call in (calls | {"fit": grb_assets.fit}).items():
        cells = []
        for size in sizes:
            time_s = np.sort(10 ** rng.uniform(2, 6, size))
            flux = 1e-11 / (1 + time_s / 5e3) ** 1.3 * np.exp(0.2 * rng.standard_normal(size))
            taken = seconds(work := partial(call, time_s, flux, 0.2 * flux), 3)
            tracemalloc.start()
            work()
            cells.append(f"{1e3 * taken:.0f} ms, {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
            tracemalloc.stop()
        yield f"{label} on {', '.join(f'{size:,}' for size in sizes)} points", "; ".join(cells)


def papers_recipe() -> Iterator[tuple[str, str]]:
    """`paper` on three ordinary bursts, with its compilation."""
    with loky.ProcessPoolExecutor(1) as fresh:  # Stock Keras keeps all of its threads there.
        stock_step, stock_burst = fresh.submit(baselines.stock_keras).result()
    from grb_assets.curves.methods import paper_network

    curves = real_data.curves(real_data.XRT)
    burst = np.mean(
        [seconds(partial(reconstruct, curves[name], "paper", Options())) for name in baselines.ORDINARY_BURSTS]
    )
    rng = np.random.default_rng(0)
    state, x = paper_network.start(paper_network.initial_weights(1, rng)), rng.standard_normal(900)
    step = seconds(lambda: paper_network.epoch(state, x, x * x)[0].numpy(), 9) / 60
    yield (
        "paper, a training step",
        f"{1e3 * step:.2f} ms; stock Keras {1e3 * stock_step:.2f} ms ({stock_step / step:.1f} times)",
    )
    yield "paper, a burst", f"{burst:.1f} s; stock Keras {stock_burst:.1f} s ({stock_burst / burst:.1f} times)"


def plateau_fits() -> Iterator[tuple[str, str]]:
    """Every 30th real curve, if it has 20 points."""
    curves = [c for c in map(grb_assets.read, sorted(real_data.DATA.glob(real_data.XRT))[::30]) if len(c.flux) >= 20]
    ours = np.median([seconds(partial(grb_assets.fit, curve), 3) for curve in curves])
    # LAFF is written for count rates. On fluxes in cgs units it returns far sooner, so both are timed.
    for label, scale in (("count rates", 1 / FLUX_PER_COUNT), ("fluxes", 1)):
        theirs = np.median([fit.seconds for fit in baselines.laff(curves, scale) if fit])
        result = f"{1e3 * ours:.1f} ms; LAFF {theirs:.3f} s ({theirs / ours:.0f} times)"
        yield f"an automatic fit, median of {len(curves)}, against LAFF on {label}", result
    for name in ("GRB060418", "GRB050824", "GRB060729"):
        whole, trimmed = (real_data.light_curves(pattern)[name] for pattern in (real_data.ANALYSER, real_data.TRIMMED))
        ours, theirs = seconds(partial(grb_assets.fit, whole), 9), baselines.redback(trimmed)
        yield (
            f"an automatic posterior of {name}",
            f"{1e3 * ours:.1f} ms; redback {theirs:.1f} s ({theirs / ours:.0f} times)",
        )


def distance_network() -> Iterator[tuple[str, str]]:
    """200 members."""
    stock, anchor = 200 * baselines.stock_distance_network(), Anchor(pantheon.supernovae())
    for name in ("ensemble", "paper"):
        ours = seconds(partial(distances.network(name).train, anchor, 200, np.random.default_rng(0), "cpu"))
        yield f"{name}, 200 members", f"{ours:.1f} s; 200 stock networks {stock:.0f} s ({stock / ours:.0f} times)"


def sampling() -> Iterator[tuple[str, str]]:
    """Effective samples a second on the 50 Platinum bursts. Ours includes its warm-up, and the baseline has none."""
    bursts, network, rng = (
        platinum.parse((real_data.MIRROR / platinum.LOCATION).read_bytes()),
        distances.network("gp"),
        np.random.default_rng(0),
    )
    curves = network.realisations(network.train(Anchor(pantheon.supernovae()), 200, rng, "cpu"), bursts.z)
    found = distances.Distances.from_realisations(bursts.z, curves, (0, 9))
    start = time.perf_counter()
    chain = run_chain(posterior(replace(Analysis(), in_range_only=False), bursts, found), rng)
    ours = chain.effective_samples.min() / (time.perf_counter() - start)
    for label, nuisance in (("scalar emcee", False), ("scalar emcee on 250 nuisance parameters", True)):
        theirs = baselines.scalar_emcee(bursts, found, np.unique(chain.draws.reshape(-1, 4), axis=0), nuisance=nuisance)
        yield (
            f"effective samples a second, against {label}",
            f"{ours:,.0f} against {theirs:,.0f} ({ours / theirs:.0f} times)",
        )
