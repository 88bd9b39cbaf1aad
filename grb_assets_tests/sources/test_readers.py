import io
import json
from contextlib import suppress

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from hypothesis import given, settings
from hypothesis import strategies as st

from grb_assets.errors import InputError, NoResultError
from grb_assets.sources.readers import ReadOptions, load, options, read_bytes, read_file

QDP = """ ! Swift/XRT lightcurve of trigger: 1, name: GRB 600102A

READ TERR 1 2
! WT data
!Time\tT_+ve\tT_-ve\tFlux\tFluxpos\tFluxneg
200.5\t2.5\t-1.5\t2.5e-10\t3.5e-11\t-2.5e-11
100.5\t1.5\t-0.5\t4.5e-10\t5.5e-11\t-4.5e-11
NO\tNO\tNO\tNO\tNO
! PC data
900.5\t9.5\t-8.5\t1.5e-11\t2.5e-12\t-1.5e-12
NO\tNO\tNO\tNO\tNO
! PC upper limits
9000.5\t90.5\t-80.5\t1.5e-13\t0\t0
"""
ROWS = "".join(line + "\n" for line in QDP.splitlines() if line[:1].isdigit())
CSV = "time_s,time_err_hi,time_err_lo,flux,flux_err_hi,flux_err_lo\n" + ROWS.replace("\t", ",")
TIME, FLUX, LOWER = [100.5, 200.5, 900.5, 9000.5], [4.5e-10, 2.5e-10, 1.5e-11, 1.5e-13], [4.5e-11, 2.5e-11, 1.5e-12, 0]


def read(text, **options):
    return read_bytes(text.encode() if isinstance(text, str) else text, "file.txt", ReadOptions(**options))


def assert_clean(curves):
    (curve,) = curves
    np.testing.assert_allclose([curve.time_s, curve.flux, curve.flux_err_lo], [TIME, FLUX, LOWER], rtol=1e-12)
    assert (curve.quantity, curve.is_upper_limit.tolist()) == ("flux", [False, False, False, True])


RESAVINGS = {
    "as it is": lambda text: text,
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "decimal commas": lambda text: text.replace(",", ";").replace("\t", ";").replace(".", ","),
    "title rows": lambda text: "My burst of 12 March 2020\nExported by me\n\n" + text,
    "blank rows": lambda text: text.replace("\n", "\n\n"),
    "upper case": str.upper,
    "lower case": str.lower,
    "lone NO": lambda text: text.replace("NO\tNO\tNO\tNO\tNO", "NO"),
    "unsigned errors": lambda text: text.replace("\t-", "\t").replace(",-", ","),
    "spaces": lambda text: text.replace("\t", "   ").replace(",", " , "),
    "trailing cells": lambda text: text.replace("\t", ",").replace("\n", ",,\n"),
    "no last newline": str.rstrip,
    "UTF-16": lambda text: text.encode("utf-16"),
    "Latin-1 comment": lambda text: "# mesuré\n".encode("latin-1") + text.encode(),
}


@pytest.mark.parametrize("text", [QDP, CSV, ROWS], ids=["qdp", "csv", "headerless"])
@pytest.mark.parametrize("resave", RESAVINGS.values(), ids=RESAVINGS)
def test_resavings_give_the_same_curve(text, resave):
    assert_clean(read(resave(text)))


def test_qdp_names_its_burst_modes_and_scale():
    (curve,) = read(QDP)
    assert (curve.name, curve.flux_scale, curve.mode.tolist()) == ("GRB600102A", "xrt", ["WT", "WT", "PC", "PC"])


@pytest.mark.parametrize("suffix", ["ecsv", "fits", "parquet", "votable"])
def test_astropy_formats_with_other_units(suffix, tmp_path):
    cgs = u.erg / u.s / u.cm**2
    flux, error = ((values * cgs).to(u.W / u.m**2) for values in (FLUX, LOWER))
    table = Table({"FLUX": flux, "TIME": (TIME * u.s).to(u.day), "FLUX_ERR": error})
    table.write(tmp_path / "curve", format="ascii.ecsv" if suffix == "ecsv" else suffix)
    assert_clean(read_file(tmp_path / "curve"))


