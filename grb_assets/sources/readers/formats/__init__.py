"""One reader a format. A file's content decides which is called, never its suffix."""

import gzip
import io
import re
import zlib

from charset_normalizer import from_bytes

from grb_assets.errors import GrbError, InputError
from grb_assets.sources.readers.formats import astronomical, delimited, frames, latex, qdp, workbook
from grb_assets.sources.readers.options import MAX_BYTES, MAX_ROWS, check_bytes, check_rows
from grb_assets.sources.readers.table import IsHeader, Table

_OTHER_LINES = 10_000
_OPENING = 20_000
"""Characters in which a text format shows itself."""

_BINARY = {
    b"PAR1": ("Parquet", frames.read_parquet),
    b"SIMPLE  =": ("FITS", astronomical.read_fits),
    b"PK\x03\x04": ("Excel", workbook.read),
}
_TEXT = [
    (re.compile(r"\A\s*# %ECSV"), "ECSV", astronomical.read_ecsv),
    (re.compile(r"\A\s*<.*<VOTABLE", re.DOTALL), "VOTable", astronomical.read_votable),
    (re.compile(r'\A\s*(\[\s*[\[{]|\{\s*")'), "JSON", frames.read_json),
    (re.compile(r"^Byte-by-byte Description", re.MULTILINE), "AAS table", astronomical.read_machine_readable),
    (re.compile(r"^\|.*\| *(double|float|real) *\|", re.MULTILINE), "IPAC table", astronomical.read_ipac),
    (re.compile(r"\\begin\{(tabular|deluxetable|longtable)"), "LaTeX", latex.read),
    (qdp.SIGNATURE, "QDP", qdp.read),
]


def read_tables(data: bytes, is_header: IsHeader) -> tuple[str, list[Table]]:
    """The name of a file's format, and its tables."""
    if data.startswith(b"\x1f\x8b"):
        data = _unzipped(data)
    name = "text"
    try:
        for signature, (name, read_binary) in _BINARY.items():
            if data.startswith(signature):
                return name, read_binary(data, is_header)
        text = decoded(data)
        for pattern, name, read_text in _TEXT:
            if pattern.search(text, 0, _OPENING):
                return name, read_text(text, is_header)
    except GrbError:
        raise
    except Exception as error:  # The libraries raise many types for a damaged file.
        raise InputError(f"the {name} file is damaged, or is not a table: {error}") from error
    if text.lstrip().startswith("<"):
        raise InputError("expected a table, got a web page")
    return "delimited text", delimited.read(text, is_header)


def _unzipped(data: bytes) -> bytes:
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"the gzip file is damaged: {error}") from error
    check_bytes(len(unpacked), "what it unpacks to")
    return unpacked


def decoded(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with plain line ends."""
    try:
        text = data.decode("utf-8-sig")  # First, since the library may take its Greek letters for Windows-1252.
    except UnicodeDecodeError:
        # A table is no prose, so the library must not reject it for its many digits and signs.
        best = from_bytes(data, cp_isolation=["utf_16", "cp1252"], threshold=100, preemptive_behaviour=False).best()
        text = "\0" if best is None else str(best)
    if "\0" in text:
        raise InputError("expected text in UTF-8, UTF-16 or Windows-1252, got a binary format; save it as CSV or xlsx")
    if not text.strip():
        raise InputError("the file is empty")
    # Counting lines refuses a far too long file at once. Rows are counted exactly once they are known.
    if (n_lines := max(text.count("\n"), text.count("\r"))) > MAX_ROWS + _OTHER_LINES:
        check_rows(n_lines)
    return text.replace("\N{MINUS SIGN}", "-").replace("\r\n", "\n").replace("\r", "\n")
