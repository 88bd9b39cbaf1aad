"""`cosmology_posteriors` and `cosmology_summary`: the anchor, bursts and both, with no distance network."""

from itertools import product
from typing import Any

from grb_assets.pipeline.calibration import chain_rows
from grb_assets.pipeline.calibration.plateau_sample import PLATEAU_SAMPLE, stored_sample
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.calibration.selection_function import SELECTION_FUNCTION, stored_selection
from grb_assets.pipeline.calibration.supernovae import ANCHOR_FILES, PANTHEON_PLUS, stored_anchor
from grb_assets.pipeline.engine.asset import Asset, Check
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output


def _compute(inputs: Inputs, output: Output) -> None:
    from grb_assets.cosmology import joint

    sample, anchor, selection = stored_sample(inputs), stored_anchor(inputs), stored_selection(inputs)
    draws, summaries = [], []
    for model, data in product(joint.MODELS, ("supernovae", "bursts", "both")):
        bursts = None if data == "supernovae" else sample
        posterior = joint.posterior(model, bursts, None if data == "bursts" else anchor, selection)
        chain = chain_rows.sampled(posterior, inputs.settings.seed, f"{model} {data}", inputs.settings.max_steps)
        keys = {"sample": inputs.key, "model": model, "data": data}
        draws.append(keys | chain_rows.draws(chain))
        summaries.append(
            keys | chain_rows.summary(chain) | {"n_bursts": len(bursts or ()), "anchor": inputs.settings.anchor}
        )
    output.table("cosmology_posteriors", draws)
    output.table("cosmology_summary", summaries)


def _shows_summary(inputs: Inputs) -> dict[str, Any]:
    return {
        f"{row['parameter']} in {row['model']}, from {row['data']}": f"{row['median']:.3f} ± {row['sd']:.3f}"
        for row in inputs.rows(COSMOLOGY_SUMMARY)
        if row["parameter"] in ("omega_m", "w")
    }


COSMOLOGY_POSTERIORS = Asset(
    name="cosmology_posteriors",
    group="cosmology",
    scope=SAMPLES,
    version="2",
    reads=(PLATEAU_SAMPLE, PANTHEON_PLUS, SELECTION_FUNCTION, *ANCHOR_FILES),
    settings=("seed", "max_steps", "anchor"),
    compute=_compute,
    shows=lambda inputs: {"fewest effective samples": int(inputs.table(COSMOLOGY_SUMMARY)["effective_samples"].min())},
    checks=(
        Check(
            "cosmology_chains_converged",
            "Every chain is over 50 autocorrelation times and has 2,000 effective samples, and R-hat is under 1.05.",
            """SELECT DISTINCT format('{} from {} has not converged; raise --max-steps', model, data)
               FROM cosmology_summary WHERE sample = $1 AND NOT converged ORDER BY 1""",
            is_error=True,
        ),
    ),
)
COSMOLOGY_SUMMARY: Asset = Asset(
    name="cosmology_summary", group="cosmology", scope=SAMPLES, made_with=COSMOLOGY_POSTERIORS, shows=_shows_summary
)
