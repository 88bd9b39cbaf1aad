"""What titles, comments and axis labels say about the rows under them.

A plain statement, such as `time in days`, is taken. A mention that could change the meaning but is no such statement
is a doubt, which stops the file unless its columns or the user settle it. All else is ignored.
"""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from grb_assets.sources.names import burst_name
from grb_assets.sources.readers import bands, sections, units

_LONGEST = 1000
_TIME_UNIT = "|".join(sorted(units.TIME_WORDS, key=len, reverse=True))
_TIME_IN = re.compile(
    rf"(?:\b(?:times?|epochs?|t|dt|x|timeunit)\b(?:(?!flux|mag|rate)[^,;.]){{0,50}}?"
    r"(?:\bin\b|[(\[:=/])\s*(?:units of\s*)?['\"]?"
    rf"(?P<named>(?:(?:10\^\d|1e\+?\d+|(?<=of )10+) ?)?(?:{_TIME_UNIT})|m?jd)(?![a-z]|\s*[-^]?\d))"
    rf"|(?:(?:^|\bin|[(\[:,])\s*(?P<counted>{_TIME_UNIT})\s+(?:since|after|from|post))",
    re.IGNORECASE,
)
_OTHER_TIME = re.compile(
    r"(exposure|integration|bin|dead|live|start|trigger|travel|break|peak|rise|decay) times?\b[^,;]*", re.IGNORECASE
)
_TIME_WORD = re.compile(
    r"(?<![\d.] )(?<![\d.a-z-])((?i:days|hours|hrs|minutes|ks|ksec|kiloseconds|years))\b"
    r"|(?:\bin |\[|(?i:units?)\d? ?[:=] ?'?)(day|d|hour|hr|h|min)\b(?!.band)"
)
_LOG_TIME = re.compile(r"\btimes? (is|are)\b[^,;.]*\blog(10|arithms?)?\b(?!.(spac|bin))", re.IGNORECASE)
_REST_FRAME = re.compile(r"(times?\b[^,;.]*\brest[ -]?frame|rest[ -]?frame times?)", re.IGNORECASE)
_VALUE_NAME = re.compile(r"\b(flux(es)?|f|fnu|y|density|densities|values?)\b", re.IGNORECASE)
_UNIT_START = re.compile(r"\bunits? of\b|\bin\b|[(\[:=]", re.IGNORECASE)
_FLUX_UNIT_WORD = re.compile(
    rf"(?<![\d.] )(?<![\d.a-z/])({'|'.join(units.JANSKY_WORDS)}|m?crab|W/m|units? of\s*(10|1e))", re.IGNORECASE
)
_RESCALED = re.compile(r"\b(multiplied|divided|(re)?scaled|shifted|offset) by\b|\bflux\w* ?[x*] ?1[e0]", re.IGNORECASE)
_OF_ANOTHER_THING = re.compile(
    r"conversion|counts-to-flux|\becf\b|fluence|peak|host(?!.(galaxy.)?sub)|threshold|t90|prompt|"
    r"\b(hard|soft) band|index|spectr(?!al flux)",
    re.IGNORECASE,
)
_CLAUSE_START = re.compile(r"(?<=[,;])|(?<=\. )|(?=\b(?:with|assuming|using)\b)")
_LEVEL = (
    r"\d(?:\.\d+)?[ -]*(?:sigma|\N{GREEK SMALL LETTER SIGMA})|[689]\d(?:\.\d+)? ?%|(?<!\d )percent|relative(?! to)|"
    r"fraction"
)
_ERRORS_IN = re.compile(
    r"(?<!time )(?<!index )\b(?:err(?:or)?s?|uncertaint(?:y|ies))\b(?:(?!limit|includ|add)[^,;.]){0,30}?"
    rf"(?P<after>{_LEVEL}|(?<![\d ])%|(?<=[a-z] )%|\bdex)"
    rf"|(?P<before>{_LEVEL})(?:age|al)?(?: confidence| flux)? (?:err|uncertaint)",
    re.IGNORECASE,
)
_ERRORS_IN_JY = re.compile(r"(?<!and )\b(?:errors?|uncertaint\w+) (?:are )?in (?P<after>[mun]?jy)", re.IGNORECASE)
_SYSTEM = re.compile(r"\b(AB|Vega)[ -](?:mag|system)|\b[Mm]ag\w*\b[^,;.]{0,20}\b(AB|Vega)\b")
_FILTER = bands.FILTER.pattern
_BAND_IS = re.compile(rf"; band (.+?);|^(?i:band|filter)\s*[:=]\s*(\S+)$|^({_FILTER})$")
_FILTER_IN_A_SENTENCE = re.compile(
    rf"(?<![\w'-])({_FILTER})[ -](?i:band|filter)\b|\b(?i:band|filter)\s*[:=]? ({_FILTER})(?![\w'])"
)
_OF_OTHER_DATA = re.compile(
    r"\b(see|cf|compar\w+|versus|vs|than|unlike|also|no|separate\w*|elsewhere|other|xrt|x-?rays?|kev|[gm]hz)\b",
    re.IGNORECASE,
)
_BURST = re.compile(
    r"(?:^|\b(?:name|object|target|burst|grb)\s*[:=]\s*)(?:GRB\s*|(?<=[:=] ))(\d{6}[A-Z]?)\b(.*)", re.IGNORECASE
)
_ANY_BURST = re.compile(r"\bGRB\s*(\d{6}[A-Z]?)\b", re.IGNORECASE)
_LIMITS = re.compile(r"upper.?limit|non.?detection", re.IGNORECASE)
_NO_LIMITS_OR_THEIR_MARK = re.compile(r"\b(no|not|without|removed|excluded|omitted|err\w*|flag\w*|if|column)\b|[<>=]")
_LIMIT_CODE = re.compile(r"(?<![\w.])([01]) ?(?:[=:]|for|if|means|marks) ?(?:an? )?(?:upper.?limit|non.?detection)")


