"""What could change a table's meaning is understood, or stops the file."""

import datetime
import gzip
import io

import astropy.units as u
import numpy as np
import openpyxl
import pytest
from astropy.table import Table
from astropy.time import Time

from grb_assets.errors import InputError
from grb_assets.sources import sample_file
from grb_assets.sources.readers import ReadOptions, account, inspect, read_bytes, read_file

ROWS = "".join(f"{time},{flux}e-12,{flux}e-13\n" for time, flux in [(200, 8), (400, 4), (900, 2)])
PLAIN = "time,flux,flux_err\n" + ROWS


def read(text, **options):
    return read_bytes(text.encode() if isinstance(text, str) else text, "file", ReadOptions(**options))


def with_column(name, *cells):
    rows = [*ROWS.splitlines(), "2000,1e-12,1e-13"]
    return f"time,flux,flux_err,{name}\n" + "".join(f"{row},{cells[k % len(cells)]}\n" for k, row in enumerate(rows))


@pytest.mark.parametrize(
    ("comment", "seconds", "factor"),
    [
        ("Time since the trigger is in hours.", 3600, 1),
        ("Column 1: t (ks)", 1e3, 1),
        ("days since burst | flux | error", 86400, 1),
        ("time_unit: min", 60, 1),
        ("units: days, erg/cm2/s", 86400, 1),
        ("Fluxes are in units of 10^-1 erg/cm2/s", 1, 0.1),
        ("flux [W/m2]", 1, 1e3),
        ("Time (10^3 s)", 1e3, 1),
        ("time in units of 1000 s", 1e3, 1),
        ("TIMEUNIT = 'd'", 86400, 1),
        ("Host-subtracted fluxes in W/m2, assuming a photon index of 2", 1, 1e3),
        ("XRT flux data", 1, 1),
        ("Detected in 15-350 keV, with T90 = 30 s", 1, 1),
        ("Jet break time (days): 1.5", 1, 1),
        ("Binned by time: min 20 counts", 1, 1),
        ("Errors include 10 percent for calibration", 1, 1),
        ("Errors are statistical and times relative to the trigger", 1, 1),
        ("Position uncertainty (90%): 2 arcsec", 1, 1),
        ("Exposure times are in ks", 1, 1),
        ("Observed 3 days after the alert; mean flux: 3e-11 erg/cm2/s", 1, 1),
        ("T90 (15-350 keV) = 30 s", 1, 1),
        ("Upper limits have zero errors, and are 3 sigma", 1, 1),
    ],
)
@pytest.mark.parametrize(
    "layout", ["# {}\n" + PLAIN, "# {}\n" + ROWS, PLAIN + "# {}\n"], ids=["above", "bare", "below"]
)
def test_comments(comment, seconds, factor, layout):
    (curve,) = read(layout.format(comment))
    assert [curve.time_s[0], curve.flux[0] / 8e-12, curve.flux_err_lo[0] / 8e-13] == pytest.approx(
        [200 * seconds, factor, factor]
    )
    assert curve.band == "0.3-10keV"


def test_axis_labels():
    labels = "LABEL X Time since burst (days)\nLA Y Flux (2-10 keV) (10\\u-12\\d erg cm\\u-2\\d s\\u-1\\d)\nLOG X ON\n"
    (curve,) = read(f"READ SERR 2\n{labels}0.5 8 0.8\n2 4 0.4\n")
    assert (curve.time_s[0], curve.flux[0], curve.band) == (43200, pytest.approx(8e-12, abs=0), "2-10keV")


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("time,flux,rel_err\n100,2e-11,0.1", 2e-12),
        ("time,flux,err\n100,2e-11,10%", 2e-12),
        ("time,flux,err_pct\n100,2e-11,10", 2e-12),
        ("time,flux,err (dex)\n100,2e-11,0.0434294", 2e-12),
        ("# Errors are in percent\ntime,flux,err\n100,2e-11,10", 2e-12),
        ("# Errors are at 90% confidence\ntime,flux,err\n100,2e-11,3.2897e-12", 2e-12),
        ("time,flux,err (2 sigma)\n100,2e-11,4e-12", 2e-12),
        ("time,flux [1e-12 cgs]\n100,20 ± 2", 2e-12),
        ("time,flux\n100,(2.0+/-0.2)e-11", 2e-12),
        ("time,flux\n100,2.0^{+0.3}_{-0.2} x 10^{-11}", 2e-12),
        ("time,flux,E_flux,e_flux\n100,2e-11,3e-12,2e-12", 2e-12),
    ],
)
def test_errors(text, error):
    (curve,) = read(text)
    assert [curve.flux[0] / 2e-11, curve.flux_err_lo[0] / error] == pytest.approx([1, 1], rel=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        with_column("notes", "", "3 sigma upper limit", "", ""),
        with_column("flux_ul", 0, 1, 0, 0),
        with_column("l_flux", "", "<", "", ""),
        with_column("type", "det", "UL", "det", "det"),
        with_column("status", "not an upper limit", "no detection", "", ""),
        with_column("note", "", "3-sigma UL", "", ""),
        "t mag err\n200 18 0.1\n400 >19.5\n900 20 0.1\n2000 21 0.1",
        PLAIN.replace("4e-13", "4e-13  # non-detection") + "2000,1e-12,1e-13",
        "time,mag,err,limmag\n200,18,0.1,21\n400,,,19.5\n900,20,0.1,21\n2000,21,0.1,22.5",
    ],
)
def test_limits(text):
    assert read(text)[0].is_upper_limit.tolist() == [False, True, False, False]


