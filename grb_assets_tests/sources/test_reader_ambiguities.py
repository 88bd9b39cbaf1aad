import numpy as np
import pytest

from grb_assets.errors import InputError
from grb_assets.sources.readers import read_bytes
from grb_assets.sources.readers.options import ReadOptions


@pytest.mark.parametrize("cells", ["1.2e-11,0.9e-11", "2e-12,1e-12", "2e-12,-1e-12"])
def test_plus_and_minus_may_hold_bounds_or_errors(cells):
    rows = "".join(f"{time},1e-11,{cells}\n" for time in (1000, 2000, 4000))
    (curve,) = read_bytes(f"time,flux,flux_plus,flux_minus\n{rows}".encode(), "own.csv")
    np.testing.assert_allclose([curve.flux_err_hi, curve.flux_err_lo], [[2e-12] * 3, [1e-12] * 3])


@pytest.mark.parametrize("bands", ["R,,,V,,", "R,,V,B,I,"])
def test_a_filter_that_is_written_once_for_many_rows_is_refused(bands):
    rows = "".join(f"{1000 + k},18.{k},0.1,{band}\n" for k, band in enumerate(bands.split(",")))
    with pytest.raises(InputError, match="write it in every row"):
        read_bytes(f"time [s],mag,mag_err,filter\n{rows}".encode(), "own.csv")


def test_blocks_between_empty_lines_are_one_curve_unless_they_disagree():
    def read(later_times, later_flux):
        blocks = (((100, 200, 300), 1e-11), (later_times, later_flux))
        text = "\n".join("".join(f"{time} {flux} 1e-12\n" for time in times) for times, flux in blocks)
        return read_bytes(f"time flux flux_err\n{text}".encode(), "own.txt")

    for same_curve in (((400, 500, 600), 5e-12), ((70, 80, 90), 2e-11), ((110, 210, 310), 1.05e-11)):
        assert [len(curve.flux) for curve in read(*same_curve)] == [6]
    with pytest.raises(InputError, match="line 6: the times start again"):
        read((110, 210, 310), 2e-11)


ROWS = "time [s],flux,flux_err\n1000,1e-11,1e-12\n2000,5e-12,1e-12\n4000,2e-12,4e-13\n"


@pytest.mark.parametrize(
    "comment",
    [
        "XRT light curve, to go with the R-band data",
        "see the paper for the R band",
        "fades faster than in filter V",
        "no R-band counterpart",
        "V-band data, converted to the R band",
    ],
)
def test_a_filter_that_is_named_in_passing_does_not_become_the_band(comment):
    with pytest.raises(InputError, match="that of other data"):
        read_bytes(f"# {comment}\n{ROWS}".encode(), "own.csv")
    advised = ReadOptions(columns="time [s],flux (0.3-10 keV),flux_err")
    assert read_bytes(f"# {comment}\n{ROWS}".encode(), "own.csv", advised)[0].band == "0.3-10keV"


@pytest.mark.parametrize("comment", ["R-band light curve of the afterglow", "Data in the R band, see the paper", "R"])
def test_a_filter_that_is_stated_becomes_the_band(comment):
    assert read_bytes(f"# {comment}\n{ROWS}".encode(), "own.csv")[0].band == "R"
