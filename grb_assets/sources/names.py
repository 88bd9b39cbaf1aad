"""Burst names as people type them, and as the lake keys them."""

import difflib
import re
import zlib
from collections.abc import Iterable

from grb_assets.errors import InputError

_TYPED = re.compile(r"(?:GRB)?[\s_-]*(\d{5,6})\s*([A-Z]{0,2})", re.IGNORECASE | re.ASCII)
_WITHIN = re.compile(r"(?:GRB[\s_-]?|^)(\d\d[01]\d[0-3]\d)(?:([A-Z])(?=xrt|[^A-Z]|$))?(?!\d)", re.IGNORECASE | re.ASCII)
_KEY = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+.-]{0,99}")


def burst_name(text: str) -> str | None:
    """`GRB060418` for 060418, 60418, `GRB 060418` and the like; None for anything else."""
    match = _TYPED.fullmatch(text.strip())
    return match and f"GRB{match[1].zfill(6)}{match[2].upper()}"


def burst_within(text: str) -> str | None:
    """The burst that a file name or a header line mentions."""
    match = _WITHIN.search(text)
    return match and f"GRB{match[1]}{(match[2] or '').upper()}"


def lake_key(text: str) -> str:
    """A name that is safe as a file name and a partition key. Names that differ stay different."""
    text = text.strip()
    if known := burst_name(text):
        return known
    spaced = text.replace(" ", "_")
    if is_key(spaced):
        return spaced
    return _hashed(text)


def lake_keys(texts: Iterable[str]) -> list[str]:
    """`lake_key` for the names of one table, where `my burst` must not merge with `my_burst`. Empty ones stay so."""
    stripped = [text.strip() for text in texts]
    keys, typed = [text and lake_key(text) for text in stripped], set(stripped)
    return [
        _hashed(text) if key != text and key in typed and not burst_name(text) else key
        for text, key in zip(stripped, keys, strict=True)
    ]


def _hashed(text: str) -> str:
    kept = re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")[:60]
    return f"{kept or 'burst'}-{zlib.crc32(text.encode(errors='replace')):08x}"


def is_key(text: str) -> bool:
    """Whether `text` can name a folder inside the lake."""
    return bool(_KEY.fullmatch(text)) and ".." not in text


def identity(name: str) -> str:
    """What all spellings of one burst share: the first burst of a day is written with or without its A."""
    known = burst_name(name)
    return re.sub(r"(?<=\d)A$", "", known) if known else name.upper()


def match(typed: Iterable[str], known: Iterable[str]) -> tuple[dict[str, str], list[InputError]]:
    """The known name that each of `typed` means, and an error with the nearest matches for each that is unknown."""
    names = sorted(known)
    exact, by_identity = set(names), {identity(name): name for name in reversed(names)}
    found, errors = {}, []
    for text in typed:
        key = lake_key(text)
        if name := key if key in exact else by_identity.get(identity(key)):
            found[text] = name
        else:
            near = difflib.get_close_matches(key.upper(), names, n=3, cutoff=0.5)
            errors.append(InputError(f"unknown burst {text!r}" + (f"; nearest: {', '.join(near)}" if near else "")))
    return found, errors


def resolve(typed: Iterable[str], known: Iterable[str]) -> tuple[list[str], list[InputError]]:
    """`match`, with each known name once."""
    found, errors = match(typed, known)
    return list(dict.fromkeys(found.values())), errors
