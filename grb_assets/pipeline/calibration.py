"""A calibration: which steps an asset needs, and whether they are current."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from grb_assets.cosmology import analyses
from grb_assets.errors import GrbError, InputError
from grb_assets.lake.manifest import Entry, Record
from grb_assets.pipeline import sample_steps, samples, supernova_steps
from grb_assets.pipeline.archive import Archive
from grb_assets.pipeline.settings import CalibrationSettings
from grb_assets.pipeline.steps import Step, ensure, with_upstream

UPSTREAM = {
    "pantheon_plus": (),
    "distance_network": ("pantheon_plus",),
    "plateau_sample": (),
    "reconstructed_distances": ("distance_network", "plateau_sample"),
    "distance_covariance": ("distance_network", "plateau_sample"),
    "mcmc_posteriors": ("plateau_sample", "reconstructed_distances", "distance_covariance"),
    "posterior_summary": ("mcmc_posteriors",),
    "hubble_diagram": ("plateau_sample", "mcmc_posteriors"),
    "cosmology_posteriors": ("pantheon_plus", "plateau_sample"),
    "cosmology_summary": ("cosmology_posteriors",),
}
MADE_WITH = {
    "distance_covariance": "reconstructed_distances",
    "posterior_summary": "mcmc_posteriors",
    "cosmology_summary": "cosmology_posteriors",
}
"""Assets whose table is written by another asset's step."""
_STEP_VERSIONS = supernova_steps.CODE_VERSIONS | sample_steps.CODE_VERSIONS
CODE_VERSIONS = {asset: _STEP_VERSIONS[MADE_WITH.get(asset, asset)] for asset in UPSTREAM}


@dataclass(frozen=True)
class Calibration:
    """One sample, under some settings."""

    archive: Archive
    settings: CalibrationSettings

    @cached_property
    def name(self) -> str:
        """The sample's name in the tables."""
        return samples.sample_name(self.archive, self.settings.sample)

    @property
    def owner(self) -> str:
        """The sample's record."""
        return f"shared/sample-{self.name}"

    @cached_property
    def chosen(self) -> samples.Chosen:
        """The sample as its source has it now."""
        return samples.choose(self.archive, self.settings)

    def make(self, asset: str) -> tuple[Record, dict[str, Entry]]:
        """Bring `asset` and all upstream of it up to date, and give its record and entries."""
        lake, needed = self.archive.lake, {MADE_WITH.get(each, each) for each in with_upstream(asset, UPSTREAM)}
        request = self.settings.only(*CalibrationSettings.model_fields)
        with lake.lock(self.owner):
            # Held until the distances are stored, or a calibration with other settings could swap the network.
            with lake.lock(supernova_steps.OWNER):
                first = [step for step in supernova_steps.steps(self.settings) if step.asset in needed]
                shared = ensure(lake, supernova_steps.OWNER, first)
                if asset in supernova_steps.CODE_VERSIONS:
                    return shared, shared.of_asset(asset)
                self._withdraw_if_gone()
                self._forget_other_networks(shared)
                steps = [step for step in self._steps(shared) if step.asset in needed]
                ensure(
                    lake,
                    self.owner,
                    [s for s in steps if s.asset in ("plateau_sample", "reconstructed_distances")],
                    request,
                )
            record = ensure(lake, self.owner, steps, request)
        return record, record.of_asset(MADE_WITH.get(asset, asset))

    def why_stale(self) -> str | None:
        """Why some step would run, or None."""
        shared, own = (self.archive.lake.record(owner) for owner in (supernova_steps.OWNER, self.owner))
        try:
            reasons = [step.why_stale(shared) for step in supernova_steps.steps(self.settings)]
            return next(filter(None, reasons + [step.why_stale(own) for step in self._steps(shared)]), None)
        except GrbError as error:
            return str(error)

    @classmethod
    def prepared(cls, archive: Archive, settings: CalibrationSettings) -> "Calibration":
        """For a command: a bad sample is refused before anything is trained."""
        if settings.sample not in ("platinum", "lake") and Path(settings.sample).exists():
            settings = settings.model_copy(update={"sample": str(Path(settings.sample).resolve())})
        study = cls(archive, settings)
        analyses.require_bursts(len(study.chosen.sample), study.chosen.summary)
        if (archive.mirror or settings.sample == "platinum") and not archive.catalogue():
            with suppress(GrbError):  # It serves only the check of redshifts, which says if it is missing.
                archive.update_catalogue()
        return study

    @classmethod
    def stored(cls, archive: Archive) -> list["Calibration"]:
        """Every calibration that the lake holds, with the settings that it was made with."""
        records = [archive.lake.record(f"shared/{name}") for name in archive.lake.names("shared")]
        return [cls(archive, CalibrationSettings(**r.requests[""])) for r in records if r.name.startswith("sample-")]

    @classmethod
    def stale_of_lake(cls, archive: Archive) -> list["Calibration"]:
        """The calibration of the lake's own sample, if there is one and its bursts have changed."""
        return [study for study in cls.stored(archive) if study.settings.sample == "lake" and study.why_stale()]

    def _steps(self, shared: Record) -> list[Step]:
        return list(sample_steps.SampleSteps(self.name, self.chosen, self.settings).steps(shared.entries))

    def _withdraw_if_gone(self) -> None:
        """When the lake no longer gives a sample, the posteriors of its former fits must not stay."""
        try:
            self.chosen  # noqa: B018
        except InputError as error:
            if self.settings.sample == "lake" and (record := self.archive.lake.record(self.owner)).entries:
                self.archive.lake.commit(replace(record, entries={}, status="failed", reason=str(error)))
            raise

    def _forget_other_networks(self, shared: Record) -> None:
        """Distances from a network that has since been trained anew must not look current."""
        record = self.archive.lake.record(self.owner)
        current = {f"asset:{name}": entry.data_version for name, entry in shared.entries.items()}
        for name, entry in record.of_asset("reconstructed_distances").items():
            if any(current.get(key) != version for key, version in entry.inputs.items() if ":" in key):
                del record.entries[name]
                record.prune()
                self.archive.lake.commit(record)
