"""Files that a user names as a command's output. One that the product did not write is never overwritten unasked."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from grb_assets.errors import InputError
from grb_assets.files import FIGURE_MARK, sha256, write_output
from grb_assets.lake.store import Lake

_LEDGER = "exports.txt"
"""In the lake: the hash of every export, since a table has no place for a mark."""


def write_exports(lake: Lake, files: Mapping[Path, bytes], *, overwrite: bool) -> None:
    """Write all of `files`, or none if one would replace something that is no unedited export."""
    ledger = lake.root / _LEDGER
    exported = set(ledger.read_text().split()) if ledger.exists() else set()
    for path, data in files.items():
        if not overwrite and (old := _content(path)) and old != data and sha256(old) not in exported:
            raise InputError(f"{path} exists, and is not an unedited export of this lake; --overwrite replaces it")
    for path, data in files.items():
        write_output(path, data)
    with suppress(OSError), ledger.open("a") as file:  # A read-only lake can still be exported.
        file.writelines(f"{content_hash}\n" for content_hash in set(map(sha256, files.values())) - exported)


def check_figure(path: Path) -> None:
    """Refuse to draw over a file that is not one of our figures."""
    if (old := _content(path)) and FIGURE_MARK.encode() not in old:
        raise InputError(f"{path} exists, and is not a figure of ours; --overwrite replaces it")


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
