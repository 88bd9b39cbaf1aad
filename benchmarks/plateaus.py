"""Plateau fits against published ones, the live catalogue's flares and injected truths."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks import real_data, scorers
from grb_assets.arrays import LN10, Floats
from grb_assets.curves.light_curve import Points
from grb_assets.curves.methods import Options, reconstruct
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.curves.plateau.least_squares import solve
from grb_assets.curves.plateau.models import WILLINGALE
from grb_assets.curves.plateau.published import fit_plateaus, fit_selection
from grb_assets.curves.plateau.scorer import Scorer
from grb_assets.curves.plateau.window import EVERYTHING, Window, select
from grb_assets.curves.uncertainty import gap_rows
from grb_assets.errors import NoResultError


def automatic(points: Points, own: dict[str, Scorer] | None = None) -> PlateauFit:
    """The automatic Willingale fit, with the shipped scorers or others."""
    if own is None or len(points) < 5:
        return fit_plateaus(points, Window(), models=["willingale"])[0]
    return fit_selection(points, select(points, Window(), own), models=["willingale"])[0]


def _misses(fits: dict[str, PlateauFit], table: pd.DataFrame) -> Floats:
    """A burst with no fit counts as a miss."""
    return np.array(
        [abs(f.solution["log_ta"] - table.logTa_best[name]) if f.solution else np.inf for name, f in fits.items()]
    )


def agreement() -> Iterator[tuple[str, str]]:
    """With the published fits and flares, by the shipped scorers and by ones that never saw the burst."""
    published, trimmed = real_data.published_fits(), real_data.curves(real_data.TRIMMED)
    fits = {name: fit_plateaus(trimmed[name], EVERYTHING)[0] for name in published.index if name in trimmed}
    errors = (published.logTa_max - published.logTa_min) / 2
    ratio = np.nanmedian([fit.solution.error("log_ta") / errors[name] for name, fit in fits.items() if fit.solution])
    yield f"--window all, log Ta to 0.1, {len(fits)} bursts", f"{np.mean(_misses(fits, published) < 0.1):.1%}"
    yield "--window all, median ratio of errors", f"{ratio:.3f}"

    folds = [
        dict(zip(scorers.TASKS, pair, strict=True)) for pair in zip(*map(scorers.held_out, scorers.TASKS), strict=True)
    ]
    raw, flares = real_data.curves(real_data.ANALYSER), real_data.catalogued_flares()
    for label, choose in (("shipped", lambda _: None), ("cross-validated", lambda name: folds[scorers.fold(name)])):
        for sample, table in (("published", published), ("Platinum", real_data.platinum_fits())):
            close = (
                _misses({name: automatic(raw[name], choose(name)) for name in table.index if name in raw}, table) < 0.2
            )
            yield (
                f"--window auto, log Ta to 0.2, {sample}, {label}",
                f"{close.sum()} of {len(close)}, {close.mean():.1%}",
            )
        for product, pattern in (("flux.qdp", real_data.XRT), ("Burst Analyser", real_data.ANALYSER)):
            curves = {name: p for name, p in real_data.curves(pattern).items() if len(p) >= 20 and name in flares}
            same = [select(p, Window(), choose(name)).has_flares == bool(flares[name]) for name, p in curves.items()]
            yield f"has flares, {len(same)} bursts, {product}, {label}", f"{np.mean(same):.1%}"


def injections(repeats: int = 4) -> Iterator[tuple[str, str]]:
    """Published plateaus, drawn anew with each burst's own times and errors."""
    rng, raw = np.random.default_rng(1), real_data.curves(real_data.ANALYSER)
    for label, window, has_steep in (
        ("all", EVERYTHING, False),
        ("auto", Window(), False),
        ("auto, after a steep decay", Window(), True),
    ):
        covered = []
        for name, row in real_data.published_fits().dropna().iterrows():
            if name not in raw or (raw[name].log_time >= row.logTt).sum() < 8:
                continue
            truth = np.array([row.logTa_best, row.logFa, row.alpha_best])
            points = raw[name] if has_steep else raw[name][raw[name].log_time >= row.logTt]
            for _ in range(repeats):
                curve = WILLINGALE.log_flux(truth, points.log_time)
                if has_steep:
                    crossing = np.array([row.logTt - 0.15])
                    steep = WILLINGALE.log_flux(truth, crossing) - rng.uniform(2.5, 5) * (points.log_time - crossing)
                    curve = np.logaddexp(LN10 * curve, LN10 * steep) / LN10
                noisy = replace(points, log_flux=curve + points.log_err * rng.standard_normal(len(points)))
                if found := fit_plateaus(noisy, window, models=["willingale"])[0].solution:
                    covered.append(abs(found.values - truth) < np.sqrt(np.diag(found.covariance)))
        shares = ", ".join(f"{share:.1%}" for share in np.mean(covered, axis=0))
        yield f"68% cover of log Ta, log Fa, alpha; {len(covered)} fits, --window {label}", shares


def value_of_reconstruction(draws: int = 20) -> Iterator[tuple[str, str]]:
    """Hide a stretch at the break of bursts that the network never saw, and compare fits with the whole curve's.

    With the reconstruction, each joint draw fills the gaps and is refitted, and the fits are averaged.
    """
    rng, train, misses, bursts = np.random.default_rng(3), real_data.train_bursts(), [], []
    for name, points in real_data.curves(real_data.XRT).items():
        whole = automatic(points)
        if name in train or not (whole.solution and whole.selection):
            continue
        for _ in range(6):
            width = rng.uniform(0.3, 0.8)
            start = whole.solution["log_ta"] - rng.uniform(0, width)
            hidden = points.between(start, start + width)
            shown = whole.selection.apply(points[~hidden])
            if hidden.sum() < 2 or min(np.sum(shown.log_time < start), np.sum(shown.log_time > start)) < 3:
                continue
            filled = reconstruct(points[~hidden], "bilstm", Options())
            with suppress(NoResultError):
                imputed = []
                for draw in filled.draws(draws, rng):
                    rows = gap_rows(shown, whole, replace(filled, log_flux=draw))
                    rows = replace(rows, log_flux=rows.log_flux + rows.log_err * rng.standard_normal(len(rows)))
                    imputed.append(solve(WILLINGALE, shown.merged(rows)).values)
                misses.append(abs([solve(WILLINGALE, shown).values, np.mean(imputed, axis=0)] - whole.solution.values))
                bursts.append(name)
    table, (names, which) = np.array(misses), np.unique(bursts, return_inverse=True)
    resampled = [
        np.concatenate([table[which == k] for k in rng.integers(len(names), size=len(names))]) for _ in range(300)
    ]
    for k, parameter in enumerate(WILLINGALE.parameters):
        plain, helped = np.median(table[..., k], axis=0)
        spread = np.std([np.diff(np.median(sample[..., k], axis=0)) for sample in resampled])
        wins = np.mean(table[:, 1, k] < table[:, 0, k])
        label = f"median miss in {parameter}, {len(table)} gaps of {len(names)} bursts"
        yield label, f"{plain:.4f} without, {helped:.4f} with (difference ± {spread:.4f}); with is closer in {wins:.0%}"
