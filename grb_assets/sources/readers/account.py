"""A reading in words: whole for `grb inspect`, and in one line for the other commands."""

from grb_assets.curves.light_curve import LightCurve
from grb_assets.sources.readers import cleaning
from grb_assets.sources.readers.reading import Reading

_MOST_LISTED = 6
_ROLES = {
    "hour": "hour of the date",
    "time_err": "error of the time",
    "time_hi": "upper error or end of the time",
    "time_lo": "lower error or start of the time",
    "value_err": "error of the value",
    "value_hi": "upper error of the value",
    "value_lo": "lower error of the value",
    "limit": "marks upper limits",
    "remark": "marks upper limits",
    "detected": "marks detections",
    "": "ignored",
}


def one_line(reading: Reading) -> str:
    """What was read, in which units, and what was left."""
    curves = reading.curves
    bursts, found = {curve.name for curve in curves}, list(dict.fromkeys(curve.band for curve in curves))
    parts = [
        f"{_counts(curves)}{f' of {len(bursts)} bursts' if len(bursts) > 1 else ''} in {_listed(found)}",
        _listed(list(dict.fromkeys(map(_quantity, curves)))),
        _times(reading),
    ]
    if ignored := [name for name, role in reading.columns.items() if not role]:
        parts.append(f"ignored: {_listed(ignored)}")
    return _printable("; ".join(filter(None, [*parts, cleaning.describe(reading.dropped)])))


def whole(reading: Reading) -> list[str]:
    """Every column, comment and curve, a line each."""
    width = max(map(len, reading.columns))
    lines = [f"Format: {reading.file_format}; {_times(reading)}", "Columns:"]
    lines += [f"  {name:{width}}  {_ROLES.get(role, role.replace('_', ' '))}" for name, role in reading.columns.items()]
    lines += ["Comments:"] if reading.comments else []
    lines += [f"  {comment[:100]!r}: {said or 'ignored'}" for comment, said in reading.comments.items()]
    lines.append("Curves:")
    for curve in reading.curves:
        scale = f", flux scale {curve.flux_scale}" if curve.quantity == "flux" else ""
        first, last = (f"{curve.flux[k]:.4g} at {curve.time_s[k]:.6g} s" for k in (0, -1))
        lines += [
            f"  {curve.name or 'Unnamed burst'}, band {curve.band}: {_counts([curve])}; {_quantity(curve)}{scale}",
            f"    first {first}, last {last}",
        ]
    lines += [f"Dropped: {count} for {reason}" for reason, count in reading.dropped.items()]
    return list(map(_printable, lines))


def _counts(curves: list[LightCurve]) -> str:
    n_limits = sum(int(curve.is_upper_limit.sum()) for curve in curves)
    n_detections = sum(len(curve.flux) for curve in curves) - n_limits
    return _plural(n_detections, "detection") + (f" and {_plural(n_limits, 'upper limit')}" if n_limits else "")


def _plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _quantity(curve: LightCurve) -> str:
    unit = curve.unit or ("" if curve.quantity == "relative_flux" else "an unknown unit")
    return curve.quantity.replace("_", " ") + (f" in {unit}" if unit else "")


def _times(reading: Reading) -> str:
    phrases = {"": "taken as s", "dates": "from dates"}
    return "times " + _listed([phrases.get(unit, f"in {unit}") for unit in reading.time_units])


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_LISTED]) + (f" and {len(names) - _MOST_LISTED} more" if names[_MOST_LISTED:] else "")


def _printable(text: str) -> str:
    """A file's text must not steer the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)
