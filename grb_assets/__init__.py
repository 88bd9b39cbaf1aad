"""Swift light-curve reconstruction, plateau fits and the Dainotti relation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grb_assets.api import calibrate, fit, fit_draws, forecast, open_lake, plot, read, read_all, reconstruct

__all__ = ["calibrate", "fit", "fit_draws", "forecast", "open_lake", "plot", "read", "read_all", "reconstruct"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that commands do not pay for what they do not need.
    if name in __all__:
        return getattr(import_module("grb_assets.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
