"""The default fitter's errors and verdicts on real bursts and injections, and `curve_segments` against the catalogue.

Settings were chosen on half of the bursts. Figures are given for the other half, and for all.
"""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks import baselines, real_data
from grb_assets.arrays import LN10, Floats, generator
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau.fit import PlateauFit
from grb_assets.curves.plateau.fitters import Fitter, fit_curve
from grb_assets.curves.plateau.models import WILLINGALE
from grb_assets.curves.plateau.phases import segments_of
from grb_assets.curves.plateau.window import EVERYTHING, Window
from grb_assets.sources.simulator import FLUX_PER_COUNT

FITTERS: tuple[Fitter, ...] = ("posterior", "least-squares")
_BLOCK_DEX = 0.3
_YOUNG_S, _LATE_TA_S = 10_800, 20_000


def _fit(curve: LightCurve, window: Window, fitter: Fitter = "posterior") -> PlateauFit:
    return fit_curve(curve, window, ["willingale"], fitter, rise=False)[0]


def _log_ta(curve: LightCurve, fitter: Fitter) -> tuple[float, float]:
    solution = _fit(curve, EVERYTHING, fitter).solution
    return (solution["log_ta"], solution.error("log_ta")) if solution else (np.nan, np.nan)


def _is_held_out_of_priors(trimmed: LightCurve) -> bool:
    return zlib.crc32(trimmed.time_s[:1].tobytes() + b"h") % 2 == 1


def _is_held_out_of_verdicts(name: str) -> bool:
    return zlib.crc32(name.encode()) % 2 == 1


def halves() -> Iterator[tuple[str, str]]:
    """Deal a plateau's points into two curves by alternate blocks. True errors make their fits agree."""
    published, trimmed = real_data.published_fits().logTa_best, real_data.light_curves(real_data.TRIMMED)
    for fitter in FITTERS:
        rows = []
        for name in published.index.intersection(list(trimmed)):
            curve, rng = trimmed[name], generator(0, name)
            log_time = np.log10(curve.time_s)
            for _ in range(4):
                is_first = (log_time / _BLOCK_DEX + rng.uniform(0, 2)) % 2 < 1
                sides = [is_first, ~is_first]
                if all(sum(s) >= 6 and min(log_time[s]) < published[name] < max(log_time[s]) for s in sides):
                    (first, first_err), (second, second_err) = (_log_ta(curve.chosen(s), fitter) for s in sides)
                    apart = abs(first - second)
                    rows.append(
                        (apart, apart / np.hypot(first_err, second_err), len(log_time), _is_held_out_of_priors(curve))
                    )
        apart, sigmas, size, is_held_out = np.array(rows)[np.isfinite(rows).all(axis=1)].T
        is_dense = size > np.median(size)
        for label, chosen in {
            "held out": is_held_out > 0,
            "all": size > 0,
            "sparse": ~is_dense,
            "dense": is_dense,
        }.items():
            cover = [f"{np.mean(sigmas[chosen] < limit):.1%}" for limit in (1, 1.96)]
            result = f"{' / '.join(cover)}; {np.mean(sigmas[chosen] > 3):.1%}; {np.median(apart[chosen]):.3f}"
            yield f"{fitter}, {chosen.sum()} pairs, {label}: cover; over 3 sigma; dex apart", result


def _redrawn(curve: LightCurve, log_flux: Floats, rng: np.random.Generator) -> LightCurve:
    """`log_flux`, measured with the curve's own relative errors."""
    log_err = curve.detections().log_err
    flux = 10 ** (log_flux + log_err * rng.standard_normal(len(log_err)))
    errors, no_width = LN10 * log_err * flux, np.zeros(len(flux))
    return replace(curve, flux=flux, flux_err_lo=errors, flux_err_hi=errors, time_err_lo=no_width, time_err_hi=no_width)


def _cadences() -> dict[str, LightCurve]:
    raw = real_data.light_curves(real_data.ANALYSER)
    return {
        name: raw[name].chosen(~raw[name].is_upper_limit) for name in real_data.published_fits().index if name in raw
    }


