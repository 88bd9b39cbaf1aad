from dataclasses import replace

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from astropy.cosmology import FlatLambdaCDM
from matplotlib.colors import to_hex

import grb_assets
from grb_assets.errors import InputError
from grb_assets.plots import light_curves, previews, style
from grb_assets_tests.helpers import simulated, sql

BURST = "SIMULATED00001"
mpl.use("agg")


@pytest.fixture(autouse=True)
def lake(demo, monkeypatch):
    monkeypatch.setenv("GRB_LAKE", str(demo / "grb_demo"))
    yield demo / "grb_demo"
    plt.close("all")


def lines(axes):
    return {line.get_label(): line for line in axes.lines}


def test_the_curve_shows_what_was_fitted_and_its_residuals(lake):
    query = f"SELECT log_ta, log_fa, alpha, n_points, t_start_s FROM plateau_fits WHERE grb = '{BURST}'"
    ((log_ta, log_fa, alpha, n_points, start_s),) = sql(lake, f"{query} AND model = 'willingale'")
    main, below = map(lines, grb_assets.plot(BURST).axes)
    time_s, flux = main["Fitted"].get_data()
    assert len(time_s) == n_points and main["Cut"].get_xdata().min() < start_s <= time_s.min() * 1.000001
    ratio = time_s / 10**log_ta
    model = 10**log_fa * np.where(ratio < 1, np.exp(alpha * (1 - ratio)), ratio**-alpha)
    np.testing.assert_allclose(below["Fitted"].get_ydata(), np.log10(flux / model), atol=1e-9)
    assert len({to_hex(main[name].get_color()) for name in ("Fitted", "Cut", "Willingale", "Broken power law")}) == 4


@pytest.mark.parametrize(("name", "kind"), [(BURST, "curve"), (BURST, "luminosity"), ("simulated", "plane")])
@pytest.mark.parametrize("own", [{}, {"figure.figsize": (3.5, 3.5), "font.size": 8}])
def test_the_legend_is_inside_the_figure_and_clear_of_the_data(name, kind, own):
    with mpl.rc_context(own):
        (figure := grb_assets.plot(name, kind=kind)).draw_without_rendering()
    box = figure.legends[0].get_window_extent()
    assert figure.bbox.containsx(box.x0) and figure.bbox.containsx(box.x1)
    assert not any(box.overlaps(axes.get_tightbbox()) for axes in figure.axes)


def test_a_users_settings_stand_over_ours_except_in_previews():
    chart = light_curves.chart(simulated(1), {})
    plain = previews.preview(chart)
    own = {"figure.figsize": (4, 3), "font.size": 20, "axes.prop_cycle": mpl.cycler(color=["#111111", "#222222"])}
    with mpl.rc_context(own | {"xtick.direction": "inout", "text.color": "#333333", "savefig.dpi": 50}):
        figure = grb_assets.plot(BURST)
        assert previews.preview(chart) == plain and style.setting("savefig.dpi") == 50
    axes = figure.axes[0]
    assert tuple(figure.get_size_inches()) == (4, 3) and axes.yaxis.label.get_size() == 20
    assert [lines(axes)[name].get_color() for name in ("Willingale", "Fitted")] == ["#222222", "#333333"]
    assert axes.xaxis.get_tick_params()["direction"] == "inout"


def test_given_axes_are_drawn_in_and_no_others_are_made():
    figure, axes = plt.subplots(4)
    assert grb_assets.plot(simulated(1), ax=axes[:2]) is figure
    assert grb_assets.plot(BURST, kind="forecast", ax=axes[2]) is figure
    assert grb_assets.plot("simulated", kind="hubble_diagram", ax=axes[3]) is figure
    assert plt.get_fignums() == [figure.number] and len(figure.axes) == 4 and all(each.lines for each in axes)
    with pytest.raises(InputError, match="takes no ax="):
        grb_assets.plot("simulated", kind="corner", ax=axes[0])


def test_the_luminosity_is_that_of_astropys_distance(lake):
    ((z, index),) = sql(lake, f"SELECT z, xrt_photon_index FROM swift_catalogue WHERE grb = '{BURST}'")
    curve, drawn = grb_assets.read(BURST), lines(grb_assets.plot(BURST, kind="luminosity").axes[0])
    area = 4 * np.pi * FlatLambdaCDM(70, 0.3).luminosity_distance(z).to_value("cm") ** 2
    expected = curve.time_s / (1 + z), curve.flux * area * (1 + z) ** (index - 2)
    np.testing.assert_allclose(drawn["Measured"].get_data(), expected, rtol=1e-3)
    assert np.isnan(drawn["Bursts with a redshift"].get_xdata()).sum() == 29


def test_the_plane_names_the_bursts_that_lie_furthest_from_it(lake):
    names = {text.get_text() for text in grb_assets.plot("simulated", kind="plane").axes[0].texts}
    query = f"SELECT grb FROM plane_residuals ORDER BY abs(residual_sigmas) DESC LIMIT {len(names)}"
    assert len(names) >= 3 and names == {name for (name,) in sql(lake, query)}


def test_a_users_text_is_not_taken_for_mathematics():
    figure = grb_assets.plot(replace(simulated(1), band=r"$\nothing$", unit="$_$"))
    assert style.render(figure)[1:4] == b"PNG" and r"$\nothing$" in figure.axes[0].get_title("left")
