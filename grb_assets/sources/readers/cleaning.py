"""From a file's rows to light curves: which rows count, and what they measure."""

from collections import Counter
from dataclasses import replace
from typing import cast, get_args

import numpy as np

from grb_assets.arrays import Mask, Strings
from grb_assets.curves.light_curve import CGS_FLUX, XRT_BAND, LightCurve, Quantity
from grb_assets.errors import InputError, NoResultError
from grb_assets.sources.names import lake_keys
from grb_assets.sources.readers import sections
from grb_assets.sources.readers.block import Block, ReadOptions
from grb_assets.sources.readers.rows import Rows, to_rows

TIME_RANGE_S = (1e-6, 1e10)
MAX_CGS_FLUX = 1e-4
"""Unlabelled values that are all below this are flux in cgs units."""
_MISSION_TIME_S = 1e8
_EARLIEST_XRT_S = 20.0
_FLUX_PER_COUNT = 3e-8
_DENSITY_PER_COUNT = 1e-7
_FAINTEST_DENSITY_JY = 1e-10


def to_curves(blocks: list[Block], options: ReadOptions) -> list[LightCurve]:
    """One curve for each burst and band. A burst's dropped rows are counted on its first curve."""
    with np.errstate(all="ignore"):  # What overflows or is NaN is dropped and counted below.
        rows = Rows.joined([to_rows(block) for block in blocks])
    if not len(rows.time_s):
        raise NoResultError("the table has no rows")
    if np.any(rows.time_s > 0) and np.nanmin(rows.time_s) > _MISSION_TIME_S:
        raise InputError("expected times since the trigger, got what look like mission times; subtract the trigger's")
    spelled, spelling = np.unique(rows.burst, return_inverse=True)
    keys = np.array(lake_keys(spelled.tolist()))[spelling]
    if len(spelled) > 1 and not spelled[0]:
        raise InputError("some rows name their burst and others do not")

    curves, dropped = [], Counter(blocks[0].dropped)
    for name, members in _groups(keys):
        burst = rows[members]
        refusal = _refusals(burst, options)
        dropped.update(refusal[refusal != ""].tolist())
        burst = burst[refusal == ""]
        for band, chosen in _groups(_bands(burst)):
            curves.append(replace(_curve(burst[chosen], band, options), name=name or None, dropped=dict(dropped)))
            dropped = Counter()
    if not curves:
        raise NoResultError(f"no usable rows ({describe(dropped)})")
    curves[-1].dropped.update(Counter(curves[-1].dropped) + dropped)
    return curves


def describe(dropped: dict[str, int]) -> str:
    """Counts of dropped rows, for a message."""
    return "; ".join(f"{count} dropped: {reason}" for reason, count in dropped.items())


def _groups(keys: Strings) -> list[tuple[str, np.ndarray]]:
    order = np.argsort(keys, kind="stable")
    names, starts = np.unique(keys[order], return_index=True)
    return list(zip(names.tolist(), np.split(order, starts[1:]), strict=False))


def _parsed(rows: Rows) -> tuple[list[sections.Section], np.ndarray]:
    labels, which = np.unique(rows.section, return_inverse=True)
    return [sections.parse(label) or sections.Section(label) for label in labels.tolist()], which


def _refusals(rows: Rows, options: ReadOptions) -> np.ndarray:
    """Why each row is dropped; empty for those that stay."""
    reasons = rows.refusal.astype(object)

    def refuse(where: Mask, reason: str) -> None:
        reasons[where & (reasons == "")] = reason

    for label, reason in sections.refusals(list(dict.fromkeys(rows.section.tolist())), options.sections).items():
        refuse(rows.section == label, reason)
    parsed, which = _parsed(rows)
    if options.sections == "xrt":
        # redback writes BAT rows under an XRT label. They come before any slew, in bins centred on their time.
        labelled = np.flatnonzero(np.array([s.is_analyser and s.mode != "BAT" for s in parsed])[which])
        labelled = labelled[np.argsort(rows.time_s[labelled], kind="stable")]
        if len(labelled) and rows.time_s[labelled[0]] < _EARLIEST_XRT_S:
            centred = np.logical_and.accumulate(rows.time_lo[labelled] == rows.time_hi[labelled])
            refuse(np.isin(np.arange(len(which)), labelled[centred]), "BAT row under an XRT label (see --sections)")
    is_limit = rows.is_limit | np.array([s.is_limit for s in parsed])[which]
    refuse(~np.isfinite(rows.time_s) | ~np.isfinite(rows.flux), "missing time or flux")
    refuse(rows.time_s <= 0, "time at or before the trigger")
    refuse((rows.time_s < TIME_RANGE_S[0]) | (rows.time_s > TIME_RANGE_S[1]), "time outside 1e-6 to 1e10 s")
    refuse(rows.flux <= 0, "zero or negative flux")
    refuse((rows.flux < 1e-100) | (rows.flux > 1e100), "flux outside 1e-100 to 1e100")
    refuse(~((rows.flux_lo < 1e100) & (rows.flux_hi < 1e100)) & ~is_limit, "missing error")

    kept = np.flatnonzero(reasons == "")
    identity = np.rec.fromarrays([v[kept] for v in (rows.time_s, rows.flux, rows.flux_hi, rows.band)])
    repeated = np.ones(len(reasons), bool)
    repeated[kept[np.unique(identity, return_index=True)[1]] if len(np.unique(rows.time_s)) < len(which) else kept] = 0
    refuse(repeated, "exact copy of an earlier row")
    return reasons


