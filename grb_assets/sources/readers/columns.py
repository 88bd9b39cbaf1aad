"""What a column's name and unit say that it holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from grb_assets.curves.light_curve import CGS_FLUX
from grb_assets.errors import InputError

_SECONDS = {
    **dict.fromkeys(["", "s", "sec", "secs", "second", "seconds"], 1.0),
    **dict.fromkeys(["d", "day", "days"], 86400.0),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 3600.0),
    **dict.fromkeys(["min", "minutes"], 60.0),
    **dict.fromkeys(["ks", "ksec"], 1e3),
    "ms": 1e-3,
}
_JANSKY = {"jy": "Jy", "mjy": "mJy", "ujy": "uJy", "microjy": "uJy", "njy": "nJy"}
_WORDS = {
    "time": ["time", "t", "epoch", "tmid", "midtime"],
    "flux": ["flux", "f", "fx"],
    "flux_density": ["fluxdensity", "density", "fnu"],
    "count_rate": ["countrate", "countsrate", "rate", "cps", "upperlimit"],
    "magnitude": ["magnitude", "mag", "abmag", "magab"],
    "value": ["value"],
    "hi": ["pos", "positive", "hi", "high", "up", "upper", "plus", "max", "stop", "end", "p"],
    "lo": ["neg", "negative", "lo", "low", "down", "lower", "minus", "min", "start", "n", "m"],
    "err": ["err", "error", "errors", "sigma", "sig", "unc", "uncertainty", "e", "d", "delta"],
    "log": ["log10", "log"],
    "unit": [*(set(_SECONDS) - {"", "d", "min"}), *_JANSKY, "cgs", "ergcm2s", "ergscm2"],
    "": ["since", "trigger", "burst", "t0", "bat", "xrt", "xray", "obs", "observed", "unabsorbed", "source"],
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words} | {"0310kev": ""}
_WORD = re.compile("|".join(sorted(_KINDS, key=len, reverse=True)))
_BRACKETS = re.compile(r"\s*[\[(](.*)[\])]")
_FACTOR = re.compile(r"(?:1(?:\.0*)?e|10\s*(?:\^|\*\*)?\s*[{(]?(?=[-+]))([-+]?\d{1,2})")
_LABELS = {
    "burst": ["grb", "grbid", "grbname", "name", "burst", "burstname", "object", "target", "event"],
    "band": ["band", "filter", "passband"],
    "mode": ["mode", "instrument", "xrtmode", "dataset"],
    "limit": ["isupperlimit", "ul", "isul", "limit", "islimit", "uplim", "upperlim"],
    "detected": ["detected", "detection", "isdetection", "isdetected"],
    "system": ["system", "magsys", "magsystem"],
    "dereddened": ["galextcorr", "extcorr"],
    "outlier": ["flag"],
    "reconstructed": ["isreconstructed"],
    "quantity": ["quantity"],
    "flux_scale": ["fluxscale"],
    "flux_unit": ["fluxunit"],
}
_LABEL_ROLES = {word: role for role, words in _LABELS.items() for word in words}
_VALUES = ("flux", "flux_density", "count_rate", "magnitude", "value")


@dataclass(frozen=True)
class Column:
    """One column's meaning."""

    index: int
    base: str
    """`time`, one of `_VALUES`, a label's role, or empty for a bare `err`."""
    part: str = ""
    """Empty for the value itself, or `err`, `hi` or `lo`."""
    unit: str = ""
    is_log: bool = False
    may_be_bound: bool = False
    """Named like `flux_hi`, which is the end of the interval in some files and the error in others."""


