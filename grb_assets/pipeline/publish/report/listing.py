"""What the report knows of each burst at a glance, and the list in which fits are judged."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grb_assets.curves.light_curve import CGS_FLUX, XRT_BAND
from grb_assets.errors import InputError
from grb_assets.lake.database import Connection
from grb_assets.lake.store import Lake
from grb_assets.pipeline.bursts import overrides
from grb_assets.pipeline.publish.tables import rows, unfresh
from grb_assets.plots import site
from grb_assets.sources.names import identity

Row = dict[str, Any]
_MAIN_FITS = f"""
    FROM plateau_fits WHERE model = 'willingale'
    QUALIFY row_number() OVER (PARTITION BY grb ORDER BY band != '{XRT_BAND}', n_points DESC, band) = 1"""
_MEMBERS = """
    SELECT sample, grb, residual_sigmas FROM plateau_sample LEFT JOIN plane_residuals USING (sample, grb)
    ORDER BY ALL"""


@dataclass
class Burst:
    """`known` is its row of the catalogue, and `fit` its Willingale fit in X-rays, or else in its fullest band."""

    name: str
    state: str
    """fresh, stale or failed."""
    reason: str
    """Why it is not fresh, or was skipped."""
    points: int
    known: Row
    fit: Row | None
    override: dict[str, str] | None
    samples: dict[str, Row] = field(default_factory=dict)
    exclusions: dict[str, str] = field(default_factory=dict)

    @property
    def z(self) -> float | None:
        """Measured or tentative."""
        return self.known.get("z") or self.known.get("z_tentative")

    @property
    def redshift(self) -> str:
        """measured, tentative or none."""
        return "measured" if self.known.get("z") else "tentative" if self.z else "none"

    @property
    def plateau(self) -> str:
        """The fit's status, with internal plateaus and bursts with no curve told apart."""
        if not self.fit:
            return "no_fit" if self.points else "no_curve"
        if self.fit["log_ta"] is None:
            return self.fit["status"]
        return "internal" if self.fit["kind"] == "internal" else "ok"

    @property
    def is_x_ray_flux(self) -> bool:
        """Whether its log Fa can be compared with others'."""
        return self.fit is not None and (self.fit["band"], self.fit["flux_unit"]) == (XRT_BAND, CGS_FLUX)

    @property
    def note(self) -> str:
        """Why it has no current fit."""
        return "; ".join(filter(None, [self.reason, (self.fit or {}).get("reason")]))


def sample_settings(connection: Connection) -> dict[str, Row]:
    """For each sample, whether its plateaus are the lake's own fits, and its condition."""
    query = """SELECT replace(owner, 'shared/sample-', '') AS sample, (settings ->> 'sample') = 'lake' AS is_own_fits,
                      settings ->> 'where' AS condition FROM provenance WHERE asset = 'plateau_sample'"""
    return {row["sample"]: row for row in rows(connection, query)}


def bursts(lake: Lake, connection: Connection) -> list[Burst]:
    """Every burst of the lake, in order of name."""
    catalogue = {identity(row["grb"]): row for row in rows(connection, "FROM swift_catalogue")}
    fits = {row["grb"]: row for row in rows(connection, _MAIN_FITS)}
    points = dict(connection.execute("SELECT grb, count(*) FROM raw_light_curves GROUP BY grb").fetchall())
    (by_eye, _), behind, found = _overrides(lake), unfresh(connection), []
    for name, status, reason in connection.execute(
        "SELECT grb, status, reason FROM burst_status ORDER BY 1"
    ).fetchall():
        key, state = identity(name), "failed" if status == "failed" else "stale" if name in behind else "fresh"
        found.append(
            Burst(
                name=name,
                state=state,
                reason=behind[name] if state == "stale" else reason or "",
                points=points.get(name, 0),
                known=catalogue.get(key, {}) | by_eye.redshifts.get(key, {}),
                fit=fits.get(name),
                override=by_eye.rows.get(key),
            )
        )
    by_key, settings = {identity(each.name): each for each in found}, sample_settings(connection)
    for sample, name, sigmas in connection.execute(_MEMBERS).fetchall():
        if burst := by_key.get(identity(name)):
            burst.samples[sample] = {"sigmas": sigmas, "is_own_fit": settings[sample]["is_own_fits"]}
    for sample, name, reason in connection.execute("FROM sample_exclusions ORDER BY ALL").fetchall():
        if burst := by_key.get(identity(name)):
            burst.exclusions[sample] = reason
    return found


def write(lake: Lake, folder: Path, listed: list[Burst]) -> None:
    """The first page, and what its scripts filter, sort and save."""
    by_eye, error = _overrides(lake)
    saved = {"columns": overrides.COLUMNS, "overrides": by_eye.rows, "comments": by_eye.comments, "canSave": not error}
    site.write_scripts(folder, saved | {"bursts": list(map(_sortable, listed))})
    site.write_page(
        folder,
        "index.html",
        "index",
        title="Simulated bursts" if lake.settings["product"] == "simulated" else "Bursts",
        bursts=listed,
        samples={name: name for name in sorted({name for burst in listed for name in burst.samples})},
        overrides_error=error,
    )


def _overrides(lake: Lake) -> tuple[overrides.Overrides, str]:
    """What is set by eye, or else why the file cannot be read."""
    try:
        return overrides.read(lake), ""
    except InputError as error:
        return overrides.Overrides(), str(error)


def _sortable(burst: Burst) -> Row:
    fit = burst.fit or {}
    return {
        **{name: getattr(burst, name) for name in ("name", "state", "z", "redshift", "plateau")},
        **{name: fit.get(name) for name in ("log_ta", "alpha")},
        "key": identity(burst.name),
        "class": burst.known.get("burst_class"),
        "points": burst.points or None,
        "shape": fit.get("curve_class"),
        "log_fa": fit["log_fa"] if burst.is_x_ray_flux else None,
        "samples": list(burst.samples),
    }
