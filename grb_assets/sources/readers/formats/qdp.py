"""QDP, the format of the Swift archive. Every line must be a row, a comment or a known command."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from grb_assets.errors import InputError, NoResultError
from grb_assets.sources.readers import cells, sections
from grb_assets.sources.readers.formats import headers
from grb_assets.sources.readers.formats.stretches import Stretch, delimiter_of, uncommented
from grb_assets.sources.readers.options import check_rows
from grb_assets.sources.readers.table import IsHeader, Table

SIGNATURE = re.compile(r'^[ \t"]*(READ[ \t,;]+[ST]ERR?\b|NO([ \t,;]+NO)*[ \t,;]*\n\s*\S)', re.IGNORECASE | re.MULTILINE)

_READ = re.compile(r"read ([st])err? ([\d ]+)")
_AXIS_LABEL = re.compile(r"la(?:b|be|bel)?\s+(x|g1|y|g2|t|top|title|f|file|ot|\d+)\s+(.*)", re.IGNORECASE)
_PLOT_COMMAND = re.compile(
    r"(la(b|be|bel)?|log|skip|r|re(s|sc|scale)|co(l|lor)?|ma(r|rk|rker)?|li(n|ne)?|lw|ls|cs(ize)?|font|time|"
    r"win(dow)?|view|loc|plot|cpd|scr|gap|grid|err(or)?|xax(is)?|yplot|hard(copy)?|dev|@\S+)( |$)"
)
_REMARK_START = re.compile(r"[!#]")
_OBSERVATION_TAG = re.compile(r"[ \t]*::ObsID=\S*", re.IGNORECASE)
_PGPLOT_POWER = re.compile(r"\\u(.*?)\\d")
_ERROR_NAMES = {"t": ["err_hi", "err_lo"], "s": ["err"], "": []}


def read(text: str, is_header: IsHeader) -> list[Table]:
    """One table for each stretch of rows between commands, comments and lines of NO."""
    lines = (_OBSERVATION_TAG.sub("", text) if "::" in text else text).split("\n")
    # QDP's own separators are white space and commas. A spreadsheet may have put semicolons.
    rows = [line for line in lines[:200] if line[:1].isdigit()][:5]
    delimiter = delimiter_of(rows, is_header) if any("," in row or ";" in row for row in rows) else None
    delimiter = None if delimiter == "\t" else delimiter
    *stretches, last = _stretches(lines, delimiter)
    check_rows(sum(len(stretch.rows) for stretch in stretches))
    if not stretches:
        raise NoResultError("the table has no rows")

    mark = cells.decimal_mark((row for stretch in stretches for row in stretch.rows), delimiter)
    tables: list[Table] = []
    errors: dict[int, str] = {}
    for stretch in stretches:
        width, where = stretch.width(delimiter), f"line {stretch.lines[0]}"
        header = headers.find(_texts(stretch, errors, is_header, is_first=not tables), width, delimiter, is_header)
        names, comments = header.names, header.comments
        declared = _declared_names(errors, width, where)
        if names is None and comments and _is_other_header(other := comments[-1].split(), width):
            names, comments = other, comments[:-1]
        if names is None:
            names = tables[-1].names if tables and len(tables[-1].names) == width else declared
        elif len(names) != width:
            raise InputError(f"{where}: expected {len(names)} columns, got {width}")
        continues = bool(tables) and not any(map(_is_break, stretch.lead))
        columns = _columns(stretch, width, delimiter)
        tables.append(Table(list(names), columns, stretch.lines, comments, continues, mark, stretch.remarks))
    tables[-1].footer = _texts(last, errors, is_header, is_first=False)
    return tables


def _columns(stretch: Stretch, width: int, delimiter: str | None) -> list[np.ndarray]:
    """Numbers, or text if some cell is none: that is a NO, or a fault that is then reported with its line."""
    if delimiter is None:
        with suppress(ValueError):
            return list(np.loadtxt(stretch.rows, ndmin=2, comments=None, unpack=True))
    return stretch.columns(width, delimiter)


def _stretches(lines: list[str], delimiter: str | None) -> Iterator[Stretch]:
    """The last has no rows. Lead lines that are no comments start with their number, for messages."""
    current = Stretch()
    for number, line in enumerate(lines, start=1):
        if not (current.rows and line[:1].isdigit()):
            if not line.strip(" \t,;"):
                continue
            if cells.is_comment(line) or not _is_row(cells.split(_REMARK_START.split(line)[0], delimiter)):
                if current.rows:
                    yield current
                    current = Stretch()
                current.lead.append(line if cells.is_comment(line) else f"{number}:{line}")
                continue
        current.add(line, number, _REMARK_START)
    yield from [current, Stretch()] if current.rows else [current]


def _is_row(row: list[str]) -> bool:
    """A missing number is written NO."""
    known = [cell for cell in row if cell and cell.upper() != "NO"]
    return bool(known) and all(map(cells.is_number, known[:2]))


def _command(lead_line: str) -> str:
    """A lead line in lower case with single spaces; empty for a comment."""
    if cells.is_comment(lead_line):
        return ""
    return " ".join(re.split(r'[\s,;"]+', lead_line.partition(":")[2].partition("!")[0].lower())).strip()


def _is_break(lead_line: str) -> bool:
    return set(_command(lead_line).split()) == {"no"}


def _texts(stretch: Stretch, errors: dict[int, str], is_header: IsHeader, *, is_first: bool) -> list[str]:
    """The comments, titles and axis labels above some rows. READ commands are entered in `errors`, by vector."""
    texts = []
    for lead_line in stretch.lead:
        number, _, line = lead_line.partition(":")
        if not (command := _command(lead_line)):
            texts.append(lead_line)
        elif read_command := _READ.fullmatch(command):
            errors |= {int(vector[:3]): read_command[1] for vector in read_command[2].split()}
        elif label := _AXIS_LABEL.fullmatch(uncommented(line.strip())):
            axis = {"x": "time: ", "g1": "time: ", "y": "flux: ", "g2": "flux: "}.get(label[1].lower(), "")
            texts.append(axis + _PGPLOT_POWER.sub(r"^\1", label[2].strip('"')).replace(r"\gm", "u"))
        elif sections.is_label(command) or is_header(command.split()) or (is_first and not errors):
            texts += [] if _is_break(lead_line) else [line]
        elif not (_is_break(lead_line) or _PLOT_COMMAND.match(command)):
            raise InputError(f"line {number}: expected numbers, a comment or a QDP command, got {line.strip()[:60]!r}")
    return texts


def _declared_names(errors: dict[int, str], width: int, where: str) -> list[str]:
    """The names that the READ commands imply: the first vector is the time, and the second the value."""
    if not errors:
        return [""] * width
    names: list[str] = []
    vector = 0
    while len(names) < width:
        vector += 1
        base = {1: "time", 2: "value"}.get(vector, f"vector{vector}")
        names += [base, *(f"{base}_{part}" for part in _ERROR_NAMES[errors.get(vector, "")])]
    if len(names) != width:
        raise InputError(f"{where}: expected {len(names)} columns, as the READ commands say, got {width}")
    return names


def _is_other_header(words: list[str], width: int) -> bool:
    """Whether a comment names each column, and the first as a time, but the value as nothing that we know."""
    return len(words) == width and re.match(r"(time|t|m?jd|met)(\b|_)", words[0], re.IGNORECASE) is not None
