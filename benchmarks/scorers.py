"""Fit the flare and window scorers. `python -m benchmarks.scorers` rewrites the shipped ones."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

from benchmarks import real_data
from grb_assets.arrays import Floats
from grb_assets.curves.plateau import flares, scorer, starts
from grb_assets.curves.plateau.scorer import Features, Scorer
from grb_assets.sources import simulator
from grb_assets.sources.readers import read_bytes
from grb_assets.weights import to_bytes

FOLDS = 5
MEMBERS = 4
HIDDEN = 6
QUIET_SIMULATIONS = 300


@dataclass(frozen=True)
class Case:
    """One curve's candidates, and how right each one is, from 0 to 1."""

    burst: str
    features: Features
    rightness: Floats


def fold(burst: str) -> int:
    """All copies of a burst share a fold."""
    return zlib.crc32(burst.encode()) % FOLDS


def flare_cases() -> list[Case]:
    """A peak is right if it lies in one of the live catalogue's flares."""
    cases, catalogued = [], real_data.catalogued_flares()
    for pattern in (real_data.XRT, real_data.ANALYSER):
        for name, points in real_data.curves(pattern).items():
            if len(points) >= 10 and name in catalogued:
                found = flares.peaks(points)
                inside = [
                    (10**found.log_time >= start) & (10**found.log_time <= end) for start, end in catalogued[name]
                ]
                if not inside or np.any(inside):
                    cases.append(Case(name, found.features, np.any(inside, axis=0) + 0 * found.log_time))
    # Few real plateaus are long, flat and densely sampled, and without such examples their noise passes for flares.
    for number in range(QUIET_SIMULATIONS):
        if not simulator.burst(number, seed=1).flares:
            found = flares.peaks(read_bytes(simulator.flux_qdp(number, seed=1), "")[0].detections())
            cases.append(Case(f"simulated {number}", found.features, 0 * found.log_time))
    return cases


def window_cases() -> list[Case]:
    """A start is right if it gives the published Ta, and more so near the published start."""
    cases = []
    for table, column in ((real_data.published_fits(), "logTt"), (real_data.platinum_fits(), "Tt")):
        for pattern in (real_data.XRT, real_data.ANALYSER):
            for name, points in real_data.curves(pattern).items():
                if name in table.index and len(points) >= starts.MIN_POINTS and np.isfinite(table[column][name]):
                    found = starts.candidates(points, flares.find_flares(points))
                    own = min(np.searchsorted(found.log_time, table[column][name] - 0.01), len(found.log_time) - 1)
                    agrees = np.exp(-0.5 * ((found.log_ta - table.logTa_best[name]) / 0.1) ** 2)
                    if agrees.max() > 0.3:
                        nearby = np.exp(-0.5 * ((found.log_time - found.log_time[own]) / 0.15) ** 2)
                        cases.append(Case(name, found.features, agrees * (0.1 + nearby) / 1.1))
    return cases


Loss = Callable[[torch.Tensor, torch.Tensor, torch.Tensor], torch.Tensor]


def flare_loss(scores: torch.Tensor, rightness: torch.Tensor, case: torch.Tensor) -> torch.Tensor:
    """A burst with flares has a high peak inside one; no burst has one outside."""
    softplus, has_flares = torch.nn.functional.softplus, _total(rightness, case) > 0
    inside, outside = (
        torch.log(_total(torch.exp(3 * scores.double()) * w, case) + 1e-200) / 3 for w in (rightness, 1 - rightness)
    )
    return torch.where(has_flares, softplus(-inside) + 0.1 * softplus(outside), softplus(outside)).mean()


def window_loss(scores: torch.Tensor, rightness: torch.Tensor, case: torch.Tensor) -> torch.Tensor:
    """The log chance of drawing a right start, softened for windows that were set on other grounds."""
    chance = torch.exp(scores.double())
    return -torch.log(_total(chance * rightness, case) / _total(chance, case) + 0.01).mean()


def _total(values: torch.Tensor, case: torch.Tensor) -> torch.Tensor:
    return torch.zeros(int(case[-1]) + 1, dtype=values.dtype).index_add(0, case, values)


TASKS = {"flares": (flare_cases, flare_loss, 1e-3), "window": (window_cases, window_loss, 2e-2)}


def fit(cases: list[Case], loss: Loss, decay: float) -> Scorer:
    """The mean of a few small networks, written as one."""
    names = tuple(cases[0].features)
    features = torch.tensor(
        np.column_stack([np.concatenate([c.features[name] for c in cases]) for name in names])
    ).float()
    rightness = torch.tensor(np.concatenate([c.rightness for c in cases])).float()
    case = torch.repeat_interleave(torch.tensor([len(c.rightness) for c in cases]))
    members = []
    for seed in range(MEMBERS):
        torch.manual_seed(seed)
        width = features.shape[1]
        shapes = {"linear": (width,), "hidden": (width, HIDDEN), "bias": (HIDDEN,), "output": (HIDDEN,), "offset": (1,)}
        own = {name: (0.1 * torch.randn(shape)).requires_grad_() for name, shape in shapes.items()}
        optimizer = torch.optim.Adam(own.values(), 0.08)
        for _ in range(120):
            scores = features @ own["linear"] + torch.tanh(features @ own["hidden"] + own["bias"]) @ own["output"]
            penalty = decay * sum(own[name].square().sum() for name in ("linear", "hidden", "output"))
            optimizer.zero_grad()
            (loss(scores + own["offset"], rightness, case) + penalty).backward()
            optimizer.step()
        members.append({name: value.detach().numpy().astype(float) for name, value in own.items()})
    joined = {name: np.concatenate([m[name] for m in members], axis=-1) for name in ("hidden", "bias", "output")}
    averaged = {name: np.mean([m[name] for m in members], axis=0) for name in ("linear", "offset")}
    return Scorer(names, joined | averaged | {"output": joined["output"] / MEMBERS})


def held_out(task: str) -> list[Scorer]:
    """For each fold, a scorer that has not seen its bursts."""
    make_cases, loss, decay = TASKS[task]
    cases = make_cases()
    return [fit([case for case in cases if fold(case.burst) != k], loss, decay) for k in range(FOLDS)]


if __name__ == "__main__":
    for task, (make_cases, loss, decay) in TASKS.items():
        fitted = fit(make_cases(), loss, decay)
        scorer.FILES[task].write_bytes(to_bytes(fitted.weights, fitted.features))
