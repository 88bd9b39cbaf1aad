"""`mcmc_posteriors` and `posterior_summary`: the Dainotti relation, by each analysis."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from grb_assets.cosmology import analyses
from grb_assets.cosmology.analyses import Analysis
from grb_assets.cosmology.distances import Distances
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.cosmology.selection import Selection
from grb_assets.inference.chain import Chain
from grb_assets.pipeline.bursts.curve_rows import by_value
from grb_assets.pipeline.calibration import chain_rows
from grb_assets.pipeline.calibration.distances import DISTANCE_COVARIANCE, RECONSTRUCTED_DISTANCES, stored_distances
from grb_assets.pipeline.calibration.plateau_sample import PLATEAU_SAMPLE, stored_sample
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.calibration.selection_function import SELECTION_FUNCTION, kind_of, stored_selection
from grb_assets.pipeline.engine.asset import Asset, Check, Read
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.engine.workers import spread
from grb_assets.pipeline.settings import CalibrationSettings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_GROUPS = {"main": list(analyses.MAIN), "evolution": [analyses.EVOLUTION], "grid": analyses.grid()}
_DESCRIBED = ("dimensions", "likelihood", "burst_errors", "prior", "prior_width")


def _groups(latest: CalibrationSettings, _: Sequence[CalibrationSettings]) -> list[CalibrationSettings]:
    """The settings of the main analyses, and of each further group that is switched on."""
    main = latest.model_copy(update={"evolution": False, "grid": False})
    return [main, *(main.model_copy(update={group: True}) for group in ("evolution", "grid") if getattr(latest, group))]


def _compute(inputs: Inputs, output: Output) -> None:
    sample, distances, members = stored_sample(inputs), stored_distances(inputs), _GROUPS[inputs.variant]
    selection = stored_selection(inputs)
    members = [*members, analyses.UNCORRECTED] if selection and inputs.variant == "main" else members
    run = partial(_chain, inputs.settings.seed, inputs.settings.max_steps, sample, selection)
    # The paper centres its priors on the plane's fit in a fiducial cosmology.
    centres = {}
    for dimensions in {analysis.dimensions for analysis in members if analysis.prior != "wide"}:
        _, centres[dimensions] = run(Distances.lcdm(sample.z), {}, Analysis("centre", dimensions, with_selection=False))
    chains = dict(spread(partial(run, distances, centres), members, worth_a_process=8, chunk=4))

    network, draws, summaries = inputs.table(RECONSTRUCTED_DISTANCES)["network"][0], [], []
    for analysis in members:
        keys = {"sample": inputs.key, "analysis": analysis.name}
        about = {name: getattr(analysis, name) for name in _DESCRIBED} | {
            "network": network,
            "anchor": inputs.settings.anchor,
            "selection": kind_of(selection) if analysis.with_selection else "ignored",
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
    selection: Selection | None,
    distances: Distances,
    centres: dict[int, Chain],
    analysis: Analysis,
) -> tuple[Analysis, Chain]:
    posterior = analyses.posterior(analysis, sample, distances, centres.get(analysis.dimensions), selection)
    return analysis, chain_rows.sampled(posterior, seed, analysis.name, max_steps)


def _shows_chains(inputs: Inputs) -> dict[str, Any]:
    summary = inputs.table(POSTERIOR_SUMMARY)
    return {
        "analyses": len(set(summary["analysis"])),
        "fewest effective samples": int(summary["effective_samples"].min()),
    }


def _draws_chains(inputs: Inputs) -> dict[str, "Figure"]:
    from grb_assets.plots import calibration as plots
    from grb_assets.plots.style import titled

    if not (summary := _quoted(inputs)):
        return {}
    name = summary[0]["analysis"]
    figure = plots.corner_plot(by_value(inputs.table(MCMC_POSTERIORS), "analysis")[name], summary)
    return {f"corner_{name}": titled(figure, f"Sample: {inputs.key}, analysis {name}")}


def default_rows(inputs: Inputs) -> dict[str, dict[str, Any]]:
    """The summary of the default analysis, by parameter."""
    return {row["parameter"]: row for row in inputs.rows(POSTERIOR_SUMMARY) if row["analysis"] == "default"}


def _quoted(inputs: Inputs) -> list[dict[str, Any]]:
    return [row for row in inputs.rows(POSTERIOR_SUMMARY) if row["analysis"] in ("default", "evolution")]


def _shows_summary(inputs: Inputs) -> dict[str, Any]:
    if not (rows := _quoted(inputs)):
        return {}
    values = {row["parameter"]: f"{row['median']:.3f} ± {row['sd']:.3f}" for row in rows}
    return values | {
        "analysis": rows[0]["analysis"],
        "calibrators": rows[0]["n_bursts"],
        "network": rows[0]["network"],
        "selection": rows[0]["selection"],
    }


def draw_plane(inputs: Inputs, axes: "Axes | None" = None) -> "Figure":
    """The default analysis, in `axes` or in a new figure."""
    from grb_assets.plots import plane

    medians = {name: row["median"] for name, row in default_rows(inputs).items()}
    return plane.edge_on(stored_sample(inputs), stored_distances(inputs), medians, axes)


def _draws_summary(inputs: Inputs) -> dict[str, "Figure"]:
    from grb_assets.plots import calibration as plots
    from grb_assets.plots.style import titled

    title = f"Sample: {inputs.key}"
    if inputs.variant == "grid":
        return {"grid": titled(plots.grid(inputs.rows(POSTERIOR_SUMMARY)), title)}
    if inputs.variant == "main":
        return {"plane": titled(draw_plane(inputs), title)}
    return {}


MCMC_POSTERIORS = Asset(
    name="mcmc_posteriors",
    group="calibration",
    scope=SAMPLES,
    reads=(PLATEAU_SAMPLE, RECONSTRUCTED_DISTANCES, DISTANCE_COVARIANCE, SELECTION_FUNCTION),
    version="3",
    settings=("seed", "max_steps", "anchor"),
    variant=lambda settings: "grid" if settings.grid else "evolution" if settings.evolution else "main",
    cases=_groups,
    compute=_compute,
    shows=_shows_chains,
    draws=_draws_chains,
    checks=(
        Check(
            "chains_converged",
            "Every chain is over 50 autocorrelation times and has 2,000 effective samples, and R-hat is under 1.05.",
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
            "No posterior piles up on a bound of its wide prior, other than in the paper's likelihood.",
            """SELECT format('in {}, {} piles up on a bound of its prior', analysis, parameter) FROM posterior_summary
               WHERE sample = $1 AND at_bound AND prior = 'wide' AND likelihood = 'luminosity' ORDER BY 1""",
        ),
    ),
)
MAIN_CHAINS = Read(MCMC_POSTERIORS, variant="main")
