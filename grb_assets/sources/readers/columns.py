"""What a column's name says that it holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from grb_assets.sources.readers import bands, units

_WORDS = {
    "time": "time t epoch tmid midtime age",
    "date": "mjd jd hjd bjd date ut utc met",
    "flux": "flux fluxes f fx",
    "flux_density": "fluxdensity fluxdensities fluxdens fluxd density fnu fv snu flambda",
    "count_rate": "countrate countsrate rate cps",
    "magnitude": "magnitude mag abmag magab mab vegamag magvega",
    "relative_flux": "relativeflux",
    "value": "value",
    "hi": "pos positive hi high up upper plus max stop end p",
    "lo": "neg negative lo low down lower minus min start n m",
    "err": "err error sigma sig unc uncertainty uncertainties e d delta",
    "log": "log10 log",
    "unit": " ".join([*set(units.TIME_WORDS) - {"d", "min"}, *units.JANSKY_WORDS, "cgs ergcm2s ergscm2"]),
    "relative": "rel relative frac fractional percent pct",
    "": "since after post from elapsed mid trigger burst grb merger t0 bat xrt xray obs observed unabsorbed absorbed "
    "source 0310kev",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_LONGEST_FIRST = sorted(_KINDS, key=len, reverse=True)
_PLURAL = re.compile(r"((?i:time|err|error|mag|magnitude|rate))(?:s(?![a-z])|S(?![A-Za-z]))")
_SYSTEMS = {"abmag": "AB", "magab": "AB", "mab": "AB", "vegamag": "Vega", "magvega": "Vega"}
_MOST_LETTERS = 50
_LABELS = {
    "burst": "grb grbid grbname name burst burstname burstid sourcename object objectname target event transient",
    "target": "targetid trigger triggerid triggernumber",
    "band": "band bands filter filters filt filtername passband bandpass frequency frequencies freq freqs nu "
    "wavelength lambda energy energyrange energyband eband",
    "energy_from": "emin energymin",
    "energy_to": "emax energymax",
    "mode": "mode instrument xrtmode dataset",
    "detected": "detected detection isdetection isdetected",
    "system": "system magsys magsystem",
    "dereddened": "galextcorr extcorr",
    "flag": "flag flags",
    "reconstructed": "isreconstructed",
    "in_gap": "ingap",
    "quantity": "quantity",
    "flux_scale": "fluxscale",
    "ignored": "ignore skip",
}
_LABEL_ROLES = {word: role for role, words in _LABELS.items() for word in words.split()}
VALUES = ("flux", "flux_density", "count_rate", "magnitude", "relative_flux", "value")
"""In the order in which they are preferred, where a table has several."""

_ANY_VALUE = "|".join(word for word, kind in _KINDS.items() if kind in VALUES)
_LIMIT = re.compile(
    rf"(is|{_ANY_VALUE})?(upperlimits?|upperlim|uplim|ulim|ul|limit|lim|nondetection)(flag|{_ANY_VALUE})?"
    rf"|l({_ANY_VALUE})"
)
_SPECTRAL_UNIT = r"[gmt]?hz|kev|nm|angstroms?"
_BAND = re.compile(
    rf"(?:obs|observed|eff|central)?(?:freq|frequency|nu|wavelength|lambda|energy)(?:obs|eff)?({_SPECTRAL_UNIT})?"
    rf"|[efv]({_SPECTRAL_UNIT})"
)
_UNIT_OF = re.compile(r"(.*?)[\s_.-]*units?", re.IGNORECASE)
_BRACKETS = re.compile(r"\s*(\[[^\]]*\]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))")
_FILTERED_MAGNITUDE = re.compile(rf"(?P<before>(e_|E_)?)(?P<band>{bands.FILTER.pattern})_?mag(?P<after>.*)")
_DATE_ZERO = re.compile(r"(?<=jd)\s*-\s*(\d+\.?\d*)", re.IGNORECASE)
_GENERIC = re.compile(r"((col(umn)?|var|field|unnamed:|[vxcf])[ _]?)?\d+|", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    """One column's meaning."""

    base: str
    """`time`, `date`, one of `VALUES`, a label's role, `limit` or `unit`; empty for a bare `err`."""
    part: str = ""
    """Empty for the value itself, or `err`, `hi` or `lo`. For `unit`, the name of the column whose unit it is."""
    unit: str = ""
    is_log: bool = False
    may_be_bound: bool = False
    """Named like `flux_hi`, which is the end of the interval in some files and the error in others."""
    band: str = ""
    date_zero: float = 0.0
    """What has been taken off a date, as in `JD - 2450000`."""
    index: int = -1


