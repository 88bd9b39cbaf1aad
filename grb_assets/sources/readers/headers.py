"""Names for the columns of a text table: from its header, its QDP commands or its width."""

import re
from dataclasses import dataclass, field

from grb_assets.errors import InputError
from grb_assets.sources.readers import cells, columns, sections, units
from grb_assets.sources.readers.block import Block

_SIX = ["time", "time_pos", "time_neg", "value", "value_pos", "value_neg"]


@dataclass
class Stretch:
    """Rows, and the lines that lead up to them."""

    lead: list[list[str]] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    header_line: int = -1
    """The last lead line, if it is no comment."""


def column_names(stretch: Stretch, previous: Block | None, errors: dict[int, str]) -> list[str]:
    """`errors` holds the kinds of QDP's READ commands, by vector."""
    first = stretch.rows[0]
    width = max(k for k, cell in enumerate(first) if cell) + 1
    for k in reversed(range(len(stretch.lead))):
        header = stretch.lead[k]
        if len(header) >= width - 1 and columns.is_header(header) and not _is_prose(header, len(first)):
            for below in stretch.lead[k + 1 : k + 2]:
                header = _with_units(header, below)
            is_indexed = len(header) == width - 1  # R leaves its column of row names unnamed.
            if is_indexed and not first[0].isdigit():
                raise InputError(f"line {stretch.lines[0]}: expected {len(header)} columns, got {width}")
            return ["", *header] if is_indexed else header
    if previous:
        return previous.names
    if stretch.lead and len(stretch.lead[-1]) == len(first) and not errors and _has_other_header(stretch):
        raise InputError(
            f"line {stretch.lines[0] - 1}: expected a time and a flux, count rate or magnitude among the columns "
            f"{', '.join(stretch.lead[-1])[:200]}; name the columns with --columns, such as 'time [s],flux,flux_err'"
        )
    return _positional(stretch, width, errors)


def _with_units(header: list[str], below: list[str]) -> list[str]:
    """Names, with their units if the line below them is a row of units."""
    below = [cell.strip("[]()-") for cell in below]
    if len(below) != len(header) and below and below[0].lower() in units.SECONDS.keys() - {""}:
        # Units with spaces, or none for the errors: the first is the time's, and the next the value's.
        roles, words = columns.roles(tuple(header)), " ".join(below[1:])
        repeated = re.fullmatch(r"(.+?)( \1)*", words)
        placed = {
            roles.get("time", roles["value"]).index: below[0],
            roles["value"].index: repeated[1] if repeated else "",
        }
        below = [placed.get(k, "") for k in range(len(header))]
    if len(below) != len(header) or any(map(cells.is_number, below)):
        return header
    return [f"{n} [{u}]" if u and not n.endswith(("]", ")")) else n for n, u in zip(header, below, strict=True)]


def _is_prose(line: list[str], width: int) -> bool:
    return sum(map(bool, line)) > width + 1 or any(cell.endswith(",") for cell in line)


def _has_other_header(stretch: Stretch) -> bool:
    """Whether the last lead line is a header that we cannot read, rather than a title with as many words."""
    line = stretch.lead[-1]
    is_telling = bool(columns.roles(tuple(line)).keys() - {"burst"}) or line[0].lower() in ("mjd", "jd")
    is_attached = stretch.header_line == stretch.lines[0] - 1 and not sections.is_label(" ".join(line))
    return all(line[1:]) and (is_telling or is_attached)


def _positional(stretch: Stretch, width: int, errors: dict[int, str]) -> list[str]:
    """Names for a table with no header."""
    if errors:
        suffixes = {"t": ["", "_pos", "_neg"], "s": ["", "_err"], "": [""]}
        names = [base + end for k, base in ((1, "time"), (2, "value")) for end in suffixes[errors.get(k, "")]]
        return names + [""] * (width - len(names))
    if width in (3, 6):
        return _SIX if width == 6 else ["time", "value", "value_err"]
    first, last = ([row[k] for row in stretch.rows if len(row) >= width] for k in (0, width - 1))
    if width == 7 and not cells.is_number(first[0]):
        return ["grb", *_SIX]
    if width == 7 and not cells.is_number(last[0]):
        return [*_SIX, "limit" if last[0].lower() in ("true", "false") else "mode"]
    if width == 7 and set(last) <= {"0", "1"} and not all(cell.isdigit() for cell in first):
        return [*_SIX, "limit"]
    if width == 7 and all(cell.isdigit() for cell in first) and not set(last) <= {"0", "1"}:
        return ["", *_SIX]
    raise InputError(
        f"line {stretch.lines[0]}: cannot tell what {width} unnamed columns hold; "
        "name them with --columns, such as time,time_err,flux,flux_err"
    )
