"""From groups of rows to light curves: which rows count, and what they measure."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import cast, get_args

import numpy as np

from grb_assets.arrays import Floats, Mask
from grb_assets.curves.light_curve import CGS_FLUX, XRT_BAND, LightCurve, Quantity
from grb_assets.errors import InputError, NoResultError
from grb_assets.sources.names import lake_keys
from grb_assets.sources.readers import bands, plausible, sections, units
from grb_assets.sources.readers.options import ReadOptions
from grb_assets.sources.readers.rows import Kind, Rows

TIME_RANGE_S = (1e-6, 1e10)
_EARLIEST_XRT_S = 20.0
_FLUX_PER_COUNT = 3e-8
_DENSITY_PER_COUNT = 1e-7
_FAINTEST_DENSITY_JY = 1e-10
_MARKING_ERROR = 1000
"""An error of this many times its value is a mark, such as 1 or 99 beside a flux in cgs units."""


@dataclass
class _Group:
    """A group of rows while it is cleaned."""

    rows: Rows
    section: sections.Section
    is_kept: Mask

    def drop(self, where: Mask | bool, reason: str, dropped: Counter[str]) -> None:
        """Count the rows under the first reason that drops them."""
        if count := np.count_nonzero(where & self.is_kept):
            dropped[reason] += int(count)
            self.is_kept = self.is_kept & ~np.asarray(where)

    @property
    def is_limit(self) -> Mask:
        """By the rows' own marks, or by their section's title."""
        return self.rows.is_limit | self.section.is_limit


def to_curves(parts: list[Rows], options: ReadOptions) -> list[LightCurve]:
    """One curve for each burst and band. A burst's dropped rows are counted on its first curve."""
    if not any(len(rows.is_limit) for rows in parts):
        raise NoResultError("the table has no rows")
    spelled = list(dict.fromkeys(rows.kind.burst for rows in parts))
    if len(spelled) > 1 and "" in spelled:
        raise InputError("some rows name their burst and others do not")
    if len(spelled) > 1 and any(rows.kind.time_unit == "dates" for rows in parts):
        raise InputError("--trigger is one burst's, but the table has several; save each in a file of its own")
    keys, by_burst = dict(zip(spelled, lake_keys(spelled), strict=True)), defaultdict(list)
    for rows in parts:
        section = sections.parse(rows.kind.section) or sections.Section(rows.kind.section)
        by_burst[keys[rows.kind.burst]].append(_Group(rows, section, np.ones(len(rows.is_limit), bool)))

    curves: list[LightCurve] = []
    dropped: Counter[str] = Counter()
    for name, groups in sorted(by_burst.items()):
        _drop_unusable(groups, options, dropped)
        of_burst = [_curve(members, band, options, dropped) for band, members in _by_band(groups)]
        for curve in of_burst:
            curves.append(replace(curve, name=name or None, dropped=dict(dropped)))
            dropped = Counter()
    if not curves:
        plausible.refuse_logarithms(np.concatenate([rows.flux.value for rows in parts]))
        raise NoResultError(f"no usable rows ({describe(dropped)})")
    curves[-1].dropped.update(Counter(curves[-1].dropped) + dropped)
    return curves


def describe(dropped: dict[str, int]) -> str:
    """Counts of dropped rows, for a message."""
    return "; ".join(f"{count} dropped: {reason}" for reason, count in dropped.items())


