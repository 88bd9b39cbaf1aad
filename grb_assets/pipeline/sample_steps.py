"""The steps from a sample of plateaus to the posteriors, the Hubble diagram and cosmology."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from grb_assets.arrays import generator
from grb_assets.cosmology import analyses, hubble, joint
from grb_assets.cosmology.distances import Distances, NetworkName
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.inference.chain import Chain
from grb_assets.inference.posterior import Posterior
from grb_assets.inference.sampler import run_chain
from grb_assets.lake.manifest import Entry, Record
from grb_assets.lake.store import Lake
from grb_assets.pipeline import chain_rows, samples, supernova_steps
from grb_assets.pipeline.settings import CalibrationSettings
from grb_assets.pipeline.steps import Output, Step
from grb_assets.pipeline.workers import spread

CODE_VERSIONS = dict.fromkeys(
    ["plateau_sample", "reconstructed_distances", "mcmc_posteriors", "hubble_diagram", "cosmology_posteriors"], "1"
)


@dataclass(frozen=True)
class SampleSteps:
    """Each step loads, calls the library and stores."""

    name: str
    chosen: samples.Chosen
    settings: CalibrationSettings

    def steps(self, shared: dict[str, Entry]) -> Iterator[Step]:
        """Upstream first. `shared` holds the entries of the supernovae and the networks."""

        def step(name: str, compute: Any, *after: str, reads: str = "", **settings: Any) -> Step:
            outside = {f"asset:{reads}": shared[reads].data_version if reads in shared else ""} if reads else {}
            return Step(name, CODE_VERSIONS[name.partition("/")[0]], compute, after, settings, outside)

        source = {"sample:content": self.chosen.content_hash}
        yield Step("plateau_sample", CODE_VERSIONS["plateau_sample"], self._sample, outside=source)
        for name in supernova_steps.networks(self.settings):
            compute = partial(self._distances, name)
            yield step(f"reconstructed_distances/{name}", compute, "plateau_sample", reads=f"distance_network/{name}")

        chains = self.settings.only("seed", "max_steps")
        groups = {"main": list(analyses.MAIN), "evolution": [analyses.EVOLUTION], "grid": analyses.grid()}
        for group, members in groups.items():
            if group == "main" or getattr(self.settings, group):
                after = "plateau_sample", f"reconstructed_distances/{self.settings.network}"
                yield step(f"mcmc_posteriors/{group}", partial(self._posteriors, members), *after, **chains)
        after = "mcmc_posteriors/main", f"reconstructed_distances/{self.settings.network}"
        yield step("hubble_diagram", self._hubble, "plateau_sample", *after, seed=self.settings.seed)
        yield step("cosmology_posteriors", self._cosmology, "plateau_sample", reads="pantheon_plus", **chains)

    def _sample(self, out: Output) -> None:
        out.table("plateau_sample", [{"sample": self.name, **vars(self.chosen.sample)}])
        left_out = self.chosen.exclusions.items()
        out.table("sample_exclusions", [{"sample": self.name, "grb": grb, "reason": why} for grb, why in left_out])

    def _distances(self, network: NetworkName, out: Output) -> None:
        sample, keys = load_sample(out.lake, out.record), {"sample": self.name, "network": network}
        analyses.require_bursts(len(sample))
        found = supernova_steps.distances_at(out.lake, network, sample.z)
        columns = {
            name: getattr(found, name) for name in ("z", "log_dl_cm", "log_dl_err", "is_extrapolated", "supernova_err")
        }
        out.table("reconstructed_distances", [keys | columns | {"grb": sample.grb}])
        pairs = {"grb_i": np.repeat(sample.grb, len(sample)), "grb_j": np.tile(sample.grb, len(sample))}
        out.table("distance_covariance", [keys | pairs | {"covariance": found.covariance.ravel()}])

    def _posteriors(self, members: list[analyses.Analysis], out: Output) -> None:
        sample = load_sample(out.lake, out.record)
        distances = load_distances(out.lake, out.record, self.settings.network)
        run = partial(_chain, self.settings, sample)
        # The paper centres its priors on the plane's fit in a fiducial cosmology.
        fiducial = [analyses.Analysis("centre", d) for d in {m.dimensions for m in members if m.prior != "wide"}]
        centres = {each.dimensions: run(Distances.lcdm(sample.z), {}, each)[1] for each in fiducial}
        chains = dict(spread(partial(run, distances, centres), members, worth_a_process=8, chunk=4))

        draws, summaries = [], []
        for analysis in members:
            keys = {"sample": self.name, "analysis": analysis.name}
            about = {k: v for k, v in asdict(analysis).items() if k not in ("name", "in_range_only", "evolution")}
            about |= {"network": self.settings.network, "n_bursts": int(analysis.calibrators(distances).sum())}
            about["sigma_unit"] = analyses.LIKELIHOODS[analysis.likelihood].sigma_unit
            draws.append(keys | chain_rows.draws(chains[analysis]))
            summaries.append(keys | about | chain_rows.summary(chains[analysis]))
        out.table("mcmc_posteriors", draws)
        out.table("posterior_summary", summaries)

    def _hubble(self, out: Output) -> None:
        sample, rows = load_sample(out.lake, out.record), out.lake.table(out.record, "mcmc_posteriors/main")
        default = analyses.Analysis()
        draws = np.column_stack([rows[name][rows["analysis"] == default.name] for name in default.parameters])
        found = hubble.distances(sample, default.parameters, draws, generator(self.settings.seed, "hubble"))
        keys = {"sample": self.name, "grb": sample.grb, "z": sample.z}
        keys["is_calibrator"] = default.calibrators(load_distances(out.lake, out.record, self.settings.network))
        out.table("hubble_diagram", [keys | vars(found)])

    def _cosmology(self, out: Output) -> None:
        sample = load_sample(out.lake, out.record)
        analyses.require_bursts(len(sample))
        with out.lake.lock(supernova_steps.OWNER):
            supernovae = supernova_steps.load_supernovae(out.lake, out.lake.record(supernova_steps.OWNER))
        knots, draws, summaries = supernovae.on_knots(joint.KNOTS), [], []
        for model, data in product(joint.MODELS, ("supernovae", "bursts", "both")):
            bursts = None if data == "supernovae" else sample
            posterior = joint.posterior(model, bursts, None if data == "bursts" else knots)
            chain = _sampled(self.settings, posterior, f"{model} {data}")
            keys = {"sample": self.name, "model": model, "data": data}
            draws.append(keys | chain_rows.draws(chain))
            summaries.append(keys | chain_rows.summary(chain) | {"n_bursts": len(bursts or ())})
        out.table("cosmology_posteriors", draws)
        out.table("cosmology_summary", summaries)


def load_sample(lake: Lake, record: Record) -> PlateauSample:
    """A stored sample."""
    rows = lake.table(record, "plateau_sample")
    return PlateauSample(**{f.name: rows[f.name] for f in fields(PlateauSample)})


def load_distances(lake: Lake, record: Record, network: str) -> Distances:
    """Stored distances at a sample's redshifts."""
    rows, matrix = (lake.table(record, f"reconstructed_distances/{network}", t) for t in (None, "distance_covariance"))
    return Distances(
        rows["z"], rows["log_dl_cm"], matrix["covariance"].reshape(len(rows["z"]), -1), rows["is_extrapolated"]
    )


def _chain(
    settings: CalibrationSettings,
    sample: PlateauSample,
    distances: Distances,
    centres: dict[int, Chain],
    analysis: analyses.Analysis,
) -> tuple[analyses.Analysis, Chain]:
    posterior = analyses.posterior(analysis, sample, distances, centres.get(analysis.dimensions))
    return analysis, _sampled(settings, posterior, analysis.name)


def _sampled(settings: CalibrationSettings, posterior: Posterior, name: str) -> Chain:
    with threadpool_limits(1):
        return run_chain(posterior, generator(settings.seed, name), settings.max_steps)
