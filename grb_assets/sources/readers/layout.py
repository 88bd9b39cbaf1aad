"""A role for each column of a table. A column has one, is listed as ignored, or stops the file."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from grb_assets.errors import InputError
from grb_assets.sources.readers import clocks, columns, compound, positions, units, unnamed
from grb_assets.sources.readers.columns import VALUES, Column
from grb_assets.sources.readers.options import AS_OBSERVED, NAME_THE_COLUMNS, ReadOptions
from grb_assets.sources.readers.table import Table

_REPEATABLE = ("band", "limit", "remark")
_NOT_AS_OBSERVED = re.compile(r"(rest|source|event)[ _-]?frame|rest|absolute", re.IGNORECASE)
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^\[(]*[\])])")


@dataclass
class Layout:
    """A table, and its columns by role."""

    table: Table
    roles: dict[str, Column] = field(default_factory=dict)
    """`time` and `value`, each also with `_err`, `_hi`, `_lo` and `_unit`; `error_unit`, `band_unit`; the labels."""
    repeated: dict[str, list[Column]] = field(default_factory=lambda: {role: [] for role in _REPEATABLE})
    """The roles that several columns may have."""

    def role_of(self, index: int) -> str:
        """Empty for an ignored column."""
        of_many = ((role, column) for role, found in self.repeated.items() for column in found)
        return next((role for role, column in [*self.roles.items(), *of_many] if column.index == index), "")

    def main(self, role: str) -> Column:
        """The column of `time` or `value`. A time may have only its bounds."""
        return self.roles.get(role) or self.roles[f"{role}_lo"]


def assign(table: Table, options: ReadOptions) -> Layout:
    """The roles, from --columns, or else from the header, or else from the columns' order."""
    table, described = _described(table, options.columns)
    table, described = compound.unpack(table, described)
    layout = Layout(table)
    _assign_measurements(layout, described, is_named_by_user=bool(options.columns))
    listed = ", ".join(dict.fromkeys(table.names))[:300]
    bounds = [layout.roles.get(role) for role in ("time_lo", "time_hi")]
    if "value" not in layout.roles or not (
        "time" in layout.roles or all(each and each.may_be_bound for each in bounds)
    ):
        raise InputError(f"expected a time and a flux, count rate or magnitude among {listed}; {NAME_THE_COLUMNS}")
    if not layout.roles.keys() & {"value_err", "value_hi", "value_lo"}:
        raise InputError(
            f"expected a column of errors among {listed}; if there is one, {NAME_THE_COLUMNS}. "
            "Errors that are not 1 sigma take their level, as `err [90%]`"
        )

    unknown = [index for index, column in enumerate(described) if column is None]
    for column in filter(None, described):
        if column.base == "unit":
            if (role := _role_of_unit(layout, column.part)) is None:
                unknown.append(column.index)
            elif role:
                _claim(layout, role, column)
        elif column.base not in ("", "time", "date", "ignored", *VALUES):
            _claim(layout, column.base, column)
    for index in unknown:
        _account_for(layout, index, is_named_by_user=bool(options.columns))
    return layout


def _described(table: Table, given: str | None) -> tuple[Table, list[Column | None]]:
    if given:
        names = [name.strip() for name in _COMMA_OUTSIDE_BRACKETS.split(given)]
        if len(names) != len(table.columns):
            header = f": {', '.join(table.names)[:300]}" if any(table.names) else ""
            raise InputError(f"expected --columns to name all {len(table.columns)} columns{header}; got {len(names)}")
        described = [_renamed(new, old) for new, old in zip(names, table.names, strict=True)]
    else:
        names = positions.names(table) if columns.is_generic([columns.bare(n)[0] for n in table.names]) else table.names
        described = [
            _renamed(new, old) if new != old else columns.describe(new)
            for new, old in zip(names, table.names, strict=True)
        ]
    # swifttools puts a limit's value in `UpperLimit`. Beside another value, a column of that name is a flag.
    if not any(each and each.base in VALUES and not each.part for each in described):
        described = [
            Column("count_rate") if columns.squashed(n) == "upperlimit" else c
            for n, c in zip(names, described, strict=True)
        ]
    table = replace(table, names=names, columns=[*table.columns])
    described = clocks.settled(table, described)
    if not any(each and each.part and each.base != "time" for each in described):  # Radio tables give the noise.
        described = [c or columns.describe(re.sub("(?i)rms", "err", n)) for n, c in zip(names, described, strict=True)]
    return table, [each and replace(each, index=k) for k, each in enumerate(described)]


def _renamed(new: str, old: str) -> Column | None:
    """A column keeps the unit and band of its old name, unless the new one has its own or cannot have that."""
    column = Column("ignored") if new == "-" else columns.describe(new)
    if column is None or column.base not in ("", "time", "band", *VALUES):
        return column
    before = columns.describe(old)
    unit = before.unit if before and old not in units.TIME_WORDS else columns.unit_in(old)
    if column.base in ("time", "band") or not unit:
        fits = column.base == "band" or units.is_time(unit)
    elif units.is_measured(unit):
        fits = column.base in ("", "value", "flux", units.measure(unit).quantity)
    else:
        is_error_unit = units.is_of_errors(unit) or (not column.base and units.is_time(unit))
        fits = bool(column.part and is_error_unit) or units.convert(unit, "") is not None
    band = column.band or (before.band if before else "")
    return replace(column, unit=column.unit or (unit if fits else ""), band=band)


