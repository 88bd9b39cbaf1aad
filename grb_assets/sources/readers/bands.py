"""Bands as people name them: filters, frequencies and ranges of energy."""

import re

from grb_assets.sources.readers import cells, units

_DECIMAL = r"\d+(?:\.\d+)?"
ENERGY_RANGE = re.compile(rf"(?<![\d.])({_DECIMAL})\s*(?:kev)?\s*(?:-+|to)\s*({_DECIMAL})[\s_]*kev", re.IGNORECASE)
FREQUENCY = re.compile(rf"(?<![\d.-])({_DECIMAL}(?:e\+?\d+)?)[\s_]*([gmt]?hz|kev)\b", re.IGNORECASE)
FILTER = re.compile(
    r"[UBVRIJHKYZubvgrizy]['*]?|[RI]_?[cC]|K_?s|CR|F\d{3}[WMN]|F\d{3}LP|"
    r"(?i:(uvot[ _.-]?)?(uv)?[wm][12]|white|clear|unfiltered|(sdss|ztf|ps1|lsst|uvot|bessell)[ _./:-]*[a-z])"
)
_SPECTRAL = re.compile(rf"({_DECIMAL}(?:[eE]\+?\d+)?)\s*(.*)")


def mentioned(text: str) -> list[str]:
    """The ranges of energy in `text`, or else its frequencies."""
    ranges = [f"{float(low):g}-{float(high):g}keV" for low, high in ENERGY_RANGE.findall(text)]
    return list(dict.fromkeys(ranges or [number + unit for number, unit in FREQUENCY.findall(text)]))


def is_band(cell: str) -> bool:
    """Whether a cell holds nothing but a filter, a frequency or a range of energy."""
    return any(pattern.fullmatch(units.plain(cell)) for pattern in (FILTER, ENERGY_RANGE, FREQUENCY))


def is_monochromatic(band: str) -> bool:
    """Whether a flux in `band` is one at a frequency or a wavelength, and so a flux density."""
    return bool(_SPECTRAL.fullmatch(band)) and not ENERGY_RANGE.search(band) and not re.search(r"\d-\d", band)


def is_radio(band: str) -> bool:
    """Whether `band` is a radio frequency. A bare number is in Hz or in GHz."""
    if not is_monochromatic(band) or not (match := _SPECTRAL.fullmatch(band)):
        return False
    value = float(match[1])
    hertz = units.to_hertz(value, match[2]) if match[2] else value * 1e9 if value < 100 else value
    return hertz is not None and 1e7 < hertz < 1e12


class Speller:
    """Gives each band of one file a single name: the first that it was written with."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def name(self, cell: str, unit: str = "", *, shows_unit: bool = False) -> str:
        """`unit` is that of a bare number. It becomes part of the name if it differs from row to row."""
        text = units.plain(cell)
        if text.lower() in cells.MISSING:
            return ""
        if ENERGY_RANGE.fullmatch(text) or ENERGY_RANGE.fullmatch(text := f"{text}{unit}".strip()):
            return mentioned(text)[0]
        if not (match := _SPECTRAL.fullmatch(text.replace(",", "."))):
            return cell
        hertz = units.to_hertz(float(match[1]), match[2]) if match[2] else float(match[1])
        name = text if shows_unit else cell
        return cell if hertz is None else self._first.setdefault(f"{hertz:.6g}", name)