@pytest.mark.parametrize("writer", [pd.DataFrame.to_parquet, pd.DataFrame.to_csv, lambda t: json.dumps(t.to_dict())])
def test_pandas_formats(writer):
    assert_clean(read(writer(pd.read_csv(io.StringIO(CSV)))))


@pytest.mark.parametrize(
    "text",
    [
        "t (ks),Flux (1e-12 erg/cm2/s),err\n0.1,20,2",
        "time,flux,error\nks,1e-12 erg/cm2/s,\n0.1,20,2",
        "# Time [s]   Flux [erg/cm2/s]   Flux_err\n100 2e-11 2e-12",
        "t_start t_stop flux flux_lo flux_hi\n90 110 2e-11 1.8e-11 2.2e-11",
        "log_time,log_flux,log_flux_err\n2,-10.698970004336,0.0434294481903",
        "time,flux,flux_err,NH,N,det,temp,MET\n100,2e-11,2e-12,1,2,3,4,5",
        "time,flux,gamma,err,flux_errp,flux_errm\n100,2e-11,2,0.1,3e-12,2e-12",
        "Time,Flux (0.3-10 keV) [1e-12 erg/cm2/s],err\n100,20,2",
        "Time,Flux [10⁻¹² erg cm⁻² s⁻¹] (0.3-10 keV),err\n100,20,2",
        "time flux err\nks erg cm-2 s-1 erg cm-2 s-1\n0.1 2e-11 2e-12",
        f"Days since burst,flux,err\n{100 / 86400},2e-11,2e-12",
        "time,flux [mJy],flux_err [uJy]\n100,2e-11,2e-9",
        "READ SERR 1 2\n100 5 2e-11 2e-12",
        "7 100 5 -5 2e-11 2e-12 -2e-12",
        "100.0 5 -5 2D-11 2D-12 -2D-12 PC",
    ],
)
def test_other_layouts(text):
    (curve,) = read(text)
    np.testing.assert_allclose([curve.time_s, curve.flux, curve.flux_err_lo], [[100], [2e-11], [2e-12]], rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "no", "yes"), [("upper_limit", 0, 1), ("flag", "ok", "UL"), ("ulim", "", ">"), ("detected", "y", "n")]
)
def test_limit_flags(name, no, yes):
    (curve,) = read(f"time,{name},flux,flux_err\n1,{no},1e-9,1e-10\n2,{yes},1e-9,1e-10")
    assert curve.is_upper_limit.tolist() == [False, True]


@pytest.mark.parametrize(
    "text",
    [
        "Source,time,flux,err\nGRB060418,1,1e-9,1e-10\nGRB 050318,2,1e-9,1e-10",
        "TargetID,time,flux,err\n111529,1,1e-9,1e-10\n205851,2,1e-9,1e-10",
        "# GRB 060418\n1 1e-9 1e-10\n# GRB 050318\n2 1e-9 1e-10",
        "Freq (GHz),time,flux [mJy],err\n5,1,2,0.1\n8,2,2,0.1",
        QDP + QDP.replace("600102A", "600103A"),
    ],
)
def test_bursts_and_bands_never_merge(text):
    assert len(read(text)) == 2


def test_what_is_not_a_measured_flux_is_not_read_as_one():
    assert read("t,flux [erg/cm2/s/Å],err\n1,1e-15,1e-16")[0].quantity == "flux_density"
    assert read("t,flux,err,instrument\n1,1e-7,1e-8,BAT\n90,1e-9,-99,XRT\n99,1e-9,1e-10,XRT")[0].time_s.tolist() == [99]
    with pytest.raises(NoResultError, match="reconstructed, not observed"):
        read("time_s,log_flux,log_flux_err,in_gap\n100,-9,0.1,False")


