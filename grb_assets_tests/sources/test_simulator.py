import numpy as np

from grb_assets.sources import simulator
from grb_assets_tests.helpers import simulated


def test_noise_matches_the_error_bars_and_orbits_leave_gaps():
    pulls, gaps = [], []
    for number in range(30):
        points = simulated(number).detections()
        pulls += list((points.log_flux - simulator.burst(number).log_flux(points.log_time)) / points.log_err)
        gaps.append(np.diff(points.log_time).max())
    assert abs(np.mean(pulls)) < 0.05
    assert 0.95 < np.std(pulls) < 1.05
    assert 0.3 < np.median(gaps) < 1
