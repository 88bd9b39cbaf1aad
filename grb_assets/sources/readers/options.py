"""What a user may tell the readers, and how much they take."""

from dataclasses import dataclass
from typing import Literal

from grb_assets.curves.light_curve import Quantity
from grb_assets.errors import InputError

MAX_BYTES = 100_000_000
MAX_ROWS = 1_000_000

Sections = Literal["xrt", "bat", "all"]
FluxScale = Literal["xrt", "burst-analyser", "unknown"]

NAME_THE_COLUMNS = (
    "name every column with --columns, in the file's order, from: time [UNIT], time_err, flux [UNIT], rate, mag, "
    "err, err_hi, err_lo, band, grb, limit, ignore"
)
"""Holds no example, since a guess that is pasted back would be read as the user's word."""
AS_OBSERVED = (
    "expected times in the observer's frame and apparent magnitudes, so convert the others. "
    "If there are none, name the columns with --columns"
)


@dataclass(frozen=True)
class ReadOptions:
    """Answers to what a file cannot tell."""

    quantity: Quantity | None = None
    flux_scale: FluxScale | None = None
    sections: Sections = "xrt"
    columns: str | None = None
    """Comma-separated names that replace the file's header."""
    trigger: str | None = None
    """A date or an MJD, for files whose times are dates."""


def check_rows(count: int) -> None:
    """Refuse a table past the row limit."""
    if count > MAX_ROWS:
        raise InputError(f"{count:,} rows are past the limit of {MAX_ROWS:,}")


def check_bytes(count: int, what: str) -> None:
    """Refuse a file, or what it unpacks to, past the size limit."""
    if count > MAX_BYTES:
        raise InputError(f"{what} is past the limit of {MAX_BYTES / 1e6:.0f} MB")
