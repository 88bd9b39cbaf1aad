"""Files that a user names as a command's output. One that the product did not write is never overwritten unasked."""

from collections.abc import Mapping
from pathlib import Path

from grb_assets.errors import InputError
from grb_assets.files import FIGURE_MARK, sha256, write_output

_LEDGER = ".grb-exports"
"""Beside the exports: the hash of each, since a table has no place for a mark."""


def write_exports(files: Mapping[Path, bytes], *, overwrite: bool) -> None:
    """Write all of `files`, which share a folder, or none if one would replace something that is no unedited export."""
    ledger = next(iter(files)).with_name(_LEDGER)
    exported = set(ledger.read_text().split()) if ledger.exists() else set()
    for path, data in files.items():
        if not overwrite and (old := _content(path)) and old != data and sha256(old) not in exported:
            raise InputError(f"{path} exists, and is not an unedited export; --overwrite replaces it")
    for path, data in files.items():
        write_output(path, data)
    if new := {sha256(data) for path, data in files.items() if _content(path) == data} - exported:
        with ledger.open("a") as file:
            file.writelines(f"{content_hash}\n" for content_hash in new)


def check_figure(path: Path) -> None:
    """Refuse to draw over a file that is not one of our figures."""
    if (old := _content(path)) and FIGURE_MARK.encode() not in old:
        raise InputError(f"{path} exists, and is not a figure of ours; --overwrite replaces it")


def _content(path: Path) -> bytes:
    """What /dev/stdout leads to is the shell's to guard."""
    return path.read_bytes() if path.is_file() and not path.is_relative_to("/dev") else b""
