"""A table's rows as arrays in common units: seconds since the trigger, linear values and positive errors."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from grb_assets.arrays import LN10, Floats, Ints, Mask
from grb_assets.curves.light_curve import AB_ZERO_POINT_MJY
from grb_assets.errors import InputError
from grb_assets.sources.readers import bands, dates, labels, limits, units
from grb_assets.sources.readers.columns import Column
from grb_assets.sources.readers.comments import Stated
from grb_assets.sources.readers.labels import Labels
from grb_assets.sources.readers.layout import Layout
from grb_assets.sources.readers.options import ReadOptions

_NO_VALUE = [-99, -99.9, -99.99, -999, -9999]
_NO_MAGNITUDE, _NO_MAGNITUDE_ERROR = 90, 9
"""Photometry programs write 99 and 9.99 for none."""


@dataclass(frozen=True)
class Kind:
    """What the rows of one group measure."""

    burst: str
    band: str
    section: str
    quantity: str
    """One of `Quantity`, or `value` if nothing says."""
    unit: str
    flux_scale: str
    calibration: str
    """The photometric system and extinction correction of a magnitude."""
    time_unit: str
    """As the file spells it, or `dates`; empty if seconds are assumed."""


class Measured(NamedTuple):
    """A quantity and its errors, each of shape (n,)."""

    value: Floats
    lo: Floats
    hi: Floats


@dataclass(frozen=True)
class Rows:
    """One group of rows, before cleaning."""

    kind: Kind
    time_s: Measured
    flux: Measured
    is_limit: Mask
    refusals: dict[str, Mask]
    """The rows that the table itself marks as unusable, by reason."""


def to_rows(layout: Layout, stated: Stated, speller: bands.Speller, options: ReadOptions) -> list[Rows]:
    """The table's groups of rows."""
    table, roles = layout.table, layout.roles
    groups = labels.groups(layout, stated, speller, is_settled=bool(options.columns))
    is_magnitude = _measure(layout, groups[0][0]).quantity == "magnitude"
    marks = limits.find(layout, is_magnitude=is_magnitude)
    numbers = {
        role: _numbers(layout, role) for role in roles if role.split("_")[0] in ("time", "value") and "unit" not in role
    }
    has_only_depth = np.isnan(numbers["value"]) & np.isfinite(marks.depth)
    numbers["value"] = np.where(has_only_depth, marks.depth, numbers["value"])
    is_filled = np.full(len(table.lines), "in_gap" in roles)
    refusals = {
        "reconstructed, not observed": limits.yes_or_no(table, roles["reconstructed"].index)
        if "reconstructed" in roles
        else is_filled,
        "flagged as an outlier": limits.outliers(layout, is_magnitude=is_magnitude),
        "lower limit": marks.is_lower,
    }
    is_limit = marks.is_upper | has_only_depth
    # An error column of one sign with some rows of the other, such as -1 or -9, marks rows that have no error.
    upper_error = numbers.get("value_hi", numbers.get("value_err", numbers.get("value_lo")))
    assert upper_error is not None
    is_marked = (
        (upper_error < 0) & np.any(upper_error > 0) & (not layout.main("value").is_log or "value_err" in numbers)
    )
    refusals["negative error, which marks no detection"] = is_marked & ~is_limit

    are_dates = _are_dates(layout, numbers, stated, groups[0][0])
    found = []
    for group, members in groups:
        own = {role: column[members] for role, column in numbers.items()} if len(groups) > 1 else numbers
        flux, kind = _fluxes(layout, own, group)
        is_unbounded = ((flux.lo == 0) & (flux.hi == 0)) | (
            (np.isinf(flux.lo) | np.isinf(flux.hi)) & np.isfinite(flux.value)
        )
        time_s = _dates(layout, own, group, options.trigger) if are_dates else _times(layout, own, group)
        kind = replace(kind, time_unit="dates" if are_dates else group.time_unit)
        found.append(Rows(kind, time_s, flux, is_limit[members] | is_unbounded, _chosen(refusals, members)))
    return found


