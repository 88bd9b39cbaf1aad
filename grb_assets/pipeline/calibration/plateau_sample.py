"""`plateau_sample`: a calibration's bursts, from the Platinum table, a user's table, or the lake's own fits."""

from collections import Counter
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from grb_assets.cosmology import analyses
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.files import sha256
from grb_assets.lake.manifest import Record
from grb_assets.lake.tables import TABLES
from grb_assets.pipeline.bursts.overrides import OVERRIDES
from grb_assets.pipeline.bursts.plateau_fits import PLATEAU_FITS
from grb_assets.pipeline.bursts.swift_catalogue import SWIFT_CATALOGUE
from grb_assets.pipeline.calibration import conditions, lake_sample
from grb_assets.pipeline.calibration.lake_sample import Cuts, Row
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.engine.asset import Asset, Bridge, Check, Given, Read, Source
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.settings import CalibrationSettings, FitSettings
from grb_assets.sources import platinum, readers, sample_file
from grb_assets.sources.names import identity

IGNORED_COLUMNS, DRAWN_FROM, SHARE_OF_ARCHIVE = "ignored columns", "drawn from", "share of the archive"
"""Names of notes."""


def _fetch_platinum(env: Environment, record: Record, settings: CalibrationSettings) -> None:
    if settings.sample == "platinum":
        platinum.fetch(env.remote)


def _read_platinum(env: Environment, record: Record, settings: CalibrationSettings) -> Given | None:
    """The value is a function that gives the sample. The table is pinned by its hash."""
    if settings.sample != "platinum":
        return None
    return Given(lambda: platinum.parse(platinum.fetch(env.remote)), platinum.SHA256)


def _read_file(env: Environment, record: Record, settings: CalibrationSettings) -> Given | None:
    """The value is a function that gives a `SampleFile`."""
    if settings.sample in ("platinum", "lake"):
        return None
    data = readers.load(Path(settings.sample))
    return Given(partial(sample_file.parse, data, settings.sample), sha256(data))


PLATINUM_TABLE = Source(
    "platinum_table", "The sample `platinum`, as Dainotti et al. (2020) published it.", _read_platinum, _fetch_platinum
)
SAMPLE_FILES = Source("sample_files", "Your own tables of plateaus, each a sample of its own.", _read_file)
LAKE_PLATEAUS = Bridge("lake_plateaus", "The lake's own fits with their redshifts. Only samples of the lake read them.")


def is_of_lake(settings: CalibrationSettings) -> bool:
    """Whether a sample is made of the lake's own fits, and so follows them."""
    return settings.sample == "lake"


def _candidates(inputs: Inputs) -> lake_sample.Candidates:
    redshifts = inputs.source(OVERRIDES) if inputs.has(OVERRIDES) else {}
    catalogue = [row | redshifts.get(identity(row["grb"]), {}) for row in inputs.rows(SWIFT_CATALOGUE)]
    return lake_sample.Candidates.of(inputs.rows(PLATEAU_FITS), catalogue, Cuts.of(inputs.settings))


def _fitting(fits: list[Row]) -> FitSettings:
    """How most of the bursts were fitted."""
    fitters = Counter(fit["fitter"] or "least-squares" for fit in fits)
    return FitSettings(fitter=max(fitters, key=lambda name: fitters[name], default="posterior"))


def parents(inputs: Inputs) -> tuple[list[Row], FitSettings]:
    """The fits of the bursts that a sample of the lake is drawn from, and how they were made."""
    fits = _candidates(inputs).parents
    return fits, _fitting(fits)


def _of_lake(inputs: Inputs, output: Output) -> tuple[PlateauSample, dict[str, str]]:
    records, candidates = inputs.records(PLATEAU_FITS), _candidates(inputs)
    endings = {
        name: "no fit to an X-ray flux"
        if (entry := record.entries.get(PLATEAU_FITS.name)) and entry.files
        else f"{record.status}: {record.reason}"
        if record.reason
        else "it has not been fitted"
        for name, record in records.items()
    }
    least = 1 << max(len(candidates.parents).bit_length() - 1, 0)
    fitter = _fitting(candidates.parents).fitter
    output.note(DRAWN_FROM, f"{least} to {2 * least - 1} bursts, {candidates.flux_scale}, {fitter}")
    listed = {identity(name) for name in inputs.table(SWIFT_CATALOGUE)["grb"]}
    output.note(SHARE_OF_ARCHIVE, round(len(listed.intersection(map(identity, records))) / max(len(listed), 1), 2))
    return lake_sample.choose(endings, candidates, Cuts.of(inputs.settings))


