"""Tables of text with commas, semicolons, tabs, bars or spaces between their cells."""

import re

from grb_assets.errors import InputError, NoResultError
from grb_assets.sources.readers import cells, columns, sections
from grb_assets.sources.readers.columns import VALUES
from grb_assets.sources.readers.formats import headers
from grb_assets.sources.readers.formats.stretches import Stretch, delimiter_of, remark_in, trimmed, uncommented
from grb_assets.sources.readers.options import check_rows
from grb_assets.sources.readers.table import IsHeader, Table

_RULE = re.compile(r"[-=_+|:#\s,;]*")
"""An empty row, or a line that is drawn under a header."""
_LOOKS_LIKE_A_NUMBER = re.compile(r"[<>≤≥≲≳(]?\s*[-+]?[.,]?\d[-+\d.,eEdD±/^_{}()x\N{MULTIPLICATION SIGN}% ]*")
_PROSE = re.compile(r"\b(in|is|are|of|the|from|for|by|GRB ?\d+\w*)\b", re.IGNORECASE)
_SPACED_ERROR = re.compile(r"(?<=\d) +(?:±|\+/?-) *(?=[\d.])")
_NUMBERED_COLUMNS = re.compile(r"\W*\(1\)\W+\(2\)(\W+\(\d+\))*\W*")


def read(text: str, is_header: IsHeader, delimiter: str | None = None) -> list[Table]:
    """One table for each stretch of rows. Without a `delimiter`, it is found from the text."""
    lines = (_SPACED_ERROR.sub("±", text) if any(sign in text for sign in ("±", "+-", "+/-")) else text).split("\n")
    delimiter = delimiter or delimiter_of(lines, is_header)
    *stretches, last = _stretches(lines, delimiter, is_header)
    if not stretches:
        if any(is_header(cells.split(uncommented(line), delimiter)) for line in last.lead[-3:]):
            raise NoResultError("the table has no rows")
        raise InputError("found no rows of numbers")
    check_rows(sum(len(stretch.rows) for stretch in stretches))
    mark = cells.decimal_mark((row for stretch in stretches for row in stretch.rows), delimiter)
    tables: list[Table] = []
    for stretch in stretches:
        tables.append(_table(stretch, delimiter, is_header, tables[-1] if tables else None))
        tables[-1].decimal_mark = mark
    tables[-1].footer = [uncommented(line) for line in last.lead]
    return tables


def _stretches(lines: list[str], delimiter: str | None, is_header: IsHeader) -> list[Stretch]:
    """The last has no rows, and its lead is the footer."""
    remark_start = re.compile(
        r"\s[#!]" if delimiter is None else rf"\s[#!](?![^{delimiter}]*{re.escape(delimiter)}.*\d)"
    )
    stretches, width = [current := Stretch()], 0
    for number, line in enumerate(lines, start=1):
        if not (current.rows and line[:1].isdigit() and line[-1].isdigit()):
            if _RULE.fullmatch(line) or _NUMBERED_COLUMNS.fullmatch(line):
                continue
            end = remark.start() if (remark := remark_in(line, remark_start)) else None
            row = cells.split(uncommented(line) if cells.is_comment(line) else line[:end], delimiter)
            following = cells.split(lines[number], delimiter) if number < len(lines) else []
            is_named = not any(map(cells.is_number, row)) and is_header(row)
            if is_named or cells.is_comment(line) or not _is_row(row, following, width, delimiter):
                if current.rows:
                    stretches.append(current := Stretch())
                current.lead.append(line)
                width = len(row) if is_named else width
                continue
            width = len(row)
        current.add(line, number, remark_start)
    return [*stretches, Stretch()] if current.rows else stretches


def _is_row(row: list[str], following: list[str], width: int, delimiter: str | None) -> bool:
    """Whether a line is meant as a row, even a damaged one. `width` is that of the header or rows above, or 0."""
    filled = [cell for cell in row if cell]
    n_numeric = sum(bool(_LOOKS_LIKE_A_NUMBER.fullmatch(cell)) for cell in filled)
    if n_numeric == len(filled) or (n_numeric >= 2 and 2 * n_numeric > len(filled)):
        return bool(filled)
    if not width:
        return n_numeric >= 2 and len(row) == len(following) and sum(map(cells.is_number, following)) >= n_numeric
    if n_numeric >= 2 and any(cells.is_number(cell) and not cell.isdigit() for cell in filled):
        return True  # A footer may hold a date, but no measurement.
    if n_numeric:
        return cells.is_number(row[0]) or len(row) == width or (delimiter is not None and len(row) < width)
    return delimiter is not None and len(row) == width and len(filled) > 1 and not headers.are_units(filled)


def _table(stretch: Stretch, delimiter: str | None, is_header: IsHeader, previous: Table | None) -> Table:
    first, width = cells.split(stretch.rows[0], delimiter), stretch.width(delimiter)
    header = headers.find(stretch.lead, width, delimiter, is_header)
    names, comments = header.names, header.comments
    if names is None and stretch.lead and (other := _other_header(stretch.lead[-1], first, delimiter)):
        names, comments = other, comments[:-1]
    if names is None and comments and not _PROSE.search(comments[-1]) and is_header(comments[-1].split()):
        names = [f"one of {comments[-1][:80]!r}"] * width  # A header that we cannot split must not pass for none.
    if names is None:
        names = previous.names if previous else [""] * width
        if not previous and len(stretch.rows) > 1 and _counts_columns(first):
            stretch = Stretch([], stretch.rows[1:], stretch.lines[1:], {k - 1: v for k, v in stretch.remarks.items()})
    elif len(names) == width - 1:
        if not first[0].isdigit():
            raise InputError(f"line {stretch.lines[0]}: expected {len(names)} columns, got {width}")
        names = ["", *names]
    # Spreadsheets drop empty cells at the end of a row, but a row that stops before its errors is cut off.
    n_numbers = [k + 1 for k, cell in enumerate(first) if cells.is_number(cell)]
    least = None if delimiter is None else max(n_numbers) if len(n_numbers) > 2 and len(names) > 2 else 1
    by_column = stretch.columns(len(names), delimiter, least=least)
    return Table(list(names), by_column, stretch.lines, comments, previous is not None, remarks=stretch.remarks)


def _other_header(line: str, first: list[str], delimiter: str | None) -> list[str] | None:
    """The line above the rows, if it has a name for each column and is no title, though it is not a header we know."""
    text, width = uncommented(line), len(trimmed(first))
    if sections.is_label(text) or _PROSE.search(text):
        return None
    names = headers.spellings(text, width, delimiter)[0]
    known = [each for each in map(columns.describe, names) if each and each.base in ("", "time", "date", *VALUES)]
    is_title = len(known) == 1 and not known[0].part and not re.search(r"[\[(_]", text)  # As `XRT flux data` is.
    if cells.is_comment(line) and (is_title or not known):
        return None
    is_split_alike = delimiter is None or delimiter in text
    return names if is_split_alike and width <= len(names) <= len(first) and len(names) > 1 and all(names[1:]) else None


def _counts_columns(row: list[str]) -> bool:
    """Whether a row is the header that pandas gives to an array."""
    filled = [cell for cell in row if cell]
    return filled == [str(k) for k in range(len(filled))]