def test_a_lower_limit_is_no_upper_one():
    (curve,) = read(PLAIN.replace("4e-12", ">4e-12"))
    assert (curve.time_s.tolist(), curve.dropped) == ([200, 900], {"lower limit": 1})


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (with_column("flt", "g", "r"), ["g", "r"]),
        (with_column("range", "0.3-2 keV", "2.0-10 keV"), ["0.3-2keV", "2-10keV"]),
        (with_column("freq,freq_unit", "5,GHz", "5000,MHz", "8,GHz", "8.0,GHz"), ["5GHz", "8GHz"]),
        (with_column("band,nu", "radio,5e9", "radio,8e9"), ["radio 5e9", "radio 8e9"]),
        (with_column("e_min,e_max", "0.5,2", "2,10"), ["0.5-2keV", "2-10keV"]),
        ("time,mag,err\n# R band\n100,18,0.1\n# filter: V\n100,19,0.1", ["R", "V"]),
        (with_column("nu_GHz", 5, 8), ["5", "8"]),
        (with_column("E (keV)", 1, 5), ["1", "5"]),
        (with_column("obs", "UVOT/b", "ztfg"), ["UVOT/b", "ztfg"]),
        ("# 0.5-8 keV flux with photon index 2\n" + PLAIN, ["0.5-8keV"]),
        ("time,Rmag,e_Rmag\n100,18,0.1", ["R"]),
    ],
)
def test_bands(text, labels):
    assert [curve.band for curve in read(text)] == labels


