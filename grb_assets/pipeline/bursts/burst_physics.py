"""`burst_physics`: luminosities, the magnetar that could power the plateau, and the closure relations."""

import math
from typing import Any

import numpy as np

from grb_assets.cosmology.background import log_distance_cm
from grb_assets.cosmology.sample import LOG_4PI
from grb_assets.cosmology.spectra import PHOTON_INDEX_ERR, Spectrum
from grb_assets.curves import physics
from grb_assets.curves.light_curve import CGS_FLUX, XRT_BAND
from grb_assets.curves.physics import Measured
from grb_assets.files import digest
from grb_assets.lake.manifest import Record
from grb_assets.pipeline.bursts import overrides, swift_catalogue
from grb_assets.pipeline.bursts.curve_segments import CURVE_SEGMENTS
from grb_assets.pipeline.bursts.plateau_fits import PLATEAU_FITS
from grb_assets.pipeline.bursts.selection import BURSTS
from grb_assets.pipeline.engine.asset import Asset, Given, Read, Source
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.settings import PhysicsSettings, Settings
from grb_assets.sources.names import identity

Row = dict[str, Any]
_TYPICAL_PHOTON_INDEX = Measured(2.0, 0.3)
"""For the K-correction of a burst that has none."""
_HOLDS_WITHIN_SIGMAS = 2


def _known(env: Environment, record: Record, settings: Settings) -> Given:
    """Only the burst's own values, so that news of another burst makes nothing stale."""
    key = identity(record.name)
    known = swift_catalogue.spectra(env.lake).get(key, {}) | overrides.read(env.lake).redshifts.get(key, {})
    return Given(known, digest(known))


BURST_SPECTRA = Source(
    "burst_spectra", "Each burst's redshift and spectra in swift_catalogue, or its redshift in overrides.csv.", _known
)


def _compute(inputs: Inputs, output: Output) -> None:
    fits = [row for row in inputs.rows(PLATEAU_FITS) if (row["band"], row["model"]) == (XRT_BAND, "willingale")]
    known, row = inputs.source(BURST_SPECTRA), {"grb": inputs.key}
    if known.get("z"):
        row |= _luminosities(known, fits[0] if fits else {}, PhysicsSettings(**vars(inputs.settings)))
    if known.get("xrt_photon_index"):
        beta = Measured(known["xrt_photon_index"] - 1, known.get("xrt_photon_index_err") or PHOTON_INDEX_ERR)
        row |= _closures([each for each in inputs.rows(CURVE_SEGMENTS) if each["band"] == XRT_BAND], beta)
    output.table("burst_physics", [row])


def _columns(**values: Measured) -> Row:
    return {name + end: number for name, pair in values.items() for end, number in zip(("", "_err"), pair, strict=True)}


def _luminosities(known: Row, fit: Row, settings: PhysicsSettings) -> Row:
    z, z_err = known["z"], known.get("z_err") or 0.0
    log_dl, farther = log_distance_cm(np.array([z, z * 1.001]), settings.omega_m, h0=settings.h0).tolist()
    log_area, log_stretch = LOG_4PI + 2 * log_dl, math.log10(1 + z)
    # What one sigma in z does to these two.
    area_shift, stretch_shift = 2 * (farther - log_dl) / (0.001 * z) * z_err, z_err / (1 + z) / math.log(10)
    index = _TYPICAL_PHOTON_INDEX
    if known.get("xrt_photon_index"):
        index = Measured(known["xrt_photon_index"], known.get("xrt_photon_index_err") or PHOTON_INDEX_ERR)
    log_l_per_flux = log_area + (index.value - 2) * log_stretch
    row = {"z": z, "z_source": known["z_source"], "log_dl_cm": log_dl, "log_l_per_flux": log_l_per_flux}
    if known.get("log_fpeak") is not None:
        log_k = Spectrum(known["bat_photon_index"], known.get("bat_epeak_kev")).log_k(z)
        log_k_err = (known.get("bat_photon_index_err") or PHOTON_INDEX_ERR) * log_stretch
        z_shift = area_shift + (known["bat_photon_index"] - 2) * stretch_shift
        error = math.hypot(known["log_fpeak_err"], log_k_err, z_shift)
        row |= _columns(log_lpeak=Measured(known["log_fpeak"] + log_area + log_k, error))
    if fit.get("status") != "ok":
        return row

    log_t_rest = fit["log_ta"] - log_stretch
    by_z = np.array([area_shift + (index.value - 2) * stretch_shift, -stretch_shift])
    covariance = np.array([[fit["log_fa_err"] ** 2, fit["cov_ta_fa"]], [fit["cov_ta_fa"], fit["log_ta_err"] ** 2]])
    covariance += np.outer(by_z, by_z) + np.diag([(index.error * log_stretch) ** 2, 0])
    row |= _columns(log_t_rest=physics.combine([0, 1], covariance, log_t_rest))
    if fit["flux_unit"] != CGS_FLUX:
        return row
    log_lx = fit["log_fa"] + log_l_per_flux
    star = physics.Magnetar(settings.efficiency, settings.jet_angle_deg, settings.inertia, 1e5 * settings.radius_km)
    log_field, log_period = star.field_and_period(log_lx, log_t_rest, covariance)
    row |= _columns(log_lx=physics.combine([1, 0], covariance, log_lx), log_field=log_field, log_period=log_period)
    return row | {"cov_t_lx": float(covariance[0, 1]), "flux_scale": fit["flux_scale"]}


def _closures(segments: list[Row], beta: Measured) -> Row:
    """Each relation is tested on the longest segment of its phase."""
    by_length = sorted(segments, key=lambda each: each["t_end_s"] / each["t_start_s"])
    slopes = {each["phase"]: Measured(each["alpha"], each["alpha_err"]) for each in by_length}
    row = _columns(beta=beta)
    if "plateau" in slopes:
        row |= _columns(injection_index=physics.injection_index(slopes["plateau"], beta))
    sigmas = {
        name: closure.sigmas(slopes[phase], beta)
        for name, closure in physics.CLOSURES.items()
        if (phase := "post_jet_break" if closure.is_after_jet_break else "normal") in slopes
    }
    holding = [name for name, each in sigmas.items() if abs(each) <= _HOLDS_WITHIN_SIGMAS]
    return (
        row
        | {f"{name}_sigmas": each for name, each in sigmas.items()}
        | {"closure_relations": holding if sigmas else None}
    )


def _shows(inputs: Inputs) -> dict[str, Any]:
    (row,) = inputs.rows(BURST_PHYSICS)
    shown: dict[str, Any] = {"redshift": row["z"] or "none"}
    for name, label in {"log_lx": "log L_X (erg/s)", "log_field": "log B (G)", "log_period": "log P (s)"}.items():
        if row[name] is not None:
            shown[label] = f"{row[name]:.2f} ± {row[f'{name}_err']:.2f}"
    if row["closure_relations"] is not None:
        shown["closure relations"] = ", ".join(row["closure_relations"]) or "none holds"
    return shown


BURST_PHYSICS = Asset(
    name="burst_physics",
    group="plateaus",
    scope=BURSTS,
    reads=(PLATEAU_FITS, CURVE_SEGMENTS, BURST_SPECTRA, Read(swift_catalogue.SWIFT_CATALOGUE, is_followed=False)),
    settings=tuple(PhysicsSettings.model_fields),
    compute=_compute,
    shows=_shows,
)
