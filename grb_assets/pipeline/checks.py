"""Data-quality checks, each a query that gives one line for everything that is wrong."""

from dataclasses import dataclass

from grb_assets.lake import database
from grb_assets.lake.store import Lake


@dataclass(frozen=True)
class Check:
    """An error fails its command; anything else is a warning."""

    name: str
    asset: str
    meaning: str
    query: str
    is_error: bool = False

    def findings(self, lake: Lake, sample: str | None = None) -> list[str]:
        """What is wrong. Checks of a calibration take the sample's name."""
        with database.connect(lake) as connection:
            return [line for (line,) in connection.execute(self.query, [sample] if sample else []).fetchall()]


CALIBRATION = (
    Check(
        "chains_converged",
        "mcmc_posteriors",
        "Every chain is longer than 50 autocorrelation times and has 2,000 effective samples.",
        """SELECT DISTINCT analysis || ' has not converged; raise --max-steps' FROM posterior_summary
           WHERE sample = $1 AND NOT converged ORDER BY 1""",
        is_error=True,
    ),
    Check(
        "cosmology_chains_converged",
        "cosmology_posteriors",
        "The same holds for the chains of cosmology.",
        """SELECT DISTINCT format('{} from {} has not converged; raise --max-steps', model, data)
           FROM cosmology_summary WHERE sample = $1 AND NOT converged ORDER BY 1""",
        is_error=True,
    ),
    Check(
        "posteriors_clear_of_bounds",
        "posterior_summary",
        "No posterior piles up on a bound of its wide prior.",
        """SELECT format('in {}, {} piles up on a bound of its prior', analysis, parameter) FROM posterior_summary
           WHERE sample = $1 AND at_bound AND prior = 'wide' ORDER BY 1""",
    ),
    Check(
        "redshifts_match_catalogue",
        "plateau_sample",
        "No redshift differs from swift_catalogue's by over 3% in 1 + z.",
        """SELECT format('{} has z = {} in the sample and {} in swift_catalogue', s.grb, s.z, c.z)
           FROM plateau_sample s JOIN swift_catalogue c ON rtrim(s.grb, 'A') = rtrim(c.grb, 'A')
           WHERE sample = $1 AND abs(s.z - c.z) > 0.03 * (1 + c.z)
           UNION ALL SELECT 'redshifts are unchecked, since the lake has no swift_catalogue'
           WHERE NOT EXISTS (FROM swift_catalogue) ORDER BY 1""",
    ),
    Check(
        "network_matches_gaussian_process",
        "reconstructed_distances",
        "Inside the supernovae's redshifts, each network is within 2 sigma of the Gaussian process.",
        """SELECT format('{} differs from gp at z = {}', n.network, n.z)
           FROM reconstructed_distances n JOIN reconstructed_distances g USING (sample, grb)
           WHERE sample = $1 AND g.network = 'gp' AND n.network IN ('ensemble', 'paper') AND NOT n.is_extrapolated
           AND abs(n.log_dl_cm - g.log_dl_cm) > 2 * sqrt(n.log_dl_err ** 2 + g.log_dl_err ** 2) ORDER BY 1""",
    ),
)

BURSTS = (
    Check(
        "no_burst_failed",
        "burst_status",
        "No burst's last run failed.",
        "SELECT grb || ': ' || reason FROM burst_status WHERE status = 'failed' ORDER BY 1",
        is_error=True,
    ),
    Check(
        "reconstructions_are_finite",
        "burst_status",
        "Every reconstructed row has a finite flux and band.",
        """SELECT DISTINCT grb || ', ' || method FROM reconstructed_curves
           WHERE NOT coalesce(isfinite(log_flux) AND isfinite(log_flux_err), false) ORDER BY 1""",
        is_error=True,
    ),
    Check(
        "one_flux_scale",
        "burst_status",
        "All X-ray fluxes are on one scale, so that their plateaus can be compared.",
        """SELECT format('{} bursts are on the scale {}', count(DISTINCT grb), flux_scale) FROM raw_light_curves
           WHERE quantity = 'flux' GROUP BY flux_scale QUALIFY count(*) OVER () > 1 ORDER BY 1""",
    ),
    Check(
        "plateau_fits_are_good",
        "burst_status",
        "No Willingale fit has a reduced chi-square over 5.",
        """SELECT format('{} has a reduced chi-square of {:.1f}', grb, chi2 / dof) FROM plateau_fits
           WHERE model = 'willingale' AND chi2 > 5 * dof ORDER BY chi2 / dof DESC""",
    ),
)