def _chosen(refusals: dict[str, Mask], members: Ints) -> dict[str, Mask]:
    return {reason: where[members] for reason, where in refusals.items() if where.any()}


def _numbers(layout: Layout, role: str) -> Floats:
    column = layout.roles[role]
    if role.startswith("value"):
        values = layout.table.numbers(column.index)
        return np.where(np.isin(values, _NO_VALUE), np.nan, values)
    if dates.is_calendar(layout.table.columns[column.index]):
        layout.roles[role] = replace(column, base="date")
        return dates.calendar_to_mjd(layout.table.text(column.index).tolist())
    return layout.table.numbers(column.index) + column.date_zero


def _with_errors(layout: Layout, numbers: dict[str, Floats], role: str) -> tuple[Measured, list[Column]]:
    """A column and the sizes of its lower and upper errors, still in the file's units, and the errors' columns."""
    sides = [
        next((name for name in (f"{role}_{side}", f"{role}_err", f"{role}_{other}") if name in numbers), "")
        for side, other in (("lo", "hi"), ("hi", "lo"))
    ]
    if not sides[0]:
        return Measured(numbers[role], *np.zeros((2, len(numbers[role])))), [layout.roles[role]] * 2
    lo, hi = (numbers[side] for side in sides)
    value = numbers[role] if role in numbers else (lo + hi) / 2
    of_errors = [layout.roles[side] for side in sides]
    # Whatever their names, positive numbers on both sides of a value are not its errors.
    is_positive_value = role == "value" and not np.any(np.minimum(lo, hi) < 0)
    if sides[0] != sides[1] and (is_positive_value or all(each.may_be_bound for each in of_errors)):
        unit, unit_of_bounds = layout.main(role).unit, of_errors[0].unit
        middle = value * ((units.convert(unit, unit_of_bounds) or 1) if unit and unit_of_bounds else 1)
        is_known = np.isfinite(lo + hi + value) & ((lo != 0) | (hi != 0))
        is_between = (np.minimum(lo, hi) <= middle) & (middle <= np.maximum(lo, hi))
        if is_known.any() and np.mean(is_between[is_known]) > 0.8:
            lo, hi = np.where((lo == 0) & (hi == 0), 0, [middle - np.minimum(lo, hi), np.maximum(lo, hi) - middle])
    return Measured(value, abs(lo), abs(hi)), of_errors


def _are_dates(layout: Layout, numbers: dict[str, Floats], stated: Stated, group: Labels) -> bool:
    main, (time, _) = layout.main("time"), _with_errors(layout, numbers, "time")
    if main.base == "date" or group.time_unit.lower() in ("mjd", "jd"):
        return True
    if main.is_log:
        return False
    seconds = units.seconds_per_unit(group.time_unit)
    if seconds == 1 and dates.is_mission_time(time.value):
        return True
    if group.time_unit:
        return (
            seconds == dates.DAY_S
            and bool(np.any(time.value > 0))
            and dates.look_like_dates(np.tile(time.value, 2), 0 * time.hi)
        )
    return not stated.flux_scale and dates.look_like_dates(time.value, time.hi)


def _dates(layout: Layout, numbers: dict[str, Floats], group: Labels, trigger: str | None) -> Measured:
    time, of_errors = _with_errors(layout, numbers, "time")
    time_s, seconds = dates.since_trigger(time.value, trigger)
    return Measured(time_s, *_time_errors(time, of_errors, group, seconds))


def _times(layout: Layout, numbers: dict[str, Floats], group: Labels) -> Measured:
    time, of_errors = _with_errors(layout, numbers, "time")
    seconds = units.seconds_per_unit(group.time_unit)
    if layout.main("time").is_log:
        time_s = 10**time.value * seconds
        if any(each.base and not each.is_log and each.unit != "dex" for each in of_errors):
            return Measured(time_s, *_time_errors(time, of_errors, group, seconds))
        return Measured(time_s, *np.nan_to_num([LN10 * time_s * time.lo, LN10 * time_s * time.hi], posinf=0))
    return Measured(time.value * seconds, *_time_errors(time, of_errors, group, seconds))