class _Mention(NamedTuple):
    topic: str
    """A field of `Stated`."""
    value: str
    """Empty for a doubt."""


@dataclass(frozen=True)
class Stated:
    """All that has been said so far. Each field is empty where nothing has."""

    time_unit: str = ""
    value_unit: str = ""
    error_unit: str = ""
    system: str = ""
    band: str = ""
    burst: str = ""
    section: str = ""
    flux_scale: str = ""
    quantity: str = ""
    limit_code: str = ""
    """What a column of flags has for an upper limit."""
    doubts: dict[str, str] = field(default_factory=dict)
    """The comment that leaves a topic open, by topic. `limits` and `frame` are ones too."""

    def after(self, comments: list[str], *, names_bursts: bool = False) -> "Stated":
        """With `comments`, which stand together. If they part bursts, any mention of one `names_bursts`."""
        values: dict[str, str] = {}
        doubts = dict(self.doubts)
        for comment in comments:
            found = mentions(comment)
            if names_bursts and len(named := set(bursts_in([comment]))) == 1:
                found = (*found, _Mention("burst", named.pop()))
            for topic, value in found:
                if topic in ("section", "burst"):
                    values[topic] = value
                elif not value or not units.are_same(values.setdefault(topic, value), value):
                    doubts[topic] = comment
        return replace(self, doubts=doubts, **values)


def bursts_in(comments: list[str]) -> list[str]:
    """The bursts that `comments` mention."""
    return [f"GRB{name.upper()}" for comment in comments for name in _ANY_BURST.findall(comment[:_LONGEST])]


