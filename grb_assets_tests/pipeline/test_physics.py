import astropy.units as u
import numpy as np
import pytest
from astropy.cosmology import FlatLambdaCDM

from grb_assets.sources import simulator
from grb_assets_tests.helpers import make, process, simulated_lake, sql, states

NAMES = [f"SIMULATED{number:05d}" for number in range(12)]
LAKE = {"sample": "lake"}


@pytest.fixture
def env(tmp_path):
    return simulated_lake(tmp_path / "simulated", len(NAMES))


def test_luminosities_against_astropy(env):
    process(env, NAMES[:1], h0=67, omega_m=0.25, efficiency=0.1)
    burst = simulator.burst(0)
    area = 4 * np.pi * FlatLambdaCDM(67, 0.25).luminosity_distance(burst.z).to_value(u.cm) ** 2
    per_flux = area * (1 + burst.z) ** (burst.xrt_photon_index - 2)
    ((log_ta, log_fa, log_fa_err),) = sql(
        env.lake, "SELECT log_ta, log_fa, log_fa_err FROM plateau_fits WHERE model = 'willingale'"
    )
    (found,) = sql(env.lake, "SELECT log_lx, log_lx_err, log_t_rest, log_lpeak, log_period FROM burst_physics")
    log_lx, log_t_rest = log_fa + np.log10(per_flux), log_ta - np.log10(1 + burst.z)
    log_lpeak = burst.log_fpeak + np.log10(area * (1 + burst.z) ** (burst.bat_photon_index - 2))
    period_s = np.sqrt(2 * np.pi**2 * 1e45 / (10 ** (log_lx + log_t_rest) / 0.1))  # All of I Omega^2 / 2 is spent.
    expected = [log_lx, np.hypot(log_fa_err, 0.1 * np.log10(1 + burst.z)), log_t_rest, log_lpeak, np.log10(period_s)]
    assert found == pytest.approx(expected, abs=1e-4)
    (first,) = sql(env.lake, "SELECT time_s, flux FROM raw_light_curves ORDER BY 1 LIMIT 1")
    assert sql(env.lake, "SELECT time_rest_s, luminosity FROM luminosity_curves ORDER BY 1 LIMIT 1") == [
        pytest.approx((first[0] / (1 + burst.z), first[1] * per_flux), rel=1e-4)
    ]


def test_closure_relations_use_the_normal_decay(env):
    process(env, NAMES)
    rows = sql(
        env.lake,
        """SELECT alpha, alpha_err, beta, beta_err, ism_below_sigmas, 'ism_below' IN closure_relations
           FROM burst_physics JOIN curve_segments USING (grb) WHERE phase = 'normal' AND beta > 0.6
           QUALIFY count(*) OVER (PARTITION BY grb) = 1""",
    )
    alpha, alpha_err, beta, beta_err, sigmas, holds = np.transpose(rows)
    np.testing.assert_allclose(sigmas, (alpha - 1.5 * beta) / np.hypot(alpha_err, 1.5 * beta_err))
    assert len(rows) > 6 and holds.tolist() == (abs(sigmas) <= 2).tolist()


def test_verdicts_and_redshifts_by_eye_reach_the_sample(env):
    process(env, NAMES)
    make(env, ["plateau_sample"], **LAKE)
    (env.lake.root / "overrides.csv").write_text(f"grb,verdict,z,z_err\n{NAMES[0]},reject,,\n{NAMES[1]},,0.777,0.05\n")
    assert set(states(env, "plateau_sample").values()) == {"stale"}
    process(env, NAMES)
    make(env, ["plateau_sample"], **LAKE)
    assert sql(env.lake, "SELECT grb, reason FROM sample_exclusions") == [(NAMES[0], "rejected by eye")]
    for table in ("plateau_sample", "burst_physics"):
        assert sql(env.lake, f"SELECT z FROM {table} WHERE grb = '{NAMES[1]}'") == [(0.777,)]
    assert sql(env.lake, f"SELECT log_lx, log_lpeak > 0 FROM burst_physics WHERE grb = '{NAMES[0]}'") == [(None, True)]
    assert not sql(env.lake, f"FROM uncertainty_tables WHERE grb = '{NAMES[0]}'")


def test_the_papers_tables_do_not_depend_on_the_fitter(env):
    tables = []
    for fitter in ("posterior", "least-squares"):
        process(env, NAMES[:3], fitter=fitter, models="sbpl, magnetar")
        tables.append(sql(env.lake, "FROM uncertainty_tables ORDER BY ALL"))
        assert sql(env.lake, "SELECT DISTINCT fitter, model FROM plateau_fits ORDER BY 2") == [
            (fitter, model) for model in ("magnetar", "sbpl", "willingale")
        ]
    assert tables[0] == tables[1] and len(tables[0]) == 18
