"""A table for a paper. It fits its page: long text is wrapped, many rows run on, and many columns are set in parts."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from grb_assets.lake.latex import text
from grb_assets.lake.latex.columns import MISSING, Cell, Cells, Column, columns
from grb_assets.lake.latex.symbols import SYMBOLS

_EM_PT, _GAP_PT, _PT_PER_CM = 8, 3, 28.45
_SETUP = rf"\fontsize{{{_EM_PT}}}{{11}}\selectfont\setlength{{\tabcolsep}}{{{_GAP_PT}pt}}"
_GAP_EM = 2 * _GAP_PT / _EM_PT
_WRAPPED_EM = 13
"""Longer text is wrapped, to at least this width."""
_MOST_FLOATING_LINES = 36
_PERCENTILES = {f"{name}_{end}" for name in ("log_ta", "log_fa", "alpha") for end in ("lo", "hi")}
_KEYS = (
    "sample",
    "grb",
    "grb_i",
    "grb_j",
    "band",
    "model",
    "method",
    "analysis",
    "data",
    "parameter",
    "test",
    "share_cut",
    "time_s",
)
"""The columns that tell rows apart, which every part of a table repeats."""


@dataclass(frozen=True)
class Layout:
    """The table's label is `tab:` and its `name`. `caption` is plain text."""

    name: str
    caption: str | None
    width_cm: float


def table(cells: Cells, units: Mapping[str, str], subject: str, layout: Layout) -> str:
    """`subject` opens the caption, unless `layout` has one."""
    room, shown, left_out = layout.width_cm * _PT_PER_CM / _EM_PT, columns(cells, units), ""
    if _width(shown) > room:
        shown, left_out = _without_constants(shown)
    opening = layout.caption or subject
    opening = text.escaped(opening if opening.endswith((".", "?", "!")) else f"{opening}.")
    label, parts, tables = "tab:" + re.sub(r"[^A-Za-z0-9]+", "-", layout.name), _parts(shown, room), []
    for k, part in enumerate(parts):
        start = rf"Further columns of Table~\ref{{{label}}}." if k else f"{opening} {left_out}"
        caption = " ".join(f"{start} {_legend(part)}".split())
        tables.append(_environment(part, room, rf"\caption{{{caption}}}\label{{{label}{f'-{k + 1}' if k else ''}}}"))
    needs = "% This needs \\usepackage{longtable}.\n" if any("{longtable}" in each for each in tables) else ""
    return needs + "\n".join(tables)


def _natural(column: Column) -> float:
    return max(column.heading.least, column.unit.width, *(cell.width for cell in column.cells), 1)


def _least(column: Column) -> float:
    words = max(column.heading.least, column.unit.width, *(cell.least for cell in column.cells))
    return max(words, min(_natural(column), _WRAPPED_EM))


def _width(shown: list[Column]) -> float:
    return sum(_least(column) + _GAP_EM for column in shown)


def _without_constants(shown: list[Column]) -> tuple[list[Column], str]:
    """The columns that vary, and sentences on the others."""
    constant = [column for column in shown if len(column.cells) > 2 and len(set(column.cells)) == 1]
    if not (kept := [column for column in shown if column not in constant]):
        return shown, ""
    filled = [column for column in constant if column.cells[0].tex != MISSING]
    facts = "; ".join(f"{each.heading.tex}: {each.cells[0].tex} {each.unit.tex}".strip() for each in filled)
    empty = " Empty columns are left out." if len(filled) < len(constant) else ""
    return kept, (f"In every row, {facts}." if facts else "") + empty


def _parts(shown: list[Column], room: float) -> list[list[Column]]:
    """As few as fit, of about equal width."""
    if _width(shown) <= room or len(shown) == 1:
        return [shown]
    keys = [column for column in shown if column.name in _KEYS] or shown[:1]
    while _width(keys) > 0.6 * room:
        keys.pop()
    others = [column for column in shown if column not in keys]

    def filled_to(width: float) -> list[list[Column]]:
        parts = [[*keys, others[0]]]
        for column in others[1:]:
            if _width([*parts[-1], column]) > width:
                parts.append([*keys])
            parts[-1].append(column)
        return parts

    fewest = len(filled_to(room))
    return next(parts for share in range(6, 11) if len(parts := filled_to(room * (share / 10))) == fewest)


