import numpy as np
import pandas as pd

from grb_assets.sources import platinum
from grb_assets.sources.anchors import pantheon


def test_pantheon_is_lossless(data):
    table, matrix = pantheon.release()
    original = np.loadtxt(data / "pantheon_plus/Pantheon+SH0ES_STAT+SYS.cov.gz", skiprows=1)
    assert np.array_equal(matrix.ravel(), original)
    rows = np.genfromtxt(data / "pantheon_plus/Pantheon+SH0ES.dat", names=True, usecols=("zHD", "m_b_corr"))
    assert np.array_equal(table["m_b_corr"].to_numpy(), rows["m_b_corr"])


def test_hubble_flow_sample():
    supernovae = pantheon.supernovae()
    assert len(supernovae.z) == 1590
    assert np.array_equal(supernovae.covariance, supernovae.covariance.T)
    np.testing.assert_allclose(pantheon.supernovae(-19.25).log_dl_cm, supernovae.log_dl_cm - 0.02)


def test_platinum_matches_the_tidy_table(data):
    sample = platinum.parse((data / "mirror" / platinum.LOCATION).read_bytes())
    tidy = pd.read_csv(data / "tables/platinum_tidy.csv", dtype={"grb": str}).rename(columns=str.lower)
    assert sample.grb.tolist() == ("GRB" + tidy.grb).tolist()
    for name in vars(sample).keys() - {"grb", "cov_t_fx"}:
        np.testing.assert_allclose(getattr(sample, name), tidy[name], atol=2e-5, err_msg=name)
