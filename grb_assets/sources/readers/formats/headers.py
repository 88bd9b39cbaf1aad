"""Which of the lines above some rows is their header."""

import re
from dataclasses import dataclass

from grb_assets.sources.names import burst_name
from grb_assets.sources.readers import cells, units
from grb_assets.sources.readers.formats.stretches import trimmed, uncommented
from grb_assets.sources.readers.table import IsHeader

_NAME = re.compile(r"[^\s\[(]+(?:\s*(?:\[[^\]]*\]|\([^)]*\)))*|\[[^\]]*\]|\([^)]*\)")
_SECOND_WORD = re.compile(
    r"(errors?|err|density|rate|since|after|burst|trigger|uncertainty)(\s*[\[(].*)?", re.IGNORECASE
)
_FIRST_WORD = re.compile(r"(un)?absorbed|observed|log(10)?|count|fractional|relative", re.IGNORECASE)
_INTRODUCTION = re.compile(r"^(columns?|cols?|fields|format)\s*:\s*", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:col(?:umn)?\.?\s*)?\(?(\d+)[).:]?\s+(?:[-=:]\s*)?([^\W\d].*)", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """Names for the columns, and the other lines above the rows."""

    names: list[str] | None
    comments: list[str]


def find(lead: list[str], width: int, delimiter: str | None, is_header: IsHeader) -> Header:
    """The last line that `is_header` accepts, with the row of units below it. `width` is that of the first row."""
    texts = [uncommented(line) for line in lead]
    listed = [match for text in texts if (match := _NUMBERED.fullmatch(text[:300]))]  # As `Column 1: time (s)`.
    if [int(each[1]) for each in listed] == list(range(1, width + 1)) and is_header([each[2] for each in listed]):
        return Header([each[2] for each in listed], [text for text in texts if not _NUMBERED.fullmatch(text[:300])])
    for k in reversed(range(len(lead))):
        for names in spellings(texts[k], width, delimiter):
            # R leaves its column of row names unnamed. Under a delimiter, a row's last cells may be empty.
            fits = width - 1 <= len(names) <= width or (len(names) > width and delimiter and delimiter in lead[k])
            if fits and is_header(names):
                with_units = _with_units(names, lead[k + 1], delimiter) if k + 1 < len(lead) else None
                return Header(with_units or names, texts[:k] + texts[k + 1 + bool(with_units) :])
    return Header(None, texts)


def spellings(text: str, width: int, delimiter: str | None) -> list[list[str]]:
    """Ways to split a line into names, the likeliest first. People space a header as they like, unlike its rows."""
    text = _INTRODUCTION.sub("", text[:4000])
    if delimiter and delimiter in text:
        return [trimmed(cells.split(text, delimiter))]
    words = cells.split(text, None) if '"' in text else _NAME.findall(text)
    joined: list[str] = []
    for word in words:
        if joined and (_SECOND_WORD.fullmatch(word) or _FIRST_WORD.fullmatch(joined[-1])):
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    if (mark := next((each for each in ";|," if each in re.sub(r"\([^)]*\)|\[[^\]]*\]", "", text)), None)) is not None:
        return [cells.split(text.strip("|"), mark)]
    ways = [words, re.split(r"\s*\t\s*|\s{2,}", text.strip()), joined]
    return sorted(ways, key=lambda names: len(names) != width)


def are_units(row: list[str]) -> bool:
    """Whether a line has a unit of time or of flux for a cell. A burst's own row is none, whatever its note says."""
    if any(burst_name(each) or each.lower().startswith(("accept", "reject")) for each in row):
        return False
    filled = [units.unbracketed(each) for each in row if each.lower() not in cells.MISSING]
    return any(units.is_time(each) or units.is_measured(each) for each in filled)


def _with_units(names: list[str], line: str, delimiter: str | None) -> list[str] | None:
    """`names` with their units, if the line below them is a row of units."""
    below = uncommented(line)
    if delimiter and delimiter in line:
        spelled = (cells.split(below, delimiter) + [""] * len(names))[: len(names)]
    elif len(spelled := re.findall(r"\[[^\]]*\]|\([^)]*\)|\S+", below)) != len(names):
        # Units with spaces, or none for the errors: the first is the time's, and the rest the value's.
        repeated = re.fullmatch(r"(.+?)( \1)*", " ".join(spelled[1:]))
        if not spelled or not units.is_time(units.unbracketed(spelled[0])) or len(names) != 3:
            return None
        spelled = [spelled[0], repeated[1] if repeated else "", ""]
    spelled = ["" if each in cells.MISSING else units.unbracketed(each) for each in spelled]
    if not are_units(spelled):
        return None
    return [f"{name} [{unit}]" if unit else name for name, unit in zip(names, spelled, strict=True)]
