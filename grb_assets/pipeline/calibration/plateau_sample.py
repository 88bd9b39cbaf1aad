"""`plateau_sample`: a calibration's bursts, from the Platinum table, a user's table, or the lake's own fits."""

from collections import Counter
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from grb_assets.cosmology import analyses
from grb_assets.cosmology.sample import PlateauSample
from grb_assets.files import sha256
from grb_assets.lake.manifest import Record
from grb_assets.pipeline.bursts.overrides import OVERRIDES
from grb_assets.pipeline.bursts.plateau_fits import PLATEAU_FITS
from grb_assets.pipeline.bursts.swift_catalogue import SWIFT_CATALOGUE
from grb_assets.pipeline.calibration import lake_sample
from grb_assets.pipeline.calibration.samples import SAMPLES
from grb_assets.pipeline.engine.asset import Asset, Bridge, Check, Given, Read, Source
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.settings import CalibrationSettings
from grb_assets.sources import platinum, readers, sample_file
from grb_assets.sources.names import identity

IGNORED_COLUMNS = "ignored columns"


def _fetch_platinum(env: Environment, record: Record, settings: CalibrationSettings) -> None:
    if settings.sample == "platinum":
        platinum.fetch(env.remote)


def _read_platinum(env: Environment, record: Record, settings: CalibrationSettings) -> Given | None:
    """The value is a function that gives the sample. The table is pinned by its hash."""
    if settings.sample != "platinum":
        return None
    return Given(lambda: platinum.parse(platinum.fetch(env.remote)), platinum.SHA256)


def _read_file(env: Environment, record: Record, settings: CalibrationSettings) -> Given | None:
    """The value is a function that gives the sample, and the file's ignored columns."""
    if settings.sample in ("platinum", "lake"):
        return None
    data = readers.load(Path(settings.sample))
    return Given(partial(sample_file.parse, data, settings.sample), sha256(data))


PLATINUM_TABLE = Source(
    "platinum_table", "The sample `platinum`, as Dainotti et al. (2020) published it.", _read_platinum, _fetch_platinum
)
SAMPLE_FILES = Source("sample_files", "Your own tables of plateaus, each a sample of its own.", _read_file)
_LAKE_PLATEAUS = Bridge("lake_plateaus", "The lake's own fits with their redshifts. Only the sample `lake` reads them.")


def is_of_lake(settings: CalibrationSettings) -> bool:
    """Whether a sample is made of the lake's own fits, and so follows them."""
    return settings.sample == "lake"


def _compute(inputs: Inputs, output: Output) -> None:
    exclusions: dict[str, str] = {}
    if inputs.has(PLATEAU_FITS):
        endings = {
            name: f"{record.status}: {record.reason}" if record.reason else "it has not been fitted"
            for name, record in inputs.records(PLATEAU_FITS).items()
        }
        redshifts = inputs.source(OVERRIDES) if inputs.has(OVERRIDES) else {}
        sample, exclusions = lake_sample.choose(
            endings,
            inputs.rows(PLATEAU_FITS),
            [row | redshifts.get(identity(row["grb"]), {}) for row in inputs.rows(SWIFT_CATALOGUE)],
            platinum_cuts=inputs.settings.platinum_cuts,
        )
    elif inputs.has(PLATINUM_TABLE):
        sample = inputs.source(PLATINUM_TABLE)()
    else:
        sample, ignored = inputs.source(SAMPLE_FILES)()
        output.note(IGNORED_COLUMNS, ", ".join(ignored))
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
        Read(PLATEAU_FITS, when=is_of_lake, through=_LAKE_PLATEAUS),
        Read(SWIFT_CATALOGUE, when=is_of_lake, through=_LAKE_PLATEAUS),
        Read(OVERRIDES, when=is_of_lake),
    ),
    settings=("sample", "platinum_cuts"),
    variant_version=lambda settings: "" if settings.sample == "platinum" else "2",
    compute=_compute,
    side_tables=("sample_exclusions",),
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
            "The lake's own sample rests on no fit that is stale or has since failed.",
            """SELECT format('the fit of {} is out of date: {}', grb, reason)
               FROM plateau_sample JOIN asset_status ON partition = grb AND asset = 'plateau_fits'
               WHERE sample = $1 AND sample IN ('lake', 'simulated') AND state != 'fresh' ORDER BY 1""",
        ),
    ),
)