def _drop_unusable(groups: list[_Group], options: ReadOptions, dropped: Counter[str]) -> None:
    """Of one burst."""
    unwanted = sections.refusals(list(dict.fromkeys(each.rows.kind.section for each in groups)), options.sections)
    xrt_from_s = _start_of_xrt_rows(groups) if options.sections == "xrt" else -np.inf
    for group in groups:
        (time_s, *_), (flux, lo, hi) = group.rows.time_s, group.rows.flux
        for reason, where in group.rows.refusals.items():
            group.drop(where, reason, dropped)
        if reason := unwanted.get(group.rows.kind.section, ""):
            group.drop(True, reason, dropped)
        if group.section.is_analyser and group.section.mode != "BAT":
            group.drop(time_s < xrt_from_s, "BAT row under an XRT label (see --sections)", dropped)
        group.drop(~np.isfinite(time_s) | ~np.isfinite(flux), "missing time or flux", dropped)
        group.drop(time_s <= 0, "time at or before the trigger", dropped)
        group.drop((time_s < TIME_RANGE_S[0]) | (time_s > TIME_RANGE_S[1]), "time outside 1e-6 to 1e10 s", dropped)
        group.drop(flux <= 0, "zero or negative flux", dropped)
        group.drop((flux < 1e-100) | (flux > 1e100), "flux outside 1e-100 to 1e100", dropped)
        group.drop(~((lo < 1e100) & (hi < 1e100)) & ~group.is_limit, "missing error", dropped)
    is_detection = [each.is_kept & ~each.is_limit for each in groups]
    flux = np.concatenate([each.rows.flux.value[where] for each, where in zip(groups, is_detection, strict=True)])
    plausible.check_errors(
        flux, np.concatenate([each.rows.flux.hi[w] for each, w in zip(groups, is_detection, strict=True)])
    )
    for group in groups:
        flux, lo, hi = group.rows.flux
        is_mark = (np.minimum(lo, hi) > _MARKING_ERROR * flux) & ~group.is_limit
        group.drop(is_mark, f"error over {_MARKING_ERROR} times the flux", dropped)


def _start_of_xrt_rows(groups: list[_Group]) -> float:
    """redback writes BAT rows under an XRT label. They come before any slew, in bins centred on their time."""
    labelled = [each.rows.time_s for each in groups if each.section.is_analyser and each.section.mode != "BAT"]
    if not labelled:
        return -np.inf
    time_s, lo, hi = np.concatenate(labelled, axis=1)
    return float(np.min(time_s[lo != hi], initial=np.inf)) if np.any(time_s < _EARLIEST_XRT_S) else -np.inf


def _by_band(groups: list[_Group]) -> list[tuple[str, list[_Group]]]:
    """Magnitudes of one filter on different calibrations are different curves."""
    kept = [each for each in groups if each.is_kept.any()]
    calibrations, by_band = defaultdict(set), defaultdict(list)
    for kind in (each.rows.kind for each in kept):
        calibrations[kind.band].add(kind.calibration)
    for group in kept:
        band, calibration = group.rows.kind.band, group.rows.kind.calibration
        by_band[f"{band} ({calibration})" if len(calibrations[band]) > 1 else band].append(group)
    return sorted(by_band.items())


def _curve(groups: list[_Group], band: str, options: ReadOptions, dropped: Counter[str]) -> LightCurve:
    """The groups' kept rows in order of time, in the unit of the first, without exact copies."""
    kinds = [each.rows.kind for each in groups]
    scales = [units.convert(kind.unit, kinds[0].unit) for kind in kinds]
    if None in scales or len({bool(kind.unit) for kind in kinds}) > 1:
        _single((kind.unit for kind in kinds), "units")
    numbers = np.concatenate(
        [
            np.stack(
                [*each.rows.time_s, *(np.multiply(scale or 1, column) for column in each.rows.flux), each.is_limit]
            )[:, each.is_kept]
            for each, scale in zip(groups, scales, strict=True)
        ],
        axis=1,
    )
    modes = np.repeat([each.section.mode for each in groups], [np.count_nonzero(each.is_kept) for each in groups])
    order = _ordered_without_copies(numbers[0], numbers[3], numbers[5])
    if len(order) < len(modes):
        dropped["exact copy of an earlier row"] += len(modes) - len(order)
    time_s, time_lo, time_hi, flux, flux_lo, flux_hi, limit = (column[order] for column in numbers)
    is_limit = limit > 0
    flux_lo, flux_hi = np.where(is_limit, 0, flux_lo), np.where(is_limit, 0, flux_hi)
    curve = LightCurve(time_s, time_lo, time_hi, flux, flux_lo, flux_hi, is_limit, modes[order])

    analysed = [each.section for each in groups if each.section.is_analyser]
    quantity, unit = _quantity(curve, kinds, analysed, options)
    scale = options.flux_scale or (
        "burst-analyser" if analysed else _single((k.flux_scale for k in kinds), "flux scales")
    )
    has_no_default_band = bool(kinds[0].calibration) or quantity in ("relative_flux", "flux_density")
    curve = replace(
        curve,
        band=band or ("unknown" if has_no_default_band else XRT_BAND),
        quantity=quantity,
        unit=unit,
        flux_scale=(scale if quantity == "flux" else "") or "unknown",
    )
    plausible.check_brightness(curve)
    if not (analysed or all(kind.time_unit for kind in kinds)):
        plausible.check_assumed_seconds(curve, is_from_archive=kinds[0].flux_scale == "xrt")
    return curve


