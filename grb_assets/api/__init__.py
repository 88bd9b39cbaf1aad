"""The Python interface, for notebooks. Keyword settings are the command line's options."""

from grb_assets.api.curves import forecast, reconstruct
from grb_assets.api.figures import plot
from grb_assets.api.lakes import open_lake
from grb_assets.api.plateaus import fit, fit_draws
from grb_assets.api.reading import read, read_all
from grb_assets.api.samples import calibrate

__all__ = ["calibrate", "fit", "fit_draws", "forecast", "open_lake", "plot", "read", "read_all", "reconstruct"]
