"""Writing files so that a crash leaves the old content or the new, never a part."""

import hashlib
import json
import os
import uuid
from pathlib import Path
from typing import Any

TEMPORARY_SUFFIX = ".part"
FIGURE_MARK = "grb-assets"
"""The creator in a figure's metadata, by which it is told from a user's file."""


def write_atomically(path: Path, data: bytes, *, durably: bool = True) -> None:
    """Write beside `path`, and rename. Unless it is written `durably`, a power cut can still leave a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f"{uuid.uuid4().hex}{TEMPORARY_SUFFIX}")
    try:
        with temporary.open("wb") as file:
            file.write(data)
            if durably:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def write_output(path: Path, data: bytes) -> None:
    """Write to a path that the user has named. A pipe, a device or a link is written to, and not replaced."""
    if path.is_symlink() or (path.exists() and not path.is_file()):
        path.write_bytes(data)
    else:
        write_atomically(path, data)


def sha256(data: bytes) -> str:
    """The hash that names content."""
    return hashlib.sha256(data).hexdigest()


def read_intact(path: Path, content_hash: str) -> bytes | None:
    """A file's bytes, or None if it is gone or its hash does not start with `content_hash`."""
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return None
    return data if sha256(data).startswith(content_hash) else None


def digest(*values: Any) -> str:
    """A short hash of JSON values."""
    return sha256(json.dumps(values, sort_keys=True).encode())[:20]