def _time_errors(time: Measured, of_errors: list[Column], group: Labels, seconds: float) -> list[Floats]:
    """In seconds. An error with no unit has its time's, which is `seconds` long."""
    spelled = [group.time_error_unit or ("" if each.base == "date" else each.unit) for each in of_errors]
    scales = [units.seconds_per_unit(unit) if unit else seconds for unit in spelled]
    return [np.nan_to_num(error * scale, posinf=0) for error, scale in zip(time[1:], scales, strict=True)]


def _measure(layout: Layout, group: Labels) -> units.Measure:
    """The unit says what a value is. Without one, the name does."""
    main = layout.main("value")
    if main.base == "magnitude" and not units.is_measured(group.value_unit):
        return units.Measure("magnitude", system=group.value_unit.upper())
    of_errors = [layout.roles[role].unit for role in ("value_err", "value_hi") if role in layout.roles]
    spelled = group.value_unit or next((u for u in of_errors if not units.is_of_errors(u) and units.is_measured(u)), "")
    found = units.measure(spelled)
    quantity = found.quantity or group.quantity or main.base
    if quantity in ("flux", "value") and not found.unit and bands.is_monochromatic(group.band):
        quantity = "flux_density"
    return replace(found, quantity=quantity, is_log=found.is_log or main.is_log)


def _fluxes(layout: Layout, numbers: dict[str, Floats], group: Labels) -> tuple[Measured, Kind]:
    measure, (given, of_errors) = _measure(layout, group), _with_errors(layout, numbers, "value")
    quantity, unit, calibration = measure.quantity, measure.unit, ""
    if quantity == "magnitude":
        system = (measure.system or group.system).upper()
        flux: Floats = 10 ** (-0.4 * np.where(abs(given.value) < _NO_MAGNITUDE, given.value, np.nan))
        flux = flux * (AB_ZERO_POINT_MJY if system == "AB" else 1)
        quantity, unit = ("flux_density", "mJy") if system == "AB" else ("relative_flux", "")
        calibration = (system + (" dereddened" if group.is_dereddened else "")).strip() or "no system"
        given, of_errors = Measured(given.value, given.hi, given.lo), of_errors[::-1]  # Fainter is more.
    else:
        flux = (10**given.value if measure.is_log else given.value) * measure.factor
    lo, hi = (
        _flux_error(error, flux, column, measure, group, layout)
        for error, column in zip(given[1:], of_errors, strict=True)
    )
    kind = Kind(group.burst, group.band, group.section, quantity, unit, group.flux_scale, calibration, "")
    return Measured(flux, lo, hi), kind


def _flux_error(
    error: Floats, flux: Floats, column: Column, measure: units.Measure, group: Labels, layout: Layout
) -> Floats:
    """An error in the unit of its flux, at 1 sigma."""
    spelled = column.unit
    for each in (group.error_unit, column.unit):
        if n_sigmas := units.sigmas(each):
            error = error / n_sigmas
    if not spelled or units.sigmas(spelled) or units.relative_error(group.error_unit):
        spelled = "" if units.sigmas(group.error_unit) else group.error_unit
    if share := units.relative_error(spelled):
        return error * share * abs(flux)
    if measure.quantity == "magnitude":
        return 0.4 * LN10 * flux * np.where(np.isfinite(error) & (error > _NO_MAGNITUDE_ERROR), np.nan, error)
    if column.is_log or spelled.lower() == "dex" or (measure.is_log and not column.base):
        return LN10 * abs(flux) * error
    names = layout.table.names
    if measure.is_log:
        raise InputError(
            f"expected {names[column.index]!r} on the scale of {names[layout.main('value').index]!r}; "
            "if it is in dex, name it `err [dex]` with --columns"
        )
    if not spelled:
        return error * measure.factor
    own = units.measure(spelled)
    ratio = units.convert(own.unit, measure.unit) if own.quantity else 1.0
    if ratio is None or own.quantity == "magnitude":
        raise InputError(f"expected errors in the unit of their values, {measure.unit!r}, got {spelled!r}")
    return error * own.factor * ratio
