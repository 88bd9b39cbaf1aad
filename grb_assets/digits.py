"""How many digits a number deserves in a table."""

import math
from typing import NamedTuple

_PLAIN_RANGE = (1e-3, 1e5)
_TYPED_DIGITS, _USUAL_DIGITS = 6, 4
_LEAST_DECIMALS = {"a": 2, "b": 3, "c0": 2}
"""The plane's errors are correlated, and b multiplies about 52. With fewer digits, the printed plane is another one."""


class Rounded(NamedTuple):
    """A value and its errors as text, all to be multiplied by 10 to the `exponent`."""

    value: str
    errors: list[str]
    exponent: int


def rounded(value: float, *errors: float | None, name: str = "") -> Rounded:
    """To the last digit of the smallest error, which keeps two digits up to 354 and one above (the PDG's rule).

    Without a usable error, a short number such as a redshift stays as it is, and others get four digits.
    `name` is the value's column in the lake.
    """
    if not math.isfinite(value):
        return Rounded(str(value), [], 0)
    known = [abs(error) for error in errors if error is not None and math.isfinite(error)]
    known = known if len(known) == len(errors) and any(known) else []
    size = max([abs(value), *known])
    exponent = 0 if size == 0 or _PLAIN_RANGE[0] <= size < _PLAIN_RANGE[1] else _exponent(size)
    value, *known = (float(f"{each * 10.0**-exponent:.14g}") for each in (value, *known))
    if not known:
        is_short = float(short := f"{value:z.{_TYPED_DIGITS}g}") == value
        return Rounded(short if is_short else _fixed(value, _USUAL_DIGITS - 1 - _exponent(abs(value))), [], exponent)
    smallest = min(filter(None, known))
    leading = smallest / 10.0 ** _exponent(smallest)
    decimals = (1 if leading < 3.55 else 0) - _exponent(smallest)
    if name in _LEAST_DECIMALS:
        decimals = max(decimals, _LEAST_DECIMALS[name] + exponent)
    return Rounded(_fixed(value, decimals), [_fixed(each, decimals) for each in known], exponent)


def _fixed(number: float, decimals: int) -> str:
    return f"{round(number, decimals):z.{max(decimals, 0)}f}"


def _exponent(size: float) -> int:
    return max(int(f"{size:e}".partition("e")[2]), -300)