def _bands(rows: Rows) -> Strings:
    """Band names. Magnitudes of one filter on different calibrations are different curves."""
    bands = rows.band.astype(object)
    for band, members in _groups(rows.band):
        if len(set(rows.calibration[members].tolist())) > 1:
            bands[members] = [f"{band} ({each or 'no system'})" for each in rows.calibration[members].tolist()]
    return bands.astype(str)


def _curve(rows: Rows, band: str, options: ReadOptions) -> LightCurve:
    rows = rows[np.lexsort((rows.flux, rows.time_s))]
    parsed, which = _parsed(rows)
    is_limit = rows.is_limit | np.array([s.is_limit for s in parsed])[which]
    modes = np.array([s.mode for s in parsed])[which]
    is_analyser = any(s.is_analyser for s in parsed)
    quantity, unit = _quantity(rows, parsed, options)
    stated = options.flux_scale or ("burst-analyser" if is_analyser else _single(rows.flux_scale, "flux scales"))
    is_optical = bool(rows.calibration[0]) or quantity == "relative_flux"
    return LightCurve(
        rows.time_s, rows.time_lo, rows.time_hi, rows.flux,
        np.where(is_limit, 0, rows.flux_lo), np.where(is_limit, 0, rows.flux_hi), is_limit, modes,
        band or ("unknown" if is_optical or quantity == "flux_density" else XRT_BAND),
        quantity, unit, (stated if quantity == "flux" else "") or "unknown",
    )  # fmt: skip


def _single(values: Strings, what: str) -> str:
    if len(found := set(values.tolist())) > 1:
        raise InputError(f"one curve mixes the {what} {', '.join(sorted(map(repr, found)))}")
    return found.pop()


def _quantity(rows: Rows, parsed: list[sections.Section], options: ReadOptions) -> tuple[Quantity, str]:
    stated, unit = _single(rows.quantity, "quantities"), _single(rows.unit, "units")
    looks_cgs = rows.flux.max() < MAX_CGS_FLUX
    if stated == "value" or (stated == "flux" and not unit):
        if options.quantity:
            stated = options.quantity
        elif any(s.is_analyser for s in parsed):
            stated = "flux_density" if parsed[0].content == "density" else _analyser_quantity(rows)
        elif looks_cgs:
            stated = "flux"
        elif stated == "value":
            raise InputError(
                f"the values are unlabelled and reach {rows.flux.max():.3g}, too high for a flux in cgs units; "
                "say what they are with --quantity count_rate, flux or flux_density"
            )
    elif options.quantity and options.quantity != stated:
        raise InputError(f"the file says that it holds {stated}, but --quantity says {options.quantity}")
    if stated not in get_args(Quantity):
        raise InputError(f"expected one of the quantities {', '.join(get_args(Quantity))}, got {stated!r}")
    if unit == CGS_FLUX and np.median(rows.flux) > 100 * MAX_CGS_FLUX:
        return cast(Quantity, stated), ""  # No burst is that bright: the numbers carry a factor that we were not told.
    is_cgs = stated == "flux" and (looks_cgs or any(s.is_analyser for s in parsed))
    return cast(Quantity, stated), unit or (CGS_FLUX if is_cgs else "ct / s" if stated == "count_rate" else "")


def _analyser_quantity(rows: Rows) -> str:
    """The Burst Analyser titles both its flux and its flux density (Jy) `flux`.

    A bin's relative error tells its counts, and so the value of one count a second: about 5e-11 erg/cm2/s, or
    about 1e-6 Jy.
    """
    is_xrt = np.strings.find(np.strings.lower(rows.section), "bat") < 0
    rows = rows[(rows.flux_hi > 0) & (rows.time_hi > 0) & is_xrt]
    if not len(rows.flux) or rows.flux.max() < _FAINTEST_DENSITY_JY:
        return "flux"
    per_count = np.quantile(rows.flux * (rows.time_lo + rows.time_hi) * (rows.flux_hi / rows.flux) ** 2, 0.1)
    if _FLUX_PER_COUNT < per_count < _DENSITY_PER_COUNT:
        raise InputError("cannot tell flux from flux density here; say which with --quantity flux or flux_density")
    return "flux" if per_count <= _FLUX_PER_COUNT else "flux_density"
