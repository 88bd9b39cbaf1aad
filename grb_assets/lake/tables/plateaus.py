"""Tables of plateaus, of a curve's segments, and of the physics that follows from them."""

from grb_assets.lake.schema import Column, Table, flag, integer, measured, real, text
from grb_assets.lake.tables.bursts import BAND, GRB, METHOD, QUANTITY, SCALE, UNIT

_MODEL = text("model", "willingale, bpl (broken power law), sbpl (smoothly broken), magnetar or two-component")
_CLOSURES = {
    f"{medium}_{side}": f"{where}, {side} the cooling frequency"
    for medium, where in {"ism": "in a uniform medium", "wind": "in a wind", "jet": "after a jet break"}.items()
    for side in ("below", "above")
}

TABLES = (
    Table(
        "plateau_fits",
        "Plateau fits to the measured points. Parameters are NULL unless status is ok or doubtful.",
        (
            GRB,
            BAND,
            _MODEL,
            text("status", "ok, in_progress, no_fit, or doubtful for what --window all finds in place of no_fit"),
            text("reason", "Why the status is not ok"),
            *measured("log_ta", "End of the plateau, in the observer's frame", "dex(s)"),
            *measured("log_fa", "Flux at the end of the plateau, in flux_unit"),
            *measured("alpha", "Decay index after the plateau"),
            *measured("alpha_1", "bpl, sbpl and any internal plateau: decay index of the plateau"),
            *measured("rise", "willingale with the rise, and two-component: t_a / Ta"),
            Column(
                "covariance", "DOUBLE[]", "By rows, of log_ta, log_fa, alpha, and any of alpha_1, rise and prompt_*"
            ),
            real("cov_ta_fa", "Covariance of log_ta and log_fa"),
            real("chi2", "Chi-square in log flux, with the measurement errors alone"),
            integer("dof", "Degrees of freedom"),
            integer("n_points", "Detections fitted"),
            real("t_start_s", "Start of the window", "s"),
            real("t_end_s", "End of the window", "s"),
            text("window_source", "auto, all or user"),
            real("steep_alpha", "Decay index of the steep component, where there is one"),
            real("steep_log_flux", "Its log flux at t_start_s"),
            real("joint_log_ta", "log_ta when fitted together with the steep component", "dex(s)"),
            real("joint_log_fa", "log_fa, likewise"),
            real("joint_alpha", "alpha, likewise"),
            flag("has_flares", "Whether the curve has flares anywhere"),
            Column("flare_start_s", "DOUBLE[]", "Starts of the flares, which are not fitted", "s"),
            Column("flare_end_s", "DOUBLE[]", "Their ends", "s"),
            Column("bump_start_s", "DOUBLE[]", "Starts of flares too broad to cut, which are fitted", "s"),
            Column("bump_end_s", "DOUBLE[]", "Their ends", "s"),
            text("curve_class", "good, bump_flare, single_break or double_break"),
            real("plateau_angle_deg", "Slope from the start to the end of the plateau, in log-log", "deg"),
            flag("platinum_a", "The plateau is no steeper than 41 degrees"),
            flag("platinum_b", "Ta is not inside a large gap"),
            flag("platinum_c", "The plateau is not both under 500 s and followed by a gap"),
            flag("platinum_d", "No flare at the start of the plateau or during it"),
            QUANTITY,
            UNIT,
            SCALE,
            integer("n_plateau_points", "Detections fitted before Ta"),
            text("fitter", "posterior or least-squares"),
            real("p_plateau", "posterior: the chance that the curve has a plateau, ended or not"),
            real("log_evidence", "posterior: natural log of the model's evidence over one power law's"),
            text("kind", "normal, or internal for a plateau that ends in a steep drop"),
            text("verdict", "accept or reject, from overrides.csv"),
            real("log_ta_lo", "posterior: 16th percentile of log_ta; if in_progress, its 95% lower limit", "dex(s)"),
            real("log_ta_hi", "posterior: 84th percentile of log_ta", "dex(s)"),
            *(
                real(f"{name}_{end}", f"posterior: {share} percentile of {name}")
                for name in ("log_fa", "alpha")
                for end, share in (("lo", "16th"), ("hi", "84th"))
            ),
            *measured("prompt_log_t", "two-component: end of the prompt emission", "dex(s)"),
            *measured("prompt_log_flux", "two-component: its flux there, before the rise, in flux_unit"),
            *measured("prompt_alpha", "two-component: its decay index"),
            *measured("prompt_rise", "two-component: its t_p / Tp"),
        ),
        per_burst=True,
    ),
    Table(
        "uncertainty_tables",
        "The paper's error fractions before and after reconstruction, beside a placebo that adds no information.",
        (
            GRB,
            BAND,
            METHOD,
            _MODEL,
            text("parameter", "log_ta, log_fa or alpha"),
            real("ef_before", "|error / value| from the measured points"),
            real("ef_after", "The same with reconstructed rows counted as measurements"),
            real("percent_change", "100 (ef_after - ef_before) / ef_before", "%"),
            real("placebo_percent_change", "The same with rows drawn from the fit itself", "%"),
            integer("n_added", "Rows added"),
        ),
        per_burst=True,
    ),
    Table(
        "curve_segments",
        "Each curve, without its flares, as power laws that join at up to five breaks.",
        (
            GRB,
            BAND,
            integer("segment", "From 1, in order of time"),
            real("t_start_s", "Its start", "s"),
            real("t_end_s", "Its end", "s"),
            *measured("alpha", "Decay index, with F = t^-alpha"),
            text("phase", "prompt, steep_decay, rise, plateau, drop, normal or post_jet_break"),
            real("log_flux_start", "Log flux at t_start_s, in the curve's flux_unit"),
        ),
        per_burst=True,
    ),
    Table(
        "burst_physics",
        "What follows from a burst's X-ray curve, redshift and spectrum. A value is NULL if one of those is missing.",
        (
            GRB,
            real("z", "Redshift"),
            text("z_source", "As in swift_catalogue, or overrides"),
            real("log_dl_cm", "Luminosity distance", "dex(cm)"),
            real("log_l_per_flux", "4 pi D_L^2 K, which turns a flux into the rest frame's 0.3-10 keV", "dex(cm2)"),
            *measured("log_lx", "Isotropic luminosity at the end of the plateau", "dex(erg / s)"),
            *measured("log_t_rest", "End of the plateau, in the rest frame", "dex(s)"),
            real("cov_t_lx", "Covariance of log_t_rest and log_lx"),
            *measured("log_lpeak", "Isotropic 1-s peak luminosity, 15-150 keV in the rest frame", "dex(erg / s)"),
            *measured("log_field", "Polar field of a magnetar that would power the plateau", "dex(G)"),
            *measured("log_period", "Its initial period", "dex(s)"),
            *measured("beta", "Spectral index, which is the photon index less 1"),
            *measured("injection_index", "q of an engine with L = t^-q that gives the plateau's slope"),
            Column("closure_relations", "VARCHAR[]", "Those of the next six that hold to 2 sigma"),
            *(
                real(f"{name}_sigmas", f"The decay less that expected {when}, in sigma")
                for name, when in _CLOSURES.items()
            ),
            SCALE,
        ),
        per_burst=True,
    ),
)
