import re

import numpy as np

import grb_assets
from grb_assets.lake import export, latex


def exported(demo, query, caption=None, width_cm=12.1):
    with grb_assets.open_lake(demo / "grb_demo") as connection:
        return export.table_bytes(connection, query, "latex", latex.Layout("my table", caption, width_cm)).decode()


def test_a_value_stands_with_its_error_under_its_symbol_and_unit(demo):
    query = "SELECT 'GRB060418' AS grb, 3.2712 AS log_t_rest, 0.1376 AS log_t_err, 1.489 AS z"
    text = exported(demo, query, "My 100% sample")
    assert r"GRB & $\log T^*$ & $z$ \\" in text and r" & ($\mathrm{s}$) &  \\" in text
    assert r"060418 & $3.27{\pm}0.14$ & $1.489$ \\" in text
    assert r"\caption{My 100\% sample. " in text and r"\label{tab:my-table}" in text and "longtable" not in text


def test_uneven_errors_and_upper_limits(demo):
    rows = "(VALUES (3.21e-12, 2e-13, 3e-13, false), (5e-14, 0, 0, true))"
    text = exported(demo, f"FROM {rows} t(flux, flux_err_lo, flux_err_hi, is_upper_limit)")
    assert r"$(3.21^{+0.30}_{-0.20}){\times}10^{-12}$" in text and r"${<}5{\times}10^{-14}$" in text
    unflagged = f"SELECT flux, flux_err_lo, flux_err_hi FROM {rows} t(flux, flux_err_lo, flux_err_hi, flag)"
    assert exported(demo, unflagged).count("{<}") == 1


def test_a_repeated_column_keeps_its_symbol_and_its_own_error(demo):
    text = exported(demo, "SELECT 3.0 AS log_ta, 0.1 AS log_ta_err, 4.0 AS log_ta, 0.2 AS log_ta_err")
    assert r"$\log T_a$ & $(\log T_a)'$" in text and r"$3.00{\pm}0.10$ & $4.00{\pm}0.20$" in text


def test_a_wide_table_is_set_in_parts_that_lose_no_column(demo):
    whole, parts = (exported(demo, "FROM plateau_sample", width_cm=width) for width in (30, 10))
    assert whole.count(r"\caption") == 1 < parts.count(r"\caption") == parts.count("SIMULATED00001")
    row, pieces = (re.findall(r"SIMULATED00001 & (.*) \\\\", text) for text in (whole, parts))
    assert row == [" & ".join(pieces)]
    assert "In every row, Sample: simulated." in parts


def test_a_view_has_its_caption_and_every_part_says_which_limit_a_row_has(demo):
    assert "The default calibration of every sample" in exported(demo, "FROM sample_comparison")
    parts = exported(demo, "FROM efron_petrosian", width_cm=8)
    assert parts.count(r"\caption") == parts.count(r"$f_\mathrm{cut}$ &") > 1


def test_the_printed_plane_is_the_fitted_one(demo):
    exact, at = {"a": -0.904, "b": 0.6251, "c0": 18.51}, [3.5, 52, 1]
    wide = "SELECT " + ", ".join(f"{value} AS {name}, {abs(value) / 2} AS {name}_err" for name, value in exact.items())
    rows = ", ".join(f"('{name}', {value}, {abs(value) / 2})" for name, value in exact.items())
    for query in (wide, f"FROM (VALUES {rows}) t(parameter, median, sd)"):
        printed = [float(each) for each in re.findall(r"\$([-\d.]+)\{\\pm", exported(demo, query))]
        assert abs(np.dot(printed, at) - np.dot(list(exact.values()), at)) < 0.05
