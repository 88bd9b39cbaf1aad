import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad

from grb_assets.cosmology.spectra import Spectrum
from grb_assets.sources import platinum
from grb_assets.sources.remote import Remote
from grb_assets.sources.swift import catalogue
from grb_assets.sources.swift.redshifts import parse_redshift


@pytest.fixture(scope="module")
def table(data, tmp_path_factory):
    files, problems = catalogue.fetch(Remote(tmp_path_factory.mktemp("cache"), str(data / "mirror")))
    assert not problems
    return pd.DataFrame(catalogue.build(files)).set_index("grb")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2.2 (VLT: absorption)", (2.2, "spectroscopic")),
        ("4.2 (GROND: photometric)|4.04 (VLT: absorption)", (4.04, "spectroscopic")),
        ("1.2 (UVOT), 1.15 (VLT: emission)", (1.15, "spectroscopic")),
        ("~5.1 (Gemini)", (5.1, "tentative")),
        ("possible redshift:|1.5 (VLT: emission)", (1.5, "tentative")),
        (">2.1 (VLT: absorption)|2.14 (BTA)", (2.14, "unstated")),
        *[(text, None) for text in ("", "<3 (GTC)", "Z<2.3", "1.0 < z < 2.7", "~4 or ~6.6", "1.5-2.5 (UVOT)")],
        ("1.2 (VLT: lower limit)", None),
        ("Minimal possible redshift value of z = 0.1", None),
    ],
)
def test_free_text_redshifts(text, expected):
    assert parse_redshift(text) == expected


def test_the_live_catalogue_wins_and_both_are_kept(table):
    row = table.loc["GRB070521"]
    assert (round(row.z, 2), row.z_grb_table, row.z_source) == (2.09, 0.553, "xrt_live_catalogue")
    assert table.loc[["GRB060708", "GRB140509A"]].z.isna().all()
    assert len(table) == 1585 and len(table.loc["GRB230307A"].target_ids) == 31


def test_peak_fluxes_match_the_platinum_table(table, data):
    sample = platinum.parse((data / "mirror" / platinum.LOCATION).read_bytes())
    misses = abs(table.loc[sample.grb].log_fpeak - sample.log_fpeak)
    assert (misses < 0.002).sum() >= 29 and (misses < 0.2).sum() >= 47


def test_k_corrections():
    assert Spectrum(1.4).log_k(2) == pytest.approx(-0.6 * np.log10(3))

    def energy(low, high):
        return quad(lambda e: e**0.2 * np.exp(-1.2 * e / 90), low, high)[0]

    assert Spectrum(0.8, 90).log_k(2) == pytest.approx(np.log10(energy(5, 50) / energy(15, 150)))