LAYOUTS = {
    # Each holds 80 +- 8 uJy at 1.5 days.
    "Greek in UTF-8": "Epoch,Δt (d),flux (µJy),err\n1,1.5,80,8",
    "a delta beside a date": "Date,Δt (d),flux (uJy),rms (uJy)\n2024 Jan 2.5,1.5,80,8",
    "a day and its hour": "Date,UT,flux (uJy),err\n2024-01-02,12:00:00,80,8",
    "a day and its MJD": "Date,MJD,flux (uJy),err\n2024-01-02,60311.5,80,8",
    "counted epochs": "Epoch,MJD,flux (uJy),err\n1,60311.5,80,8",
    "redback's two times": "time,flux (uJy),err,time (days)\n60311.5,80,8,1.5",
    "numbered columns": "# Column 1: time (d)\n# Column 2: flux error (uJy)\n# Column 3: flux (uJy)\n1.5 8 80",
    "errors in another unit": "# Flux in uJy, errors in mJy\ntime [d],flux,err\n1.5,80,0.008",
    "a spaced sign": "T(d) Flux(uJy)\n1.5 80 +/- 8",
    "IPAC": "|  time|  flux|   err|\n|double|double|double|\n|     d|   uJy|   uJy|\n    1.5     80      8",
    "LaTeX": r"\begin{tabular}{cc} Time (d) & Flux ($\mu$Jy) \\ \cutinhead{VLA} 1.5 & $80\pm8^{a}$ \end{tabular}",
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(text):
    (curve,) = read(text, trigger="2024-01-01")
    assert [*curve.time_s, *curve.time_err_hi, *curve.flux, *curve.flux_err_hi] == pytest.approx([129600, 0, 80, 8])
    assert curve.unit == "uJy"


def test_bounds_in_another_unit_than_their_time():
    (curve,) = read("Tmid (d),Tstart (s),Tstop (s),flux,err\n1,86000,86800,8e-12,8e-13")
    assert [*curve.time_err_lo, *curve.time_err_hi] == pytest.approx([400, 400])


def test_only_the_description_of_the_values_error_gives_its_level():
    table = Table({"time": [200], "flux": [80] * u.uJy, "e_flux": [16] * u.uJy, "e_Gamma": [0.1]})
    table["e_flux"].description, table["e_Gamma"].description = "2 sigma error", "90% uncertainty"
    table.meta["t_units"] = "days"
    table.write(file := io.StringIO(), format="ascii.ecsv")
    assert [(c.time_s[0], c.flux_err_hi[0]) for c in read(file.getvalue())] == [(200 * 86400, 8)]


def test_a_comment_with_two_systems_gives_none():
    assert read("# Magnitudes are AB for r and Vega for J\ntime,mag,err\n200,18,0.1")[0].quantity == "relative_flux"


def test_a_samples_comments_give_units_and_levels():
    header = "grb,z,log_t_rest,log_t_err,log_fx,log_fx_err,log_fpeak,log_fpeak_err,log_k_plateau,log_k_prompt\n"
    rows = "".join(f"06041{k},1.5,0.5,0.2,-14,0.1,-10,0.1,0,0\n" for k in range(8))
    notes = "# Rest-frame times in ks\n# Fluxes in W/m2\n# Errors are 2 sigma\n"
    sample = sample_file.parse((notes + header + rows).encode(), "").sample
    assert [sample.log_t_rest[0], sample.log_t_err[0], sample.log_fx[0]] == pytest.approx([3.5, 0.1, -11])


def test_a_unit_of_an_ignored_column_is_ignored():
    reading = inspect(with_column("integration,integration_unit,ObsID", "5,ks,7", "6,ks,8").encode(), "")
    assert reading.curves[0].time_s[0] == 200
    assert account.one_line(reading).endswith("times taken as s; ignored: integration, integration_unit, ObsID")


STOPPED = {
    # The file, its message, and the columns that settle it.
    "an id": (with_column("id", 1, 2), "'id' may change", "time,flux,flux_err,ignore"),
    "a channel": (with_column("channel", "a", "b"), "name it band", "time,flux,flux_err,ignore"),
    "a censoring flag": (with_column("censored", 0, 1), "name it limit", "time,flux,flux_err,ignore"),
    "a flag": (with_column("flag", 0, 1), "marks rows with '1'", "time,flux,flux_err,ignore"),
    "a factor": (with_column("scale", 1, 10), "'scale' may change", "time,flux,flux_err,ignore"),
    "a missing unit": (with_column("time_unit", "d", ""), "some rows have no unit", "time [s],flux,flux_err,ignore"),
    "two errors": ("time,flux,flux_err,flux_unc\n200,8e-12,8e-13,1e-13", "could both", "time,flux,err,ignore"),
    "a loose unit": ("# All in days\n" + PLAIN, "may give the time unit", "time [s],flux,flux_err"),
    "the rest frame": ("# Rest-frame times\ntime [s],flux,err\n" + ROWS, "rest frame", "time,flux,err"),
    "a frame's column": (with_column("time_frame", "rest"), "observer's frame", "time,flux,err,ignore"),
    "a type of 0 and 1": (with_column("type", 1, 0), "detected if it marks", "time,flux,err,ignore"),
    "a flag of 3": (with_column("ul", 0, 3), "expected yes or no", "time,flux,err,ignore"),
    "an inverse flag": ("# 0 = upper limit\n" + with_column("q", 1, 0), "detected", "time,flux,err,detected"),
    "units alone": ("# [d] [mJy] [mJy]\n" + ROWS, "may give the time unit", "time [s],flux [cgs],err"),
    "logarithms": ("# Times are log10 (s)\n" + PLAIN, "log_NAME", "time [s],flux,err"),
    "a factor in words": ("# flux x 1e12\n" + PLAIN, "may give the value unit", "time,flux [cgs],err"),
    "dt beside a date": ("dt,flux,err,mjd\n200,8e-12,8e-13,60000", "date's error", "time,flux,err,ignore"),
    "a rescaling": ("# Fluxes are multiplied by 10\n" + PLAIN, "may give the value unit", "time,flux [cgs],err"),
    "a contradiction": ("# time in days\ntime [h],flux,err\n" + ROWS, "by a comment", "time [s],flux,err"),
    "unmarked limits": ("# The last row is an upper limit\n" + PLAIN, "speaks of limits", "time,flux,err"),
    "a restart": (PLAIN + "# Second telescope\n" + ROWS.replace("00,", "10,"), "start again", "time,flux,err"),
    "a loose header": ("time flux and its error\n" + ROWS.replace(",", " "), "among one of", "time,flux,err"),
    "a wrong header": ("t,flux [erg/s],mjd\n" + ROWS, "column of errors", "time,flux,err"),
}


@pytest.mark.parametrize(("text", "message", "columns"), STOPPED.values(), ids=STOPPED)
def test_what_is_not_understood_stops_the_file_until_columns_settle_it(text, message, columns):
    with pytest.raises(InputError, match=message):
        read(text)
    (curve,) = read(text, columns=columns)
    assert (curve.time_s[0], curve.flux[0]) == (200, 8e-12)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,flux,err\n0.2,5e-12,5e-13", "too early"),
        ("time,mag,err\n1.5,20,0.1\n4,21,0.1\n30,23,0.2", "too early"),
        ("time,freq,flux [mJy],err\n100,5e9,2,0.1\n200,5e9,1,0.1\n400,5e9,0.5,0.1", "too early"),
        ("time,flux,err\n15,8e-14,8e-15\n360,2e-14,2e-15", "too early"),
        ("t_rest,flux,err\n" + ROWS, "rest frame"),
        ("time [s after the trigger; rest frame],flux,err\n" + ROWS, "rest frame"),
        ('time,flux,err,time_unit\n20,8e-12,8e-13,"d,h"', "got the unit"),
        ("time,flux,err\n100,5e-12,12", "percentages"),
        ("100 10 5e-12\n200 20 3e-12", "another order"),
        ("100 18.2 0.1\n200 19.3 0.1", "look like magnitudes"),
        ("100 4 20 20 0.5 0.6\n300 2 60 60 0.3 0.3\n900 0.5 200 200 0.1 0.1", "Swift's six"),
        ("time,flux [erg/cm2/s],err\n100,50,5", "carry a factor"),
        ("time [d],flux,err\n60400.6,5e-12,5e-13", "--trigger"),
        ("time,flux,err\n2460400.6,5e-12,5e-13\n2460401.6,3e-12,3e-13", "--trigger"),
        ("date,flux,err\n01/02/2024,5e-12,5e-13", "year first"),
        ("JD,flux,err\n400.6,5e-12,5e-13", "neither MJD nor JD"),
        ("READ TERR 1 2\n100 5 -5 2e-11 2e-12", "as the READ commands say"),
        ("READ SERR 2\n100 2e-11 2e-12\nRESCALE X\nsomething else\n200 1e-11 1e-12", "line 4: .*QDP command"),
    ],
)
def test_impossible_readings(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("header", ["col1,col2,col3\n", "V1,V2,V3\n", "0,1,2\n", "Column 1,Column 2,Column 3\n"])
def test_generic_headers_count_as_none(header):
    (curve,) = read(header + ROWS)
    assert (curve.time_s.tolist(), curve.dropped) == ([200, 400, 900], {})


def test_columns_keep_the_files_units_unless_they_give_their_own():
    text = "x (days),y (mJy),dy\n2,5,0.5"
    assert [(c.time_s[0], c.unit) for c in read(text, columns="time,flux,err")] == [(172800, "mJy")]
    for header in ("delay_days,S_mJy,noise", "a,b,c\nd,mJy,mJy"):
        assert [(c.time_s[0], c.unit) for c in read(f"{header}\n2,5,0.5", columns="time,flux,err")] == [(172800, "mJy")]
    assert [(c.time_s[0], c.unit) for c in read(text, columns="time [h],flux [uJy],err")] == [(7200, "uJy")]


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("MJD", lambda time: time.mjd),
        ("JD - 2450000", lambda time: time.jd - 2450000),
        ("Date (UT)", lambda time: time.iso),
        ("time", lambda time: time.isot + "Z"),
        ("date", lambda time: time.strftime("%Y %b %d") + f"{time.mjd % 1:.9f}"[1:]),
    ],
)
def test_dates_against_astropy(name, spell):
    trigger = Time("2006-04-18T03:06:08")
    rows = "".join(f"{spell(trigger + seconds * u.s)},2e-11,2e-12\n" for seconds in (300, 90_000))
    for given in (trigger.isot, str(trigger.mjd)):
        np.testing.assert_allclose(read(f"{name},flux,err\n{rows}", trigger=given)[0].time_s, [300, 90_000], atol=0.01)


