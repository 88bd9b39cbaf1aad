import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad

from grb_assets.cosmology.spectra import ERG_PER_KEV, Spectrum
from grb_assets.curves.light_curve import CGS_FLUX, XRT_BAND
from grb_assets.pipeline.calibration import lake_sample
from grb_assets.sources import platinum
from grb_assets.sources.remote import Remote
from grb_assets.sources.swift import catalogue, curves, tables
from grb_assets.sources.swift.redshifts import parse_redshift, redshift


@pytest.fixture(scope="module")
def table(data, tmp_path_factory):
    remote = Remote(tmp_path_factory.mktemp("cache"), str(data / "mirror"))
    assert not tables.fetch(remote)
    files = {name: found for name, table in tables.TABLES.items() if (found := remote.last_good(table.location))}
    return pd.DataFrame(catalogue.build(files | {"list": curves.fetch_list(remote)})).set_index("grb")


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


def bat(z, reference="Someone, GCN Circ. 1", method="ba"):
    return {"z": z, "Method": method, "Uncertainty": "N/A", "Ref.": reference}


@pytest.mark.parametrize(
    ("of_bat", "live", "of_table", "z", "quality", "has_conflict"),
    [
        (bat("2.1", "ApJ 758 46"), "0.44", "0.44 (Keck: emission)", 2.1, "spectroscopic", True),
        (bat("2.1", "ApJ 758 46; *GCN Circ. 1"), "0.44", "0.44 (Keck: emission)", 0.44, "spectroscopic", True),
        (bat("2.1"), "", "0.44 (Keck: emission)", None, "disputed", True),
        ({}, "2.1", "0.44", None, "disputed", True),
        ({}, "2.1", "2.1", 2.1, "unstated", False),
        ({}, "", "2.3", None, "tentative", False),
        (bat("<2.3"), "2.3", "", None, "tentative", False),
        (bat("<2.3"), "3.1", "", None, "disputed", True),
        (bat("<2.3"), "1.1", "", 1.1, "unstated", False),
        (bat("1.4-1.9"), "", "", None, None, False),
        (bat("1.96(?)"), "1.96", "1.96 (GTC: absorption)", None, "tentative", False),
        (bat("0.076 or 0.459"), "0.0763", "", None, "tentative", True),
        (bat("0.82"), "0.82", "0.82 (VLT: tentative)", None, "tentative", False),
        (bat("0.82", "MNRAS 1 2"), "0.82", "0.82 (VLT: tentative)", 0.82, "spectroscopic", False),
        (bat("3.1", method="bp"), "3.1", "", 3.1, "photometric", False),
    ],
)
def test_which_redshift_is_believed(of_bat, live, of_table, z, quality, has_conflict):
    columns, conflicts = redshift(of_bat, {"Redshift": live}, {"Redshift": of_table})
    assert (columns["z"], columns.get("z_quality"), bool(conflicts)) == (z, quality, has_conflict)


def test_real_redshifts(table):
    row = table.loc["GRB060604"]
    assert (row.z, row.z_xrt_catalogue, row.z_method) == (2.1357, 2.68, "he")
    assert "ApJ 758 46" in row.z_reference and "2.68 in xrt_live_catalogue" in row.conflicts
    assert table.loc[["GRB070521", "GRB150101B"]].z.tolist() == [2.0865, 0.1343]
    assert table.loc[["GRB140509A", "GRB070508", "GRB120724A", "GRB130427B", "GRB180620A"]].z.isna().all()
    doubted = table[table.z_bat_list_text.str.contains(r"[<>?]")]
    assert doubted.z.dropna().to_dict() == {"GRB161108A": 1.159}
    assert len(table) == 1585 and len(table.loc["GRB230307A"].target_ids) == 31


def test_real_classes(table):
    assert set(table.loc[["GRB050724", "GRB060614", "GRB070714B", "GRB090510"]].burst_class) == {"short_ee"}
    assert table.loc[["GRB060418", "GRB051221A", "GRB060218"]].burst_class.tolist() == ["long", "short", "ultra_long"]


