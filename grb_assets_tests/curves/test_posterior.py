"""The default fitter, against brute force, injected truths and real bursts."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from astropy.modeling.powerlaws import SmoothlyBrokenPowerLaw1D
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.integrate import quad
from scipy.special import logsumexp

import grb_assets
from grb_assets.arrays import LN10
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau import priors, wiggles
from grb_assets.curves.plateau.fitters import MODEL_NAMES
from grb_assets.curves.plateau.models import MODELS
from grb_assets.curves.plateau.posterior_fit import Analysis, fit_posteriors
from grb_assets.curves.plateau.window import EVERYTHING, Window
from grb_assets.errors import InputError, NoResultError
from grb_assets.sources import simulator
from grb_assets.sources.names import identity
from grb_assets.sources.readers import ReadOptions, read_file
from grb_assets_tests.curves.test_plateaus import TIMES, TRUTH, willingale
from grb_assets_tests.helpers import curve_of, simulated


def fit(curve, window=None, model="willingale"):
    return fit_posteriors(curve, window or Window(), models=[model])[0]


def pulls(solution, truth):
    return (solution.values[:3] - truth) / np.sqrt(np.diag(solution.covariance))[:3]


def test_the_posterior_and_its_evidence_equal_brute_force():
    log_time = np.linspace(2.5, 5.5, 12)
    curve = curve_of(log_time, willingale(log_time, *TRUTH), error=0.1)
    log_flux, prior = np.log10(curve.flux), priors.PLATEAU["willingale"]
    kernel = np.exp(-abs(log_time[:, None] - log_time) / wiggles.CORRELATION_DEX)

    def log_likelihood(model):  # The level is integrated by adding its variance to every pair of points.
        laws = [
            stats.multivariate_normal(cov=size**2 * kernel + 0.01 * np.eye(12) + priors.LEVEL_SIGMA_DEX**2)
            for size in wiggles.AMPLITUDES_DEX
        ]
        each = [law.logpdf(log_flux - log_flux.mean() - model) for law in laws]
        return logsumexp(each, b=wiggles.AMPLITUDE_SHARES.reshape(-1, *[1] * (model.ndim - 1)), axis=0)

    def log_mixture(alpha, laws):
        return np.log(sum(law.share * stats.norm.pdf(alpha, law.mean, law.sigma) for law in laws))

    log_ta, alpha = np.meshgrid(np.arange(2.3, 8.5, 0.02), np.arange(0.2, 4, 0.02), indexing="ij")
    of_break = stats.t.pdf(log_ta, 6, *prior.log_ta[:2]) * stats.t.pdf(log_ta - 2.5, 6, *prior.length_dex[:2])
    log_weight = np.log(of_break / of_break[:, 0].sum()) + log_mixture(alpha, prior.alpha)
    log_weight += log_likelihood(willingale(log_time, log_ta[..., None], 0, alpha[..., None]))
    straight = log_mixture(alpha[0], priors.POWER_LAW.alpha) + log_likelihood(-alpha[0][:, None] * (log_time - 5.5))
    weight = np.exp(log_weight - logsumexp(log_weight)).ravel()

    found = fit(curve, EVERYTHING)
    covariance = np.cov([log_ta.ravel(), alpha.ravel()], aweights=weight, ddof=0)
    np.testing.assert_allclose(found.solution.covariance[::2, ::2], covariance, rtol=0.08)
    quantiles = np.interp([0.1587, 0.5, 0.8413], weight.reshape(log_ta.shape).sum(axis=1).cumsum(), log_ta[:, 0] + 0.01)
    low, high = found.intervals["log_ta"]
    np.testing.assert_allclose([low, found.solution["log_ta"], high], quantiles, atol=0.01)
    assert found.log_evidence == pytest.approx(logsumexp(log_weight) - logsumexp(straight), abs=0.05)


@pytest.mark.parametrize("wiggle_dex", [0, 0.07])
def test_automatic_fits_cover_simulated_truths(wiggle_dex):
    rng, found = np.random.default_rng(0), []
    for number in range(250):
        burst, curve = simulator.burst(number), simulated(number)
        phases = 2 * np.pi * np.log10(curve.time_s)[:, None] / rng.uniform(0.2, 1.5, 6) + rng.uniform(0, 7, 6)
        factor = 10 ** (wiggle_dex / 3**0.5 * np.sin(phases).sum(axis=1))
        curve = replace(curve, **{name: factor * vars(curve)[name] for name in ("flux", "flux_err_lo", "flux_err_hi")})
        if solution := fit(curve).solution:
            found.append(pulls(solution, [burst.log_ta, burst.log_fa, burst.alpha]))
    inside = np.mean(np.abs(found) < 1, axis=0), np.mean(np.abs(found) < 1.96, axis=0)
    assert len(found) > 235 and np.all((inside[0] > 0.58) & (inside[0] < 0.8) & (inside[1] > 0.88)), inside


def test_the_flux_unit_plays_no_part():
    curve = simulated(3)
    scaled = replace(curve, **{name: 1e9 * vars(curve)[name] for name in ("flux", "flux_err_lo", "flux_err_hi")})
    np.testing.assert_allclose(fit(scaled).solution.values - fit(curve).solution.values, [0, 9, 0], atol=1e-6)


def test_a_precise_curve_is_resolved():
    log_time = np.linspace(2.3, 6, 20_000)
    solution = fit(curve_of(log_time, willingale(log_time, *TRUTH), error=0.02), EVERYTHING).solution
    assert solution.error("log_ta") < 0.006 and np.all(abs(pulls(solution, TRUTH)) < 3)


@pytest.mark.parametrize("is_by_counts", [False, True])
def test_wide_bins_are_averaged(is_by_counts):
    truth, edges = np.array([3.8, -11, 2.6]), np.append(np.geomspace(200, 1e4, 40), [4e4, 1.6e5, 6.4e5])

    def integral(power):
        def integrand(time_s):
            return time_s**power * 10 ** (11 + willingale(np.log10(time_s), *truth))

        return np.array([quad(integrand, *ends)[0] for ends in pairwise(edges)])

    time_s = integral(1) / integral(0) if is_by_counts else (edges[1:] + edges[:-1]) / 2
    at_centres = curve_of(np.log10(time_s), np.log10(integral(0) / np.diff(edges)) - 11, error=0.005)
    binned = replace(at_centres, time_err_lo=time_s - edges[:-1], time_err_hi=edges[1:] - time_s)
    averaged, naive = (abs(fit(each, EVERYTHING).solution["alpha"] - 2.6) for each in (binned, at_centres))
    assert averaged < 0.015 and naive > 0.06


def test_upper_limits_count():
    log_time = np.r_[np.linspace(2.3, 3.9, 25), 4.6, 5.0]
    curve = curve_of(log_time, willingale(log_time, 3.8, -11, 2.5), error=0.08)
    limits = replace(curve, is_upper_limit=log_time > 4, flux=np.where(log_time > 4, 1.5, 1) * curve.flux)
    without, using = (fit(each, EVERYTHING).solution for each in (curve.chosen(log_time < 4), limits))
    assert abs(without["alpha"] - 2.5) > 0.7 and using["alpha"] > 2.3
    harmless = replace(limits, flux=np.where(log_time > 4, 1e-9, curve.flux))
    np.testing.assert_allclose(fit(harmless, EVERYTHING).solution.values, without.values, atol=0.02)


def test_a_break_in_a_gap_gets_the_whole_gap():
    log_time = TIMES[abs(TIMES - 3.8) > 0.9]
    curve = curve_of(log_time, willingale(log_time, *TRUTH))
    whole = fit(curve_of(TIMES, willingale(TIMES, *TRUTH)), EVERYTHING, "bpl").solution
    assert fit(curve, EVERYTHING, "bpl").solution.error("log_ta") > 1.5 * whole.error("log_ta")


def test_doubt_about_the_start_widens_the_errors(data):
    curve = read_file(data / "mirror/saved/burst_analyser/GRB070802_rawSwiftData.dat")[0]
    automatic = fit(curve)
    fixed = fit(curve, Window(start_s=10**automatic.selection.start))
    assert automatic.solution.error("log_ta") > 1.3 * fixed.solution.error("log_ta")


@pytest.mark.parametrize("window", [Window(), Window(300, 1e6, ())], ids=["auto", "by eye"])
def test_a_power_law_has_no_plateau(window):
    fits = [fit(curve_of(TIMES, -7 - 1.2 * TIMES, seed=seed), window) for seed in range(30)]
    assert {(each.status, each.solution, each.shape, each.kind) for each in fits} == {("no_fit", None, None, None)}
    assert max(each.p_plateau for each in fits) < 0.3 and "one power law" in fits[0].reason


def test_a_whole_file_keeps_its_numbers_but_is_not_called_a_plateau():
    found = fit(curve_of(TIMES, -7 - 1.2 * TIMES), EVERYTHING)
    assert (found.status, found.shape) == ("doubtful", None) and found.solution["alpha"] == pytest.approx(1.2, abs=0.05)


def test_the_end_of_the_prompt_emission_is_no_plateau():
    log_time = np.linspace(1.7, 2.9, 80)
    found = fit(curve_of(log_time, willingale(log_time, 2.2, -8.5, 3.5)))
    assert found.status == "no_fit" and "prompt emission" in found.reason


def test_a_curve_that_is_still_flat_is_in_progress():
    log_time = TIMES[TIMES < 4]
    found = fit(
        curve_of(log_time, np.log10(10 ** willingale(log_time, 4.8, -11.5, 1.3) + 10 ** (-1.5 - 3.5 * log_time)))
    )
    assert (found.status, found.solution, found.shape) == ("in_progress", None, None)
    assert 3.7 < found.intervals["log_ta"][0] < 4.8 and found.p_plateau > 0.9


def test_a_plateau_that_drops_is_internal_and_a_flare_is_not():
    afterglow = 10 ** (-8.5 - 0.9 * TIMES)
    inner = 10 ** (-10.3 - np.where(TIMES < 4.2, 0.1, 9) * (TIMES - 4.2))
    found = fit(curve_of(TIMES, np.log10(afterglow + inner)))
    assert (found.status, found.kind) == ("ok", "internal") and found.solution["log_ta"] == pytest.approx(4.2, abs=0.05)
    flare = 10 ** (-10.3 - np.where(TIMES < 4.2, -6, 9) * (TIMES - 4.2))
    assert fit(curve_of(TIMES, np.log10(afterglow + flare))).kind is None


def test_the_smooth_break_equals_astropys():
    theirs = SmoothlyBrokenPowerLaw1D(1e-11, 10**3.8, alpha_1=0.3, alpha_2=1.4, delta=0.3)(10**TIMES)
    np.testing.assert_allclose(MODELS["sbpl"].log_flux(np.r_[TRUTH, 0.3], TIMES), np.log10(theirs), atol=1e-6)


SHAPES = {
    "willingale": (willingale(TIMES, *TRUTH), TRUTH),
    "bpl": (-11 - np.where(TIMES < 3.8, 0.5, 1.4) * (TIMES - 3.8), TRUTH),
    "sbpl": (MODELS["sbpl"].log_flux(np.r_[TRUTH, 0.5], TIMES), TRUTH),
    "magnetar": (np.log10(4e-11 / (1 + 10 ** (TIMES - 3.8)) ** 2), [3.8, -11, 2]),
}


@pytest.mark.parametrize("name", SHAPES)
def test_evidence_finds_the_injected_model(name):
    log_flux, truth = SHAPES[name]
    fits = fit_posteriors(curve_of(TIMES, log_flux, error=0.015), EVERYTHING, models=SHAPES)
    best = max(fits, key=lambda each: each.log_evidence)
    assert best.model == name and np.all(abs(pulls(best.solution, truth)) < 3)


def test_two_components_recover_the_prompt_emission_and_the_afterglow():
    log_time = np.linspace(0, 6, 150)
    prompt, afterglow = willingale(log_time, 1.6, -7.5, 3.5, 0.05), willingale(log_time, *TRUTH, 0.01)
    curve = replace(
        curve_of(log_time, np.log10(10**prompt + 10**afterglow)), mode=np.where(log_time < 1.9, "BAT", "PC")
    )
    alone, both = fit_posteriors(curve, Window(), models=["willingale", "two-component"])
    truth = dict(zip(("log_ta", "log_fa", "alpha"), TRUTH, strict=True))
    truth |= {"prompt_log_t": 1.6, "prompt_log_flux": -7.5, "prompt_alpha": 3.5, "prompt_rise": 0.05}
    for name, value in truth.items():
        assert abs(both.solution[name] - value) < 3 * both.solution.error(name) < 0.1 * abs(value) + 0.05, name
    assert both.log_evidence > alone.log_evidence + 3


def test_draws_follow_their_seed_and_the_fit():
    curve = simulated(1)
    row, draws = grb_assets.fit(curve), grb_assets.fit_draws(curve, count=4000, seed=1)
    assert draws.equals(grb_assets.fit_draws(curve, count=4000, seed=1))
    assert not draws.equals(grb_assets.fit_draws(curve, count=4000, seed=2))
    np.testing.assert_allclose(draws.cov().to_numpy().ravel(), row.covariance, rtol=0.15)
    np.testing.assert_allclose(
        draws.alpha.quantile([0.16, 0.84]), [row.alpha_lo, row.alpha_hi], atol=0.1 * row.alpha_err
    )
    with pytest.raises(NoResultError, match="one power law"):
        grb_assets.fit_draws(curve_of(TIMES, -7 - 1.2 * TIMES))
    with pytest.raises(InputError, match="for the fitter least-squares"):
        grb_assets.fit(curve, model="two-component", fitter="least-squares")


ROW = st.tuples(st.floats(0, 7), st.floats(-15, -6), st.floats(1e-3, 1), st.floats(0, 2), st.booleans())


@given(
    st.lists(ROW, max_size=30), st.sampled_from([Window(), EVERYTHING, Window(100), Window(None, 1e4, ((10, 300),))])
)
def test_any_curve_gets_numbers_or_a_reason(rows, window):
    log_time, log_flux, error, width, is_limit = np.reshape(sorted(rows), (-1, 5)).T
    time_s, errors = 10**log_time, LN10 * error * 10**log_flux
    curve = LightCurve(
        time_s, width * time_s / 2, width * time_s, 10**log_flux, errors, errors, is_limit > 0, error.astype(str)
    )
    for each in fit_posteriors(curve, window, rise=True, models=MODEL_NAMES[:4]):
        assert np.isfinite(each.solution.covariance).all() if each.solution else each.reason
        assert each.p_plateau is None or 0 <= each.p_plateau <= 1 + 1e-9


def test_verdicts_on_real_bursts(data):
    paths = (data / "mirror/saved/burst_analyser").glob("*.dat")
    curves = {identity(path.name.partition("_")[0]): path for path in paths}
    catalogue = pd.read_csv(data / "mirror/saved/xrt_live_catalogue.csv", sep=";")
    types = dict(zip(catalogue.GRB.map(identity), catalogue["lc type"], strict=True))

    def of(name, **options):
        return read_file(curves[identity(name)], ReadOptions(**options))[0]

    for wanted, low, high in (("No breaks", 0, 0.15), ("Canonical", 0.8, 1)):
        assert low < np.mean([fit(of(name)).status == "ok" for name in curves if types.get(name) == wanted]) < high
    for name, log_ta in (("070110", 4.27), ("060202", 2.87)):
        found = fit(of(name))
        assert (found.status, found.kind) == ("ok", "internal") and abs(found.solution["log_ta"] - log_ta) < 0.1
    # A plateau of flares, and one that rests on a single point.
    assert ["flares" in fit(of("130907A")).reason, "fewer than 2" in fit(of("050525A")).reason] == [True, True]
    young = of("060729")
    assert fit(young.chosen(young.time_s < 10_800)).status == "in_progress"
    assert Analysis(of("060729", sections="all"), Window()).selection == fit(young).selection
