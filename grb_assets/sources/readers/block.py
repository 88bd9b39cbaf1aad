"""What every format's reader hands on, and what a user may tell it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from grb_assets.curves.light_curve import Quantity
from grb_assets.errors import InputError

MAX_BYTES = 100_000_000
MAX_ROWS = 1_000_000

Sections = Literal["xrt", "bat", "all"]
FluxScale = Literal["xrt", "burst-analyser", "unknown"]


@dataclass(frozen=True)
class ReadOptions:
    """Answers to what a file cannot tell."""

    quantity: Quantity | None = None
    flux_scale: FluxScale | None = None
    sections: Sections = "xrt"
    columns: str | None = None
    """Comma-separated names that replace the file's header."""


@dataclass
class Block:
    """Consecutive rows under one header."""

    names: list[str]
    """Column names, each with its unit in brackets where the file gives one."""
    columns: list[Any]
    lines: Sequence[int]
    """Where each row stands in the file, for messages."""
    label: str = ""
    """The section's title, such as `PC data` or `xrtwtflux_nosys`."""
    burst: str | None = None
    flux_scale: str = "unknown"
    may_group_digits: bool = False
    band: str = ""
    dropped: dict[str, int] = field(default_factory=dict)


def check_rows(count: int) -> None:
    """Refuse a table past the row limit."""
    if count > MAX_ROWS:
        raise InputError(f"{count:,} rows are past the limit of {MAX_ROWS:,}")