def test_real_peaks_are_physical(table):
    mean_energy_kev = (10**table.log_fpeak / table.peak_photon_flux / ERG_PER_KEV).dropna()
    assert len(mean_energy_kev) > 1200 and mean_energy_kev.between(15, 150).all()
    # The Swift GRB table has 20.9 and 17.6, but these come from BAT's fits.
    rows = table.loc[["GRB080721", "GRB150403A"]]
    np.testing.assert_allclose(rows.peak_photon_flux, [20.9, 17.6], rtol=0.03)
    assert rows.conflicts.str.contains("flux table").all() and (rows.log_fpeak_err < 0.03).all()
    # In the first BAT's fit is too faint for the fluence, and in the second the table's peak.
    assert table.loc[["GRB131229A", "GRB110503A"]].peak_source.tolist() == ["Swift GRB table", "BAT 1-s CPL fit"]
    disputed = table[table.peak_source == "disputed"]
    assert len(disputed) and disputed.log_fpeak.isna().all() and disputed.conflicts.notna().all()


def test_the_live_catalogues_reply(data):
    reply = (data / "replies/xrt_live_catalogue.txt").read_bytes()
    (row,) = catalogue.build({"list": b"GRB 260104A 1\n", "xrt": reply})
    assert (row["xrt_photon_index"], row["xrt_curve_type"], row["z"]) == (1.8, "One-break", None)
    assert row["xrt_photon_index_err"] == pytest.approx(np.hypot(0.13 / 1.645, 0.1 / 12**0.5))
    (row,) = catalogue.build(
        {"list": b"GRB 110328A 1\n", "xrt": reply.replace(b"Swift J164449.3+573451", b"GRB 110328A")}
    )
    assert row["z"] == 0.354
    assert row["xrt_photon_index_err"] == pytest.approx(np.hypot(0.0494 / 1.645, 0.1 / 12**0.5))


def test_the_sample_takes_only_what_is_settled(table):
    reasons = {
        "GRB050724": "a short burst with extended emission",
        "GRB070508": "only a tentative redshift",
        "GRB060210": "the sources disagree on its peak flux",
        "GRB050803": "1 + z is uncertain by over 10%",
        "GRB180620A": "no measured redshift",
        "GRB060202": "an internal plateau",
    }
    fit = {"model": "willingale", "quantity": "flux", "band": XRT_BAND, "flux_scale": "burst-analyser"}
    fit |= {"status": "ok", "flux_unit": CGS_FLUX, "log_ta": 3, "log_fa": -11, "cov_ta_fa": 0}
    fit |= {"log_ta_err": 0.1, "log_fa_err": 0.1, "verdict": None}
    names = [*reasons, "GRB060604", "GRB150403A"]
    rows = table.assign(xrt_photon_index_err=None).reset_index().astype(object).replace({np.nan: None})
    rows.loc[rows.grb == "GRB060604", "xrt_photon_index_err"] = 0.25
    fits = [fit | {"grb": name, "kind": "internal" if name == "GRB060202" else "normal"} for name in names]
    candidates = lake_sample.Candidates.of(fits, rows.to_dict("records"), lake_sample.Cuts())
    sample, left_out = lake_sample.choose(dict.fromkeys(names, ""), candidates, lake_sample.Cuts())
    assert left_out == reasons
    np.testing.assert_allclose(sample.log_k_plateau_err, [0.25 * np.log10(3.1357), 0.1 * np.log10(3.06)])


def test_peak_fluxes_match_the_platinum_table(table, data):
    sample = platinum.parse((data / "mirror" / platinum.LOCATION).read_bytes())
    misses = abs(table.loc[sample.grb].log_fpeak - sample.log_fpeak)
    assert (misses < 0.002).sum() >= 29 and (misses < 0.2).sum() >= 47


def test_k_corrections():
    assert Spectrum(1.4).log_k(2) == pytest.approx(-0.6 * np.log10(3))

    def energy(low, high):
        return quad(lambda e: e**0.2 * np.exp(-1.2 * e / 90), low, high)[0]

    assert Spectrum(0.8, 90).log_k(2) == pytest.approx(np.log10(energy(5, 50) / energy(15, 150)))
