"""A file's tables as light curves, with an account of how each column and comment was taken."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from grb_assets.curves.light_curve import LightCurve
from grb_assets.errors import InputError
from grb_assets.sources.readers import bands, cleaning, comments, layout
from grb_assets.sources.readers.options import AS_OBSERVED, ReadOptions
from grb_assets.sources.readers.rows import Rows, to_rows
from grb_assets.sources.readers.table import Table

_SHORTEST_BLOCK, _SAME_CURVE_DEX = 3, 0.05


@dataclass
class Reading:
    """The curves of a file, and how they were arrived at."""

    file_format: str
    curves: list[LightCurve] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    """Each column's role, by name; empty for an ignored one."""
    comments: dict[str, str] = field(default_factory=dict)
    """What each title or comment says; empty for an ignored one."""
    time_units: list[str] = field(default_factory=list)
    """As the file spells them, or `dates`; an empty one is seconds by assumption."""

    @property
    def dropped(self) -> dict[str, int]:
        """The rows that are in no curve, counted by reason."""
        return dict(sum((Counter(curve.dropped) for curve in self.curves), Counter()))


def interpret(file_format: str, tables: list[Table], options: ReadOptions) -> Reading:
    """Give every column and comment of `tables` its meaning, and make the curves."""
    reading, speller, parts = Reading(file_format), bands.Speller(), list[Rows]()
    footer = comments.Stated().after(tables[-1].footer)
    stated = replace(footer, burst="", section="", band="")
    parts_bursts = len({name for table in tables for name in comments.bursts_in(table.comments)[-1:]}) > 1
    with np.errstate(all="ignore"):  # What overflows or is NaN is dropped and counted.
        for table in tables:
            stated = stated if table.continues else replace(stated, section="")
            stated = stated.after(table.comments, names_bursts=parts_bursts)
            assigned = layout.assign(table, options)
            found = to_rows(assigned, stated, speller, options)
            if not options.columns:
                _refuse_unexplained_restart(table, found, parts)
                _refuse_untitled_blocks(table, found)
                _refuse_contradictions(assigned, stated)
            parts += found
            for index, name in enumerate(assigned.table.names):
                reading.columns.setdefault(name or f"column {index + 1}", assigned.role_of(index))
            for comment in filter(None, [*table.comments, *table.footer]):
                said = [f"{topic.replace('_', ' ')}: {value}" for topic, value in comments.mentions(comment) if value]
                reading.comments[comment] = "; ".join(said)
        reading.curves = cleaning.to_curves(parts, options)
    reading.time_units = list(dict.fromkeys(rows.kind.time_unit for rows in parts))
    has_limits = any(curve.is_upper_limit.any() for curve in reading.curves) or "limit" in reading.columns.values()
    if "limits" in stated.doubts and not (has_limits or reading.dropped or options.columns):
        raise InputError(
            f"the comment {stated.doubts['limits'][:100]!r} speaks of limits, but no row is marked as one; give those "
            "rows an error of 0. If there are none, take out the comment, or name the columns with --columns"
        )
    return reading


def _refuse_contradictions(assigned: layout.Layout, stated: comments.Stated) -> None:
    """Comments that say that the columns do not hold what their names or order suggest."""
    if "frame" in stated.doubts and not any("rest" in name.lower() for name in assigned.table.names):
        raise InputError(f"the comment {stated.doubts['frame'][:100]!r} speaks of the rest frame; {AS_OBSERVED}")
    is_heeded = "detected" in assigned.roles if stated.limit_code == "0" else assigned.repeated["limit"]
    if stated.limit_code and not is_heeded:
        raise InputError(
            f"a comment says that {stated.limit_code} marks upper limits; with --columns, name that column "
            + ("detected" if stated.limit_code == "0" else "limit")
        )


def _refuse_untitled_blocks(table: Table, found: list[Rows]) -> None:
    """Blocks between empty lines that cover the same times, and disagree there, may be several bands or bursts."""
    if len(found) != 1 or len(found[0].time_s.value) != len(table.lines):
        return
    starts = (np.flatnonzero(np.diff(table.lines) > 1) + 1).tolist()
    blocks = np.split(np.log10([found[0].time_s.value, found[0].flux.value]), starts, axis=1)
    for start, (before, (log_time, log_flux)) in zip(starts, pairwise(blocks), strict=True):
        if min(before.shape[1], len(log_time)) < _SHORTEST_BLOCK:
            continue
        earlier_time, earlier_flux = before[:, np.argsort(before[0])]
        offsets = log_flux - np.interp(log_time, earlier_time, earlier_flux, left=np.nan, right=np.nan)
        offsets = offsets[np.isfinite(offsets)]
        if 2 * len(offsets) > len(log_time) and abs(np.median(offsets)) > _SAME_CURVE_DEX:
            raise InputError(
                f"line {table.lines[start]}: the times start again after an empty line, with other fluxes. If another "
                "band or burst starts there, head each block with `# band: NAME` or `# GRB NAME`. If all rows are one "
                "curve, take out the empty line, or name the columns with --columns"
            )


def _refuse_unexplained_restart(table: Table, found: list[Rows], earlier: list[Rows]) -> None:
    """Times that start again under a title which says nothing that we know may be another band's or burst's."""
    titles = [each for each in table.comments if sum(map(str.isalpha, each)) > each.lower().count("e")]
    if not titles or not earlier:
        return
    for rows in found:
        alike = [each.time_s.value for each in earlier if each.kind == rows.kind]
        if alike and np.nanmin(rows.time_s.value, initial=np.inf) < np.nanmedian(np.concatenate(alike)):
            if any(topic == "section" for title in titles for topic, _ in comments.mentions(title)):
                continue
            raise InputError(
                f"line {table.lines[0]}: the times start again under {titles[-1][:60]!r}, which is not understood. If "
                "it names a band or a burst, write it as `# band: NAME` or `# GRB NAME`. If all rows are one curve, "
                "name the columns with --columns"
            )