def _legend(part: list[Column]) -> str:
    symbols = [SYMBOLS[column.name] for column in part if column.name in SYMBOLS]
    meanings = "; ".join(f"${symbol.tex}$: {symbol.meaning}" for symbol in symbols if symbol.meaning)
    with_errors = {column.name for column in part if column.has_errors}
    notes = {
        f"{meanings}.": bool(meanings),
        "The range of $t$ is that of its bin.": "time_s" in with_errors,
        r"Errors are $1\sigma$.": bool(with_errors - {"time_s"}),
        "Low and high are the 16th and 84th percentiles.": any(column.name in _PERCENTILES for column in part),
        r"For a plateau in progress, the low $T_a$ is a 95\% limit.": any(
            column.name == "log_ta_lo" for column in part
        ),
    }
    return " ".join(note for note, applies in notes.items() if applies)


def _environment(part: list[Column], room: float, caption: str) -> str:
    # The room that is left goes to the columns that are wrapped.
    wrapped = [column.name for column in part if _natural(column) > _least(column)]
    spare = max(room - _width(part), 0) / max(len(wrapped), 1)
    widths = [min(_natural(column), _least(column) + spare) for column in part]
    pairs = list(zip(part, widths, strict=True))
    letters = "".join(
        f"p{{{width * _EM_PT:.1f}pt}}" if column.name in wrapped else "r" if column.is_numeric else "l"
        for column, width in pairs
    )

    def row(cells: list[str]) -> str:
        return " & ".join(cells) + r" \tabularnewline" if wrapped else " & ".join(cells) + r" \\"

    head = [r"\hline\hline", row([_stacked(column, width) for column, width in pairs])]
    head += [row([column.unit.tex for column in part])] if any(column.unit.tex for column in part) else []
    head += [r"\hline"]
    body, n_lines = [], 0
    for cells in zip(*(column.cells for column in part), strict=True):
        n_lines += max(math.ceil(1.2 * cell.width / width - 0.2) for cell, width in zip(cells, widths, strict=True))
        body.append(row([_ragged(cell, column.name in wrapped) for cell, column in zip(cells, part, strict=True)]))
    if n_lines <= _MOST_FLOATING_LINES:
        tabular = [rf"\begin{{tabular}}{{{letters}}}", *head, *body, r"\hline", r"\end{tabular}"]
        return "\n".join(
            [r"\begin{table*}", r"\centering", caption + r"\smallskip", _SETUP, *tabular, r"\end{table*}", ""]
        )
    continued = rf"\multicolumn{{{len(part)}}}{{l}}{{\tablename~\thetable, continued}} \\"
    heads = [rf"{caption} \\", *head, r"\endfirsthead", continued, *head, r"\endhead", r"\hline", r"\endfoot"]
    # A long table cannot stand in two columns, so such a page is given one while it lasts.
    switch = r"\csname if@twocolumn\endcsname\onecolumn\aftergroup\twocolumn\fi"
    start = rf"\begingroup{switch}{_SETUP}\setlength{{\LTcapwidth}}{{\linewidth}}"
    return "\n".join([start, rf"\begin{{longtable}}{{{letters}}}", *heads, *body, r"\end{longtable}", r"\endgroup", ""])


def _ragged(cell: Cell, is_wrapped: bool) -> str:
    return rf"\raggedright {cell.tex}" if is_wrapped else cell.tex


def _stacked(column: Column, width: float) -> str:
    """A heading that is wider than its column takes several lines."""
    if column.heading.width <= width:
        return column.heading.tex
    side = "left" if column.is_numeric else "right"
    return rf"\parbox[b]{{{width * _EM_PT:.1f}pt}}{{\ragged{side}\strut {column.heading.tex}}}"
