"""Small tables that users type or save, with named columns: plateau samples and window overrides."""

import re
from dataclasses import dataclass

from grb_assets.arrays import Floats
from grb_assets.errors import InputError
from grb_assets.sources.readers import cells, text


@dataclass(frozen=True)
class UserTable:
    """Cells by column. Names are matched without regard to case, spaces or underscores."""

    columns: dict[str, list[str]]
    lines: list[int]
    may_group_digits: bool

    def find(self, *names: str) -> str | None:
        """The first of `names` that the table has."""
        return next((name for name in names if _squashed(name) in self.columns), None)

    def text(self, name: str) -> list[str]:
        """A column's cells, empty if the table lacks it."""
        return self.columns.get(_squashed(name), [""] * len(self.lines))

    def numbers(self, name: str) -> Floats:
        """A column as floats, with NaN for empty cells."""
        return cells.numbers(self.text(name), self.lines, name, self.may_group_digits)


def parse_table(data: bytes, keys: tuple[str, ...]) -> UserTable:
    """A delimited table whose header holds one of `keys`. Titles and comments above it can hold them too."""
    numbered = [(k, line.strip("\r\n")) for k, line in enumerate(text.decode(data), 1) if line.strip(" \t,;")]
    candidates = []
    for start, (_, line) in enumerate(numbered):
        delimiter = next((each for each in "\t;,|" if each in line), None)
        header = [_squashed(cell) for cell in cells.split(line.lstrip("# "), delimiter)]
        if len(header) > 1 and not set(header).isdisjoint(keys) and not any(map(cells.is_number, header)):
            candidates.append((cells.is_comment(line), delimiter is None, -start, delimiter, header))
    if not candidates:
        raise InputError(f"expected a header with the column {keys[0]}")
    *_, place, delimiter, header = min(candidates, key=lambda candidate: candidate[:3])
    start = -place
    if repeated := {name for name in header if name and header.count(name) > 1}:
        raise InputError(f"the column {repeated.pop()} stands twice")

    rows = {k: cells.split(line, delimiter) for k, line in numbered[start + 1 :] if not cells.is_comment(line)}
    for number, row in rows.items():
        if any(row[len(header) :]) or (delimiter is None and len(row) < len(header)):
            raise InputError(f"line {number}: expected {len(header)} columns, got {len(row)}")
    columns = {name: [row[k] if k < len(row) else "" for row in rows.values()] for k, name in enumerate(header)}
    return UserTable(columns, list(rows), cells.may_group_digits(rows.values(), delimiter))


def _squashed(name: str) -> str:
    return re.sub(r"[\s_]", "", name.lower())