@lru_cache(maxsize=256)
def mentions(comment: str) -> tuple[_Mention, ...]:
    """What one comment says, or leaves open."""
    if sections.is_label(comment := " ".join(comment[:_LONGEST].split())):
        return (_Mention("section", comment),)
    text = units.plain(comment)
    found = [*_of_times(text.replace("_", " "))]
    of_rows = "".join(takewhile(lambda clause: not _OF_ANOTHER_THING.search(clause), _CLAUSE_START.split(text)))
    found += _of_values(of_rows.replace("_", " "))
    ranges = bands.mentioned(of_rows) if of_rows == text or "flux" in of_rows.lower() else []
    found += [_Mention("band", band) for band in _named_bands(of_rows) or ranges]
    if of_rows.lower().startswith("flux densit"):
        found.append(_Mention("quantity", "flux_density"))
    errors = _ERRORS_IN.search(text.replace("_", " ")) or _ERRORS_IN_JY.search(text)
    if errors and "position" not in text.lower():
        found.append(_Mention("error_unit", (errors["after"] or errors["before"]).strip()))
    if (code := _LIMIT_CODE.search(text.lower())) and not re.search("(?i)err|uncert", text):
        found.append(_Mention("limit_code", code[1]))
    if (system := _SYSTEM.search(text)) and not ("AB" in text and "Vega" in text):
        found.append(_Mention("system", system[1] or system[2]))
    if (burst := _BURST.search(text)) and (not burst[2] or burst.start() or ":" in text[: burst.start(1)]):
        found.append(_Mention("burst", burst_name(burst[1]) or ""))
    if "swift/xrt" in text.lower():
        found.append(_Mention("flux_scale", "xrt"))
    if _LIMITS.search(text) and not _NO_LIMITS_OR_THEIR_MARK.search(text.lower()):
        found.append(_Mention("limits", ""))
    return tuple(found)


def _named_bands(text: str) -> list[str]:
    """A filter is in doubt if its clause, or an earlier one, points to other data, as in `see the R-band curve`."""
    if stated := _BAND_IS.search(text):
        return [next(filter(None, stated.groups()))]
    named, up_to_here = [], ""
    for clause in _CLAUSE_START.split(text):
        up_to_here += clause
        is_passing = _OF_OTHER_DATA.search(up_to_here)
        named += ["" if is_passing else match[1] or match[2] for match in _FILTER_IN_A_SENTENCE.finditer(clause)]
    return named


def _of_times(text: str) -> list[_Mention]:
    text = _OTHER_TIME.sub("", text)
    if _LOG_TIME.search(text):
        return [_Mention("time_unit", "")]
    stated = [match["named"] or match["counted"] for match in _TIME_IN.finditer(text)]
    if not stated and (word := _TIME_WORD.search(text)):
        stated = [(word[1] or word[2]) if text.lower().startswith("unit") else ""]
    frame = [_Mention("frame", "")] if _REST_FRAME.search(text) and "observer" not in text.lower() else []
    return [*frame, *(_Mention("time_unit", unit) for unit in stated)]


def _of_values(text: str) -> list[_Mention]:
    if _RESCALED.search(text):
        return [_Mention("value_unit", "")]
    name = _VALUE_NAME.search(text)
    for start in _UNIT_START.finditer(text, name.end()) if name else ():
        if unit := _unit_at(text[start.end() :], may_scale=start[0] not in ":=" or "unit" in text.lower()):
            return [_Mention("value_unit", unit)]
    if word := _FLUX_UNIT_WORD.search(_TIME_IN.sub("", text)):
        is_listed = text.lower().startswith("unit") and word[1].lower() in units.JANSKY_WORDS
        return [_Mention("value_unit", word[1] if is_listed else "")]
    return []


def _unit_at(text: str, *, may_scale: bool) -> str:
    """The longest unit that `text` starts with. A number before it is a measurement, unless it is a power of ten."""
    text = re.sub(r"^\s*units? of", "", re.split(r"[,;\]]|\.(?!\d)", text)[0], flags=re.IGNORECASE)
    words = text.split()[:8]
    if not words or not re.search(r"erg|jy|jansky|count|ct|cgs|W|e[-+]\d|10\^", " ".join(words[:3]), re.IGNORECASE):
        return ""
    if re.match(r"[\d.]", words[0]) and not (may_scale and re.match(r"10\s*[-^]|1(\.0*)?[eE]", words[0])):
        return ""
    for end in range(len(words), 0, -1):
        unit = " ".join(words[:end])
        unit = unit[: unit.rindex(")")] if unit.count(")") > unit.count("(") else unit
        if units.is_measured(unit) or (end == 1 and units.convert(unit, "") not in (None, 1.0)):
            return unit
    return ""
