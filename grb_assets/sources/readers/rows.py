"""A block's columns as arrays in common units."""

from dataclasses import dataclass, fields

import numpy as np

from grb_assets.arrays import LN10, Floats, Mask, Strings
from grb_assets.errors import InputError
from grb_assets.sources.readers import cells, columns
from grb_assets.sources.readers.block import Block

_AB_ZERO_POINT_MJY = 3.631e6
_TRUE = {"1", "1.0", "true", "t", "yes", "y", "ul", "<"}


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
    if not columns.is_header(block.names):
        raise InputError(f"expected a time and a flux, count rate or magnitude among {', '.join(block.names)}")
    roles = columns.roles(tuple(block.names))
    if not roles.keys() & {"value_err", "value_hi", "value_lo"}:
        raise InputError(f"expected a column of errors among {', '.join(block.names)}")

    def text(role: str, default: str = "") -> Strings:
        if role not in roles:
            return np.full(len(block.lines), default)
        return np.strings.strip(np.array(["" if c is None else str(c) for c in block.columns[roles[role].index]], str))

    def flag(role: str) -> Mask:
        return np.isin(np.strings.lower(text(role)), list(_TRUE)) if role in roles else np.zeros(len(time), bool)

    time, time_lo, time_hi = _with_errors(block, roles, "time")
    value, lo, hi = _with_errors(block, roles, "value")
    base, unit, _ = columns.measured(roles["value"])
    quantity, units, calibration, refusal = text("quantity", base), text("flux_unit", unit), text(""), text("")
    if base == "magnitude":
        system = np.strings.upper(text("system", "AB" if "ab" in block.names[roles["value"].index].lower() else ""))
        value = 10 ** (-0.4 * value) * np.where(system == "AB", _AB_ZERO_POINT_MJY, 1)
        lo, hi = 0.4 * LN10 * value * hi, 0.4 * LN10 * value * lo
        quantity = np.where(system == "AB", "flux_density", "relative_flux")
        units = np.where(system == "AB", "mJy", "")
        calibration = np.strings.strip(system + np.where(flag("dereddened"), " dereddened", ""))
        is_outlier = np.strings.startswith(np.strings.lower(text("outlier")), "yes")
        refusal = np.where(is_outlier, "flagged as an outlier", "")
    refusal = np.where(flag("reconstructed"), "reconstructed, not observed", refusal)
    is_limit = flag("limit") | ((lo == 0) & (hi == 0)) | (~flag("detected") & ("detected" in roles))
    return Rows(
        time, np.nan_to_num(time_lo, posinf=0), np.nan_to_num(time_hi, posinf=0), value, lo, hi, is_limit,
        text("burst", block.burst or ""), text("band"), calibration, text("mode", block.label), quantity, units,
        text("flux_scale", block.flux_scale), refusal,
    )  # fmt: skip


def _with_errors(block: Block, roles: dict[str, columns.Column], role: str) -> tuple[Floats, Floats, Floats]:
    """A column, and its positive lower and upper errors."""
    main = roles.get(role) or roles[f"{role}_lo"]

    def load(*choices: str) -> Floats:
        column = next((roles[name] for name in choices if name in roles), None)
        if column is None:
            return np.zeros(len(block.lines))
        values = cells.numbers(
            block.columns[column.index], block.lines, block.names[column.index], block.may_group_digits
        )
        if values.ndim != 1:
            raise InputError(f"expected one number a row in the column {block.names[column.index]!r}")
        united = column if column.unit and not main.is_log else main
        scale = columns.seconds_per_unit(united.unit) if role == "time" else columns.measured(united)[2]
        if column.is_log and column is not main and not main.is_log:
            raise InputError(f"expected {block.names[column.index]!r} on the scale of {block.names[main.index]!r}")
        return values if main.is_log else values * scale

    lo, hi = (load(f"{role}_{side}", f"{role}_err", f"{role}_{other}") for side, other in (("lo", "hi"), ("hi", "lo")))
    value = load(role) if role in roles else (lo + hi) / 2
    may_be_bounds = all(f"{role}_{side}" in roles and roles[f"{role}_{side}"].may_be_bound for side in ("lo", "hi"))
    if may_be_bounds and np.mean((lo <= value) & (value <= hi)) > 0.8:
        lo, hi = value - lo, hi - value
    if main.is_log:
        value = 10**value * (columns.seconds_per_unit(main.unit) if role == "time" else columns.measured(main)[2])
        return value, LN10 * value * np.abs(lo), LN10 * value * np.abs(hi)
    return value, np.abs(lo), np.abs(hi)
