"""QDP files and plain tables, which differ only in the lines between the rows."""

import re
from dataclasses import dataclass, field

from grb_assets.errors import InputError, NoResultError
from grb_assets.sources.names import burst_within
from grb_assets.sources.readers import cells, columns, sections
from grb_assets.sources.readers.block import Block, ReadOptions, check_rows

_SIX = ["time", "time_pos", "time_neg", "value", "value_pos", "value_neg"]
_PLOT_COMMAND = re.compile(r"(lab(el)?|log|skip|r|rescale|co(lor)?|ma(rk(er)?)?|line|lw|cs|font|time off|win)\b")
_SPACED_NAME = re.compile(r"[^\s\[(]+(?:\s*(?:\[[^\]]*\]|\([^)]*\)))?")


@dataclass
class _Stretch:
    """Rows, and the lines that lead up to them."""

    lead: list[list[str]] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


def decode(data: bytes) -> list[str]:
    """The lines of a UTF-8 file. Other bytes are harmless in comments, and no number elsewhere."""
    if b"\0" in data:
        raise InputError("expected UTF-8 text, got UTF-16 or a binary format; save it as CSV (UTF-8)")
    check_rows(max(data.count(b"\n"), data.count(b"\r")))
    return data.decode("utf-8-sig", errors="replace").replace("\N{MINUS SIGN}", "-").splitlines()


def read(data: bytes, options: ReadOptions) -> list[Block]:
    """The blocks of a text file."""
    lines = decode(data)
    content = [line for line in lines if line.strip()]
    if not content:
        raise InputError("the file is empty")
    if content[0].lstrip().startswith("<"):
        raise InputError("expected a light curve, got a web page")
    delimiter = cells.delimiter_of([line for line in content if not cells.is_comment(line)])
    if any(line.lstrip()[:5].lower() == "read " for line in content[:40]) and delimiter == "\t":
        delimiter = None  # QDP files mix tabs and spaces.

    stretches, errors, stray = _scan(lines, delimiter)
    if not stretches and (errors or columns.is_header(re.split(r"[,;\t]", content[-1]))):
        raise NoResultError("the table has no rows")
    if not stretches:
        raise InputError("found no rows of numbers")
    preamble = " ".join(" ".join(line) for line in stretches[0].lead)
    named = re.search(r"name:\s*(GRB\s*\w+)", preamble, re.IGNORECASE)
    burst = burst_within(named[1]) if named else None
    scale = "xrt" if "swift/xrt" in preamble.lower() else "unknown"

    may_group = cells.may_group_digits((row for stretch in stretches for row in stretch.rows), delimiter)
    blocks: list[Block] = []
    for stretch in stretches:
        previous = blocks[-1] if blocks else None
        names = options.columns.split(",") if options.columns else _names(stretch, previous, errors)
        titles = [title for line in stretch.lead if sections.is_label(title := " ".join(line).strip())]
        continues = previous is not None and ["no"] not in stretch.lead
        label = titles[-1] if titles else previous.label if previous and continues else ""
        table = list(zip(*_rectangular(stretch, len(names), delimiter), strict=True))
        blocks.append(Block(names, table, stretch.lines, label, burst, scale, may_group))
    if stray:
        blocks[0].dropped = {"line of text among the rows": stray}
    return blocks


def _scan(lines: list[str], delimiter: str | None) -> tuple[list[_Stretch], dict[int, str], int]:
    """Stretches of rows, QDP's error commands by vector, and the count of stray lines."""
    stretches, stray = [_Stretch()], 0
    errors: dict[int, str] = {}
    for number, line in enumerate(lines, start=1):
        is_comment = cells.is_comment(line)
        row = cells.split(line if is_comment else line.partition(" !")[0].partition(" #")[0], delimiter)
        if not any(row):
            continue
        current = stretches[-1]
        if not is_comment and _is_data(row, current):
            current.rows.append(row)
            current.lines.append(number)
            continue
        joined = " ".join(row).lower()
        words = joined.split()
        if command := re.match(r"read\s+([st])err?\s+([\d\s]+)$", joined):
            errors |= {int(vector[:3]): command[1] for vector in command[2].split()}
            continue
        if set(words) == {"no"}:
            row = ["no"]
        elif current.rows and not (is_comment or _PLOT_COMMAND.match(joined) or sections.is_label(joined)):
            if not columns.is_header(row) and len(row) == len(current.rows[-1]) and cells.is_number(row[-1]):
                raise InputError(f"line {number}: expected numbers, got {line.strip()[:60]!r}")
            stray += not columns.is_header(row)
        if current.rows:
            stretches.append(current := _Stretch())
        current.lead.append(_as_names(row, delimiter))
    return [stretch for stretch in stretches if stretch.rows], errors, stray


