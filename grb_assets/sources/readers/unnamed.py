"""Columns whose names mean nothing to us. Their cells may still show that they change the meaning."""

import re

from grb_assets.sources.readers import bands, cells, columns, units

LIMIT_WORDS = re.compile(
    r"^([<>]|upper|lim(it)?|nd)$|(?<!not an )(up(per)?.?lim|\bu\.?l\b)|\b(no[nt]?.?|un)det|sigma limit"
)
YES, NO = {"1", "1.0", "true", "t", "yes", "y"}, {"0", "0.0", "false", "f", "no", "n", "="}

_TRANSIENT = re.compile(r"(GRB|XRF|GW|EP|AT|SN|ZTF)[ _]?\d{2}\w+|\d\d[01]\d[0-3]\d[A-Z]", re.IGNORECASE)
_DAY_OF_A_BURST = re.compile(r"\d?\d[01]\d[0-3]\d[A-Z]?")
_OF_BURSTS = re.compile(
    r"^(src|source|obj|lc|curve|sample)?(id|ident|identifier|names?|no|num|number|label)$|grb|burst"
)
_OF_BANDS = re.compile(r"band(?!width)|filt|freq|wave|lambda")
_MAYBE_OF_BANDS = re.compile(r"energy|channel|[mg]hz|kev|^fi[dl]$")
_OF_KINDS = re.compile(r"(data|obs|point)?(type|status|kind)")
_OF_LIMITS = re.compile(r"lim|upper|censor|det|^ul|ul$")
_OF_FACTORS = re.compile(r"^(flux|time|y|x)?(scale|factor|exponent|power|multiplier|scalefactor)$")
_OF_UNITS = re.compile(r"units?")


def role(name: str, distinct: list[str]) -> str:
    """The role that a column's `distinct` cells show, or empty."""
    filled = [cell for cell in distinct if cell.lower() not in cells.MISSING]
    if not filled:
        return ""
    squashed = columns.squashed(name)
    is_named_so = bool(_OF_BURSTS.search(squashed))
    if all(_TRANSIENT.fullmatch(cell) or (is_named_so and _DAY_OF_A_BURST.fullmatch(cell)) for cell in filled):
        return "burst"
    if all(map(cells.is_number, filled[:50])):
        return ""
    if any(LIMIT_WORDS.search(cell.lower()) for cell in filled):
        return "remark"
    if {cell.lower() for cell in filled} <= YES | NO:
        return ""
    if all(map(bands.is_band, filled)):
        return "band"
    if {cell.upper() for cell in filled} <= {"AB", "VEGA"}:
        return "system"
    if all(cell.lower() in units.TIME_WORDS for cell in filled):
        return "time_unit"
    if all(re.search("(?i)jy|erg|cgs|/s", cell) and units.is_measured(cell) for cell in filled):
        return "value_unit"
    return ""


def suspicion(name: str, distinct: list[str], n_rows: int) -> str:
    """What a column with no `role` may hold, as the word for it in --columns; empty if it is harmless."""
    squashed, filled = columns.squashed(name), {cell.lower() for cell in distinct} - (cells.MISSING - {"no"})
    is_grouping = len(filled) > 1 and 2 * len(filled) <= n_rows
    may_mark = _OF_LIMITS.search(squashed) or (_OF_KINDS.fullmatch(squashed) and len(filled) > 1)
    if may_mark and filled <= YES | NO | {"-1", "d", "u"} and not filled <= NO:
        return "limit if 1 or yes marks upper limits, detected if it marks detections"
    if (_OF_BANDS.search(squashed) and len(filled) > 1) or (_MAYBE_OF_BANDS.search(squashed) and is_grouping):
        return "band"
    if _OF_BURSTS.search(squashed) and is_grouping:
        return "grb"
    if _OF_UNITS.search(squashed) and filled:
        return "time_unit or flux_unit"
    if _OF_FACTORS.search(squashed) and filled - {"1", "1.0"}:
        return "flux_unit"
    return ""
