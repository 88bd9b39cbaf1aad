"""Every method, on stretches hidden from bursts that nothing was trained or tuned on."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from benchmarks import real_data
from grb_assets.arrays import Floats
from grb_assets.curves.gaps import Score, hide_stretch, score_gap
from grb_assets.curves.light_curve import Points
from grb_assets.curves.methods import METHODS, Options, reconstruct
from grb_assets.errors import NoResultError
from grb_assets.pipeline.engine.workers import spread
from grb_assets.sources.names import identity
from grb_assets.sources.readers import read_file

Gap = tuple[Points, Points]
"""The shown points and the hidden ones."""


def fixed_gaps() -> list[Gap]:
    """The 725 fixed stretches of the `test` bursts."""
    curves, gaps = real_data.curves(real_data.XRT), []
    for row in pd.read_csv(real_data.DATA / "gap_benchmark/gaps.csv").itertuples():
        points = curves[identity(row.grb)]
        hidden = points.between(np.log10(row.start_s), np.log10(row.end_s))
        gaps.append((points[~hidden], points[hidden]))
    return gaps


def _score(method: str, options: Options, numbered: tuple[int, Gap]) -> tuple[int, Floats | None]:
    number, (shown, hidden) = numbered
    with suppress(NoResultError):
        return number, score_gap(hidden, *reconstruct(shown, method, options).at(hidden.log_time))
    return number, None


def _scored(method: str, gaps: list[Gap], *, is_x_ray: bool = True) -> dict[int, Floats | None]:
    score = partial(_score, method, Options(is_x_ray=is_x_ray))
    return dict(spread(score, list(enumerate(gaps)), worth_a_process=1 if method == "paper" else 300))


def summary(results: list[Floats | None]) -> str:
    """Of the cases that have a score."""
    s = Score.of([result for result in results if result is not None])
    cover = f"{s.cover_68:.1%} / {s.cover_95:.1%}"
    return f"{s.n_gaps} cases: excess {s.median_excess:.4f}, MSE {s.mse:.4f}, CRPS {s.crps:.4f}, cover {cover}"


def scores() -> Iterator[tuple[str, str]]:
    """Each method, and the default by the kind of gap."""
    gaps = fixed_gaps()
    results = {method: _scored(method, gaps) for method in METHODS if method != "paper"}
    for method, scored in results.items():
        yield method, summary(list(scored.values()))
    for method in ("paper", "linear", "bilstm"):
        yield f"{method}, every 25th gap", summary(list(_scored(method, gaps[::25]).values()))
    sizes, times = np.array([(len(shown), hidden.log_time[0]) for shown, hidden in gaps]).T
    for values, labels in ((sizes, ("sparse", "dense")), (times, ("early", "late"))):
        for label, half in zip(labels, (values <= np.median(values), values > np.median(values)), strict=True):
            yield f"bilstm, the {label} half", summary([results["bilstm"][k] for k in np.flatnonzero(half).tolist()])


def optical() -> Iterator[tuple[str, str]]:
    """grbLC's bands with 15 or more detections. The network never saw an optical curve."""
    rng, paths = np.random.default_rng(0), sorted(real_data.DATA.glob("formats/optical_grblc/*_extcorr.txt"))
    curves = [points for path in paths for curve in read_file(path) if len(points := curve.detections()) >= 15]
    gaps = [(p[~hidden], p[hidden]) for p in curves * 6 if (hidden := hide_stretch(p, rng)) is not None]
    for method in ("bilstm", "gp", "linear"):
        yield f"{len(curves)} optical curves, {method}", summary(list(_scored(method, gaps, is_x_ray=False).values()))
