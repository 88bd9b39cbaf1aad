"""One redshift for a burst, from BAT's list, the XRT live catalogue and the Swift GRB table's free text."""

import re
from dataclasses import dataclass, replace
from typing import Any

from grb_assets.sources.swift.tables import Row, number

QUALITIES = ("spectroscopic", "unstated", "photometric", "tentative")
AGREEMENT = 0.02
"""Two redshifts agree if they are this close, as a share of 1 + z."""
_BAT, _LIVE, _TABLE = "bat_redshift_list", "xrt_live_catalogue", "swift_grb_table"
_DECIMAL = r"\d+(?:\.\d+)?"
_VALUE = re.compile(rf"(?:(?:proposed|possible) redshift|z\s*=)?\s*(~)?\s*({_DECIMAL})\s*((?:possible|\()[^<>]*)?")
_DOUBT = re.compile(r"tentative|possible|probabl|likely|proposed|estimate|inferred")
_NOT_A_VALUE = re.compile(r"limit|minim|maxim|at least")
_JOURNAL = re.compile(r"ApJ|A&A|MNRAS|Nature|Science|\bAJ\b|PASJ|PASP|arXiv|\((19|20)\d\d")


@dataclass(frozen=True)
class Claim:
    """What one source says that a burst's redshift is."""

    source: str
    z: float
    quality: str
    is_published: bool = False
    """Whether it comes from a paper, and so is later work than the circulars of the burst's first days."""

    def agrees_with(self, z: float) -> bool:
        """Whether `z` is the same measurement, within rounding and revision."""
        return abs(self.z - z) < AGREEMENT * (1 + min(self.z, z))


def parse_redshift(text: str) -> tuple[float, str] | None:
    """The best measurement in the GRB table's `text`, and its quality. Limits, ranges and alternatives are none."""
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


def _of_bat(bat: Row) -> list[Claim]:
    """A limit or a range gives no claim. Alternatives give a tentative one each."""
    text, method, reference = bat.get("z", ""), bat.get("Method", "").lower(), bat.get("Ref.", "")
    if _allowed_range(text):
        return []
    values = [float(each) for each in re.findall(rf"(?<![>\d.]){_DECIMAL}", re.sub(r"\(ref \d+\)", "", text))]
    if len(values) > 1 or "?" in text or "Preliminary" in reference:
        quality = "tentative"
    elif re.search(r"\b[bh]p\b|photo|break|drop", method):
        quality = "photometric"
    else:
        quality = "spectroscopic" if re.search(r"\b[bh][ae]\b|ly(man)?-a", method) else "unstated"
    # A star marks the one of several references that gives the listed value.
    is_published = bool(_JOURNAL.search(reference.partition("*")[2].partition(";")[0] or reference))
    return [Claim(_BAT, z, quality, is_published) for z in values if 0 < z < 20]


def _allowed_range(text: str) -> tuple[float, float] | None:
    """The lowest and highest redshift that a limit or a range in BAT's list allows."""
    if match := re.fullmatch(rf"({_DECIMAL})\s*(?:-|<\s*z\s*<)\s*({_DECIMAL})", text):
        return float(match[1]), float(match[2])
    if match := re.fullmatch(rf"z?\s*([<>])\s*[~=]?\s*({_DECIMAL})", text):
        return (0.0, float(match[2])) if match[1] == "<" else (float(match[2]), 20.0)
    return None


def _claims(bat: Row, live: Row, table: Row) -> list[Claim]:
    """In order of preference. A copy of a tentative value or of a limit is no firmer for having lost its words."""
    claims = _of_bat(bat)
    if z_live := number(live.get("Redshift")):
        claims.append(Claim(_LIVE, z_live, "unstated"))
    if of_table := parse_redshift(table.get("Redshift", "")):
        # The API strips the words from the table's cells, so a bare number may have been a limit.
        is_unconfirmed = not claims and number(table["Redshift"]) is not None
        claims.append(Claim(_TABLE, of_table[0], "tentative" if is_unconfirmed else of_table[1]))
    doubted = [claim.z for claim in claims if claim.quality == "tentative"]
    doubted += [bound for bound in _allowed_range(bat.get("z", "")) or () if bound]
    return [
        replace(claim, quality="tentative")
        if not claim.is_published and any(map(claim.agrees_with, doubted))
        else claim
        for claim in claims
    ]


def _settle(firm: list[Claim]) -> Claim | None:
    """A paper's value; else the one that most sources give; else the only spectroscopic one."""

    def strength(claim: Claim) -> tuple[bool, int, bool]:
        allies = [other for other in firm if claim.agrees_with(other.z)]
        return claim.is_published, len(allies), any(ally.quality == "spectroscopic" for ally in allies)

    best = max(firm, key=strength)
    is_tied = any(strength(rival) == strength(best) for rival in firm if not best.agrees_with(rival.z))
    return None if is_tied else best


def redshift(bat: Row, live: Row, table: Row) -> tuple[dict[str, Any], list[str]]:
    """The redshift's columns of `swift_catalogue`, from a burst's rows in the three sources, and their conflicts."""
    claims, conflicts = _claims(bat, live, table), []
    firm = [claim for claim in claims if claim.quality != "tentative"]
    chosen = _settle(firm) if firm else None
    said = ", ".join(f"{claim.z:g} in {claim.source}" for claim in claims)
    low, high = _allowed_range(bat.get("z", "")) or (0.0, 20.0)
    if chosen and not low <= chosen.z <= high:
        chosen = None
        conflicts.append(f"z is {said}, but {bat['z']} in {_BAT}")
    elif any(not claims[0].agrees_with(claim.z) for claim in claims):
        conflicts.append(f"z is {said}")

    of_table = parse_redshift(table.get("Redshift", ""))
    columns = {
        "z": None,
        "z_xrt_catalogue": number(live.get("Redshift")) or None,
        "z_grb_table": of_table and of_table[0],
        "z_grb_table_text": table.get("Redshift") or None,
        "z_bat_list_text": bat.get("z") or None,
    }
    if chosen:
        allies = [claim.quality for claim in firm if chosen.agrees_with(claim.z) and claim.quality != "unstated"]
        columns |= {"z": chosen.z, "z_source": chosen.source, "z_quality": next(iter(allies), "unstated")}
    elif claims:
        columns |= {"z_tentative": claims[0].z, "z_source": claims[0].source}
        columns["z_quality"] = "disputed" if firm else "tentative"
    if columns.get("z_source") == _BAT:
        errors = [float(each) for each in re.findall(_DECIMAL, bat.get("Uncertainty", ""))]
        columns |= {
            "z_err": sum(errors) / len(errors) if errors else None,
            "z_method": bat["Method"].strip("\"' ").replace("N/A", "") or None,
            "z_reference": bat.get("Ref.", "").strip("\"' ") or None,
        }
    return columns, conflicts
