"""The formats that astropy reads: ECSV, FITS, VOTable, IPAC and the AAS journals' machine-readable tables."""

import io
import re
import warnings
from typing import Any

import numpy as np

from grb_assets.errors import InputError
from grb_assets.sources.readers.formats.frames import from_frame
from grb_assets.sources.readers.options import check_rows
from grb_assets.sources.readers.table import IsHeader, Table

_NOTE = re.compile(r"^Note\b.*(?:\n +\S.*)*", re.MULTILINE)


def read_ecsv(text: str, is_header: IsHeader) -> list[Table]:
    """With its units and metadata."""
    return [from_frame(_read(text.splitlines(), "ascii.ecsv"))]


def read_ipac(text: str, is_header: IsHeader) -> list[Table]:
    """With its units and comments."""
    return [from_frame(_read(text.splitlines(), "ascii.ipac"))]


def read_votable(text: str, is_header: IsHeader) -> list[Table]:
    """The file's one table."""
    return [from_frame(_read(io.BytesIO(text.encode()), "votable"))]


def read_machine_readable(text: str, is_header: IsHeader) -> list[Table]:
    """With its notes as comments."""
    table = from_frame(_read(text.splitlines(), "ascii.mrt"))
    table.comments += [" ".join(note.split()) for note in _NOTE.findall(text)]
    return [table]


def read_fits(data: bytes, is_header: IsHeader) -> list[Table]:
    """Every extension that `is_header` accepts, or else the first table. An extension's name is its title."""
    from astropy.io import fits

    with fits.open(io.BytesIO(data)) as extensions:
        found = [each for each in extensions if isinstance(each, fits.BinTableHDU | fits.TableHDU)]
        if not found:
            raise InputError("the FITS file holds no table")
        check_rows(sum(each.header["NAXIS2"] for each in found))
        return [_extension(each) for each in [each for each in found if is_header(each.columns.names)] or found[:1]]


def _extension(extension: Any) -> Table:
    frame, header = _read(extension, "fits", unit_parse_strict="silent"), extension.header
    # HEASoft counts from TIMEZERO on the mission's clock.
    if "TRIGTIME" in header and (time := next((name for name in frame.colnames if name.upper() == "TIME"), None)):
        offset_s = header.get("TIMEZERO", 0) - header["TRIGTIME"]
        if "TIMEZERO" in header or np.median(frame[time]) > -offset_s / 2:
            frame[time] = frame[time] + offset_s
            frame[time].unit = "s"
    elif header.get("TIMEZERO"):
        raise InputError("its times count from TIMEZERO, but it has no TRIGTIME to say when the burst was; add one")
    table = from_frame(frame)
    table.comments += [extension.name] if extension.name else []
    return table


def _read(source: Any, file_format: str, **options: str) -> Any:
    import astropy.table
    from astropy.utils.exceptions import AstropyWarning

    with warnings.catch_warnings(action="ignore", category=AstropyWarning):  # Of units, which we check ourselves.
        return astropy.table.Table.read(source, format=file_format, **options)