def _assign_measurements(layout: Layout, described: list[Column | None], *, is_named_by_user: bool) -> None:
    """The time, the value and their errors. Of several kinds of value, the first of `VALUES` is taken."""
    known = [each for each in described if each]
    measured = next((base for base in VALUES if any(c.base == base and not c.part for c in known)), None)
    times = [c for c in known if c.base == "time"]
    has_time = any(not c.part for c in times) or sum(c.may_be_bound for c in times) > 1
    dates = [c for c in known if c.base == "date" and not c.part]
    dates.sort(key=lambda c: "jd" not in layout.table.names[c.index].lower())  # A calendar date may lack its hour.
    owner: str | None = None
    for column in described:
        if column is None or column.base not in ("", "time", "date", *VALUES):
            owner = owner if column or is_named_by_user else None  # A bare `err` after it would be its own.
            continue
        if column.base == "date":
            owner = None if has_time or (not column.part and column != dates[0]) else "time"
        elif column.base:  # A bare `err` belongs to the column before it.
            owner = "time" if column.base == "time" else "value" if column.base == measured else None
        elif owner == "time" and "value" in layout.roles and layout.roles.keys() & {"time_err", f"time_{column.part}"}:
            owner = "value"
        if owner:
            _claim_measurement(layout, owner, column)
    roles = layout.roles
    for owner in ("time", "value"):
        if {f"{owner}_hi", f"{owner}_lo"} <= roles.keys():
            roles.pop(f"{owner}_err", None)


def _claim_measurement(layout: Layout, owner: str, column: Column) -> None:
    role, names = f"{owner}_{column.part}" if column.part else owner, layout.table.names
    earlier = layout.roles.get(role)
    if earlier and {names[earlier.index][:2], names[column.index][:2]} == {"e_", "E_"}:  # The AAS's lower and upper.
        for each in (layout.roles.pop(role), column):
            layout.roles[f"{owner}_{'lo' if names[each.index][0] == 'e' else 'hi'}"] = each
    elif earlier and column.base and not earlier.base:
        layout.roles[role] = column
    elif not (earlier and not column.base and (earlier.base or columns.squashed(names[column.index]) == "sigma")):
        _claim(layout, role, column)


def _claim(layout: Layout, role: str, column: Column) -> None:
    if role in _REPEATABLE:
        layout.repeated[role].append(column)
    elif (earlier := layout.roles.setdefault(role, column)) is not column and role not in ("mode", "target", "hour"):
        if role == "burst" and _distinct_pairs(layout.table, earlier, column) == len(
            _distinct(layout.table, earlier.index)
        ):
            return  # A second name for the same bursts.
        both = " and ".join(repr(layout.table.names[each.index]) for each in (earlier, column))
        raise InputError(f"the columns {both} could both be the {role.replace('_', ' ')}; {NAME_THE_COLUMNS}")


def _distinct(table: Table, index: int) -> list[str]:
    return list(dict.fromkeys(table.text(index).tolist()))


def _distinct_pairs(table: Table, first: Column, second: Column) -> int:
    return len(set(zip(table.text(first.index).tolist(), table.text(second.index).tolist(), strict=True)))


def _role_of_unit(layout: Layout, owner_name: str) -> str | None:
    """The role of the column `<owner_name>_unit`: empty if its owner is ignored, and None if it has none."""
    squashed = [columns.squashed(columns.bare(name)[0]) for name in layout.table.names]
    owner = columns.describe(owner_name) if owner_name else None
    if owner and owner.base == "band":
        return "band_unit"
    if owner_name and columns.squashed(owner_name) in squashed:
        role = layout.role_of(squashed.index(columns.squashed(owner_name)))
        role = "" if layout.main("time").base == "date" and role == "time" else role
    elif owner and owner.base in ("time", *VALUES):
        role = ("time" if owner.base == "time" else "value") + ("_err" if owner.part else "")
    else:
        return "" if owner else None
    if role.startswith("time_"):
        return "time_error_unit" if "time" in layout.roles else "time_unit"
    return {"": "", "time": "time_unit", "value": "value_unit"}.get(role, "error_unit")


def _account_for(layout: Layout, index: int, *, is_named_by_user: bool) -> None:
    """Give a column of unknown name the role that its cells show, or stop if it may have one, or leave it."""
    table = layout.table
    name, column = table.names[index], table.columns[index]
    distinct = _distinct(table, index)
    if not is_named_by_user and (other := next(filter(_NOT_AS_OBSERVED.fullmatch, distinct), "")):
        raise InputError(f"{table.describe(index)} says {other!r}; {AS_OBSERVED}")
    if role := unnamed.role(name, distinct):
        _claim(layout, role, Column(role, index=index))
    elif not is_named_by_user and (word := unnamed.suspicion(name, distinct, np.size(column))):
        if (word == "band" and layout.repeated["band"]) or (word == "grb" and "burst" in layout.roles):
            return
        raise InputError(
            f"{table.describe(index)} may change what the rows mean, and is not understood; "
            f"with --columns, name it {word}, or ignore if it does not matter"
        )