def is_generic(names: Sequence[str]) -> bool:
    """Whether `names` only count the columns, as `col1` or `V1` do."""
    return all(_GENERIC.fullmatch(name) for name in names)


def bare(name: str) -> tuple[str, list[str]]:
    """A name without what it has in brackets, and those."""
    return _BRACKETS.sub(" ", name).strip(), [each[1:-1].strip() for each in _BRACKETS.findall(name)]


def unit_in(name: str) -> str:
    """What may be the unit of a name that we do not know: its brackets, or the end of `delay_days` or `S_mJy`."""
    last = re.split(r"[\s_/]", units.plain(name))[-1]
    is_unit = last.lower() in (*units.TIME_WORDS, *units.JANSKY_WORDS, "percent") and last != "min"
    return next(iter(bare(name)[1]), last if is_unit else "")


def squashed(name: str) -> str:
    """A name in lower case, without punctuation."""
    signed = re.sub(r"\+\s*/\s*-|±", "err", name.lower())
    signed = re.sub(r"-ve|(?<![a-z0-9])-$|(?<=err)-$|(?<=error)-$|^-", "neg", re.sub(r"\+(ve)?", "pos", signed))
    for sign, word in {
        "%": "percent",
        "δ": "delta",
        "\N{GREEK SMALL LETTER SIGMA}": "sigma",
        "\N{GREEK SMALL LETTER NU}": "nu",
        "λ": "lambda",
    }.items():
        signed = signed.replace(sign, word)
    return re.sub(r"[^a-z0-9]", "", signed)


@lru_cache(maxsize=4096)
def describe(name: str) -> Column | None:
    """The meaning of `name`, or None if it has none that we know."""
    name = units.plain(name[:300])
    name = re.sub(r"(?i)\blog_?(?:10)?\s*[(\[]([^()\[\]]*)[)\]]", r"log \1", name)
    text, notes = bare(name)
    if len(divided := re.split(r"(?<!\+)/|\sin\s", text, maxsplit=1)) == 2:
        text, notes = divided[0], [divided[1].strip(), *notes]
        if squashed(text) in ("counts", "cts", "count", "ct"):
            text, notes = "rate", [f"ct/{notes[0]}", *notes[1:]]
    if (role := _LABEL_ROLES.get(squashed(text))) is not None:
        return Column(role, unit=notes[0] if notes else "")
    if band := _BAND.fullmatch(squashed(text)) or _BAND.fullmatch(squashed(name)):
        return Column("band", unit=notes[0] if notes else band[1] or band[2] or "")
    if owner := _UNIT_OF.fullmatch(text):
        return Column("unit", owner[1])
    if _LIMIT.fullmatch(squashed(text)) or re.fullmatch(r"l_\w*mag", text):
        return Column("limit")
    return _measurement(text, notes)