def _of_table(inputs: Inputs, output: Output) -> tuple[PlateauSample, dict[str, str]]:
    """`where` is on the columns of `plateau_sample`."""
    if inputs.has(PLATINUM_TABLE):
        sample, labels = inputs.source(PLATINUM_TABLE)(), []
    else:
        sample, ignored, labels = inputs.source(SAMPLE_FILES)()
        output.note(IGNORED_COLUMNS, ", ".join(ignored))
    rows = (
        TABLES["plateau_sample"].to_arrow([vars(sample) | ({"sample": np.array(labels)} if labels else {})]).to_pylist()
    )
    objections = np.where(10**sample.log_fx < inputs.settings.flux_limit, lake_sample.UNDER_THE_LIMIT, "").tolist()
    objections = lake_sample.or_failing(objections, conditions.parse(inputs.settings.where), {"plateau_sample": rows})
    kept = sample[np.array(objections) == ""]
    sample_file.refuse_repeats(kept, "; if the file holds several samples, choose one with --where \"sample = 'NAME'\"")
    return kept, {
        grb: why for grb, why in zip(sample.grb.tolist(), objections, strict=True) if why and grb not in kept.grb
    }


def _compute(inputs: Inputs, output: Output) -> None:
    sample, exclusions = (_of_lake if inputs.has(PLATEAU_FITS) else _of_table)(inputs, output)
    commonest = "; ".join(f"{count} for {reason}" for reason, count in Counter(exclusions.values()).most_common(3))
    analyses.require_bursts(len(sample), f" (left out: {commonest})" if commonest else "")
    output.table("plateau_sample", [{"sample": inputs.key, **vars(sample)}])
    left_out = [{"sample": inputs.key, "grb": grb, "reason": reason} for grb, reason in exclusions.items()]
    output.table("sample_exclusions", left_out)
    output.note("left out", len(left_out))


def stored_sample(inputs: Inputs) -> PlateauSample:
    """The sample that a step belongs to."""
    rows = inputs.table(PLATEAU_SAMPLE)
    return PlateauSample(**{column.name: rows[column.name] for column in fields(PlateauSample)})


def _shows(inputs: Inputs) -> dict[str, Any]:
    z = stored_sample(inputs).z
    return {"bursts": len(z), "redshifts": f"{z.min():.2f} to {z.max():.2f}"}


PLATEAU_SAMPLE = Asset(
    name="plateau_sample",
    group="calibration",
    scope=SAMPLES,
    reads=(
        PLATINUM_TABLE,
        SAMPLE_FILES,
        Read(PLATEAU_FITS, when=is_of_lake, through=LAKE_PLATEAUS),
        Read(SWIFT_CATALOGUE, when=is_of_lake, through=LAKE_PLATEAUS),
        Read(OVERRIDES, when=is_of_lake),
    ),
    settings=("sample", "platinum_cuts", "where", "flux_limit"),
    variant_version=lambda settings: "" if settings.sample == "platinum" else "3",
    compute=_compute,
    shows=_shows,
    checks=(
        Check(
            "redshifts_match_catalogue",
            "No redshift differs from swift_catalogue's by over 3% in 1 + z.",
            """SELECT format('{} has z = {} in the sample and {} in swift_catalogue', s.grb, s.z, c.z)
               FROM plateau_sample s JOIN swift_catalogue c ON rtrim(s.grb, 'A') = rtrim(c.grb, 'A')
               WHERE sample = $1 AND abs(s.z - c.z) > 0.03 * (1 + c.z)
               UNION ALL SELECT 'redshifts are unchecked, since the lake has no swift_catalogue'
               WHERE NOT EXISTS (FROM swift_catalogue) ORDER BY 1""",
        ),
        Check(
            "fits_are_fresh",
            "A sample of the lake rests on no fit that is stale or has since failed.",
            """SELECT format('the fit of {} is out of date: {}', grb, reason)
               FROM plateau_sample JOIN asset_status ON partition = grb AND asset = 'plateau_fits'
               WHERE sample = $1 AND state != 'fresh' AND EXISTS (
                   FROM provenance WHERE owner = 'shared/sample-' || $1 AND (settings ->> 'sample') = 'lake')
               ORDER BY 1""",
        ),
    ),
)