def test_columns_rename_a_structured_table():
    frame = pd.DataFrame({"x": pd.to_timedelta([100], "s"), "y": [2e-11], "dy": [2e-12]})
    assert read(frame.to_parquet(), columns="time,flux,flux_err")[0].time_s.tolist() == [100]


def test_heasoft_light_curve(tmp_path):
    meta = {"TIMEZERO": 5e8 + 90, "TRIGTIME": 5e8}
    Table({"TIME": [10.0, 20], "RATE": [5.0, 4], "ERROR": [1.0, 1]}, meta=meta).write(tmp_path / "curve.fits")
    (curve,) = read_file(tmp_path / "curve.fits")
    assert (curve.time_s.tolist(), curve.quantity) == ([100, 110], "count_rate")


def test_one_mode_spelled_two_ways_is_not_two_variants():
    assert len(read("t,flux,err,mode\n1,1e-9,1e-10,PC\n2,1e-9,1e-10,pc mode")[0].flux) == 2


def test_one_table_of_many_bursts():
    curves = read("GRB,time,flux,flux_err\n60418,10,1e-9,1e-10\nGRB 130427A,10,1e-8,1e-9\n060418,20,1e-10,1e-11")
    assert [(curve.name, len(curve.flux)) for curve in curves] == [("GRB060418", 2), ("GRB130427A", 1)]


def test_magnitudes_by_band():
    r, v = read("time_sec\tmag\tmag_err\tband\tsystem\n10\t16.4\t0.1\tR\tAB\n20\t20\t0\tR\tAB\n10\t15\t0.1\tV\tVega")
    assert r.flux[0] == pytest.approx((16.4 * u.ABmag).to_value(u.mJy), rel=1e-3)
    assert r.detections().log_err == pytest.approx([0.04])
    assert [(c.band, c.quantity) for c in (r, v)] == [("R", "flux_density"), ("V", "relative_flux")]


def test_every_dropped_row_is_counted():
    (curve,) = read("0 1e-9 1e-10\n-1 1e-9 1e-10\n1 0 1e-10\n2 1e-9 nan\n3 1e-9 1e-10\n3 1e-9 1e-10\n3 2e-9 1e-10")
    assert curve.flux.tolist() == [1e-9, 2e-9]
    assert curve.dropped == {
        "time at or before the trigger": 2,
        "zero or negative flux": 1,
        "missing error": 1,
        "exact copy of an earlier row": 1,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("10 0.5 0.1", "--quantity count_rate"),
        ("10 1 1e-9 1e-10", "line 1: .* --columns"),
        ("10 1e-9 1e-10\n20 1e-9", "line 2: expected 3 columns, got 2"),
        ("10 1e-9 1e-10\n2O 1e-9 1e-10", "line 2: .*'2O'"),
        ("time;flux;err\n1.234;1e-9;1e-10", "line 2: .*ambiguous"),
        ("time\tflux\terr\n1,234\t1.5e-9\t1,5e-10", "line 2: .*ambiguous"),
        ("time,flux,err\n1,1e-9,1e-10\n#DIV/0!,1e-9,1e-10", "line 3: .*DIV"),
        ("time,photon_index,err\n10,2.1,0.1", "expected a time and a flux"),
        ("MJD,flux,err\n59000,1e-9,1e-10", "--trigger"),
        ("time,flux [erg/s],err\n10,1e48,1e47", "got the unit 'erg/s'"),
        ("time,flux,err\n5.1e8,1e-9,1e-10", "mission times"),
        ("time,flux,gamma,err\n10,1e-9,2,0.1", "column of errors"),
        ("time,mag,err\n58000.1,20,0.1\n58000.2,21,0.1\n58003,22,0.1", "look like MJD"),
        ("x,dx,y\n10,1,1e-9", "--columns"),
        ("time,log_flux,flux_err\n10,-9,1e-10", "on the scale of"),
        ("time,flux,err,ul\n10,1e-9,1e-10,perhaps", "line 2: expected yes or no"),
        ("time,flux\n10,1e-9", "column of errors"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary format"),
        (b"PAR1 and nothing more", "damaged"),
    ],
)
def test_messages_name_the_file_and_the_cause(text, message):
    with pytest.raises(InputError, match=f"^file.txt: .*{message}"):
        read(text)


