"""The symbols by which a paper knows the lake's columns."""

from typing import NamedTuple


class Symbol(NamedTuple):
    """`tex` is for math mode. `meaning` is for a caption, and is empty for a symbol that the field knows."""

    tex: str
    meaning: str = ""


SYMBOLS = {
    "z": Symbol("z"),
    "z_tentative": Symbol(r"z_\mathrm{tent}", "a tentative or disputed redshift"),
    "t90_s": Symbol("T_{90}"),
    "time_s": Symbol("t", "time since the trigger"),
    "time_rest_s": Symbol("t^*", "time in the rest frame"),
    "t_start_s": Symbol(r"t_\mathrm{start}"),
    "t_end_s": Symbol(r"t_\mathrm{end}"),
    "flux": Symbol("F"),
    "log_flux": Symbol(r"\log F"),
    "luminosity": Symbol("L", "isotropic luminosity"),
    "log_ta": Symbol(r"\log T_a", "end of the plateau"),
    "log_fa": Symbol(r"\log F_a", "flux at the end of the plateau"),
    "alpha": Symbol(r"\alpha", "decay index"),
    "alpha_1": Symbol(r"\alpha_1", "decay index of the plateau"),
    "cov_ta_fa": Symbol(r"C_{TF}", r"covariance of $\log T_a$ and $\log F_a$"),
    "chi2": Symbol(r"\chi^2"),
    "dof": Symbol(r"\nu", "degrees of freedom"),
    "n_points": Symbol("N", "number of points"),
    "n_bursts": Symbol(r"N_\mathrm{GRB}"),
    "p_plateau": Symbol(r"P_\mathrm{plat}", "probability of a plateau"),
    "log_evidence": Symbol(r"\ln \mathcal{B}", "log of the Bayes factor against one power law"),
    "xrt_photon_index": Symbol(r"\Gamma_\mathrm{XRT}", "photon index of the afterglow"),
    "bat_photon_index": Symbol(r"\Gamma_\mathrm{BAT}", "photon index of the peak"),
    "bat_epeak_kev": Symbol(r"E_\mathrm{peak}"),
    "peak_photon_flux": Symbol(r"P_\mathrm{peak}", "1-s peak photon flux"),
    "log_fpeak": Symbol(r"\log F_\mathrm{peak}", "1-s peak flux"),
    "log_t_rest": Symbol(r"\log T^*", "end of the plateau in the rest frame"),
    "log_fx": Symbol(r"\log F_X", "X-ray flux at the end of the plateau"),
    "cov_t_fx": Symbol(r"C_{TF}", r"covariance of $\log T^*$ and $\log F_X$"),
    "log_k_plateau": Symbol(r"\log K_X", "K-correction of the plateau"),
    "log_k_prompt": Symbol(r"\log K_\mathrm{peak}", "K-correction of the peak"),
    "log_lx": Symbol(r"\log L_X", "luminosity at the end of the plateau"),
    "cov_t_lx": Symbol(r"C_{TL}", r"covariance of $\log T^*$ and $\log L_X$"),
    "log_lpeak": Symbol(r"\log L_\mathrm{peak}", "1-s peak luminosity"),
    "log_dl_cm": Symbol(r"\log D_L"),
    "distance_modulus": Symbol(r"\mu", r"distance modulus, whose errors are five times those of $\log D_L$"),
    "log_field": Symbol(r"\log B", "polar field of a magnetar"),
    "log_period": Symbol(r"\log P", "initial period of a magnetar"),
    "beta": Symbol(r"\beta", "spectral index"),
    "injection_index": Symbol("q", "index of energy injection"),
    "residual": Symbol(r"\Delta", r"$\log L_X$ less the plane's"),
    "residual_sigmas": Symbol(r"\Delta / \sigma"),
    "p_value": Symbol("p"),
    "r_hat": Symbol(r"\hat{R}"),
    "p_shuffled": Symbol(r"p_\mathrm{shuf}", "share of shuffles of the redshifts that fit as well"),
    "share_cut": Symbol(r"f_\mathrm{cut}", "share of the bursts under each limit"),
    "lx_log_limit": Symbol(r"\log F_{X,\mathrm{lim}}", "limit of the plateau flux, in cgs units"),
    "lpeak_log_limit": Symbol(r"\log F_\mathrm{peak,lim}", "limit of the peak flux, in cgs units"),
    "t_rest_log_limit": Symbol(r"\log T_{a,\mathrm{lim}}", "limit of the observed end of the plateau, in s"),
    "lx_tau": Symbol(r"\tau(L_X)", r"Kendall's statistic of $L_X$ with no evolution"),
    "k_lx": Symbol(r"k(L_X)", r"$L_X$ evolves as $(1 + z)^k$"),
    "lpeak_tau": Symbol(r"\tau(L_\mathrm{peak})", r"Kendall's statistic of $L_\mathrm{peak}$ with no evolution"),
    "k_lpeak": Symbol(r"k(L_\mathrm{peak})", r"$L_\mathrm{peak}$ evolves as $(1 + z)^k$"),
    "t_rest_tau": Symbol(r"\tau(T^*)", r"Kendall's statistic of $T^*$ with no evolution"),
    "k_t_rest": Symbol(r"k(T^*)", r"$T^*$ evolves as $(1 + z)^k$"),
    "m_b": Symbol("M_B"),
    "a": Symbol("a"),
    "b": Symbol("b"),
    "c0": Symbol("C_0"),
    "k": Symbol("k"),
    "sigma_int": Symbol(r"\sigma_\mathrm{int}"),
    "omega_m": Symbol(r"\Omega_m"),
    "w": Symbol("w"),
}
WORDS = {"grb": "GRB", "sd": "Standard deviation", "crps": "CRPS", "mse": "MSE", "flux_unit": "Unit"}
"""Headings that are neither a symbol nor the column's own words."""
ERROR_STEMS = {"log_t_rest": "log_t", "log_dl_cm": "log_dl", "time_s": "time"}
"""The columns whose errors are named after something shorter."""
