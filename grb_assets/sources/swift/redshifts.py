"""Redshifts from the free text of the Swift GRB table."""

import re

QUALITIES = ("spectroscopic", "unstated", "photometric", "tentative")
_VALUE = re.compile(r"(?:(?:proposed|possible) redshift|z\s*=)?\s*(~)?\s*(\d+(?:\.\d+)?)\s*((?:possible|\()[^<>]*)?")
_DOUBT = re.compile(r"tentative|possible|probabl|likely|proposed|estimate|inferred")
_NOT_A_VALUE = re.compile(r"limit|minim|maxim|at least")


def parse_redshift(text: str) -> tuple[float, str] | None:
    """The best measurement in `text` and its quality. Limits, ranges and alternatives are not measurements."""
    found, preface = [], ""
    for entry in re.split(r"\||(?<=\)),", text.lower()):
        match = _VALUE.fullmatch(entry.strip())
        if match and 0 < float(match[2]) < 20 and not _NOT_A_VALUE.search(preface + entry):
            found.append((float(match[2]), _quality(preface + entry, is_approximate=bool(match[1]))))
        preface = entry if entry.strip().endswith(":") else ""
    return min(found, key=lambda each: QUALITIES.index(each[1]), default=None)


def _quality(entry: str, *, is_approximate: bool) -> str:
    if "photo" in entry:
        return "photometric"
    if is_approximate or _DOUBT.search(entry):
        return "tentative"
    return "spectroscopic" if re.search(r"abs?o|emission|spectro", entry) else "unstated"
