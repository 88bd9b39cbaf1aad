"""Reconstruction methods: one module each, behind one interface."""

from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Protocol

from grb_assets.arrays import Floats, Weights
from grb_assets.curves.light_curve import LightCurve, Points
from grb_assets.curves.plateau.window import Window
from grb_assets.curves.reconstruction import Reconstruction, SymlogBatches, time_grid
from grb_assets.errors import InputError


@dataclass(frozen=True)
class Options:
    """What a method may be told. `METHODS` says which of these each one reads."""

    seed: int = 0
    repeats: int = 5
    epochs: int = 100
    patience: int = 5
    noise_level: float = 0.1
    population: Weights | None = None
    """Population BiLSTM weights; None takes those that ship."""
    window: Window = field(default_factory=Window)
    is_x_ray: bool = True

    def for_curve(self, curve: LightCurve) -> "Options":
        """With what the curve says of itself. One that names no band is of X-rays, unless it is a flux density."""
        is_unnamed = curve.band == "unknown" and curve.quantity in ("flux", "count_rate")
        return replace(self, is_x_ray=is_unnamed or "keV" in curve.band)


class Method(Protocol):
    """The three stages, which are the assets `symlog_batches`, `bilstm_models` and `reconstructed_curves`."""

    def prepare(self, points: Points, options: Options) -> SymlogBatches:
        """The rows that the method learns from."""

    def train(self, points: Points, batches: SymlogBatches, options: Options) -> Weights:
        """This burst's model."""

    def predict(
        self, points: Points, batches: SymlogBatches, model: Weights, log_time: Floats, options: Options
    ) -> tuple[Floats, Floats]:
        """The log flux and its 1-sigma band at `log_time`."""


@dataclass(frozen=True)
class MethodSpec:
    """Where a method lives. It is imported on first use, since TensorFlow and PyTorch take seconds."""

    target: str
    version: str
    """Raised whenever the method's numbers change, which makes stored results stale."""
    settings: tuple[str, ...] = ()
    """The fields of `Options` that affect it, besides these two."""
    uses_population: bool = False
    fits_a_plateau: bool = False


METHODS = {
    "bilstm": MethodSpec("bilstm", "1", uses_population=True),
    "paper": MethodSpec("paper", "1", ("seed", "repeats", "epochs", "patience")),
    "gp": MethodSpec("gp", "1"),
    "linear": MethodSpec("linear", "1"),
    **{
        name: MethodSpec(f"fills:{name.upper().replace('-', '_')}", "1", ("seed", "noise_level"), fits_a_plateau=True)
        for name in ("willingale", "bpl", "willingale-gp", "bpl-gp")
    },
}


def spec(name: str) -> MethodSpec:
    """What is known of a method without importing it."""
    if name not in METHODS:
        raise InputError(f"expected one of the methods {', '.join(METHODS)}, got {name!r}")
    return METHODS[name]


def load(name: str) -> Method:
    """The method called `name`."""
    module, _, attribute = spec(name).target.partition(":")
    found = import_module(f"{__name__}.{module}")
    return getattr(found, attribute) if attribute else found


def prepare(points: Points, method: str, options: Options) -> SymlogBatches:
    """The first stage, for curves that can be reconstructed at all."""
    points.require(2, "a reconstruction")
    return load(method).prepare(points, options)


def predict(points: Points, batches: SymlogBatches, model: Weights, method: str, options: Options) -> Reconstruction:
    """The last stage, on the common time grid."""
    log_time = time_grid(points)
    return Reconstruction.on_grid(points, log_time, *load(method).predict(points, batches, model, log_time, options))


def reconstruct(points: Points, method: str, options: Options) -> Reconstruction:
    """All three stages at once."""
    batches = prepare(points, method, options)
    return predict(points, batches, load(method).train(points, batches, options), method, options)