def _ordered_without_copies(time_s: Floats, flux: Floats, error: Floats) -> np.ndarray:
    if np.all(np.diff(time_s) > 0):
        return np.arange(len(time_s))
    order = np.lexsort((error, flux, time_s))
    is_copy = np.all([column[order[1:]] == column[order[:-1]] for column in (time_s, flux, error)], axis=0)
    return order[~np.append(False, is_copy)]


def _single(values: Iterable[str], what: str) -> str:
    if len(found := set(values)) > 1:
        raise InputError(f"one curve mixes the {what} {', '.join(sorted(map(repr, found)))}")
    return found.pop()


def _quantity(
    curve: LightCurve, kinds: list[Kind], analysed: list[sections.Section], options: ReadOptions
) -> tuple[Quantity, str]:
    stated, unit = _single((kind.quantity for kind in kinds), "quantities"), kinds[0].unit
    # Through a filter, a flux with no unit may as well be in Jy.
    looks_cgs = plausible.could_be_cgs(curve.time_s, curve.flux) and not bands.FILTER.fullmatch(kinds[0].band)
    if stated == "value" or (stated == "flux" and not unit):
        if options.quantity:
            stated = options.quantity
        elif analysed:
            stated = "flux_density" if analysed[0].content == "density" else _analyser_quantity(curve)
        elif looks_cgs:
            stated = "flux"
        elif stated == "value":
            plausible.refuse_unlabelled(curve.flux)
    elif options.quantity and options.quantity != stated:
        raise InputError(f"the file says that it holds {stated}, but --quantity says {options.quantity}")
    if stated not in get_args(Quantity):
        raise InputError(f"expected one of the quantities {', '.join(get_args(Quantity))}, got {stated!r}")
    is_cgs = stated == "flux" and (looks_cgs or bool(analysed))
    return cast(Quantity, stated), unit or (CGS_FLUX if is_cgs else units.COUNT_RATE if stated == "count_rate" else "")


def _analyser_quantity(curve: LightCurve) -> str:
    """The Burst Analyser titles both its flux and its flux density (Jy) `flux`.

    A bin's relative error tells its counts, and so the value of one count a second: about 5e-11 erg/cm2/s, or
    about 1e-6 Jy.
    """
    is_telling = (curve.flux_err_hi > 0) & (curve.time_err_hi > 0) & (curve.mode != "BAT")
    flux, width_s = curve.flux[is_telling], (curve.time_err_lo + curve.time_err_hi)[is_telling]
    if not len(flux) or flux.max() < _FAINTEST_DENSITY_JY:
        return "flux"
    per_count = np.quantile(flux * width_s * (curve.flux_err_hi[is_telling] / flux) ** 2, 0.1)
    if _FLUX_PER_COUNT < per_count < _DENSITY_PER_COUNT:
        raise InputError("cannot tell flux from flux density here; say which with --quantity flux or flux_density")
    return "flux" if per_count <= _FLUX_PER_COUNT else "flux_density"
