"""What the section titles of the UK Swift Science Data Centre's files mean."""

import re
from dataclasses import dataclass
from functools import lru_cache

from grb_assets.sources.readers.options import Sections

_LIGHT_CURVE = re.compile(
    r"(wtslew|wt|pc)[ _-]*(ul|upper limits?)?[ _-]*(data|mode|(?:hard|soft) data|hardness ratio)?"
)
_ANALYSER = re.compile(r"(?:xrt(wtslew|wt|pc)|bat(\w*?))(flux|gamma|density|hr|ecf)\w*")
_LIMITS = re.compile(r"(\d[ -]?sigma )?(upper[ -]limits?|non-?detections|limits):?")
_VARIANT = re.compile(r"_(incbad|nosys)")


@dataclass(frozen=True)
class Section:
    """A parsed title."""

    mode: str = ""
    is_limit: bool = False
    is_analyser: bool = False
    content: str = ""
    """`flux`, `density`, or what else the title says that the rows hold; empty if it does not say."""
    rank: int = 0
    """Among variants of one mode, the lowest is taken."""
    binning: str = ""


@lru_cache(maxsize=256)
def parse(label: str) -> Section | None:
    """The meaning of `label`, or None if it is not a section title."""
    text = label.lower().strip(" !#")
    # All rows, with the systematic errors, is the archive's own default.
    rank = 2 * ("nosys" in text) + ("incbad" not in text)
    text = _VARIANT.sub("", text)
    if text.startswith("reconstructed by "):
        return Section(content="reconstructed")
    if text.rstrip(":") in ("data", "detections"):
        return Section()
    if _LIMITS.fullmatch(text):
        return Section(is_limit=True)
    if re.fullmatch(r"(swift[ /_-]?)?bat( data)?", text):
        return Section("BAT")
    if match := _ANALYSER.fullmatch(text):
        return Section(match[1].upper() if match[1] else "BAT", False, True, match[3], rank, match[2] or "")
    if match := _LIGHT_CURVE.fullmatch(text):
        content = "hr" if match[3] and match[3] not in ("data", "mode") else ""
        return Section(match[1].upper(), bool(match[2]), False, content, rank)
    return None


def is_label(text: str) -> bool:
    """Whether `text` is a section title."""
    return len(text) < 60 and parse(text) is not None


def refusals(labels: list[str], wanted: Sections) -> dict[str, str]:
    """Why the rows under some of `labels` are left out."""
    parsed = {label: section for label in labels if (section := parse(label))}
    reasons: dict[str, str] = {}
    taken: dict[tuple[str, bool], Section] = {}
    for label, section in sorted(parsed.items(), key=lambda item: (item[1].content == "density", item[1].rank)):
        if section.content == "reconstructed":
            reasons[label] = "reconstructed, not observed"
        elif section.content not in ("", "flux", "density"):
            reasons[label] = "photon index or hardness ratio, not a flux"
        elif wanted != "all" and (section.mode == "BAT") != (wanted == "bat"):
            reasons[label] = f"{'BAT' if section.mode == 'BAT' else 'XRT'} section (see --sections)"
        elif taken.setdefault((section.mode, section.is_limit), section) != section:
            reasons[label] = "another variant of a mode already read"
    return reasons
