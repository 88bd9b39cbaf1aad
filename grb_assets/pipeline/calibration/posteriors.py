"""`mcmc_posteriors` and `posterior_summary`: the Dainotti relation, by each analysis."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from grb_assets.cosmology import analyses
from grb_assets.cosmology.analyses import Analysis
from grb_assets.cosmology.distances import Distances
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.inference.chain import Chain
from grb_assets.pipeline.bursts.curve_rows import by_value
from grb_assets.pipeline.calibration import chain_rows
from grb_assets.pipeline.calibration.distances import DISTANCE_COVARIANCE, RECONSTRUCTED_DISTANCES, stored_distances
from grb_assets.pipeline.calibration.plateau_sample import PLATEAU_SAMPLE, stored_sample
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.engine.asset import Asset, Check
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.engine.workers import spread
from grb_assets.pipeline.settings import CalibrationSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_GROUPS = {"main": list(analyses.MAIN), "evolution": [analyses.EVOLUTION], "grid": analyses.grid()}
_DESCRIBED = ("dimensions", "likelihood", "burst_errors", "prior", "prior_width")


def _groups(latest: CalibrationSettings, _: Sequence[CalibrationSettings]) -> list[CalibrationSettings]:
    """The settings of the main analyses, and of each further group that is switched on."""
    main = latest.model_copy(update={"evolution": False, "grid": False})
    return [main, *(main.model_copy(update={group: True}) for group in ("evolution", "grid") if getattr(latest, group))]


def _compute(inputs: Inputs, output: Output) -> None:
    sample, distances, members = stored_sample(inputs), stored_distances(inputs), _GROUPS[inputs.variant]
    run = partial(_chain, inputs.settings.seed, inputs.settings.max_steps, sample)
    # The paper centres its priors on the plane's fit in a fiducial cosmology.
    centres = {}
    for dimensions in {analysis.dimensions for analysis in members if analysis.prior != "wide"}:
        _, centres[dimensions] = run(Distances.lcdm(sample.z), {}, Analysis("centre", dimensions))
    chains = dict(spread(partial(run, distances, centres), members, worth_a_process=8, chunk=4))

    network, draws, summaries = inputs.table(RECONSTRUCTED_DISTANCES)["network"][0], [], []
    for analysis in members:
        keys = {"sample": inputs.key, "analysis": analysis.name}
        about = {name: getattr(analysis, name) for name in _DESCRIBED} | {
            "network": network,
            "n_bursts": int(analysis.calibrators(distances).sum()),
            "sigma_unit": analyses.LIKELIHOODS[analysis.likelihood].sigma_unit,
        }
        draws.append(keys | chain_rows.draws(chains[analysis]))
        summaries.append(keys | about | chain_rows.summary(chains[analysis]))
    output.table("mcmc_posteriors", draws)
    output.table("posterior_summary", summaries)


def _chain(
    seed: int,
    max_steps: int,
    sample: PlateauSample,
    distances: Distances,
    centres: dict[int, Chain],
    analysis: Analysis,
) -> tuple[Analysis, Chain]:
    posterior = analyses.posterior(analysis, sample, distances, centres.get(analysis.dimensions))
    return analysis, chain_rows.sampled(posterior, seed, analysis.name, max_steps)


def _shows_chains(inputs: Inputs) -> dict[str, Any]:
    summary = inputs.table(POSTERIOR_SUMMARY)
    return {
        "analyses": len(set(summary["analysis"])),
        "fewest effective samples": int(summary["effective_samples"].min()),
    }


def _draws_chains(inputs: Inputs) -> dict[str, "Figure"]:
    from grb_assets.plots import calibration as plots

    if inputs.variant == "grid":
        return {}
    units = {row["analysis"]: row["sigma_unit"] for row in inputs.rows(POSTERIOR_SUMMARY) if row["dimensions"] == 3}
    chains = by_value(inputs.table(MCMC_POSTERIORS), "analysis")
    return {
        f"corner_{name}": plots.titled(plots.corner_plot(chains[name], unit), f"Sample: {inputs.key}, analysis {name}")
        for name, unit in units.items()
    }


def _quoted(inputs: Inputs) -> list[dict[str, Any]]:
    return [row for row in inputs.rows(POSTERIOR_SUMMARY) if row["analysis"] in ("default", "evolution")]


def _shows_summary(inputs: Inputs) -> dict[str, Any]:
    if not (rows := _quoted(inputs)):
        return {}
    values = {row["parameter"]: f"{row['median']:.3f} ± {row['sd']:.3f}" for row in rows}
    return values | {"analysis": rows[0]["analysis"], "calibrators": rows[0]["n_bursts"], "network": rows[0]["network"]}


def _draws_summary(inputs: Inputs) -> dict[str, "Figure"]:
    from grb_assets.plots import calibration as plots

    title = f"Sample: {inputs.key}"
    if inputs.variant == "grid":
        return {"grid": plots.titled(plots.grid(inputs.rows(POSTERIOR_SUMMARY)), title)}
    if inputs.variant == "main":
        medians = {row["parameter"]: row["median"] for row in _quoted(inputs)}
        return {
            "plane": plots.titled(plots.plane_edge_on(stored_sample(inputs), stored_distances(inputs), medians), title)
        }
    return {}


MCMC_POSTERIORS = Asset(
    name="mcmc_posteriors",
    group="calibration",
    scope=SAMPLES,
    reads=(PLATEAU_SAMPLE, RECONSTRUCTED_DISTANCES, DISTANCE_COVARIANCE),
    settings=("seed", "max_steps"),
    variant=lambda settings: "grid" if settings.grid else "evolution" if settings.evolution else "main",
    cases=_groups,
    compute=_compute,
    shows=_shows_chains,
    draws=_draws_chains,
    checks=(
        Check(
            "chains_converged",
            "Every chain is longer than 50 autocorrelation times and has 2,000 effective samples.",
            """SELECT DISTINCT analysis || ' has not converged; raise --max-steps' FROM posterior_summary
               WHERE sample = $1 AND NOT converged ORDER BY 1""",
            is_error=True,
        ),
    ),
)
POSTERIOR_SUMMARY = Asset(
    name="posterior_summary",
    group="calibration",
    scope=SAMPLES,
    made_with=MCMC_POSTERIORS,
    shows=_shows_summary,
    draws=_draws_summary,
    checks=(
        Check(
            "posteriors_clear_of_bounds",
            "No posterior piles up on a bound of its wide prior.",
            """SELECT format('in {}, {} piles up on a bound of its prior', analysis, parameter) FROM posterior_summary
               WHERE sample = $1 AND at_bound AND prior = 'wide' ORDER BY 1""",
        ),
    ),
)