def test_a_trigger_on_the_missions_clock():
    assert read("time,rate,err\n500000100,2,0.2", trigger="5e8")[0].time_s.tolist() == [100]


@pytest.mark.parametrize("encode", [lambda t: t.encode("utf-16"), lambda t: gzip.compress(t.encode("cp1252"))])
def test_encodings_and_gzip(encode):
    assert read(encode("time,flux (µJy),err\n100,20,2"))[0].unit == "uJy"


def test_gzip_is_refused_past_the_limit():
    with pytest.raises(InputError, match="unpacks to is past the limit"):
        read(gzip.compress(bytes(100_000_001), 1))


def test_a_deluxetable():
    (curve,) = read(r"""
        \begin{deluxetable}{lccc}
        \tablecaption{Photometry. Magnitudes are in the AB system.\label{tab:phot}}
        \tablehead{\colhead{$\Delta t$} & \colhead{Telescope} & \colhead{Filter} & \colhead{Magnitude} \\
                   \colhead{(days)} & \colhead{} & \colhead{} & \colhead{}}
        \startdata
        0.5 & Big One & $r'$ & $16.40 \pm 0.05$\tablenotemark{a} \\ % a remark
        1.5 & Big One & $r'$ & $18.9^{+0.2}_{-0.1}$ \\
        4.0 & Small & $r'$ & $>21.4$
        \enddata
        \end{deluxetable}""")
    assert (curve.band, curve.unit, curve.is_upper_limit.tolist()) == ("r'", "mJy", [False, False, True])
    np.testing.assert_allclose([curve.time_s, curve.flux], [[43200, 129600, 345600], [1, 0.1, 0.01]], rtol=1e-3)
    assert curve.flux_err_lo[1] == pytest.approx(2 * curve.flux_err_hi[1])


