"""A block's columns as arrays in common units."""

from dataclasses import dataclass, fields

import numpy as np

from grb_assets.arrays import LN10, Floats, Mask, Strings
from grb_assets.errors import InputError
from grb_assets.sources.names import burst_name
from grb_assets.sources.readers import cells, columns, units
from grb_assets.sources.readers.block import Block

_AB_ZERO_POINT_MJY = 3.631e6
_LIMIT = ["ul", "upper", "upper limit", "upper_limit", "limit", "<", ">"]
_TRUE = ["1", "1.0", "true", "t", "yes", "y", *_LIMIT]
_FALSE = ["0", "0.0", "false", "f", "no", "n", "", "-", "--", "nan", "="]
_NO_VALUE = [-99, -99.9, -99.99, -999, -9999]
_MJD_RANGE = (40_000, 80_000)


@dataclass(frozen=True)
class Rows:
    """Rows of any blocks, before cleaning. Text columns are empty where the file has none."""

    time_s: Floats
    time_lo: Floats
    time_hi: Floats
    flux: Floats
    flux_lo: Floats
    flux_hi: Floats
    is_limit: Mask
    burst: Strings
    band: Strings
    calibration: Strings
    """The photometric system and extinction correction of a magnitude."""
    section: Strings
    quantity: Strings
    unit: Strings
    flux_scale: Strings
    refusal: Strings

    def __getitem__(self, rows: np.ndarray) -> "Rows":
        return Rows(*(getattr(self, f.name)[rows] for f in fields(self)))

    @staticmethod
    def joined(parts: list["Rows"]) -> "Rows":
        """All of `parts`, one after another."""
        return Rows(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(Rows)))


def to_rows(block: Block) -> Rows:
    """Convert times to seconds, errors to positive distances, and logarithms and magnitudes to fluxes."""
    listed = ", ".join(block.names)[:300]
    if not columns.is_header(block.names):
        raise InputError(f"expected a time and a flux, count rate or magnitude among {listed}; see --columns")
    roles = _column_of_bursts(block) | columns.roles(tuple(block.names))
    if not roles.keys() & {"value_err", "value_hi", "value_lo"}:
        raise InputError(f"expected a column of errors among {listed}")

    def text(role: str, default: str = "") -> Strings:
        if role not in roles:
            return np.full(len(block.lines), default)
        return np.strings.strip(np.array(["" if c is None else str(c) for c in block.columns[roles[role].index]], str))

    def flag(role: str) -> Mask:
        if role not in roles:
            return np.zeros(len(block.lines), bool)
        words = np.strings.lower(text(role))
        if (unknown := np.flatnonzero(~np.isin(words, _TRUE + _FALSE))).size:
            name, k = block.names[roles[role].index], unknown[0]
            raise InputError(f"line {block.lines[k]}: expected yes or no in the column {name!r}, got {str(words[k])!r}")
        return np.isin(words, _TRUE)

    time, time_lo, time_hi = _with_errors(block, roles, "time")
    value, lo, hi = _with_errors(block, roles, "value")
    _refuse_dates(time, roles)
    base, unit, _ = units.measured(roles["value"].base, roles["value"].unit)
    marks = np.strings.lower(text("flag")) if "flag" in roles else text("")
    quantity, flux_unit, calibration, refusal = text("quantity", base), text("flux_unit", unit), text(""), text("")
    if base == "magnitude":
        system = np.strings.upper(text("system", "AB" if "ab" in block.names[roles["value"].index].lower() else ""))
        value, lo, hi = (np.where(abs(each) < 90, each, np.nan) for each in (value, lo, hi))  # 99 marks no value.
        value = 10 ** (-0.4 * value) * np.where(system == "AB", _AB_ZERO_POINT_MJY, 1)
        lo, hi = 0.4 * LN10 * value * hi, 0.4 * LN10 * value * lo
        quantity = np.where(system == "AB", "flux_density", "relative_flux")
        flux_unit = np.where(system == "AB", "mJy", "")
        calibration = np.strings.strip(system + np.where(flag("dereddened"), " dereddened", ""))
        refusal = np.where(np.strings.startswith(marks, "yes"), "flagged as an outlier", "")
    refusal = np.where(flag("reconstructed") | ("in_gap" in roles), "reconstructed, not observed", refusal)
    bursts = text("burst", block.burst or "")
    if "burst" not in roles and len(set(targets := text("target").tolist())) > 1:
        bursts = np.array([f"target_{each}" for each in targets])
    is_limit = (
        flag("limit") | np.isin(marks, _LIMIT) | ((lo == 0) & (hi == 0)) | (~flag("detected") & ("detected" in roles))
    )
    return Rows(
        time, np.nan_to_num(time_lo, posinf=0), np.nan_to_num(time_hi, posinf=0), value, lo, hi, is_limit,
        bursts, text("band", block.band or roles["value"].band), calibration, text("mode", block.label),
        quantity, flux_unit, text("flux_scale", block.flux_scale), refusal,
    )  # fmt: skip


def _column_of_bursts(block: Block) -> dict[str, columns.Column]:
    """A column of any name whose cells are burst names."""
    for index, column in enumerate(block.columns):
        if len(column) and all(str(cell)[:3].upper() == "GRB" and burst_name(str(cell)) for cell in column):
            return {"burst": columns.Column(index, "burst")}
    return {}


def _refuse_dates(time: Floats, roles: dict[str, columns.Column]) -> None:
    is_bare = "time" in roles and not roles["time"].unit and not roles.keys() & {"time_err", "time_lo", "time_hi"}
    if is_bare and len(time) > 2 and np.all((time > _MJD_RANGE[0]) & (time < _MJD_RANGE[1])) and np.ptp(time) < 1000:
        raise InputError(
            "the times look like MJD; subtract the trigger's, or name the column `time [s]` if they are not"
        )


def _with_errors(block: Block, roles: dict[str, columns.Column], role: str) -> tuple[Floats, Floats, Floats]:
    """A column, and its positive lower and upper errors."""
    main = roles.get(role) or roles[f"{role}_lo"]

    def scale(unit: str) -> float:
        return units.seconds_per_unit(unit) if role == "time" else units.conversion(main.base, unit, main.unit)

    def load(*choices: str) -> Floats:
        column = next((roles[name] for name in choices if name in roles), None)
        if column is None:
            return np.zeros(len(block.lines))
        values = cells.numbers(
            block.columns[column.index], block.lines, block.names[column.index], block.may_group_digits
        )
        if values.ndim != 1:
            raise InputError(f"expected one number a row in the column {block.names[column.index]!r}")
        if column.is_log != main.is_log and column.base:
            raise InputError(f"expected {block.names[column.index]!r} on the scale of {block.names[main.index]!r}")
        values = np.where(np.isin(values, _NO_VALUE), np.nan, values) if role == "value" else values
        return values if main.is_log else values * scale(column.unit or main.unit)

    lo, hi = (load(f"{role}_{side}", f"{role}_err", f"{role}_{other}") for side, other in (("lo", "hi"), ("hi", "lo")))
    value = load(role) if role in roles else (lo + hi) / 2
    may_be_bounds = all(f"{role}_{side}" in roles and roles[f"{role}_{side}"].may_be_bound for side in ("lo", "hi"))
    if may_be_bounds and np.mean((lo <= value) & (value <= hi)) > 0.8:
        lo, hi = value - lo, hi - value
    if main.is_log:
        value = 10**value * scale(main.unit)
        return value, LN10 * value * np.abs(lo), LN10 * value * np.abs(hi)
    return value, np.abs(lo), np.abs(hi)
