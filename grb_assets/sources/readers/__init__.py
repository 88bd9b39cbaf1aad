"""Light curves from the files that researchers have.

A format's reader gives `Block`s of named columns. `columns` says what the names mean, `sections` which blocks
to take, and `cleaning` turns their rows into curves.
"""

from dataclasses import replace
from pathlib import Path

from grb_assets.curves.light_curve import LightCurve
from grb_assets.errors import InputError, NoResultError
from grb_assets.sources.names import burst_within
from grb_assets.sources.readers import cleaning, structured, text
from grb_assets.sources.readers.block import MAX_BYTES, ReadOptions

__all__ = ["ReadOptions", "load", "read_bytes", "read_file"]


def load(path: Path) -> bytes:
    """A file's bytes, unless it is past the size limit."""
    try:
        if not path.is_file():
            raise InputError(f"{path}: no such file")
        if (size := path.stat().st_size) > MAX_BYTES:
            raise InputError(f"{path}: {size / 1e6:.0f} MB is past the limit of {MAX_BYTES / 1e6:.0f} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_bytes(data: bytes, filename: str, options: ReadOptions | None = None) -> list[LightCurve]:
    """One curve for each burst and band. A burst is named by the content, or else by `filename`."""
    options = options or ReadOptions()
    try:
        blocks = structured.renamed(structured.read(data), options.columns) or text.read(data, options)
        curves = cleaning.to_curves(blocks, options)
    except (InputError, NoResultError) as error:
        raise type(error)(f"{filename}: {error}") from error
    return [replace(curve, name=curve.name or burst_within(Path(filename).name)) for curve in curves]


def read_file(path: Path, options: ReadOptions | None = None) -> list[LightCurve]:
    """`read_bytes` on a file."""
    return read_bytes(load(path), str(path), options)
