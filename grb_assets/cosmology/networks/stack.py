"""Many two-layer ELU networks side by side, so that one batched matrix product serves all of them."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from grb_assets.arrays import Floats, Weights
from grb_assets.errors import InputError
from grb_assets.threads import one_thread

WIDTH = 128
GROUP = 25
"""Members that train together: few enough for their weights and Adam's state to stay in the processor's cache."""
Parameters = dict[str, Tensor]


def initial(members: int, outputs: int, rng: np.random.Generator, device: str) -> Parameters:
    """PyTorch's default uniform draws, for each member."""
    if device != "cpu" and not (torch.cuda.is_available() if "cuda" in device else torch.backends.mps.is_available()):
        raise InputError(f"PyTorch finds no {device} device here; use --device cpu")
    parameters = {}
    for layer, (fan_in, fan_out) in enumerate([(1, WIDTH), (WIDTH, WIDTH), (WIDTH, outputs)]):
        for name, rows in (("weight", fan_in), ("bias", 1)):
            draw = (2 * rng.random((members, rows, fan_out), np.float32) - 1) / fan_in**0.5
            parameters[f"{name}{layer}"] = torch.tensor(draw, device=device, requires_grad=True)
    return parameters


class Adam:
    """PyTorch's fused Adam step. Its optimiser class would spend a second importing the compiler."""

    def __init__(self, parameters: Parameters, beta2: float = 0.999) -> None:
        self.parameters, self.beta2 = list(parameters.values()), beta2
        self.means = [torch.zeros_like(each) for each in self.parameters]
        self.squares = [torch.zeros_like(each) for each in self.parameters]
        self.counts = [torch.zeros((), device=each.device) for each in self.parameters]

    def step(self, loss: Tensor, rate: float) -> None:
        """Move the parameters down the gradient of `loss`."""
        gradients = list(torch.autograd.grad(loss, self.parameters))
        with torch.no_grad():
            adam(
                self.parameters, gradients, self.means, self.squares, [], self.counts,
                lr=rate, beta1=0.9, beta2=self.beta2, eps=1e-8, weight_decay=0,
                amsgrad=False, maximize=False, fused=True,
            )  # fmt: skip


def forward(parameters: Parameters, x: Tensor, before: Callable[[int, Tensor], Tensor] = lambda _, x: x) -> Tensor:
    """Outputs (members, n, outputs) for inputs (members, n, 1). `before` acts on each layer's input."""
    for layer in range(3):
        x = torch.baddbmm(parameters[f"bias{layer}"], before(layer, x), parameters[f"weight{layer}"])
        x = torch.nn.functional.elu(x) if layer < 2 else x
    return x


@one_thread()
def evaluate(parameters: Parameters, x: Tensor, before: Callable[[int, Tensor], Tensor] = lambda _, x: x) -> Floats:
    """Every member's outputs (members, n, outputs) for the same inputs (n,), in bounded memory."""
    members = len(parameters["bias0"])
    pieces = [forward(parameters, piece.expand(members, -1)[..., None], before) for piece in x.split(32)]
    return torch.cat(pieces, dim=1).numpy().astype(float)


def joined(groups: list[Weights]) -> Weights:
    """All members of `groups`."""
    return {name: np.concatenate([group[name] for group in groups]) for name in groups[0]}


def to_weights(parameters: Parameters) -> Weights:
    """Arrays to store."""
    return {name: value.detach().cpu().numpy() for name, value in parameters.items()}


def from_weights(weights: Weights) -> Parameters:
    """Tensors to evaluate."""
    return {name: torch.tensor(value) for name, value in weights.items()}