def _is_data(row: list[str], current: _Stretch) -> bool:
    """Whether a line is meant as a row, even a damaged one, rather than as a title, header or command."""
    if current.rows and cells.is_number(row[0]):
        return True
    count, filled = sum(map(cells.is_number, row)), sum(map(bool, row))
    if count < 2 or row[0].lower().startswith("read"):
        return count == filled
    headers = (line for line in current.lead[-3:] if len(line) == len(row) and columns.is_header(line))
    if any(headers) or (current.rows and len(row) == len(current.rows[-1])):
        return True
    return 2 * count > filled and not _PLOT_COMMAND.fullmatch(row[0].lower())


def _as_names(row: list[str], delimiter: str | None) -> list[str]:
    """A lead line without its comment sign, split as a header would be."""
    row = [row[0].lstrip("!# \t"), *row[1:]]
    if delimiter is None or len(row) == 1:
        joined = " ".join(row)
        quoted = delimiter is None and any(" " in cell for cell in row)
        return [cell for cell in row if cell] if quoted else _SPACED_NAME.findall(joined[:2000])
    return row


def _names(stretch: _Stretch, previous: Block | None, errors: dict[int, str]) -> list[str]:
    first = stretch.rows[0]
    width = max(k for k, cell in enumerate(first) if cell) + 1
    for k in reversed(range(len(stretch.lead))):
        header = stretch.lead[k]
        if len(header) >= width - 1 and columns.is_header(header) and not _is_prose(header, len(first)):
            below = stretch.lead[k + 1 : k + 2]
            if below and len(below[0]) == len(header) and not any(map(cells.is_number, below[0])):
                header = [_with_unit(name, unit) for name, unit in zip(header, below[0], strict=True)]
            is_indexed = len(header) == width - 1  # R leaves its column of row names unnamed.
            if is_indexed and not first[0].isdigit():
                raise InputError(f"line {stretch.lines[0]}: expected {len(header)} columns, got {width}")
            return [""] * is_indexed + header
    if previous:
        return previous.names
    if stretch.lead and len(stretch.lead[-1]) == len(first) and not errors and _names_columns(stretch.lead[-1]):
        raise InputError(
            f"line {stretch.lines[0] - 1}: expected a time and a flux, count rate or magnitude among the columns "
            f"{', '.join(stretch.lead[-1])[:200]}; name the columns with --columns, such as time,flux,flux_err"
        )
    return _positional(stretch, width, errors)


def _with_unit(name: str, unit: str) -> str:
    """A name, with the unit from a row of units below the header."""
    unit = unit.strip("[]()-")
    return f"{name} [{unit}]" if unit and not name.endswith(("]", ")")) else name


def _is_prose(line: list[str], width: int) -> bool:
    return sum(map(bool, line)) > width + 1 or any(cell.endswith(",") for cell in line)


def _names_columns(line: list[str]) -> bool:
    """Whether a line is a header of some kind, rather than a title that happens to have as many words."""
    return all(line[1:]) and (bool(columns.roles(tuple(line)).keys() - {"burst"}) or line[0].lower() in ("mjd", "jd"))


def _positional(stretch: _Stretch, width: int, errors: dict[int, str]) -> list[str]:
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


def _rectangular(stretch: _Stretch, width: int, delimiter: str | None) -> list[list[str]]:
    for row, line in zip(stretch.rows, stretch.lines, strict=True):
        if len(row) != width and (any(row[width:]) or len(row) < width):
            # Spreadsheets drop or add empty cells at the end of a row, but never a number.
            wanted = {k for k, cell in enumerate(stretch.rows[0][:width]) if cells.is_number(cell)}
            if any(row[width:]) or delimiter is None or len(row) <= max(wanted, default=width):
                raise InputError(f"line {line}: expected {width} columns, got {len(row)}")
    return [row if len(row) == width else (row + [""] * width)[:width] for row in stretch.rows]
