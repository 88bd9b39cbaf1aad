"""Made-up files, each of a kind that is easily misread, against their right readings."""

import numpy as np
import pytest

from grb_assets.curves.light_curve import CGS_FLUX
from grb_assets.errors import InputError
from grb_assets.sources import sample_file
from grb_assets.sources.readers import ReadOptions, read_file
from grb_assets_tests.helpers import FAULTS

TIME, FLUX, ERROR = np.loadtxt(FAULTS / "reference.csv", delimiter=",", skiprows=1, unpack=True)


def read(name, **options):
    return read_file(FAULTS / name, ReadOptions(**options))


def sample(name):
    return sample_file.parse((FAULTS / name).read_bytes(), name).sample


@pytest.mark.parametrize(
    "name",
    [
        "reference.csv",
        "days_in_comment.txt",
        "days_comma_header.txt",
        "megaseconds.ecsv",
        "dex_unit.ecsv",
        "percent_errors.csv",
        "german_thousands.csv",
        "spaced_header.txt",
        "hash_in_name.csv",
    ],
)
def test_the_reference_curve(name):
    (curve,) = read(name)
    np.testing.assert_allclose([curve.time_s, curve.flux, curve.flux_err_hi], [TIME, FLUX, ERROR], rtol=3e-3)
    assert (curve.quantity, curve.unit, curve.is_upper_limit.any()) == ("flux", CGS_FLUX, False)


HALF_TEXT = {"columns": "name,time [h],tel,inst,band,exp,flux [uJy],flux_err"}
FIRST_ROWS = {
    # options, detections, limits, first time (s), first value, quantity, unit, band
    "time_unit_column.tsv": ({}, 5, 0, 21600, 8e-12, "flux", CGS_FLUX, "0.3-10keV"),
    "unit_in_comment.csv": ({}, 4, 0, 17280, 5e-12, "flux", CGS_FLUX, "0.3-10keV"),
    "scale_not_power_of_ten.csv": ({}, 4, 0, 300, 6.2e-11, "flux", CGS_FLUX, "0.3-10keV"),
    "cp1252_microjansky.csv": ({}, 20, 0, 199.526, 39.3856, "flux_density", "uJy", "unknown"),
    "cp1252_angstrom.csv": ({}, 20, 0, 199.526, FLUX[0], "flux_density", "erg / (Angstrom s cm2)", "unknown"),
    "frequency_spellings.csv": ({}, 4, 0, 172800, 80, "flux_density", "uJy", "5e9"),
    "limit_flag_mag_limit.csv": ({}, 4, 1, 1000, 10**-7.2, "relative_flux", "", "R"),
    "negative_error_marks_limit.csv": ({}, 3, 0, 345600, 85, "flux_density", "uJy", "6e9"),
    "error_minus_one.csv": ({}, 18, 0, 199.526, FLUX[0], "flux", CGS_FLUX, "0.3-10keV"),
    "infinite_error_limit.csv": ({}, 3, 1, 200, 5e-11, "flux", CGS_FLUX, "0.3-10keV"),
    "machine_readable.txt": ({}, 4, 0, 1728, 900, "flux_density", "uJy", "r"),
    "latex.tex": ({}, 4, 0, 8640, 10**-7.28, "relative_flux", "", "R"),
    "workbook.xlsx": ({}, 4, 0, 300, 5e-11, "flux", CGS_FLUX, "0.3-10keV"),
    "plural_names.csv": ({}, 4, 0, 90000, 0.12, "flux_density", "", "5e9"),
    "fv_names.csv": ({}, 4, 0, 800, 5e-30, "flux_density", "", "unknown"),
    "err_pos_in_brackets.qdp": ({}, 4, 0, 120, 9, "count_rate", "ct / s", "0.3-10keV"),
    "obsid_tags.qdp": ({}, 4, 0, 400, 2, "count_rate", "ct / s", "0.3-10keV"),
    "less_than_cells.csv": ({}, 3, 1, 300, 2, "flux_density", "mJy", "unknown"),
    "half_text_rows.csv": (HALF_TEXT, 4, 0, 5400, 40, "flux_density", "uJy", "R"),
    "columns_cannot_override.csv": (
        {"columns": "mjd,mag,mag_err,band,time [d]"}, 4, 0, 8640, 10**-7.24, "relative_flux", "", "r",
    ),
    "mjd_header.qdp": ({"trigger": "60400.5"}, 5, 0, 1728, 2, "count_rate", "ct / s", "0.3-10keV"),
    "mjd_with_time_errors.csv": ({"trigger": "2024-03-31T12:00"}, 5, 0, 1728, 9e-11, "flux", CGS_FLUX, "0.3-10keV"),
    "six_columns_other_order.txt": (
        {"columns": "time,flux,time_pos,time_neg,err_hi,err_lo"}, 5, 0, 50, 4e-12, "flux", CGS_FLUX, "0.3-10keV",
    ),
    "log_values_no_header.txt": (
        {"columns": "log_time [s],log_flux,log_flux_err"}, 20, 0, TIME[0], FLUX[0], "flux", CGS_FLUX, "0.3-10keV",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", FIRST_ROWS)
def test_first_rows(name):
    options, n_detections, n_limits, time_s, flux, *labels = FIRST_ROWS[name]
    (curve,) = read(name, **options)
    assert (len(curve.detections()), curve.is_upper_limit.sum()) == (n_detections, n_limits)
    assert [curve.time_s[0], curve.flux[0] / flux] == pytest.approx([time_s, 1], rel=1e-4)
    assert [curve.quantity, curve.unit, curve.band] == labels


def test_a_column_of_units():
    (curve,) = read("unit_column_mixed.csv")
    np.testing.assert_allclose([curve.flux, curve.flux_err_lo], [[4, 2, 1, 0.5, 0.25], [0.2, 0.1, 0.06, 0.04, 0.02]])
    assert curve.unit == "mJy"


def test_bands_and_bursts_stay_apart():
    assert [(c.quantity, c.unit) for c in read("flux_beside_frequency.csv")] == [("flux_density", "")] * 2
    assert [curve.band for curve in read("energy_range_column.csv")] == ["0.5-2keV", "2-10keV"]
    assert [curve.name for curve in read("id_column.csv")] == ["GRB990101A", "GRB990102A"]


def test_the_errors_of_dates_are_days():
    (curve,) = read("mjd_header.qdp", trigger="JD 2460401.0")
    assert [curve.time_err_hi[0], curve.time_err_lo[0]] == pytest.approx([0.003 * 86400, 0.001 * 86400])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mjd_with_time_err.csv", "--trigger"),
        ("mjd_with_time_errors.csv", "--trigger"),
        ("mjd_header.qdp", "--trigger"),
        ("six_columns_other_order.txt", "--columns"),
        ("log_values_no_header.txt", "logarithms"),
    ],
)
@pytest.mark.parametrize("quantity", [None, "flux"])
def test_refusals(name, message, quantity):
    with pytest.raises(InputError, match=message) as refusal:
        read(name, quantity=quantity)
    assert "--quantity" not in str(refusal.value)


