"""QDP files and plain tables, which differ only in the lines between the rows."""

import re

from grb_assets.errors import InputError, NoResultError
from grb_assets.sources.names import burst_within
from grb_assets.sources.readers import cells, columns, headers, sections
from grb_assets.sources.readers.block import MAX_ROWS, Block, ReadOptions, check_rows
from grb_assets.sources.readers.headers import Stretch

_OTHER_LINES = 10_000
_PLOT_COMMAND = re.compile(r"(lab(el)?|log|skip|r|rescale|co(lor)?|ma(rk(er)?)?|line|lw|cs|font|time off|win)\b")
_SPACED_NAME = re.compile(r"[^\s\[(]+(?:\s*(?:\[[^\]]*\]|\([^)]*\)))?")


def decode(data: bytes) -> list[str]:
    """The lines of a UTF-8 file. Other bytes are harmless in comments, and no number elsewhere."""
    if b"\0" in data:
        raise InputError("expected UTF-8 text, got UTF-16 or a binary format; save it as CSV (UTF-8)")
    # Counting lines refuses a far too long file at once. Rows are counted exactly once they are known.
    if (n_lines := max(data.count(b"\n"), data.count(b"\r"))) > MAX_ROWS + _OTHER_LINES:
        check_rows(n_lines)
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
    check_rows(sum(len(stretch.rows) for stretch in stretches))
    preamble = " ".join(" ".join(line) for line in stretches[0].lead)
    band = re.search(r"; band (.+?);", preamble)
    scale = "xrt" if "swift/xrt" in preamble.lower() else "unknown"

    may_group = cells.may_group_digits((row for stretch in stretches for row in stretch.rows), delimiter)
    blocks: list[Block] = []
    for stretch in stretches:
        previous = blocks[-1] if blocks else None
        names = options.columns.split(",") if options.columns else headers.column_names(stretch, previous, errors)
        titles = [title for line in stretch.lead if sections.is_label(title := " ".join(line).strip())]
        continues = previous is not None and ["no"] not in stretch.lead
        label = titles[-1] if titles else previous.label if previous and continues else ""
        table = list(zip(*_rectangular(stretch, len(names), delimiter), strict=True))
        burst = _burst(stretch) or (previous.burst if previous else None)
        blocks.append(Block(names, table, stretch.lines, label, burst, scale, may_group, band[1] if band else ""))
    if stray:
        blocks[0].dropped = {"line of text among the rows": stray}
    return blocks


def _burst(stretch: Stretch) -> str | None:
    """The burst that a lead line names as the archive does, or that is its whole text."""
    for line in (" ".join(words).strip() for words in reversed(stretch.lead)):
        if named := re.search(r"name:\s*(GRB\s*\w+)|^(GRB\s*\w+)$", line, re.IGNORECASE):
            return burst_within(named[1] or named[2])
    return None


def _scan(lines: list[str], delimiter: str | None) -> tuple[list[Stretch], dict[int, str], int]:
    """Stretches of rows, QDP's error commands by vector, and the count of stray lines."""
    stretches, stray = [Stretch()], 0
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
            stretches.append(current := Stretch())
        current.lead.append(_as_names(row, delimiter))
        current.header_line = -1 if is_comment else number
    return [stretch for stretch in stretches if stretch.rows], errors, stray


def _is_data(row: list[str], current: Stretch) -> bool:
    """Whether a line is meant as a row, even a damaged one, rather than as a title, header or command."""
    if current.rows and cells.is_number(row[0]):
        return True
    count, filled = sum(map(cells.is_number, row)), sum(map(bool, row))
    if count < 2 or row[0].lower().startswith("read"):
        return count == filled
    above = (line for line in current.lead[-3:] if len(line) == len(row) and columns.is_header(line))
    if any(above) or (current.rows and len(row) == len(current.rows[-1])):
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


def _rectangular(stretch: Stretch, width: int, delimiter: str | None) -> list[list[str]]:
    for row, line in zip(stretch.rows, stretch.lines, strict=True):
        if len(row) != width and (any(row[width:]) or len(row) < width):
            # Spreadsheets drop or add empty cells at the end of a row, but never a number.
            wanted = {k for k, cell in enumerate(stretch.rows[0][:width]) if cells.is_number(cell)}
            if any(row[width:]) or delimiter is None or len(row) <= max(wanted, default=width):
                raise InputError(f"line {line}: expected {width} columns, got {len(row)}")
    return [row if len(row) == width else (row + [""] * width)[:width] for row in stretch.rows]
