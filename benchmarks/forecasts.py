"""Forecasts of bursts that nothing was trained or tuned on."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks import real_data
from benchmarks.gaps import summary
from benchmarks.library_speed import seconds
from grb_assets.curves.forecasting import outlook
from grb_assets.curves.forecasting.forecast import REACH, forecast
from grb_assets.curves.forecasting.futures import CUTS_S, Future, futures
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.methods import Options, reconstruct
from grb_assets.curves.plateau.posterior_fit import fit_posteriors
from grb_assets.curves.plateau.window import Window
from grb_assets.sources import simulator
from grb_assets.sources.readers import read_file
from grb_assets_tests.helpers import simulated


def _test_curves() -> list[LightCurve]:
    trained_on = real_data.train_bursts()
    return [curve for name, curve in real_data.light_curves(real_data.XRT).items() if name not in trained_on]


def _futures() -> list[Future]:
    return [case for curve in _test_curves() for case in futures(curve)]


def scores() -> Iterator[tuple[str, str]]:
    """On the `test` bursts."""
    cases = _futures()
    yield "the last three points, decaying as 1 / t", summary([case.score_of_rule() for case in cases])
    yield "the network", summary([case.score() for case in cases])
    yield "the same with no flux unit", summary([c._replace(shown=replace(c.shown, unit="")).score() for c in cases])
    for cut_s in CUTS_S:
        yield f"cut at {cut_s:g} s", summary([case.score() for case in cases if case.cut_s == cut_s])


def optical() -> Iterator[tuple[str, str]]:
    """grbLC's bands. The networks never saw an optical curve."""
    paths = sorted(real_data.DATA.glob("formats/optical_grblc/*_extcorr.txt"))
    cases = [case for path in paths for curve in read_file(path) for case in futures(curve)]
    yield "optical curves, decaying as 1 / t", summary([case.score_of_rule() for case in cases])
    yield "optical curves, the network", summary([case.score() for case in cases])


def fast_faders(count: int = 600) -> Iterator[tuple[str, str]]:
    """Simulated bursts, against their true curve, whether or not it is detected by then."""
    rows = []
    for number in range(count):
        curve, burst = simulated(number), simulator.burst(number)
        for cut_s in CUTS_S[2:]:
            if len((shown := curve.chosen(curve.time_s + curve.time_err_hi <= cut_s)).time_s) >= 3:
                log_flux, error = forecast(shown, until_s := REACH * cut_s).at(time_s=until_s)
                miss = log_flux - burst.log_flux(np.log10([until_s]))[0]
                rows.append((miss, abs(miss) < error, curve.time_s[-1] < until_s / 2))
    miss, is_covered, has_faded = np.array(rows).T
    for label, chosen in (("all", np.isfinite(miss)), ("those that fade from sight", has_faded > 0)):
        result = f"{np.median(miss[chosen]):+.2f} dex; {is_covered[chosen].mean():.0%}"
        yield f"{chosen.sum()} simulated futures, {label}: forecast less truth at 30 times the age; 68% cover", result


def plateau_ends() -> Iterator[tuple[str, str]]:
    """Where a cut curve is said to be on its plateau, against the fit to the whole curve."""
    said, places = 0, []
    for curve in _test_curves():
        ends = [end for c in futures(curve) if (end := outlook.plateau_end_s(c.shown, forecast(c.shown))) is not None]
        said += len(ends)
        if ends and (whole := fit_posteriors(curve, Window(), models=["bpl"])[0].solution):
            places += [np.searchsorted(end, 10 ** whole["log_ta"]) for end in ends]
    early, below, above, late = np.bincount(places, minlength=4) / len(places)
    label = f"{len(places)} ends that were later fitted, of {said} forecast: before, inside and after the 68% range"
    yield label, f"{early:.0%}, {below + above:.0%}, {late:.0%}"


def speed() -> Iterator[tuple[str, str]]:
    """In the library."""
    shown = [case.shown for case in _futures()]
    ours = seconds(lambda: [forecast(curve) for curve in shown], 3) / len(shown)
    theirs = seconds(lambda: [reconstruct(curve.detections(), "bilstm", Options()) for curve in shown]) / len(shown)
    yield "a forecast; a reconstruction of the same curve", f"{1e3 * ours:.2f} ms; {1e3 * theirs:.1f} ms"
