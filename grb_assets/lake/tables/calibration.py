"""Tables of supernovae, distances and posteriors."""

from grb_assets.lake.schema import Table, flag, integer, measured, real, text
from grb_assets.lake.tables.bursts import GRB, LOG_FLUX_UNIT, WEIGHTS

_SAMPLE = text("sample", "platinum, lake, simulated, or the name of another sample")
_NETWORK = text("network", "ensemble, paper, gp or lcdm")
_ANALYSIS = text("analysis", "default, default_2d, uncorrected, paper, paper_2d, evolution, or grid_...")
_ANCHOR = text("anchor", "pantheon, pantheon-desi, union3 or chronometers; NULL is pantheon")
_Z = real("z", "Redshift")
_M_B = real("m_b", "Absolute magnitude of the supernovae", "mag")
_DISTANCE = (
    real("log_dl_cm", "log of the luminosity distance", "dex(cm)"),
    real("log_dl_err", "1-sigma error of log_dl_cm", "dex"),
)
_PLANE = (
    real("a", "Slope with log T*"),
    real("b", "Slope with log L_peak"),
    real("c0", "Intercept"),
    real("sigma_int", "Intrinsic scatter", "dex"),
)
_DRAW = (integer("walker", "emcee walker"), integer("step", "Step after the warm-up"), real("log_prob", "ln posterior"))
_SUMMARY = (
    text("parameter", "Name, as in the chain's columns"),
    real("median", "Posterior median"),
    real("sd", "Posterior standard deviation"),
    real("q16", "16th percentile"),
    real("q84", "84th percentile"),
    flag("at_bound", "Whether the posterior piles up on a bound of its prior"),
    integer("n_steps", "Length of the chain"),
    real("autocorrelation", "Integrated autocorrelation time, in steps"),
    real("effective_samples", "Effective number of independent draws"),
    flag("converged", "Over 50 autocorrelation times and 2,000 effective samples, and R-hat under 1.05"),
    integer("n_bursts", "Bursts used"),
)
_R_HAT = real("r_hat", "Rank-normalised R-hat, between the chain's halves and an independent start")
_COSMOLOGY = (
    _SAMPLE,
    text("model", "lcdm or wcdm, both flat"),
    text("data", "supernovae (which is the anchor), bursts or both"),
)

