"""What a column's name says that it holds."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from grb_assets.errors import InputError
from grb_assets.sources.readers.units import JANSKY, SECONDS

_WORDS = {
    "time": ["time", "t", "epoch", "tmid", "midtime"],
    "flux": ["flux", "f", "fx"],
    "flux_density": ["fluxdensity", "density", "fnu"],
    "count_rate": ["countrate", "countsrate", "rate", "cps", "upperlimit"],
    "magnitude": ["magnitude", "mag", "abmag", "magab"],
    "relative_flux": ["relativeflux"],
    "value": ["value"],
    "hi": ["pos", "positive", "hi", "high", "up", "upper", "plus", "max", "stop", "end", "p"],
    "lo": ["neg", "negative", "lo", "low", "down", "lower", "minus", "min", "start", "n", "m"],
    "err": ["err", "error", "errors", "sigma", "sig", "unc", "uncertainty", "e", "d", "delta"],
    "log": ["log10", "log"],
    "unit": [*(set(SECONDS) - {"", "d", "min"}), *JANSKY, "cgs", "ergcm2s", "ergscm2"],
    "": ["since", "trigger", "burst", "t0", "bat", "xrt", "xray", "obs", "observed", "unabsorbed", "source"],
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words} | {"0310kev": ""}
_WORD = re.compile("|".join(sorted(_KINDS, key=len, reverse=True)))
_BRACKETS = re.compile(r"\s*[\[(](.*)[\])]")
_ENERGY_BAND = re.compile(r"(\d+(?:\.\d+)?)\s*-\s*(\d+(?:\.\d+)?)[\s_]*kev")
_LABELS = {
    "burst": [
        "grb",
        "grbid",
        "grbname",
        "name",
        "burst",
        "burstname",
        "burstid",
        "sourcename",
        "object",
        "target",
        "event",
    ],
    "target": ["targetid", "trigger", "triggerid", "triggernumber"],
    "band": ["band", "filter", "filt", "filtername", "passband", "bandpass", "frequency", "freq", "wavelength"],
    "mode": ["mode", "instrument", "xrtmode", "dataset"],
    "limit": [
        "isupperlimit",
        "ul",
        "isul",
        "limit",
        "islimit",
        "uplim",
        "upperlim",
        "ulim",
        "ulflag",
        "limitflag",
        "nondetection",
    ],
    "detected": ["detected", "detection", "isdetection", "isdetected"],
    "system": ["system", "magsys", "magsystem"],
    "dereddened": ["galextcorr", "extcorr"],
    "flag": ["flag"],
    "reconstructed": ["isreconstructed"],
    "in_gap": ["ingap"],
    "quantity": ["quantity"],
    "flux_scale": ["fluxscale"],
    "flux_unit": ["fluxunit"],
}
_LABEL_ROLES = {word: role for role, words in _LABELS.items() for word in words}
_VALUES = ("flux", "flux_density", "count_rate", "magnitude", "relative_flux", "value")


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
    band: str = ""


def _describe(index: int, name: str) -> Column | None:
    name = re.sub("[\N{MINUS SIGN}\N{EN DASH}]", "-", unicodedata.normalize("NFKC", name)).lower()
    name = name.replace("\N{GREEK SMALL LETTER MU}", "u")
    band = f"{match[1]}-{match[2]}keV" if (match := _ENERGY_BAND.search(name)) else ""
    name = re.sub(r"[\[(]\s*(xrt)?\s*[\])]", "", _ENERGY_BAND.sub("", name))
    name = re.sub(r"^(days|hours|seconds)\b", r"time \1", name)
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
    if not _is_plausible(words, kinds):
        return None
    part = next((side for side in ("hi", "lo", "err") if side in kinds), "")
    unit = unit or next((word for word, kind in zip(words, kinds, strict=True) if kind == "unit"), "")
    is_error = "err" in kinds or not {"pos", "neg", "plus", "minus"}.isdisjoint(words)
    return Column(index, base, part, unit, "log" in kinds, not is_error, band) if base or part else None


def _is_plausible(words: list[str], kinds: list[str]) -> bool:
    """Short words also spell unrelated names, such as NH, MET or det."""
    meant = [kind for kind in kinds if kind not in ("", "unit")]
    if len(set(meant)) < len(meant) or (not {"p", "n", "m"}.isdisjoint(words) and kinds[-2:-1] != ["err"]):
        return False
    return not {"time", "err", *_VALUES}.isdisjoint(kinds) or words in (["pos"], ["neg"])


@lru_cache(maxsize=256)
def roles(names: tuple[str, ...]) -> dict[str, Column]:
    """Columns by role: `time` and `value`, each also with `_err`, `_hi` and `_lo`, and the labels."""
    # swifttools puts a limit's value in `UpperLimit`. Beside another value, a column of that name is a flag.
    spelled = tuple("limit" if re.sub("[ _]", "", name.lower()) == "upperlimit" else name for name in names)
    if spelled != names and "value" in roles(spelled):
        return roles(spelled)
    columns = [column for index, name in enumerate(names) if (column := _describe(index, name))]
    measured = next((base for base in _VALUES if any(c.base == base and not c.part for c in columns)), None)
    found: dict[str, Column] = {}
    owner: str | None = None
    for before, column in zip([None, *columns], columns, strict=False):
        if not column.base and before and column.index > before.index + 1:
            owner = None  # A column that we do not know stands between.
        if column.base and column.base not in ("time", *_VALUES):
            found.setdefault(column.base, column)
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
