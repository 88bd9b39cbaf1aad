import pytest
from hypothesis import given
from hypothesis import strategies as st

from grb_assets.digits import rounded


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        ((0.827, 0.119), ("0.83", ["0.12"], 0)),  # The Particle Data Group's two examples.
        ((0.827, 0.367), ("0.8", ["0.4"], 0)),
        ((0.827, 0.0972), ("0.83", ["0.10"], 0)),
        ((12345.6, 220.0, 1480.0), ("12350", ["220", "1480"], 0)),
        ((3.217e-12, 4.4e-13), ("3.2", ["0.4"], -12)),
        ((-0.001, 0.5), ("0.0", ["0.5"], 0)),
        ((2.1357,), ("2.1357", [], 0)),
        ((2 / 3, None), ("0.6667", [], 0)),
        ((1.5e50, 0.0), ("1.5", [], 50)),
        ((float("inf"), 1.0), ("inf", [], 0)),
    ],
)
def test_known_roundings(numbers, expected):
    assert rounded(*numbers) == expected


@given(st.floats(-100, 100), st.floats(1e-4, 100), st.integers(-60, 60))
def test_rounding_moves_a_value_and_its_error_by_far_less_than_that_error(value, error, power):
    value, error = value * 10.0**power, error * 10.0**power
    digits = rounded(value, error)
    for text, exact in ((digits.value, value), (digits.errors[0], error)):
        assert abs(float(f"{text}e{digits.exponent}") - exact) < error / 7
