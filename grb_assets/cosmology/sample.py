"""A sample of plateaus, and the Dainotti relation's luminosities."""

from dataclasses import dataclass

import numpy as np

from grb_assets.arrays import Floats, Ints, Mask, Strings

LOG_4PI = float(np.log10(4 * np.pi))


@dataclass(frozen=True, kw_only=True)
class PlateauSample:
    """Arrays of shape (n,). Fluxes are in erg/cm2/s, times in seconds, and errors 1 sigma in dex."""

    grb: Strings
    z: Floats
    log_t_rest: Floats
    log_t_err: Floats
    log_fx: Floats
    log_fx_err: Floats
    cov_t_fx: Floats
    log_k_plateau: Floats
    log_k_plateau_err: Floats
    log_fpeak: Floats
    log_fpeak_err: Floats
    log_k_prompt: Floats
    log_k_prompt_err: Floats

    def __len__(self) -> int:
        return len(self.z)

    def __getitem__(self, rows: Mask | Ints) -> "PlateauSample":
        return PlateauSample(**{name: column[rows] for name, column in vars(self).items()})

    def log_luminosities(self, log_dl_cm: Floats) -> tuple[Floats, Floats]:
        """log L_X and log L_peak in erg/s (Mukherjee et al. 2024, Eq. 4), for distances (..., n)."""
        area = LOG_4PI + 2 * log_dl_cm
        return area + self.log_fx + self.log_k_plateau, area + self.log_fpeak + self.log_k_prompt

    def residual_variance(self, a: Floats, b: Floats) -> Floats:
        """What the bursts' own errors add to `log L_X - a log T* - b log L_peak`; `a` and `b` broadcast."""
        plateau = self.log_fx_err**2 + self.log_k_plateau_err**2
        prompt = self.log_fpeak_err**2 + self.log_k_prompt_err**2
        return plateau + a * a * self.log_t_err**2 - 2 * a * self.cov_t_fx + b * b * prompt
