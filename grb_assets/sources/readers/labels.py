"""What is the same for a group of a table's rows: their burst, band, section and units."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from grb_assets.arrays import Ints
from grb_assets.errors import InputError
from grb_assets.sources.readers import bands, cells, limits, units
from grb_assets.sources.readers.comments import Stated
from grb_assets.sources.readers.layout import Layout

_FROM_COLUMNS = (
    "burst", "target", "mode", "system", "quantity", "flux_scale", "energy_from", "energy_to",
    "time_unit", "time_error_unit", "value_unit", "error_unit", "band_unit",
)  # fmt: skip
_UNSPECIFIED = {*cells.MISSING, "unspecified", "unknown"}


@dataclass(frozen=True)
class Labels:
    """As the file spells them; empty where it does not say."""

    burst: str
    band: str
    section: str
    system: str
    is_dereddened: bool
    quantity: str
    flux_scale: str
    time_unit: str
    time_error_unit: str
    value_unit: str
    error_unit: str


def groups(layout: Layout, stated: Stated, speller: bands.Speller, *, is_settled: bool) -> list[tuple[Labels, Ints]]:
    """Each set of labels, with its rows. If the user has named the columns, comments' doubts are `is_settled`."""
    table = layout.table
    texts = {role: table.text(layout.roles[role].index) for role in _FROM_COLUMNS if role in layout.roles}
    texts |= {f"band {k}": table.text(column.index) for k, column in enumerate(layout.repeated["band"])}
    if "dereddened" in layout.roles:
        texts["dereddened"] = limits.yes_or_no(table, layout.roles["dereddened"].index)
    if "target" in texts and ("burst" in texts or len(set(texts["target"].tolist())) == 1):
        del texts["target"]
    members: dict[tuple, list[int]] = {}
    for row, key in enumerate(zip(*(column.tolist() for column in texts.values()), strict=True)):
        members.setdefault(key, []).append(row)
    rows = [dict(zip(texts, key, strict=True)) for key in members] or [{}]
    names = _bands(layout, rows, speller)
    if names[0] and not all(names):
        _refuse_ditto_marks(list(members.values()), names)
    labels = [_labels(layout, stated, row, band, is_settled=is_settled) for row, band in zip(rows, names, strict=True)]
    if len({bool(each.time_unit) for each in labels}) > 1:
        raise InputError(f"some rows have no unit in {table.describe(layout.roles['time_unit'].index)}")
    return list(
        zip(labels, [np.array(each) for each in members.values()] or [np.arange(len(table.lines))], strict=True)
    )


def _refuse_ditto_marks(members: list[list[int]], names: list[str]) -> None:
    """Empty cells may stand for the band above them if they are the most, or if a band is named only as it changes."""
    by_row = {row: name for rows, name in zip(members, names, strict=True) for row in rows}
    named = [name for _, name in sorted(by_row.items()) if name]
    if 2 * len(named) < len(by_row) or all(one != other for one, other in pairwise(named)):
        raise InputError("some rows name no band; if an empty cell means the band above it, write it in every row")


def _bands(layout: Layout, rows: list[dict[str, str]], speller: bands.Speller) -> list[str]:
    """The first column of bands names them. A later one is added to the name only if it parts their rows further."""
    names = [""] * len(rows)
    further = [
        [speller.name(row[f"band {k}"], _unit_of_band(row, column.unit), shows_unit="band_unit" in row) for row in rows]
        for k, column in enumerate(layout.repeated["band"])
    ]
    if "energy_from" in rows[0] and "energy_to" in rows[0]:
        unit = layout.roles["energy_from"].unit or "keV"
        further.append([speller.name(f"{row['energy_from']}-{row['energy_to']}{unit}") for row in rows])
    for others in further:
        if not any(names) or len(set(zip(names, others, strict=True))) > len(set(names)):
            names = [f"{name} {other}".strip() for name, other in zip(names, others, strict=True)]
    return names


def _unit_of_band(row: dict[str, str], in_header: str) -> str:
    return "" if (unit := row.get("band_unit", in_header)).lower() in _UNSPECIFIED else unit


def _labels(layout: Layout, stated: Stated, row: dict[str, str], band: str, *, is_settled: bool) -> Labels:
    time, value = layout.main("time"), layout.main("value")
    # A comment on fluxes says nothing of a column of count rates or magnitudes.
    is_flux = value.base in ("flux", "flux_density", "value")

    def unit(topic: str, in_name: str, *, heeds_comments: bool = True) -> str:
        in_cell = "" if row.get(topic, "").lower() in _UNSPECIFIED else row[topic]
        in_comment = getattr(stated, topic) if heeds_comments and topic not in stated.doubts else ""
        own = in_cell or in_name
        for other, where in [(in_name, "its name"), ("" if is_settled else in_comment, "a comment")]:
            if own and other and not units.are_same(own, other):
                raise InputError(
                    f"the {topic.replace('_', ' ')} is given as {own!r}, but as {other!r} by {where}; "
                    "name the column with the right one in --columns, as NAME [UNIT], and a column of units ignore"
                )
        if not own and heeds_comments and topic in stated.doubts:
            raise InputError(
                f"the comment {stated.doubts[topic][:100]!r} may give the {topic.replace('_', ' ')}, but is not "
                "understood; name the column with its unit in --columns, as NAME [UNIT] or log_NAME [UNIT]"
            )
        return own or in_comment

    band = band or value.band
    if not band and "band" in stated.doubts and not is_settled:
        raise InputError(
            f"the comment {stated.doubts['band'][:100]!r} names one of several bands, or that of other data; name the "
            "value's column with its own in --columns, as `flux (LOW-HIGH keV)`, `flux (FREQUENCY GHz)` or "
            "`mag (FILTER)`"
        )
    errors = [layout.roles[role] for role in ("value_err", "value_hi", "value_lo") if role in layout.roles]
    return Labels(
        burst=row.get("burst", f"target_{row['target']}" if "target" in row else stated.burst),
        band=band or ("" if "band" in stated.doubts else stated.band),
        section=row.get("mode", stated.section),
        system=row.get("system", stated.system),
        is_dereddened=bool(row.get("dereddened")),
        quantity=row.get("quantity", stated.quantity if is_flux else ""),
        flux_scale=row.get("flux_scale", stated.flux_scale),
        time_unit="" if time.base == "date" else unit("time_unit", time.unit),
        time_error_unit=row.get("time_error_unit", ""),
        value_unit=unit("value_unit", value.unit, heeds_comments=is_flux),
        error_unit=unit("error_unit", "", heeds_comments=not any(units.is_of_errors(each.unit) for each in errors)),
    )
