"""What a burst's figure shows, apart from how it is drawn. Matplotlib draws it for papers, and SVG for the report."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

import numpy as np

from grb_assets.arrays import Floats

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Colour(Enum):
    """The first six are Okabe and Ito's, which colour-blind readers can tell apart."""

    BLUE = "#0072B2"
    RED = "#D55E00"
    GREEN = "#009E73"
    PURPLE = "#CC79A7"
    ORANGE = "#E69F00"
    SKY = "#56B4E9"
    WINE = "#882255"
    OLIVE = "#999933"
    GREY = "#999999"
    INK = "#000000"


SERIES = tuple(Colour)[:-2]


@dataclass(frozen=True)
class Mark:
    """One set of lines, points or areas. NaN breaks a line, and only marks with a `label` are in the legend."""

    kind: Literal["line", "dots", "limits", "star", "band", "spans", "edges"]
    x: Floats
    """Shape (n,). For `spans` it is (n, 2), their starts and ends; like `edges`, they take the panel's whole height."""
    y: Floats | None
    """Shape (n,), or (2, n) for the two sides of a `band`."""
    colour: Colour
    label: str = ""
    weight: float = 1.0
    """A line's width against the usual one, or an area's opacity."""
    dashes: tuple[float, ...] = ()


@dataclass(frozen=True)
class Panel:
    """Marks, from the lowest to the topmost, and their vertical axis."""

    marks: list[Mark]
    label: str
    limits: tuple[float, float]
    is_log: bool = True


@dataclass(frozen=True)
class Chart:
    """One or two panels over a logarithmic axis of time."""

    title: str
    """It may hold a user's own text."""
    main: Panel
    time_limits: tuple[float, float]
    result: str = ""
    residuals: Panel | None = None
    time_label: str = "Time since trigger (s)"


def log_limits(values: Floats, margin_dex: float) -> tuple[float, float]:
    """In half decades, and at least two decades apart, so that every axis has two labels."""
    low, high = np.log10([values.min(), values.max()])
    margin_dex = max(margin_dex, (2.05 - high + low) / 2)
    return 10 ** (np.floor(2 * (low - margin_dex)) / 2), 10 ** (np.ceil(2 * (high + margin_dex)) / 2)


def power_of_ten(exponent: int) -> str:
    """Such as 10⁻¹²."""
    return "10" + str(exponent).translate(_SUPERSCRIPTS)


def broken(*columns: Floats) -> Floats:
    """One line for many short ones, which draws far faster. Each takes one value of every column."""
    return np.column_stack([*columns, np.full(len(columns[0]), np.nan)]).ravel()
