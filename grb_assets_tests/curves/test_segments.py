import numpy as np
import pytest

from grb_assets.curves.plateau.phases import segments_of
from grb_assets.curves.plateau.window import Window
from grb_assets_tests.helpers import curve_of

TIMES = np.linspace(1.8, 6.4, 200)


def broken(breaks, alphas):
    hinges = np.maximum(TIMES[:, None] - np.array(breaks, float), 0)
    return -3 - alphas[0] * TIMES - hinges @ np.diff(alphas)


@pytest.mark.parametrize(
    ("breaks", "alphas", "phases"),
    [
        ([], [1.2], ["normal"]),
        ([4.8], [1.1, 2.1], ["normal", "post_jet_break"]),
        ([2.6, 3.9, 5.3], [3.2, 0.3, 1.2, 2.2], ["steep_decay", "plateau", "normal", "post_jet_break"]),
        ([2.1, 2.7, 4.0], [0.6, 4, 0.4, 1.3], ["prompt", "steep_decay", "plateau", "normal"]),
        ([2.5, 4.2, 4.5], [3, 0.1, 7, 1], ["steep_decay", "plateau", "drop", "normal"]),
    ],
)
def test_injected_segments_and_their_phases(breaks, alphas, phases):
    segments, labels = zip(*segments_of(curve_of(TIMES, broken(breaks, alphas)), Window(flares_s=())), strict=True)
    assert list(labels) == phases
    np.testing.assert_allclose([each.start for each in segments[1:]], breaks, atol=0.1)
    assert all(abs(each.alpha - alpha) < 3.5 * each.alpha_err for each, alpha in zip(segments, alphas, strict=True))
    starts = [each.start for each in segments]
    np.testing.assert_allclose(
        [each.log_flux for each in segments], np.interp(starts, TIMES, broken(breaks, alphas)), atol=0.2
    )


def test_a_flare_is_no_segment():
    flare = 0.9 * np.exp(-0.5 * ((TIMES - 3) / 0.04) ** 2)
    assert [phase for _, phase in segments_of(curve_of(TIMES, broken([], [1.2]) + flare), Window())] == ["normal"]


@pytest.mark.parametrize("wiggle_dex", [0, 0.04])
def test_the_slopes_errors_cover(wiggle_dex):
    rng, pulls = np.random.default_rng(0), []
    for seed in range(200):
        wiggle = np.sin(2 * np.pi * TIMES[:, None] / rng.uniform(0.2, 1, 8) + rng.uniform(0, 7, 8)).sum(axis=1) / 2
        curve = curve_of(TIMES, broken([3.9], [0.3, 1.3]) + wiggle_dex * wiggle, error=0.1, seed=seed)
        if len(found := segments_of(curve, Window(flares_s=()))) == 2:
            pulls += [(each.alpha - alpha) / each.alpha_err for (each, _), alpha in zip(found, [0.3, 1.3], strict=True)]
    assert len(pulls) > 300 and 0.6 < np.mean(np.abs(pulls) < 1) < 0.85
