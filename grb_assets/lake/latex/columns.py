"""A query's columns as a paper prints them: under their symbols, and with their errors in the same cell."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from grb_assets.digits import rounded
from grb_assets.lake.latex import text
from grb_assets.lake.latex.symbols import ERROR_STEMS, SYMBOLS, WORDS

Cells = Mapping[str, Sequence[Any]]
MISSING = "--"
_LONGEST_LIST = 40
"""A cell cannot run over a page."""


class Cell(NamedTuple):
    """LaTeX, with its width on one line and the least that it can be wrapped to, in em."""

    tex: str
    width: float
    least: float

    @classmethod
    def of_text(cls, words: str) -> "Cell":
        """From plain text."""
        return cls(text.escaped(words), text.width_em(words), text.word_width_em(words))

    @classmethod
    def of_math(cls, tex: str) -> "Cell":
        """From what stands between dollar signs."""
        return cls(f"${tex}$", width := text.math_width_em(tex), width)


@dataclass(frozen=True)
class Column:
    """One printed column."""

    name: str
    heading: Cell
    unit: Cell
    cells: list[Cell]
    is_numeric: bool
    has_errors: bool


def columns(cells: Cells, units: Mapping[str, str]) -> list[Column]:
    """A column of errors joins that of its values."""
    errors = {name: _error_names(name, cells) for name in cells}
    joined, found = {each for names in errors.values() for each in names}, []
    for name, values in cells.items():
        if name not in joined:
            rows = zip(values, *(cells[each] for each in errors[name]), strict=True)
            subjects = cells["parameter"] if name == "median" and "parameter" in cells else [name] * len(values)
            made = [_cell(str(subject).rstrip("'"), *row) for subject, row in zip(subjects, rows, strict=True)]
            for row in _upper_limits(name, cells, errors[name]):
                made[row] = Cell.of_math("{<}" + _number(values[row]))
            heading, unit = _heading(name), _unit(units.get(name.rstrip("'")))
            found.append(Column(name, heading, unit, made, _is_numeric(values), bool(errors[name])))
    return found


def _upper_limits(name: str, cells: Cells, error_names: tuple[str, ...]) -> list[int]:
    """The rows that are flagged as limits, or else have errors of zero, as limits do in the lake."""
    if name not in ("flux", "luminosity") or not _is_numeric(cells[name]):
        return []
    rows = [row for row, value in enumerate(cells[name]) if value is not None]
    if "is_upper_limit" in cells:
        return [row for row in rows if cells["is_upper_limit"][row]]
    return [row for row in rows if error_names and all(cells[each][row] == 0 for each in error_names)]


def _is_numeric(values: Sequence[Any]) -> bool:
    return all(value is None or type(value) in (int, float, Decimal) for value in values)


def _error_names(name: str, cells: Cells) -> tuple[str, ...]:
    """One name, or those of the lower and the upper error."""
    bare = name.rstrip("'")
    stems, primes = (bare, ERROR_STEMS.get(bare, bare)), name[len(bare) :]
    choices = [
        tuple(f"{stem}_{end}{primes}" for end in ends) for ends in (["err"], ["err_lo", "err_hi"]) for stem in stems
    ]
    for names in [("sd",)] if name == "median" else choices:
        if all(each in cells and _is_numeric(cells[each]) for each in (name, *names)):
            return names
    return ()


def _heading(name: str) -> Cell:
    if (bare := name.rstrip("'")) in SYMBOLS:
        return Cell.of_math(SYMBOLS[name].tex if bare == name else f"({SYMBOLS[bare].tex}){name[len(bare) :]}")
    stem, _, end = name.rpartition("_")
    stem = next((long for long, short in ERROR_STEMS.items() if short == stem), stem)
    forms = {"err": r"\sigma(%s)", "lo": r"(%s)_\mathrm{low}", "hi": r"(%s)_\mathrm{high}"}
    if stem in SYMBOLS and end in forms:
        return Cell.of_math(forms[end] % SYMBOLS[stem].tex)
    words = WORDS.get(name) or name.removesuffix("_s").replace("_", " ")
    if words.startswith("z "):
        words = "redshift" + words[1:]
    words = " ".join(word.upper() if word in ("grb", "xrt", "bat") else word for word in words.split())
    return Cell.of_text(words[:1].upper() + words[1:])


def _unit(unit: str | None) -> Cell:
    """A logarithm is headed by the unit of its argument."""
    if not unit or unit == "dex":
        return Cell("", 0, 0)
    import astropy.units as u

    unit = unit.removeprefix("dex(").removesuffix(")") if unit.startswith("dex(") else unit
    with suppress(ValueError):
        cell = Cell.of_math(u.Unit(unit).to_string("latex_inline").strip("$"))
        return Cell(f"({cell.tex})", cell.width, cell.width)
    return Cell.of_text(f"({unit})")


def _cell(name: str, value: Any, *errors: Any) -> Cell:
    if isinstance(value, list):
        parts = [_cell(name, each) for each in value[:_LONGEST_LIST]] or [Cell.of_text(MISSING)]
        parts += [Cell.of_text(f"and {len(value) - _LONGEST_LIST} more")] if len(value) > _LONGEST_LIST else []
        width, least = sum(part.width + 0.7 for part in parts), max(part.least for part in parts) + 0.4
        return Cell(", ".join(part.tex for part in parts), width, least)
    if isinstance(value, bool):
        return Cell.of_text("yes" if value else "no")
    if isinstance(value, int | float | Decimal) and not math.isnan(value):
        return Cell.of_math(_number(value, *errors, name=name))
    if name == "parameter" and isinstance(value, str) and value in SYMBOLS:
        return Cell.of_math(SYMBOLS[value].tex)
    if name == "grb" and str(value).startswith("GRB") and str(value)[3:4].isdigit():
        return Cell.of_text(value.removeprefix("GRB"))
    return Cell.of_text(MISSING if value is None or isinstance(value, float) else str(value))


def _number(value: Any, *errors: Any, name: str = "") -> str:
    if isinstance(value, int) and not errors:
        return str(value)
    digits = rounded(float(value), *(None if each is None else float(each) for each in errors), name=name)
    tex = digits.value.replace("inf", r"\infty")
    if len(set(digits.errors)) == 1:
        tex = rf"{tex}{{\pm}}{digits.errors[0]}"
    elif digits.errors:
        tex = f"{tex}^{{+{digits.errors[1]}}}_{{-{digits.errors[0]}}}"
    if not digits.exponent:
        return tex
    return (f"({tex})" if digits.errors else tex) + rf"{{\times}}10^{{{digits.exponent}}}"