def test_options_settle_what_the_file_cannot():
    assert read("10 0.5 0.1", quantity="count_rate")[0].quantity == "count_rate"
    assert read("10 1 1e-9 1e-10", columns="time,time_err,flux,flux_err")[0].flux.tolist() == [1e-9]
    with pytest.raises(InputError, match="says that it holds count_rate"):
        read("time,rate,err\n10,0.5,0.1", quantity="flux")


def test_limits(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(options.MAX_BYTES + 1)
    with pytest.raises(InputError, match="past the limit of 100 MB"):
        load(tmp_path / "huge")
    with pytest.raises(InputError, match="past the limit of 1,000,000"):
        read(b"1 1 1\n" * (options.MAX_ROWS + 20_000))


def test_the_limit_counts_rows_and_not_lines(monkeypatch):
    for module in ("options", "formats"):
        monkeypatch.setattr(f"grb_assets.sources.readers.{module}.MAX_ROWS", 3)
    table = "# a comment\ntime,flux,flux_err\n" + "".join(f"{t},1e-9,1e-10\n" for t in (10, 20, 30))
    assert len(read_bytes(table.encode(), "")[0].flux) == 3
    with pytest.raises(InputError, match="4 rows are past the limit of 3"):
        read_bytes(f"{table}40,1e-9,1e-10\n".encode(), "")


PIECES = [*QDP.split(), *'\n\n\n\t\t ,;|"#!', "time", "flux", "err", "mag", "grb", "nan", "1e999", "xrtpcflux", "[d]"]


@settings(max_examples=1500)
@given(
    st.sampled_from([QDP, CSV, ROWS, ""]),
    st.lists(
        st.tuples(st.integers(0, 400), st.integers(0, 12), st.sampled_from(PIECES) | st.text(max_size=3)), max_size=8
    ),
)
def test_damaged_files_give_valid_curves_or_a_plain_error(text, edits):
    for at, cut, piece in edits:
        text = text[:at] + piece + text[at + cut :]
    with suppress(InputError, NoResultError):
        for curve in read(text):
            assert np.all(np.diff(curve.time_s) >= 0)
            assert np.isfinite(list(vars(curve.detections()).values())).all()


EXPECTED = {
    "burst_analyser_density": {"flux_density"},
    "redback_flux_density": {"flux_density"},
    "headerless_count_rate": {"count_rate"},
    "swifttools_rate_json": {"count_rate"},
    "optical_grblc": {"flux_density", "relative_flux"},
    "ukssdc_GRB251013C": {"flux", "count_rate"},
}


def test_every_real_format(data):
    for folder in (data / "formats").iterdir():
        options = ReadOptions(quantity="count_rate" if folder.name.startswith("headerless") else None)
        curves = [curve for path in folder.rglob("*") if path.is_file() for curve in read_file(path, options)]
        assert {curve.quantity for curve in curves} == EXPECTED.get(folder.name, {"flux"}), folder
    table, raw = (read_file(data / f"formats/redback_flux/GRB070809{end}.csv")[0] for end in ("", "_rawSwiftData"))
    np.testing.assert_allclose(table.flux, raw.flux)


def test_every_row_of_the_real_curves_is_read_or_counted(data):
    for path in [*(data / "mirror/saved/burst_analyser").iterdir(), *(data / "plateau_curves").iterdir()]:
        if rows := sum(line[:1] in set("-0123456789") for line in path.read_text().splitlines()):
            (curve,) = read_file(path)
            assert (curve.quantity, len(curve.flux) + sum(curve.dropped.values())) == ("flux", rows), path