def _describe(index: int, name: str) -> Column | None:
    name = name.lower().replace("\N{MICRO SIGN}", "u").replace("\N{GREEK SMALL LETTER MU}", "u")
    name = re.sub(r"log(?:10)?\s*\((\w+)\)", r"log \1", name)
    unit = match[1].strip() if (match := _BRACKETS.search(name)) else ""
    bare = re.sub(r"-ve|(?<![a-z])-$|(?<=err)-$|^-", "neg", re.sub(r"\+(ve)?", "pos", _BRACKETS.sub("", name).strip()))
    squashed = re.sub(r"[^a-z0-9]", "", bare)
    if squashed in _LABEL_ROLES:
        return Column(index, _LABEL_ROLES[squashed])
    words = _WORD.findall(squashed)
    if "".join(words) != squashed:
        return None
    kinds = [_KINDS[word] for word in words]
    base = next((kind for kind in kinds if kind in ("time", *_VALUES)), "")
    if base == "time" and words[-1] == "d":
        kinds[-1] = "unit"
    part = next((side for side in ("hi", "lo", "err") if side in kinds), "")
    unit = unit or next((word for word, kind in zip(words, kinds, strict=True) if kind == "unit"), "")
    is_error = "err" in kinds or not {"pos", "neg", "plus", "minus"}.isdisjoint(words)
    return Column(index, base, part, unit, "log" in kinds, not is_error) if base or part else None


@lru_cache(maxsize=256)
def roles(names: tuple[str, ...]) -> dict[str, Column]:
    """Columns by role: `time` and `value`, each also with `_err`, `_hi` and `_lo`, and the labels."""
    columns = [column for index, name in enumerate(names) if (column := _describe(index, name))]
    measured = next((base for base in _VALUES if any(c.base == base and not c.part for c in columns)), None)
    found: dict[str, Column] = {}
    owner = None
    for column in columns:
        if column.base and column.base not in ("time", *_VALUES):
            found.setdefault(column.base, column)
            continue
        if names[column.index].lower().replace("_", "").replace(" ", "") == "upperlimit" and "value" in found:
            found.setdefault("limit", column)
            continue
        if column.base:  # A bare `err` belongs to the column before it.
            owner = "time" if column.base == "time" else "value" if column.base == measured else None
        if owner:
            role = f"{owner}_{column.part}" if column.part else owner
            if role in found and column.base and not column.part:
                both = f"{names[found[role].index]!r} and {names[column.index]!r}"
                raise InputError(f"columns {both} could both be the {owner}; name the columns with --columns")
            found.setdefault(role, column)
    return found


def is_header(names: Sequence[str]) -> bool:
    """Whether `names` hold a time and a measured value."""
    found = roles(tuple(names))
    return "value" in found and ("time" in found or {"time_lo", "time_hi"} <= found.keys())


def seconds_per_unit(unit: str) -> float:
    """The length of a time column's unit."""
    word = re.sub(r"\s*(since|after|from)\b.*", "", unit)
    if word not in _SECONDS:
        raise InputError(f"expected times since the trigger in s, ks, min, h or d, got the unit {unit!r}")
    return _SECONDS[word]


def measured(column: Column) -> tuple[str, str, float]:
    """A value column's quantity, its unit, and the factor that takes its numbers to that unit."""
    factor = 10.0 ** int(match[1]) if (match := _FACTOR.search(column.unit)) else 1.0
    unit = re.sub(r"[^a-z]", "", _FACTOR.sub("", column.unit))
    if unit in _JANSKY:
        return "flux_density", _JANSKY[unit], factor
    if re.match(r"ct|count|cps|cnt|cs$", unit) or column.base == "count_rate":
        return "count_rate", "ct / s", factor
    if column.base == "magnitude" or "mag" in unit:
        return "magnitude", "", 1.0
    if re.search(r"hz|kev|angstrom|aa", unit) and "erg" in unit:
        return "flux_density", column.unit, 1.0
    if unit == "cgs" or ("erg" in unit and "cm" in unit):
        return "flux", CGS_FLUX, factor
    if unit in ("wm", "mwm"):
        return "flux", CGS_FLUX, factor * (1e3 if unit == "wm" else 1)
    if unit and not re.fullmatch(r"kev|xrt", unit):
        raise InputError(f"expected a flux, flux density, count rate or magnitude, got the unit {column.unit!r}")
    return column.base, "", factor
