"""Units as people spell them, respelled for `astropy.units`, and what they say about a column."""

import math
import re
import unicodedata
import warnings
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import Any

from grb_assets.curves.light_curve import CGS_FLUX
from grb_assets.errors import InputError

COUNT_RATE = "ct / s"
_SPELLINGS = {
    "s": "s sec secs second seconds",
    "ks": "ks ksec ksecs kilosecond kiloseconds",
    "Ms": "megasecond megaseconds",
    "min": "min mins minute minutes",
    "h": "h hr hrs hour hours",
    "d": "d day days",
    "yr": "yr yrs year years",
    "Jy": "jy jansky janskys",
    "mJy": "mjy millijy millijansky",  # No burst reaches a megajansky, so the case says nothing.
    "uJy": "ujy mujy microjy microjansky",
    "nJy": "njy nanojy nanojansky",
    "erg": "erg ergs",
    "cm": "cm",
    "ct": "c ct cts cnt cnts count counts",
    "ct/s": "cps",
    "erg/s/cm2": "cgs",
    "Angstrom": "a aa å ang angstrom angstroms",
    "Hz": "hz",
    "MHz": "mhz",
    "GHz": "ghz",
    "keV": "kev",
    "": "beam det",
}
_RESPELLED = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
TIME_WORDS = [word for word, unit in _RESPELLED.items() if unit in ("s", "ks", "Ms", "min", "h", "d", "yr")] + ["ms"]
JANSKY_WORDS = [word for word, unit in _RESPELLED.items() if unit.endswith("Jy")]

