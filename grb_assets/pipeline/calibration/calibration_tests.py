"""`calibration_tests` and `efron_petrosian`: what a referee would ask of a calibration, each answered in a sentence."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from grb_assets.arrays import generator
from grb_assets.cosmology import efron_petrosian, hubble, shuffles
from grb_assets.cosmology.analyses import MIN_BURSTS, Analysis
from grb_assets.cosmology.robustness import Best, Study
from grb_assets.cosmology.selection import FluxLimit
from grb_assets.pipeline.calibration.distances import RECONSTRUCTED_DISTANCES, stored_distances
from grb_assets.pipeline.calibration.plateau_sample import PLATEAU_SAMPLE, SHARE_OF_ARCHIVE, stored_sample
from grb_assets.pipeline.calibration.posteriors import MAIN_CHAINS, default_rows
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.calibration.selection_function import SELECTION_FUNCTION, stored_selection
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output

_SIGNIFICANT = 0.05
_NOTABLE_SIGMAS = 1.0
_PLAUSIBLE_LIMIT_SHARE, _PLAUSIBLE_LIMIT_WIDTH_DEX = 0.1, 0.25
"""Where selection is unknown, a soft limit is tried with this share of the bursts under it."""
_MOST_OF_ARCHIVE = 0.9
_SHARES_CUT = (0.0, 0.1, 0.25, 0.5)
_MOST_INFLUENTIAL = 3


class Outcome(NamedTuple):
    """A row of the table."""

    statistic: float | None
    p_value: float | None
    is_warning: bool
    verdict: str


def _compute(inputs: Inputs, output: Output) -> None:
    distances = stored_distances(inputs)
    # The tests of redshift need its whole range. An extrapolated distance errs by far less than the plane's scatter.
    everyone = Study(stored_sample(inputs), distances.log_dl_cm, stored_selection(inputs))
    calibrators = everyone[Analysis().calibrators(distances)]
    limits = _under_limits(everyone)
    outcomes = {
        "selection": _selection(calibrators, inputs.notes(SELECTION_FUNCTION), inputs.notes(PLATEAU_SAMPLE)),
        "shuffled_redshifts": _shuffled(everyone, inputs.settings.seed),
        "distances": _distances(default_rows(inputs)["b"]),
        "redshift_evolution": _evolution(everyone, calibrators),
        "low_against_high_redshift": _split(everyone),
        "heavy_tails": _tails(calibrators),
        "influential_bursts": _influence(calibrators),
        "efron_petrosian": _de_evolved(limits),
    }
    keys = {"sample": inputs.key}
    output.table("calibration_tests", [keys | {"test": name} | each._asdict() for name, each in outcomes.items()])
    output.table("efron_petrosian", [keys | row for row in limits])


def _moves(start: Best, end: Best) -> str:
    return " and ".join(f"{name} by {end.values[name] - start.values[name]:+z.2f}" for name in "ab")


def _selection(study: Study, notes: Mapping[str, Any], of_sample: Mapping[str, Any]) -> Outcome:
    uncorrected = replace(study, selection=None)
    known, unknown = "", "Selection is unknown, and not allowed for"
    if study.selection:
        source = f"a flux limit of {notes['flux limit']:.2g}" if "flux limit" in notes else "the measured selection"
        known, unknown = f"Allowing for {source} moves {_moves(uncorrected.best, study.best)}", ""
        if cut := notes.get("not simulated"):
            unknown = f", but the cut {cut} cannot be simulated"
        elif of_sample.get(SHARE_OF_ARCHIVE, 1) < _MOST_OF_ARCHIVE:
            unknown = f", but the lake holds {of_sample[SHARE_OF_ARCHIVE]:.0%} of the archive, chosen in an unknown way"
    if not unknown:
        return Outcome(study.shift(uncorrected.best), None, False, f"{known}.")
    log_limit = float(np.quantile(study.sample.log_fx, _PLAUSIBLE_LIMIT_SHARE))
    limited = replace(study, selection=FluxLimit(log_limit, _PLAUSIBLE_LIMIT_WIDTH_DEX)).best
    trial = f"a soft limit at {10**log_limit:.1e} erg/cm2/s would move {_moves(uncorrected.best, limited)}"
    return Outcome(uncorrected.shift(limited), None, True, f"{known}{unknown}: {trial}.")


def _shuffled(study: Study, seed: int) -> Outcome:
    found = shuffles.compare(study.sample, study.log_dl_cm, generator(seed, "shuffles"))
    is_blind = found.p_value > _SIGNIFICANT
    finding = "shows no distance information" if is_blind else "holds distance information"
    verdict = f"The sample {finding}: {found.n_better} of {shuffles.SHUFFLES} shuffles of its redshifts fit as well."
    return Outcome(found.gain, found.p_value, is_blind, verdict)


def _distances(b: Mapping[str, float]) -> Outcome:
    sigmas = abs(1 - b["median"]) / b["sd"]
    if hubble.is_too_near_one(b["median"], b["sd"]):
        finding = "too near 1 for the bursts' distances to mean anything"
        return Outcome(sigmas, None, True, f"b = {b['median']:.2f} ± {b['sd']:.2f} is {finding}.")
    return Outcome(sigmas, None, False, f"b is {sigmas:.1f} sigma from 1, so the plane can be solved for distances.")


def _evolution(study: Study, calibrators: Study) -> Outcome:
    """The calibrators alone are named where they differ, since the result to quote rests on them."""
    best, (chi2, p_value) = study.evolving()
    among, index = f"Among all {len(study.sample)} bursts", f"L_X goes as (1 + z)^k with {_k(best)}"
    if p_value < _SIGNIFICANT:
        verdict = f"{among}, the plane evolves: {index}, which moves {_moves(study.best, best)}."
        return Outcome(chi2, p_value, True, verdict)
    verdict = f"{among}, no evolution is found: {index}."
    nearer, comparison = calibrators.evolving()
    if is_warning := comparison.p_value < _SIGNIFICANT:
        verdict += f" But the calibrators alone give {_k(nearer)}, which moves {_moves(calibrators.best, nearer)}."
    return Outcome(chi2, p_value, is_warning, verdict)


def _k(best: Best) -> str:
    return f"k = {best.values['k']:.2f} ± {best.errors['k']:.2f}"


def _split(study: Study) -> Outcome:
    if len(study.sample) < 2 * MIN_BURSTS:
        return Outcome(None, None, False, "There are too few bursts to compare low with high redshifts.")
    near, far, (chi2, p_value) = study.split()
    finding = "give different planes" if p_value < _SIGNIFICANT else "agree"
    halves = f"Bursts below and above z = {np.median(study.sample.z):.2f} {finding}"
    return Outcome(chi2, p_value, p_value < _SIGNIFICANT, f"{halves}: going out moves {_moves(near, far)}.")


def _tails(study: Study) -> Outcome:
    heavy = study.heavy_tailed()
    gain, shift = heavy.log_likelihood - study.best.log_likelihood, study.shift(heavy)
    fit = "fits better" if gain > 2 else "fits no better"
    return Outcome(
        gain, None, shift > _NOTABLE_SIGMAS, f"A heavy-tailed scatter {fit}, and moves {_moves(study.best, heavy)}."
    )


def _influence(study: Study) -> Outcome:
    order = np.argsort(-study.influence())
    without = study[np.arange(len(order)) != order[0]].best
    first, *others = study.sample.grb[order[:_MOST_INFLUENTIAL]]
    verdict = f"Leaving out {first}, which counts more than {' and '.join(others)} after it, moves"
    return Outcome(
        study.shift(without), None, study.shift(without) > _NOTABLE_SIGMAS, f"{verdict} {_moves(study.best, without)}."
    )


def _under_limits(study: Study) -> list[dict[str, float]]:
    """Each quantity's evolution under limits that cut ever more bursts, and the plane once it is taken out."""
    sample, stretch, rows = study.sample, np.log10(1 + study.sample.z), []
    log_lx, log_lpeak = sample.log_luminosities(study.log_dl_cm)
    quantities = {
        "lx": (log_lx, sample.log_fx),
        "lpeak": (log_lpeak, sample.log_fpeak),
        "t_rest": (sample.log_t_rest, sample.log_t_rest + stretch),
    }
    for share in _SHARES_CUT:
        row = {"share_cut": share}
        for name, (value, observed) in quantities.items():
            limit = float(np.quantile(observed, share))
            found = efron_petrosian.evolution(sample.z, value, value - observed + limit - 1e-9)
            row |= {
                f"{name}_log_limit": limit,
                f"{name}_tau": found.tau_0,
                f"k_{name}": found.k,
                f"k_{name}_err": found.k_err,
            }
        if np.isfinite([row[f"k_{name}"] for name in quantities]).all():
            local = replace(
                sample,
                log_fx=sample.log_fx - row["k_lx"] * stretch,
                log_fpeak=sample.log_fpeak - row["k_lpeak"] * stretch,
                log_t_rest=sample.log_t_rest - row["k_t_rest"] * stretch,
            )
            best = Study(local, study.log_dl_cm, None).best
            row |= best.values | {f"{name}_err": best.errors[name] for name in "ab"}
        rows.append(row)
    return rows


def _de_evolved(limits: list[dict[str, float]]) -> Outcome:
    if not (rows := [row for row in limits if "a" in row]):
        return Outcome(None, None, False, "There are too few bursts for Efron and Petrosian's test.")
    k, a, b = (
        f"{min(row[name] for row in rows):.2f} to {max(row[name] for row in rows):.2f}" for name in ("k_lx", "a", "b")
    )
    verdict = f"Depending on the flux limit, L_X evolves with k = {k}, and the de-evolved a = {a} and b = {b}."
    return Outcome(rows[0]["k_lx"], None, False, verdict)


def _shows(inputs: Inputs) -> dict[str, Any]:
    return {row["test"].replace("_", " "): row["verdict"] for row in inputs.rows(CALIBRATION_TESTS)}


CALIBRATION_TESTS = Asset(
    name="calibration_tests",
    group="calibration",
    scope=SAMPLES,
    reads=(PLATEAU_SAMPLE, RECONSTRUCTED_DISTANCES, SELECTION_FUNCTION, MAIN_CHAINS),
    settings=("seed",),
    version="2",
    compute=_compute,
    shows=_shows,
)