def test_the_platinum_layout():
    bursts = sample("platinum_layout_sample.tsv")
    assert len(bursts) == 10
    first = [bursts.log_t_rest[0], bursts.log_t_err[0], bursts.log_fpeak[0], bursts.log_k_prompt[0]]
    assert first == pytest.approx([4.274, 0.05, np.log10(3.28e-7), np.log10(0.6)], abs=1e-3)


def test_samples_errors_and_covariances():
    bursts = sample("sample_error_suffix.csv")
    np.testing.assert_allclose(bursts.log_k_plateau_err, 0.1 * np.log10(1 + bursts.z))
    np.testing.assert_allclose(sample("sample_cov_ta_fa.csv").cov_t_fx, -0.0015)
    with pytest.raises(InputError, match="BAT catalogue"):
        sample("sample_bat_sign.csv")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cov_ta_fa", "correlation", "correlation may hold"),
        ("cov_ta_fa", "log_fx_err_hi", "log_fx_err_hi may hold"),
        ("cov_ta_fa", "e_log_fx", "stand for one thing twice"),
        ("log_fx_err", "log_fx_err (%)", "in dex"),
        ("log_fx,", "log_fx [mJy],", "in a unit like"),
    ],
)
def test_a_samples_column_is_understood_or_stops_it(old, new, message):
    with pytest.raises(InputError, match=message):
        sample_file.parse((FAULTS / "sample_cov_ta_fa.csv").read_text().replace(old, new).encode(), "")


def test_a_samples_units_and_other_columns(tmp_path):
    import pandas as pd

    frame = pd.read_csv(FAULTS / "sample_cov_ta_fa.csv")
    in_days = frame.assign(log_t_rest=frame.log_t_rest - np.log10(86400), t90=30)
    in_days.rename(columns={"log_t_rest": "log_t_rest [d]"}).to_excel(tmp_path / "sample.xlsx", index=False)
    bursts, ignored, _ = sample_file.parse((tmp_path / "sample.xlsx").read_bytes(), "")
    np.testing.assert_allclose(bursts.log_t_rest, frame.log_t_rest)
    assert ignored == ["t90"]
