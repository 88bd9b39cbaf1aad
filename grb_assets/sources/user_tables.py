"""Small tables that users type or save, with named columns: plateau samples and overrides.

They come through the same format readers as light curves, so they may be text, Excel, ECSV, FITS and the rest.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats
from grb_assets.errors import InputError, NoResultError
from grb_assets.sources.readers import cells, columns, comments, formats
from grb_assets.sources.readers.table import Table


@dataclass(frozen=True)
class UserTable:
    """Cells by column. Columns go by their keys, which at first are their `squashed` names."""

    parts: list[Table]
    """The stretches of rows between comments, all under one header."""
    places: dict[str, int]

    @property
    def lines(self) -> list[int]:
        """Where each row stands in the file."""
        return [line for part in self.parts for line in part.lines]

    def keyed(self, key_of: Callable[[str], str]) -> "UserTable":
        """The table with the keys that `key_of` makes of its columns' names."""
        names = self.parts[0].names
        places: dict[str, int] = {}
        for index, name in enumerate(names):
            if (key := key_of(name)) and places.setdefault(key, index) != index:
                raise InputError(f"the columns {names[places[key]]} and {name} stand for one thing twice")
        return UserTable(self.parts, places)

    def name(self, key: str) -> str:
        """A column as the file heads it."""
        return self.parts[0].names[self.places[key]]

    def unit(self, key: str) -> str:
        """What a column's name has in brackets."""
        return " ".join(columns.bare(self.name(key))[1]) if key in self.places else ""

    def time_unit_in_comments(self) -> str:
        """The unit of time that the comments state, if any."""
        return self.in_comments("time_unit")

    def in_comments(self, topic: str) -> str:
        """What the comments state of a field of `comments.Stated`. A doubt about it stops the file."""
        stated = comments.Stated().after([text for part in self.parts for text in (*part.comments, *part.footer)])
        if topic in stated.doubts:
            raise InputError(
                f"the comment {stated.doubts[topic][:100]!r} may give the {topic.replace('_', ' ')}, but is not "
                "understood; put the unit after the column's name, as NAME [UNIT]"
            )
        return str(getattr(stated, topic))

    def text(self, key: str) -> list[str]:
        """A column's cells, empty if the table lacks it."""
        if key not in self.places:
            return [""] * len(self.lines)
        return [cell for part in self.parts for cell in part.text(self.places[key]).tolist()]

    def numbers(self, key: str) -> Floats:
        """A column as floats, with NaN for empty cells and if the table lacks it."""
        if key not in self.places:
            return np.full(len(self.lines), np.nan)
        return np.concatenate([part.numbers(self.places[key]) for part in self.parts])


def squashed(name: str) -> str:
    """A name without its unit, case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", columns.bare(name)[0].lower())


def parse_table(data: bytes, keys: tuple[str, ...]) -> UserTable:
    """The table whose header holds one of `keys`. A header with no rows gives an empty table."""

    def is_header(names: Sequence[str]) -> bool:
        has_key = not set(map(squashed, names)).isdisjoint(keys)
        return len(names) > 1 and has_key and not any(cells.is_number(name) or name[:1].isdigit() for name in names)

    try:
        parts = formats.read_tables(data, is_header)[1]
    except NoResultError:
        return UserTable([], {})
    names = parts[0].names
    if not is_header(names):
        raise InputError(f"expected a header with the column {keys[0]}")
    if other := next((part for part in parts if part.names != names), None):
        raise InputError(
            f"line {other.lines[0] - 1}: expected a row under {', '.join(names)[:200]}, got another header"
        )
    return UserTable(parts, {}).keyed(squashed)
