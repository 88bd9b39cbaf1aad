"""Times and brightnesses as an observer types them."""

import math
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grb_assets.errors import InputError

if TYPE_CHECKING:
    from grb_assets.curves.forecasting.outlook import Threshold
    from grb_assets.curves.light_curve import LightCurve

_AMOUNT = re.compile(r"\s*(?P<number>(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(?P<unit>[^\d.,\s].*?)?\s*", re.IGNORECASE)


def _split(typed: str) -> tuple[float, str] | None:
    """A positive number, and the text after it."""
    if not (match := _AMOUNT.fullmatch(typed)):
        return None
    number = float(match["number"])
    return (number, match["unit"] or "") if 0 < number < math.inf else None


def seconds(option: str, typed: str) -> list[float]:
    """Times that are separated by commas. A bare number is in seconds."""
    from grb_assets.sources.readers import units

    times_s = []
    for each in typed.split(",") if typed else ():
        if not (amount := _split(each)) or not (length_s := units.convert(amount[1] or "s", "s")):
            raise InputError(
                f"expected {option} to be times since the trigger in s, ks, min, h, d or yr, such as 11h,1d or 5000, "
                f"got {each!r}"
            )
        times_s.append(amount[0] * length_s)
    return times_s


@dataclass(frozen=True)
class Brightness:
    """The value of `--above`. With no `unit`, it is in each curve's own."""

    value: float
    unit: str

    @classmethod
    def parse(cls, typed: str) -> "Brightness":
        """It raises `InputError` for anything else."""
        from grb_assets.sources.readers import units

        if not (amount := _split(typed)) or (amount[1] and not units.is_measured(amount[1])):
            raise InputError(f"expected --above to be a positive flux, such as 1e-12, 0.01ct/s or 22mag, got {typed!r}")
        return cls(*amount)

    def of(self, curve: "LightCurve") -> "Threshold":
        """It raises `InputError` if the curve measures something else."""
        from grb_assets.curves.forecasting.outlook import Threshold

        if (flux := self._flux(curve)) is None:
            wanted = f"a flux in {curve.unit}" if curve.unit else "a bare number"
            raise InputError(f"--above in {self.unit} cannot be compared with this curve; give {wanted}")
        return Threshold(flux, f"{self.value:g} {self.unit or curve.unit}".strip())

    def _flux(self, curve: "LightCurve") -> float | None:
        from grb_assets.curves.forecasting import outlook
        from grb_assets.curves.forecasting.inputs import FLUX_PER_COUNT
        from grb_assets.curves.light_curve import CGS_FLUX
        from grb_assets.sources.readers import units

        measure = units.measure(self.unit)
        if measure.quantity == "magnitude":
            zero_point = outlook.flux_at_magnitude_zero(curve)
            other_system = "AB" if curve.quantity == "relative_flux" else "VEGA"
            return zero_point * 10 ** (-0.4 * self.value) if zero_point and measure.system != other_system else None
        if factor := units.convert(self.unit or curve.unit, curve.unit):
            return self.value * factor
        # XRT's flux and its count rate are compared as count rates.
        rate_per_typed_unit = {units.COUNT_RATE: 1, CGS_FLUX: 1 / FLUX_PER_COUNT}.get(measure.unit)
        rate_per_own_unit = outlook.count_rate_per_unit(curve)
        if rate_per_typed_unit and rate_per_own_unit and not measure.is_log:
            return self.value * measure.factor * rate_per_typed_unit / rate_per_own_unit
        return None
