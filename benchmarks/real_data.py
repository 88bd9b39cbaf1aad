"""Real Swift curves and published tables, from `GRB_TEST_DATA`."""

import ast
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import pandas as pd

from grb_assets.curves.light_curve import LightCurve, Points
from grb_assets.errors import NoResultError
from grb_assets.sources import platinum
from grb_assets.sources.names import identity
from grb_assets.sources.readers import read_file

DATA = Path(os.environ.get("GRB_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
MIRROR = DATA / "mirror"
XRT = "mirror/www.swift.ac.uk/xrt_curves/*/flux.qdp"
ANALYSER = "mirror/saved/burst_analyser/*"
TRIMMED = "plateau_curves/*"


@cache
def light_curves(pattern: str) -> dict[str, LightCurve]:
    """By burst."""
    found = {}
    for path in sorted(DATA.glob(pattern)):
        with suppress(NoResultError):
            (curve,) = read_file(path)
            found[identity(str(curve.name))] = curve
    return found


@cache
def curves(pattern: str) -> dict[str, Points]:
    """Detections by burst."""
    return {name: curve.detections() for name, curve in light_curves(pattern).items()}


def _by_burst(table: pd.DataFrame, column: str) -> pd.DataFrame:
    table = table.set_index(table[column].map(identity))
    return table[~table.index.duplicated()]


def published_fits() -> pd.DataFrame:
    """The Willingale fits of Manchanda et al. (2025)."""
    return _by_burst(pd.read_csv(DATA / "tables/willingale_fits.csv", na_values="-"), "GRB_id")


def platinum_fits() -> pd.DataFrame:
    """The Platinum table, as published."""
    return _by_burst(pd.read_csv(MIRROR / platinum.LOCATION, sep="\t", dtype={"GRBID": str}), "GRBID")


def live_catalogue() -> pd.DataFrame:
    """The XRT live catalogue's breaks, curve types and flares."""
    return _by_burst(pd.read_csv(MIRROR / "saved/xrt_live_catalogue.csv", sep=";"), "GRB")


def catalogued_flares() -> dict[str, list[tuple[float, float]]]:
    """The XRT live catalogue's flares, in seconds."""
    return live_catalogue().Flares.map(ast.literal_eval).to_dict()


def train_bursts() -> set[str]:
    """The gap benchmark's `train` split."""
    table = pd.read_csv(DATA / "gap_benchmark/split.csv")
    return set(table.grb[table.split == "train"].map(identity))
