"""Views of the catalogue, as (meaning, query), and the printed values that they show beside ours."""

TABLE_2_METHODS = ("paper", "willingale", "willingale-gp", "bpl", "bpl-gp")
TABLE_2 = {
    "GRB050318": (-14.19, -24.05, -27.68, -23.11, -24.84),
    "GRB050416A": (-23.07, -33.54, -34.04, -22.5, -20.55),
    "GRB050607": (-11.11, -22.79, -19.62, -11.78, -6.18),
    "GRB050712": (-15.78, -24.96, -36.97, -28.48, -31.16),
    "GRB050713A": (-12.5, -14.31, -15.29, -18.89, -17.92),
    "GRB050822": (-10.5, -35.46, -33.14, -14.2, -10.96),
    "GRB050824": (-8.5, -38.45, -37.19, -30.63, -29.54),
    "GRB050826": (-5.88, -15.21, -36.64, -35.02, -10.0),
    "GRB050915B": (-20.0, -34.25, -37.46, -35.02, -12.3),
    "GRB051016A": (-5.8, -28.49, -17.02, -48.27, -36.85),
    "GRB051109A": (-9.23, -58.89, -49.53, -24.17, -18.84),
    "GRB051221A": (-7.77, -58.89, -36.64, -23.82, -27.45),
    "GRB060105": (-22.72, -30.58, -20.31, -34.29, -29.55),
    "GRB060108": (-4.34, -14.1, -28.84, -25.54, -19.39),
    "GRB060109": (-5.85, -45.09, -44.23, -9.85, -1.0),
    "GRB060124": (-13.8, -29.34, -34.36, -16.28, -14.13),
    "GRB060218": (-4.45, -63.0, -65.62, -21.99, -15.08),
    "GRB060306": (-18.1, -28.7, -26.66, -78.27, -79.69),
    "GRB060418": (-6.66, -32.48, -37.74, -57.75, -55.91),
    "GRB060421": (-10.71, -40.58, -20.75, -59.92, -46.22),
}
"""Percent change in the error fraction of log Fa, for each of `TABLE_2_METHODS`."""

TABLE_3 = {
    "GRB050803": (0.013, -23.52),
    "GRB140304A": (0.009, -30.76),
    "GRB140713A": (0.007, -30.0),
    "GRB190607B": (0.0112, -7.96),
    "GRB060206": (0.013, -23.52),
    "GRB141005A": (0.019, -19.83),
    "GRB141221A": (0.0153, -8.92),
    "GRB140709A": (0.006, -45.45),
    "GRB050712": (0.005, -11.83),
    "GRB060219": (0.015, -22.68),
    "GRB060923C": (0.008, -38.67),
    "GRB070129": (0.006, -25.68),
}
"""The error fraction of log Fa after the BiLSTM, and its percent change. GRB 190607B is in no Swift list."""

PAPER_BURSTS = sorted({*TABLE_2, *TABLE_3})

_PRINTED_2 = ", ".join(
    f"('{grb}', '{method}', '{'bpl' if 'bpl' in method else 'willingale'}', {value}::DOUBLE)"
    for grb, values in TABLE_2.items()
    for method, value in zip(TABLE_2_METHODS, values, strict=True)
)
_PRINTED_3 = ", ".join(f"('{grb}', {ef}::DOUBLE, {change}::DOUBLE)" for grb, (ef, change) in TABLE_3.items())
_OURS = (
    "uncertainty_tables u ON rtrim(u.grb, 'A') = rtrim(p.grb, 'A') AND u.parameter = 'log_fa' AND u.band = '0.3-10keV'"
)
_PLANE_COLUMNS = ", ".join(
    f"any_value({column}) FILTER (parameter = '{name}') AS {name}{suffix}"
    for name in ("a", "b", "c0", "sigma_int")
    for column, suffix in (("median", ""), ("sd", "_err"))
)

VIEWS = {
    "sample_comparison": (
        "The default calibration of every sample, side by side.",
        f"""SELECT sample, any_value(n_bursts) AS calibrators, {_PLANE_COLUMNS}, any_value(anchor) AS anchor,
                   any_value(selection) AS selection, any_value(p_value) AS p_shuffled
            FROM posterior_summary LEFT JOIN (FROM calibration_tests WHERE test = 'shuffled_redshifts') USING (sample)
            WHERE analysis = 'default' GROUP BY sample ORDER BY sample""",
    ),
    "luminosity_curves": (
        "The X-ray curves of bursts with a redshift, in the rest frame: isotropic erg/s in 0.3-10 keV. Errors are the "
        "measurements' alone.",
        """SELECT grb, z, time_s / (1 + z) AS time_rest_s, flux * 10 ** log_l_per_flux AS luminosity,
                  flux_err_lo * 10 ** log_l_per_flux AS luminosity_err_lo,
                  flux_err_hi * 10 ** log_l_per_flux AS luminosity_err_hi, is_upper_limit, r.flux_scale
           FROM raw_light_curves r JOIN burst_physics USING (grb)
           WHERE z IS NOT NULL AND band = '0.3-10keV' AND flux_unit = 'erg / (s cm2)'""",
    ),
    "paper_table_2": (
        "Table 2 of Sourav et al. (2023), the percent change in the error fraction of log Fa, beside the lake's. "
        "Ours is NULL for a method that has not been run.",
        f"""SELECT p.grb, p.method, printed_percent_change, percent_change, placebo_percent_change
            FROM (VALUES {_PRINTED_2}) p(grb, method, model, printed_percent_change)
            LEFT JOIN {_OURS} AND u.method = p.method AND u.model = p.model ORDER BY 1, 2""",
    ),
    "paper_table_3": (
        "Table 3 of Sourav et al. (2023), the bursts with bumps, flares or breaks, beside the lake's method `paper`.",
        f"""SELECT p.grb, curve_class, printed_ef, ef_after, printed_percent_change, percent_change,
                   placebo_percent_change
            FROM (VALUES {_PRINTED_3}) p(grb, printed_ef, printed_percent_change)
            LEFT JOIN {_OURS} AND u.method = 'paper' AND u.model = 'willingale'
            LEFT JOIN plateau_fits f ON (f.grb, f.band, f.model) = (u.grb, u.band, u.model) ORDER BY 1""",
    ),
}