def injections(repeats: int = 2) -> Iterator[tuple[str, str]]:
    """Published plateaus on their own cadences. The wiggles are sums of sines, which is not the fitter's own noise."""
    published, cadences = real_data.published_fits().dropna(), _cadences()
    for label, window, has_steep in (("all", EVERYTHING, False), ("auto, after a steep decay", Window(), True)):
        for wiggle_dex in (0, 0.06):
            rng, pulls = np.random.default_rng(1), []
            for name in published.index.intersection(list(cadences)).repeat(repeats):
                row, curve = published.loc[name], cadences[name]
                if (is_inside := curve.time_s >= 10**row.logTt).sum() < 8:
                    continue
                curve, truth = (
                    curve.chosen(is_inside | has_steep),
                    np.array([row.logTa_best, row.logFa, row.alpha_best]),
                )
                log_time, crossing = np.log10(curve.time_s), np.array([row.logTt - 0.15])
                steep = WILLINGALE.log_flux(truth, crossing) - rng.uniform(2.5, 5) * (log_time - crossing)
                log_flux = np.log10(10 ** WILLINGALE.log_flux(truth, log_time) + (10**steep if has_steep else 0))
                phases = 2 * np.pi * (log_time[:, None] / 10 ** rng.uniform(-0.7, 0.2, 6) + rng.random(6))
                log_flux += wiggle_dex / np.sqrt(3) * np.sin(phases).sum(axis=1)
                if found := _fit(_redrawn(curve, log_flux, rng), window).solution:
                    pulls.append(abs(found.values[:3] - truth) / np.sqrt(np.diag(found.covariance)[:3]))
            covers = np.column_stack([np.mean(np.less(pulls, limit), axis=0) for limit in (1, 1.96)])
            shown = ", ".join(f"{inner:.0%} / {outer:.0%}" for inner, outer in covers)
            yield f"cover of log Ta, log Fa, alpha; {len(pulls)} fits, {label}, wiggles of {wiggle_dex} dex", shown


def verdicts() -> Iterator[tuple[str, str]]:
    """Who is given a plateau, among Burst Analyser curves."""
    raw, published = real_data.light_curves(real_data.ANALYSER), real_data.published_fits()
    types, rng = real_data.live_catalogue()["lc type"], np.random.default_rng(2)
    young = {
        name: curve.chosen(curve.time_s < _YOUNG_S)
        for name, curve in _cadences().items()
        if published.logTa_best[name] > np.log10(_LATE_TA_S)
        and np.sum((curve.time_s >= 10 ** published.logTt[name]) & (curve.time_s < _YOUNG_S)) >= 4
    }
    groups = {kind: {n: c for n, c in raw.items() if types.get(n) == kind} for kind in ("No breaks", "Canonical")}
    groups["Platinum"] = {name: raw[name] for name in real_data.platinum_fits().index}
    groups["power laws"] = {
        name: _redrawn(c, -7 - rng.uniform(0.9, 1.6) * np.log10(c.time_s), rng) for name, c in _cadences().items()
    }
    groups["late plateaus, cut at 3 hours"] = young
    for fitter in FITTERS:
        for label, curves in groups.items():
            statuses = {name: _fit(curve, Window(), fitter).status for name, curve in curves.items()}
            held_out = [status for name, status in statuses.items() if _is_held_out_of_verdicts(name)]
            yield f"{fitter}, {label}", f"held out {dict(Counter(held_out))}; all {dict(Counter(statuses.values()))}"
    fits = {name: _fit(raw[name], Window()).solution for name in published.index if name in raw}
    misses = np.array([found["log_ta"] - published.logTa_best[name] for name, found in fits.items() if found])
    yield (
        f"posterior, {len(misses)} secure plateaus of {len(fits)} published: log Ta to 0.2; median offset",
        f"{np.mean(abs(misses) < 0.2):.0%}; {np.median(misses):+.3f}",
    )


def _curve_type(alphas: list[float]) -> str:
    """As in the live catalogue, a canonical curve flattens and later steepens, each time by 0.5 or more."""
    changes = np.diff(alphas)
    if len(changes) < 2:
        return "One-break" if len(changes) else "No breaks"
    return "Canonical" if np.any(np.logical_or.accumulate(changes <= -0.5)[:-1] & (changes[1:] >= 0.5)) else "Oddball"


def segments() -> Iterator[tuple[str, str]]:
    """On held-out `flux.qdp` curves of 10 or more points. LAFF is slow, and takes every third."""
    catalogue = real_data.live_catalogue().query("`lc type` != 'TBD'")
    curves = real_data.light_curves(real_data.XRT)
    names = [n for n, c in curves.items() if n in catalogue.index and len(c.flux) >= 10 and _is_held_out_of_verdicts(n)]
    ours = {name: [segment.alpha for segment, _ in segments_of(curves[name], Window())] for name in names}
    fitted = baselines.laff([curves[name] for name in names[::3]], 1 / FLUX_PER_COUNT)
    theirs = {name: fit.alphas for name, fit in zip(names[::3], fitted, strict=True) if fit}
    for label, found in {
        "ours": ours,
        "ours, on LAFF's": {name: ours[name] for name in theirs},
        "LAFF": theirs,
    }.items():
        known = catalogue.loc[list(found)]
        off = abs(np.array([len(alphas) - 1 for alphas in found.values()]) - known.numbreaks)
        same_type = np.mean(known["lc type"] == list(map(_curve_type, found.values())))
        yield (
            f"{label}, {len(found)} curves: same numbreaks; within one; same lc type",
            f"{np.mean(off == 0):.0%}; {np.mean(off <= 1):.0%}; {same_type:.0%}",
        )
