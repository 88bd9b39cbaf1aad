"""Each formula against a value that is worked out in another way."""

import astropy.units as u
import numpy as np
import pytest
from astropy.constants import c

from grb_assets.curves.physics import CLOSURES, Magnetar, Measured, injection_index

NO_ERRORS = np.zeros((2, 2))


def test_the_magnetar_has_the_published_scalings():
    # Zhang & Mészáros (2001): 1e15 G and 1 ms give 1e49 erg/s for 2,050 s.
    field, period = Magnetar().field_and_period(49, np.log10(2050), NO_ERRORS)
    assert [field.value, period.value] == pytest.approx([15, -3], abs=0.01)


def test_the_magnetar_gives_back_its_own_spin_down():
    field, spin, radius, inertia = (
        3e14 * (u.erg / u.cm**3) ** 0.5,
        2 * np.pi / (4 * u.ms),
        12 * u.km,
        2e45 * u.g * u.cm**2,
    )
    power = (field**2 * radius**6 * spin**4 / (6 * c**3)).to_value(u.erg / u.s)
    time_s = (3 * c**3 * inertia / (field**2 * radius**6 * spin**2)).to_value(u.s)
    seen = 0.1 * power / (1 - np.cos(np.radians(10)))
    found = Magnetar(0.1, 10, 2e45, 1.2e6).field_and_period(np.log10(seen), np.log10(time_s), NO_ERRORS)
    assert [10**each.value for each in found] == pytest.approx([3e14, 4e-3])


def test_the_magnetars_errors_equal_those_of_draws():
    covariance = np.array([[0.02, -0.012], [-0.012, 0.01]])
    draws = np.random.default_rng(0).multivariate_normal([47, 3.5], covariance, 3000)
    values = [[each.value for each in Magnetar().field_and_period(*draw, NO_ERRORS)] for draw in draws]
    errors = [each.error for each in Magnetar().field_and_period(47, 3.5, covariance)]
    assert errors == pytest.approx(np.std(values, axis=0), rel=0.05)


@pytest.mark.parametrize(
    ("name", "of_soft", "of_hard"),
    [  # In terms of beta, as tables of closure relations give them.
        ("ism_below", lambda b: 3 * b / 2, lambda b: 3 * (2 * b + 3) / 16),
        ("ism_above", lambda b: (3 * b - 1) / 2, lambda b: (3 * b + 5) / 8),
        ("wind_below", lambda b: (3 * b + 1) / 2, lambda b: (2 * b + 9) / 8),
        ("wind_above", lambda b: (3 * b - 1) / 2, lambda b: (b + 3) / 4),
        ("jet_below", lambda b: 2 * b + 1, lambda b: (2 * b + 7) / 4),
        ("jet_above", lambda b: 2 * b, lambda b: (b + 3) / 2),
    ],
)
def test_closure_relations(name, of_soft, of_hard):
    closure, hard_beta = CLOSURES[name], 0.8 if name.endswith("above") else 0.3
    assert [closure.alpha(1.2), closure.alpha(hard_beta)] == pytest.approx([of_soft(1.2), of_hard(hard_beta)])
    spread = of_soft(1.3) - of_soft(1.2)
    assert closure.sigmas(Measured(of_soft(1.2) + 0.5, 0.1), Measured(1.2, 0.1)) == pytest.approx(
        0.5 / np.hypot(0.1, spread)
    )


def test_a_normal_decay_needs_no_injection():
    beta = Measured(1.2, 0.01)
    assert injection_index(Measured(CLOSURES["ism_above"].alpha(1.2), 0), beta).value == pytest.approx(1)
    q, moved = (injection_index(Measured(0.2, 0), Measured(value, 0.01)) for value in (1.2, 1.21))
    assert [q.value, q.error] == pytest.approx([0, abs(moved.value)], abs=1e-4)
