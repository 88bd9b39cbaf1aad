"""Times that are dates, and the trigger that turns them into times since the burst."""

import re

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.errors import InputError
from grb_assets.sources.readers import cells

DAY_S = 86400.0
_MJD_RANGE = (40_000, 80_000)
_JD_OF_MJD_ZERO = 2_400_000.5
_MISSION_TIME_S = 1e8
_LONGEST_CAMPAIGN_D = 3000
_WIDEST_BIN_D = 2
_CALENDAR = re.compile(r"\d{4}[-/ ]\s*(\d{1,2}|[A-Za-z]{3,9})\.?[-/ ]\s*\d.*")
_DECIMAL_DAY = re.compile(r"(\d{4}[-/ ]\s*\w+\.?[-/ ]\s*\d{1,2})(\.\d+)(?: ?UTC?)?")
_DAY_OR_MONTH_FIRST = re.compile(r"\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}\b.*")


def is_calendar(column: np.ndarray) -> bool:
    """Whether a column holds dates such as 2006-04-18T03:06:08."""
    first = next((str(cell) for cell in column[:20] if str(cell).lower() not in cells.MISSING), "")
    if _DAY_OR_MONTH_FIRST.fullmatch(first) and not cells.is_number(first):
        raise InputError(f"the date {first!r} is ambiguous; write dates with the year first, as 2024-02-01T12:00:00")
    return bool(_CALENDAR.fullmatch(first))


def calendar_to_mjd(texts: list[str]) -> Floats:
    """Dates in UTC, with the year first and a time or a decimal day. Leap seconds are not counted."""
    import pandas as pd

    whole, fraction_d = [], np.zeros(len(texts))
    for k, text in enumerate(texts):
        if decimal := _DECIMAL_DAY.fullmatch(text):
            text, fraction_d[k] = decimal[1], float(decimal[2])
        elif text.lower() in cells.MISSING:
            text = ""
        elif not _CALENDAR.fullmatch(text):
            raise InputError(f"expected a date such as 2006-04-18T03:06:08, got {text[:40]!r}")
        whole.append(re.sub(r" UT$", "", text))
    try:
        moments = pd.to_datetime(whole, format="mixed", yearfirst=True, utc=True)
    except ValueError as error:
        raise InputError(f"expected a date such as 2006-04-18T03:06:08: {str(error)[:80]}") from error
    return np.asarray((moments - pd.Timestamp("1858-11-17", tz="UTC")) / pd.Timedelta(days=1), float) + fraction_d


def parse_trigger(text: str) -> float:
    """The MJD of a date, an MJD or a JD. A number past 1e8 is a mission time in seconds, and stays one."""
    number = re.sub(r"(?i)^m?jd[\s=:]*", "", text.strip())
    if not cells.is_number(number):
        if np.isfinite(mjd := calendar_to_mjd([text.strip()])[0]):
            return float(mjd)
    elif (found := _as_mjd(cells.numbers(np.array([number]), [1], "--trigger"))) is not None:
        return float(found[0])
    elif re.fullmatch(r"[\d.eE+]+", number) and float(number) > _MISSION_TIME_S:
        return float(number)
    raise InputError(f"expected the trigger as a date such as 2006-04-18T03:06:08, or as an MJD, got {text!r}")


def _as_mjd(values: Floats) -> Floats | None:
    """MJD, if all of `values` are MJD or all are JD."""
    for zero in (0, _JD_OF_MJD_ZERO):
        if not np.any((values - zero < _MJD_RANGE[0]) | (values - zero > _MJD_RANGE[1])):
            return values - zero
    return None


def is_mission_time(values: Floats) -> bool:
    """Whether `values` are seconds on a clock that started years before."""
    return bool(np.any(values > 0) and np.nanmin(values) > _MISSION_TIME_S)


def look_like_dates(values: Floats, half_width: Floats) -> bool:
    """Whether times with no unit are more likely MJD or JD than seconds. Bins of many days do not occur."""
    known = values[np.isfinite(values)]
    if len(known) < 2 or _as_mjd(known) is None or np.ptp(known) > _LONGEST_CAMPAIGN_D:
        return False
    return bool(np.median(np.nan_to_num(half_width)) < _WIDEST_BIN_D)


def since_trigger(values: Floats, trigger: str | None) -> tuple[Floats, float]:
    """Seconds since the trigger for MJD, JD or mission times, and the seconds in one of their units."""
    if is_mission_time(values):
        if not trigger or (start_s := parse_trigger(trigger)) < _MISSION_TIME_S:
            raise InputError(
                "expected times since the trigger, got what look like mission times; give the trigger's with --trigger"
            )
        return values - start_s, 1.0
    if (mjd := _as_mjd(values)) is None:
        raise InputError(
            "the times are called dates, but are neither MJD nor JD; name their column with --columns, as "
            "`mjd - ZERO` if something has been taken off them, or as `time [UNIT]` if they count from the trigger"
        )
    if not trigger:
        raise InputError(
            "the times are dates, or look like MJD; give the burst's with --trigger DATE or --trigger MJD. "
            "If they are seconds since the trigger, name their column `time [s]` with --columns"
        )
    elapsed_d = mjd - parse_trigger(trigger)
    if not np.any(elapsed_d > 0):
        raise InputError(f"every date is before the trigger, {trigger}")
    return elapsed_d * DAY_S, DAY_S