TABLES = (
    Table(
        "pantheon_plus",
        "Pantheon+ light curves with z > 0.01. Their full covariance is stored beside the table. "
        "They stand once for each m_b that a sample uses.",
        (integer("row", "Row of the covariance matrix"), text("name", "Supernova"), _Z, *_DISTANCE, _M_B),
    ),
    Table(
        "distance_network",
        "Reconstructions of D_L(z) from an anchor, one for each set of settings that a sample uses.",
        (
            _NETWORK,
            integer("members", "Realisations"),
            real("chi2", "Chi-square of their mean, with the full covariance"),
            real("z_min", "Lowest redshift of the anchor"),
            real("z_max", "Its highest"),
            *WEIGHTS,
            _M_B,
            integer("seed", "Seed of the training"),
            _ANCHOR,
        ),
    ),
    Table(
        "plateau_sample",
        "The bursts of each calibration sample.",
        (
            _SAMPLE,
            GRB,
            _Z,
            real("log_t_rest", "End of the plateau, in the rest frame", "dex(s)"),
            real("log_t_err", "1-sigma error of log_t_rest", "dex"),
            *measured("log_fx", "X-ray flux at the end of the plateau", LOG_FLUX_UNIT),
            real("cov_t_fx", "Covariance of log_t_rest and log_fx; 0 where unknown"),
            *measured("log_k_plateau", "K-correction of the plateau", "dex"),
            *measured("log_fpeak", "1-s peak flux of the prompt emission", LOG_FLUX_UNIT),
            *measured("log_k_prompt", "K-correction of the peak", "dex"),
        ),
    ),
    Table(
        "sample_exclusions",
        "The bursts of the lake, or of a table, that are not in a sample.",
        (_SAMPLE, GRB, text("reason", "Why the burst is left out")),
        beside="plateau_sample",
    ),
    Table(
        "reconstructed_distances",
        "D_L at each sample's redshifts.",
        (
            _SAMPLE,
            _NETWORK,
            GRB,
            _Z,
            *_DISTANCE,
            flag("is_extrapolated", "Whether z lies outside the anchor"),
            real("supernova_err", "paper: its error output, which is that of one supernova", "dex"),
        ),
    ),
    Table(
        "distance_covariance",
        "Covariance of log D_L between each two bursts (Mukherjee et al. 2024, Eq. 10).",
        (
            _SAMPLE,
            _NETWORK,
            text("grb_i", "One burst"),
            text("grb_j", "The other"),
            real("covariance", "Covariance of their log D_L", "dex2"),
        ),
    ),
    Table(
        "mcmc_posteriors",
        "Chains of the Dainotti relation, thinned by their autocorrelation time.",
        (_SAMPLE, _ANALYSIS, *_DRAW, *_PLANE, real("k", "Evolution: L_X grows as (1 + z)^k")),
    ),
    Table(
        "posterior_summary",
        "The Dainotti relation's parameters, by analysis.",
        (
            _SAMPLE,
            _ANALYSIS,
            *_SUMMARY,
            _NETWORK,
            text("sigma_unit", "What sigma_int is a scatter in: log L_X or log D_L"),
            integer("dimensions", "2 or 3"),
            text("likelihood", "luminosity (Gaussian in log L_X) or distance (the paper's)"),
            flag("burst_errors", "Whether the bursts' quantities are nuisance parameters"),
            text("prior", "wide, flat or gaussian"),
            integer("prior_width", "Of flat and gaussian, in sd of the plane's fit"),
            _R_HAT,
            _ANCHOR,
            text("selection", "What is allowed for: measured or flux limit; or else unknown, or ignored"),
        ),
    ),
    Table(
        "selection_function",
        "The chance that a plateau gets into a sample. A sample whose selection is unknown has no rows.",
        (
            _SAMPLE,
            real("log_ta", "True end of the plateau, in the observer's frame", "dex(s)"),
            real("log_fa", "True flux there", LOG_FLUX_UNIT),
            real("probability", "Measured for log_ta + log_fa from -9.8 to -5.3, and level beyond"),
        ),
    ),
    Table(
        "plane_residuals",
        "Each burst about the default plane, at the anchor's distance.",
        (
            _SAMPLE,
            GRB,
            _Z,
            real("log_lx", "Luminosity at the end of the plateau", "dex(erg / s)"),
            real("log_lpeak", "1-s peak luminosity", "dex(erg / s)"),
            real("log_t_rest", "End of the plateau, in the rest frame", "dex(s)"),
            real("residual", "log_lx less the plane's", "dex"),
            real("residual_sigmas", "The same, over the intrinsic scatter and the burst's own errors"),
            flag("is_calibrator", "Whether the burst took part in the calibration"),
        ),
    ),
    Table(
        "calibration_tests",
        "Tests of each sample's default calibration. The methods page gives each one's statistic.",
        (
            _SAMPLE,
            text("test", "Such as selection or shuffled_redshifts"),
            real("statistic", "The test's own"),
            real("p_value", "Where it has one"),
            flag("is_warning", "Whether the result should not be quoted without it"),
            text("verdict", "In one sentence"),
        ),
    ),
    Table(
        "efron_petrosian",
        "Evolution with redshift by Efron and Petrosian's test under several limits, and the de-evolved plane.",
        (
            _SAMPLE,
            real("share_cut", "Share of the bursts under each limit"),
            *(
                column
                for name, limited in {"lx": "plateau flux", "lpeak": "peak flux", "t_rest": "observed Ta"}.items()
                for column in (
                    real(f"{name}_log_limit", f"Limit of the {limited}, in cgs units"),
                    real(f"{name}_tau", f"Kendall's tau of {name} with no evolution, in sigma"),
                    *measured(f"k_{name}", f"{name} goes as (1 + z) to this power"),
                )
            ),
            *_PLANE,
            real("a_err", "1-sigma error of a, at fixed indices"),
            real("b_err", "Likewise of b"),
        ),
        beside="calibration_tests",
    ),
    Table(
        "hubble_diagram",
        "Each burst's distance from the default calibration.",
        (
            _SAMPLE,
            GRB,
            _Z,
            real("log_dl_cm", "Median log luminosity distance", "dex(cm)"),
            real("log_dl_err_lo", "Down to the 16th percentile", "dex"),
            real("log_dl_err_hi", "Up to the 84th percentile", "dex"),
            real("distance_modulus", "Of the median", "mag"),
            flag("is_calibrator", "Whether the burst took part in the calibration"),
        ),
    ),
    Table(
        "cosmology_posteriors",
        "Chains of cosmology and the plane, fitted together with H0 = 70 and without the distance network.",
        (*_COSMOLOGY, *_DRAW, real("omega_m", "Matter density"), real("w", "Dark energy's equation of state"), *_PLANE),
    ),
    Table(
        "cosmology_summary", "Cosmological parameters, by model and data.", (*_COSMOLOGY, *_SUMMARY, _R_HAT, _ANCHOR)
    ),
)