_SUPERSCRIPT = re.compile("[⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_MARKUP = re.compile(r"\\(mathrm|rm|text|,|;|!| )|[${}~]")
_FACTOR = re.compile(
    r"^(?:[x*]\s*)?(?:(?P<digits>\d+\.?\d*)\s*[x*]\s*(?=10))?"
    r"(?:10\s*(?:\^\s*\(?|(?=[-+]\d))(?P<power>[-+]?\d+)\)?|(?P<plain>(?:\d+\.?\d*)?e[-+]?\d+|\d+\.?\d*))\s*[x*]?\s*",
    re.IGNORECASE,
)
_SINCE = re.compile(r"\s*,?\s*\b(since|after|from|post|observer)\b.*", re.IGNORECASE)
_SIGMAS = re.compile(r"(\d(?:\.\d+)?)[\s-]*(?:sigma|\N{GREEK SMALL LETTER SIGMA})")
_CONFIDENCE = re.compile(r"(\d\d(?:\.\d+)?)\s*%(?:\s*(?:c\.?\s?[li]\.?|confidence.*))?")
_RELATIVE = dict.fromkeys(["%", "percent", "pct"], 0.01)
_RELATIVE |= dict.fromkeys(["rel", "relative", "frac", "fraction", "fractional"], 1.0)
_ARBITRARY = re.compile(r"arb(itrary|\.)?( units?)?|a\.u\.|normali[sz]ed|relative", re.IGNORECASE)
_MAGNITUDE = re.compile(r"(?:mag(?:nitude)?s?)?[\s(_]*(ab|vega)?[\s)_]*(?:mag(?:nitude)?s?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Measure:
    """What a value's unit says."""

    quantity: str = ""
    """flux, flux_density, count_rate, relative_flux or magnitude; empty if the unit is only a factor."""
    unit: str = ""
    factor: float = 1.0
    """Takes the column's numbers to `unit`."""
    is_log: bool = False
    system: str = ""
    """Of a magnitude."""


def plain(text: str) -> str:
    """`text` without typesetting: superscripts, TeX, and the several signs for minus, times and micro."""
    text = _SUPERSCRIPT.sub(lambda match: "^" + match[0], text)
    text = re.sub("[\N{MINUS SIGN}\N{EN DASH}]", "-", unicodedata.normalize("NFKC", text))
    text = re.sub(r"(\N{GREEK SMALL LETTER MU}|\\mu)\s*", "u", _MARKUP.sub("", text))
    return re.sub(r"\\times|\N{MULTIPLICATION SIGN}", "x", text).replace("**", "^").replace("·", " ").strip()


def unbracketed(text: str) -> str:
    """`s` for `[s]` or `(s)`."""
    return text[1:-1].strip() if re.fullmatch(r"\[.*\]|\([^()]*\)", text) else text


@lru_cache(maxsize=1024)
def _parsed(spelled: str) -> tuple[float, Any]:
    """A leading factor, and the astropy unit after it, which is None if there is none that astropy knows."""
    import astropy.units as u

    text, factor = re.sub(r"^(in )?units? of\s*", "", plain(spelled)[:200], flags=re.IGNORECASE), 1.0
    if match := _FACTOR.match(text):
        number = f"{match['digits'] or 1}e{match['power']}" if match["power"] else re.sub("^[eE]", "1e", match["plain"])
        text, factor = text[match.end() :], float(number)
    text = re.sub(r"[^\W\d_]+", lambda word: _RESPELLED.get(word[0].lower(), word[0]), text.replace(" per ", "/"))
    text = re.sub(r"/\s*(?=/|$)", "", re.sub(r"\s*\^\s*", "^", text)).strip()
    try:
        with warnings.catch_warnings(action="ignore"):  # astropy frowns on erg/cm2/s, with its two slashes.
            return factor, u.Unit(text) if 0 < factor < 1e100 and "," not in text else None
    except (ValueError, TypeError, OverflowError, ZeroDivisionError):
        return factor, None


def convert(spelled: str, target: str) -> float | None:
    """How many of `target` make one `spelled`; None if it is no such unit."""
    if spelled == target:
        return 1.0
    (factor, unit), (wanted_factor, wanted) = _parsed(spelled), _parsed(target)
    is_linear = all(each is not None and not hasattr(each, "physical_unit") for each in (unit, wanted))
    return factor / wanted_factor * float(unit.to(wanted)) if is_linear and unit.is_equivalent(wanted) else None


def to_hertz(value: float, spelled: str) -> float | None:
    """A frequency, wavelength or photon energy as a frequency; None for any other unit."""
    import astropy.units as u

    factor, unit = _parsed(spelled)
    is_spectral = unit is not None and value > 0 and unit.is_equivalent(u.Hz, u.spectral())
    return float(unit.to(u.Hz, factor * value, u.spectral())) if is_spectral else None


def without_log(spelled: str) -> tuple[str, bool]:
    """`s` and True for `dex(s)` or `log s`."""
    match = re.fullmatch(r"(?:dex|log(?:10)?)\b\s*(.*)", spelled.strip(), re.IGNORECASE)
    return (re.sub(r"^\((.*)\)$", r"\1", match[1]), True) if match else (spelled, False)


def is_time(spelled: str) -> bool:
    """Whether `spelled` is a unit of time."""
    return spelled.lower() in TIME_WORDS or (any(map(str.isalpha, spelled)) and _seconds(spelled) is not None)


def _seconds(spelled: str) -> float | None:
    return convert(_SINCE.sub("", spelled) or "s", "s")


def seconds_per_unit(spelled: str) -> float:
    """The length of a time column's unit. No unit is seconds."""
    if (seconds := _seconds(spelled)) is None:
        raise InputError(
            f"expected times since the trigger in a unit such as s, ks, h or d, got the unit {spelled!r}; "
            "give theirs with --columns"
        )
    return seconds


def is_measured(spelled: str) -> bool:
    """Whether `spelled` is a unit of a flux, flux density, count rate or magnitude."""
    found = _measure(spelled)
    return bool(found and found.quantity)


def measure(spelled: str) -> Measure:
    """What a value column's unit says."""
    if (found := _measure(spelled)) is None:
        raise InputError(
            f"expected a flux, flux density, count rate or magnitude, got the unit {spelled!r}; "
            "if it is one, give its unit with --columns"
        )
    return found


@lru_cache(maxsize=1024)
def _measure(spelled: str) -> Measure | None:
    spelled, is_log = without_log(spelled)
    if not spelled:
        return Measure(is_log=is_log)
    if magnitude := _MAGNITUDE.fullmatch(spelled):
        return Measure("magnitude", system=(magnitude[1] or "").upper())
    if _ARBITRARY.fullmatch(spelled):
        return Measure("relative_flux", is_log=is_log)
    if spelled.replace(" ", "") in ("/s", "1/s", "s-1", "s^-1"):
        return Measure("count_rate", COUNT_RATE, is_log=is_log)
    if (factor := convert(spelled, "")) is not None:
        return Measure(factor=factor, is_log=is_log)
    written, unit = _parsed(spelled)
    if str(unit) in ("Jy", "mJy", "uJy", "nJy"):
        return Measure("flux_density", str(unit), written, is_log)
    for quantity, target in [
        ("flux", CGS_FLUX),
        ("count_rate", COUNT_RATE),
        ("count_rate", "ct / (s cm2)"),
        *(("flux_density", f"erg / ({per} s cm2)") for per in ("Hz", "Angstrom", "keV")),
    ]:
        if (factor := convert(spelled, target)) is not None:
            return Measure(quantity, target, factor, is_log)
    return None


def relative_error(spelled: str) -> float | None:
    """The share of its value that one unit of an error is, if it is a relative one."""
    return _RELATIVE.get(spelled.lower())


def sigmas(spelled: str) -> float | None:
    """How many standard deviations `3 sigma` or `90%` is; None for anything else."""
    if match := _SIGMAS.fullmatch(spelled.lower()):
        return float(match[1]) or None
    if (match := _CONFIDENCE.fullmatch(spelled.lower())) and float(match[1]) > 50:
        return 1.0 if match[1].startswith("68") else NormalDist().inv_cdf(0.5 + float(match[1]) / 200)
    return None


def is_of_errors(spelled: str) -> bool:
    """Whether `spelled` is a unit that only errors have: a share, dex, or a confidence level."""
    return bool(relative_error(spelled) or sigmas(spelled)) or spelled.lower() == "dex"


def are_same(first: str, second: str) -> bool:
    """Whether two spellings mean one unit."""
    first, second = (_SINCE.sub("", each) for each in (first, second))
    return first == second or math.isclose(convert(first, second) or 0, 1)