def _measurement(text: str, notes: list[str]) -> Column | None:
    """A time or a value, or an error of one. A note in brackets is a band, more of the name, or the unit."""
    band = next(iter(bands.mentioned(" ".join([text, *notes]))), "")
    zero = _DATE_ZERO.search(" ".join([text, *notes]))
    text, *notes = (
        _DATE_ZERO.sub("", bands.FREQUENCY.sub("", bands.ENERGY_RANGE.sub("", each))).strip(" ,;@_")
        for each in [text, *notes]
    )
    if (filtered := _FILTERED_MAGNITUDE.fullmatch(text)) and _from_words(text) is None:
        text, band = f"{filtered['before']}mag{filtered['after']}", filtered["band"]
    spelled = []
    for note in filter(None, map(str.strip, ",".join(notes).split(","))):
        words = _words(note)
        if "mag" in text.lower() and bands.FILTER.fullmatch(note):
            band = note
        elif words and not units.is_time(note) and all(_KINDS[w] in ("", "hi", "lo", "log", "date") for w in words):
            text += f" {note}"
        else:
            spelled.append(note)
    if (column := _from_words(text)) is None:
        return None
    unit, is_log = units.without_log(spelled[0]) if spelled else (column.unit, False)
    if is_log and column.part and not unit:
        unit, is_log = "dex", False
    if len(set(spelled)) > 1:
        unit = " ".join(spelled)  # A factor beside a unit, or else something that no reader of units will take.
    return replace(
        column, unit=unit, is_log=is_log or column.is_log, band=band, date_zero=float(zero[1]) if zero else 0.0
    )


def _words(text: str) -> list[str] | None:
    """`text` as known words, if it is made of them."""
    letters = squashed(_PLURAL.sub(r"\1", text))
    return _split(letters) if len(letters) <= _MOST_LETTERS else None


@lru_cache(maxsize=4096)
def _split(letters: str) -> list[str] | None:
    if not letters:
        return []
    for word in _LONGEST_FIRST:
        if letters.startswith(word) and (rest := _split(letters[len(word) :])) is not None:
            return [word, *rest]
    return None


def _from_words(text: str) -> Column | None:
    words = _words(re.sub(r"(?i)^(days|hours|seconds)(?![a-z])|^(days)(?=since|after)", r"time \1\2 ", text))
    if not words:
        return None
    kinds = [_KINDS[word] for word in words]
    if "time" in kinds and words[-1] == "d":
        kinds[-1] = "unit"
    if "date" in kinds:  # `time_mjd` and `date_utc` are dates.
        kinds = ["" if kind in ("time", "date") else kind for kind in kinds] + ["date"]
        words = [*words, ""]
    if not _is_plausible(words, kinds):
        return None
    base = next((kind for kind in kinds if kind in ("date", "time", *VALUES)), "")
    part = next((side for side in ("hi", "lo", "err") if side in kinds), "")
    unit = next((word for word, kind in zip(words, kinds, strict=True) if kind in ("unit", "relative")), "")
    if base == "magnitude":
        unit = next((_SYSTEMS[word] for word in words if word in _SYSTEMS), unit)
    is_error = "err" in kinds or not {"pos", "neg", "plus", "minus"}.isdisjoint(words)
    if not (base or part) or ("relative" in kinds and not part):
        return None
    return Column(base, part, "Ms" if unit == "ms" and "Ms" in text else unit, "log" in kinds, not is_error)


def _is_plausible(words: list[str], kinds: list[str]) -> bool:
    """Short words also spell unrelated names, such as NH or det."""
    meant = [kind for kind in kinds if kind not in ("", "unit")]
    if len(set(meant)) < len(meant) or (not {"p", "n", "m"}.isdisjoint(words) and kinds[-2:-1] != ["err"]):
        return False
    if len({"time", "date", *VALUES} & set(kinds)) > 1:
        return False
    return not {"time", "date", "err", *VALUES}.isdisjoint(kinds) or words in (["pos"], ["neg"])


def is_header(names: Sequence[str]) -> bool:
    """Whether `names` hold a time or a date, and a measured value."""
    described = [column for name in names[:200] if (column := describe(name))]
    has_value = any(each.base in VALUES and not each.part for each in described) or "upperlimit" in map(squashed, names)
    return has_value and any(each.base in ("time", "date") for each in described)
