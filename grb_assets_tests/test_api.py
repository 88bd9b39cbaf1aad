import inspect
import re
import shutil
from typing import Any, get_args

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.table import QTable

import grb_assets
from grb_assets.api.curves import Method
from grb_assets.curves.methods import METHODS
from grb_assets.errors import InputError, NoResultError
from grb_assets.pipeline import settings
from grb_assets_tests.helpers import simulated, sql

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
    with pytest.raises(InputError, match="method: "):
        grb_assets.reconstruct(CURVE, method="pg")
    with pytest.raises(NoResultError, match="got 1"):
        grb_assets.reconstruct([10], [1e-9], 1e-10)
    bands = pd.DataFrame(ARRAYS).assign(band=np.where(CURVE.time_s > 1e3, "R", "V"))
    with pytest.raises(InputError, match="band= among R, V"):
        grb_assets.fit(bands)
    assert grb_assets.read(bands, band="R").time_s.min() > 1e3


@pytest.mark.parametrize(
    ("name", "group"),
    [
        ("read", settings.ReadSettings),
        ("read_all", settings.ReadSettings),
        ("reconstruct", settings.MethodSettings),
        ("fit", settings.FitSettings),
        ("calibrate", settings.CalibrationSettings),
    ],
)
def test_every_setting_of_the_commands_is_a_named_argument(name, group):
    defaults = {key: each.default for key, each in inspect.signature(getattr(grb_assets, name)).parameters.items()}
    for key, field in group.model_fields.items():
        assert defaults[key] == (None if name == "calibrate" else field.default)
    assert set(get_args(Method)) == set(METHODS)


@pytest.mark.parametrize("name", grb_assets.__all__)
def test_every_argument_is_typed_and_documented(name):
    function = getattr(grb_assets, name)
    described = re.findall(r"^ {4}([\w, ]+):", inspect.getdoc(function), re.MULTILINE)
    parameters = inspect.signature(function).parameters
    assert parameters.keys() <= {key for line in described for key in line.split(", ")}
    assert not any(each.kind == each.VAR_KEYWORD or each.annotation is Any for each in parameters.values())


def test_a_burst_of_the_lake_is_read_by_name_and_gives_the_lakes_numbers(demo, tmp_path, monkeypatch):
    lake, name = shutil.copytree(demo / "grb_demo", tmp_path / "lake"), "SIMULATED00001"

    def stored(column, table, condition="true"):
        return np.ravel(sql(lake, f"SELECT {column} FROM {table} WHERE grb = '{name}' AND {condition}"))

    monkeypatch.setenv("GRB_LAKE", str(lake))
    np.testing.assert_array_equal(grb_assets.read(name).flux, stored("flux", "raw_light_curves"))
    np.testing.assert_allclose(grb_assets.reconstruct(name).log_flux, stored("log_flux", "reconstructed_curves"))
    np.testing.assert_allclose(grb_assets.forecast(name).log_flux, stored("log_flux", "forecasts"))
    assert grb_assets.fit(name).log_ta == pytest.approx(stored("log_ta", "plateau_fits", "model = 'willingale'")[0])
    (lake / "overrides.csv").write_text(f"grb,t_start_s\n{name},500\n")
    assert grb_assets.fit(name).t_start_s == pytest.approx(500)
    assert grb_assets.fit(name, window="auto").window_source == "auto"
    with pytest.raises(InputError, match="unknown burst '060418'"):
        grb_assets.read("060418")
