import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.table import QTable

import grb_assets
from grb_assets.errors import InputError, NoResultError
from grb_assets_tests.helpers import simulated

CURVE = simulated(1)
ARRAYS = {"time": CURVE.time_s, "flux": CURVE.flux, "flux_err": CURVE.flux_err_hi}


def test_arrays_frames_and_tables_agree():
    cgs = u.erg / u.s / u.cm**2
    table = QTable(
        {"time": (CURVE.time_s * u.s).to(u.day), "flux": CURVE.flux * cgs, "flux_err": CURVE.flux_err_hi * cgs}
    )
    forms = [
        ARRAYS.values(),
        [list(values[::-1]) for values in ARRAYS.values()],
        [pd.DataFrame(ARRAYS)],
        [table],
        table.columns.values(),
    ]
    curves, fits = ([function(*form) for form in forms] for function in (grb_assets.reconstruct, grb_assets.fit))
    for curve, fit in zip(curves, fits, strict=True):
        np.testing.assert_allclose(curve.log_flux, curves[0].log_flux, atol=1e-5)
        assert fit.log_ta == pytest.approx(fits[0].log_ta)


def test_mistakes_get_plain_errors():
    with pytest.raises(InputError, match="columns of one length"):
        grb_assets.reconstruct([1, 2, 3], [1, 2], [1, 2])
    with pytest.raises(InputError, match="got methd"):
        grb_assets.reconstruct(CURVE, methd="gp")
    with pytest.raises(NoResultError, match="got 1"):
        grb_assets.reconstruct([10], [1e-9], 1e-10)
    bands = pd.DataFrame(ARRAYS).assign(band=np.where(CURVE.time_s > 1e3, "R", "V"))
    with pytest.raises(InputError, match="band= among R, V"):
        grb_assets.fit(bands)
    assert grb_assets.read(bands, band="R").time_s.min() > 1e3
