"""Light curves from the files that researchers have. What a file says is understood, listed as ignored, or stops it.

`formats` gives tables of cells. `layout` gives each column its role, and `comments` reads the text around them.
`rows` converts to common units, `cleaning` makes the curves, and `plausible` refuses those that cannot be.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from grb_assets.curves.light_curve import LightCurve
from grb_assets.errors import InputError, NoResultError
from grb_assets.sources.names import burst_within
from grb_assets.sources.readers import columns, formats
from grb_assets.sources.readers.formats import frames
from grb_assets.sources.readers.options import ReadOptions, check_bytes
from grb_assets.sources.readers.reading import Reading, interpret

__all__ = ["VERSION", "ReadOptions", "Reading", "inspect", "load", "read_bytes", "read_file", "read_frame"]

VERSION = "2"
"""Raised when some user's file would be read otherwise, so that a lake reads its imported files again."""


def load(path: Path) -> bytes:
    """A file's bytes, unless it is past the size limit."""
    try:
        if not path.is_file():
            raise InputError(f"{path}: no such file")
        check_bytes(size := path.stat().st_size, f"{path}: {size / 1e6:.0f} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def inspect(data: bytes, filename: str, options: ReadOptions | None = None) -> Reading:
    """A curve for each burst and band, and how it was read. The content names a burst, or else `filename` does."""
    try:
        reading = interpret(*formats.read_tables(data, columns.is_header), options or ReadOptions())
    except (InputError, NoResultError) as error:
        raise type(error)(f"{filename}: {error}") from error
    reading.curves = [replace(each, name=each.name or burst_within(Path(filename).name)) for each in reading.curves]
    return reading


def read_bytes(data: bytes, filename: str, options: ReadOptions | None = None) -> list[LightCurve]:
    """The curves of `inspect`."""
    return inspect(data, filename, options).curves


def read_file(path: Path, options: ReadOptions | None = None) -> list[LightCurve]:
    """`read_bytes` on a file."""
    return read_bytes(load(path), str(path), options)


def read_frame(frame: Any, options: ReadOptions) -> list[LightCurve]:
    """The curves of an astropy table, a DataFrame or a mapping of arrays."""
    return interpret("table", [frames.from_frame(frame)], options).curves