def test_a_workbook_with_a_sheet_for_each_band():
    book = openpyxl.Workbook()
    book.active.append(["Times are in hours"])
    for band in ("R", "V"):
        sheet = book.create_sheet(band)
        for row in [["My photometry"], [], ["time", "flux (mJy)", "error"], [2, 5.0, 0.1], [4, 3.0, 0.2]]:
            sheet.append(row)
        sheet["C4"].number_format = sheet["C5"].number_format = "0%"
    book.save(file := io.BytesIO())
    assert [(c.band, c.time_s[0], c.flux_err_lo[0]) for c in read(file.getvalue())] == [
        ("R", 7200, 0.5),
        ("V", 7200, 0.5),
    ]


def test_a_workbook_with_a_day_and_its_hour():
    book = openpyxl.Workbook()
    book.active.append(["Date", "UT", "mag", "err"])
    book.active.append([datetime.date(2024, 1, 2), datetime.time(12), 19, 0.1])
    book.save(file := io.BytesIO())
    assert read(file.getvalue(), trigger="2024-01-01")[0].time_s.tolist() == [129600]


def test_qdp_against_astropy(data):
    paths = sorted((data / "formats/ukssdc_flux_qdp").iterdir())[::4] + sorted((data / "formats/short_qdp").iterdir())
    for path in paths:
        (curve,) = read_file(path)
        lines = path.read_text().expandtabs(1).splitlines()
        n_tables = 1 + sum(line.startswith("NO") for line in lines)
        tables = [Table.read(lines, format="ascii.qdp", table_id=k, names=["t", "f"]) for k in range(n_tables)]
        rows = np.concatenate([np.column_stack([table[name] for name in table.colnames]) for table in tables])
        time, later, earlier, flux, up, down = rows[np.lexsort((rows[:, 3], rows[:, 0]))].T
        np.testing.assert_array_equal(
            [curve.time_s, curve.time_err_hi, curve.time_err_lo, curve.flux, curve.flux_err_hi, curve.flux_err_lo],
            [time, later, -earlier, flux, up, -down],
        )
