"""Units as people spell them in a header, which is too loosely for astropy's parser."""

import re

from grb_assets.curves.light_curve import CGS_FLUX
from grb_assets.errors import InputError

SECONDS = {
    **dict.fromkeys(["", "s", "sec", "secs", "second", "seconds"], 1.0),
    **dict.fromkeys(["d", "day", "days"], 86400.0),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 3600.0),
    **dict.fromkeys(["min", "minutes"], 60.0),
    **dict.fromkeys(["ks", "ksec"], 1e3),
    "ms": 1e-3,
}
JANSKY = {"jy": "Jy", "mjy": "mJy", "ujy": "uJy", "microjy": "uJy", "njy": "nJy"}
_IN_JANSKY = {"Jy": 1.0, "mJy": 1e-3, "uJy": 1e-6, "nJy": 1e-9}
_FACTOR = re.compile(r"(?:1(?:\.0*)?e|\be(?=[-+])|10\s*(?:\^|\*\*)?\s*[{(]?(?=[-+]))([-+]?\d{1,2})")


def seconds_per_unit(unit: str) -> float:
    """The length of a time column's unit."""
    word = re.sub(r"\s*(since|after|from)\b.*", "", unit)
    if word not in SECONDS:
        raise InputError(f"expected times since the trigger in s, ks, min, h or d, got the unit {unit!r}")
    return SECONDS[word]


def measured(base: str, spelled: str) -> tuple[str, str, float]:
    """A value column's quantity, its unit, and the factor that takes its numbers to that unit."""
    factor = 10.0 ** int(match[1]) if (match := _FACTOR.search(spelled)) else 1.0
    unit = re.sub(r"[^a-zå]", "", _FACTOR.sub("", spelled).replace("times", "").replace("x", ""))
    if unit in JANSKY:
        return "flux_density", JANSKY[unit], factor
    if re.match(r"ct|count|cps|cnt|cs$", unit) or base == "count_rate":
        return "count_rate", "ct / s", factor
    if base == "magnitude" or "mag" in unit:
        return "magnitude", "", 1.0
    if "erg" in unit and "cm" in unit:
        # Anything beyond erg, cm and s is a frequency, an energy or a wavelength.
        return ("flux_density", spelled, 1.0) if re.sub(r"ergs?|cm|sec|s", "", unit) else ("flux", CGS_FLUX, factor)
    if unit in ("cgs", "wm", "mwm"):
        return "flux", CGS_FLUX, factor * (1e3 if unit == "wm" else 1)
    if unit:
        raise InputError(f"expected a flux, flux density, count rate or magnitude, got the unit {spelled!r}")
    return base, "", factor


def conversion(base: str, spelled: str, target: str) -> float:
    """What takes an error in the unit `spelled` to the unit that `measured` gives for its value's, `target`."""
    (_, own, factor), (_, wanted, _) = measured(base, spelled), measured(base, target)
    if own in _IN_JANSKY and wanted in _IN_JANSKY:
        return factor * _IN_JANSKY[own] / _IN_JANSKY[wanted]
    if own and wanted and own != wanted:
        raise InputError(f"expected errors in the unit of their values, {target!r}, got {spelled!r}")
    return factor
