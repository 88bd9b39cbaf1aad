"""`paper`: the recipe of Mukherjee et al. (2024), with batch normalisation, covariance sub-matrices and a 70/30 split.

Two changes make it converge. It predicts log(D_L / z) from log(1 + z). And the normalisation's statistics are
frozen after the first epochs, since those of 32 rows shake the output by far more than the data's errors.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from grb_assets.arrays import Floats, Ints, Weights
from grb_assets.cosmology.anchors import Anchor
from grb_assets.cosmology.networks import stack
from grb_assets.cosmology.supernovae import Supernovae
from grb_assets.threads import one_thread

BATCH = 32
EPOCHS = 24
TRAINING_SHARE = 0.7
_UNFROZEN_EPOCHS = 2
_RATE = 3e-4
_SCALES = (0.05, 0.02)
"""Typical spreads of the two outputs: log(D_L / z), and the error of one supernova."""


@one_thread()
def train(anchor: Anchor, members: int, rng: np.random.Generator, device: str) -> Weights:
    """Each member fits its own draw of the data. The validation rows choose its best epoch."""
    supernovae = anchor.supernovae
    assert supernovae and not anchor.expansion
    reduced, errors = supernovae.log_dl_cm - np.log10(supernovae.z), np.sqrt(np.diag(supernovae.covariance))
    levels = np.array([reduced.mean(), errors.mean()])
    draws = reduced + rng.standard_normal((members, len(reduced))) @ supernovae.factor.T
    x, covariance, scaled_errors = (
        torch.tensor(v, dtype=torch.float32, device=device)
        for v in (
            np.log10(1 + supernovae.z),
            supernovae.covariance / _SCALES[0] ** 2,
            (errors - levels[1]) / _SCALES[1],
        )
    )
    groups = []
    for targets in torch.tensor((draws - levels[0]) / _SCALES[0], dtype=torch.float32, device=device).split(
        stack.GROUP
    ):
        groups.append(_train_group(x, targets, scaled_errors, covariance, split(supernovae, rng), rng))
    return stack.joined(groups) | {"levels": levels}


def split(supernovae: Supernovae, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Training and validation rows. All light curves of one supernova stay on one side."""
    names, which = np.unique(supernovae.name, return_inverse=True)
    is_training = (rng.permutation(len(names)) < TRAINING_SHARE * len(names))[which]
    return np.flatnonzero(is_training), np.flatnonzero(~is_training)


def _train_group(
    x: Tensor, targets: Tensor, errors: Tensor, covariance: Tensor, rows: tuple[Ints, Ints], rng: np.random.Generator
) -> Weights:
    members, (training, validation) = len(targets), rows
    parameters = stack.initial(members, 2, rng, str(x.device))
    for layer, width in enumerate((1, stack.WIDTH, stack.WIDTH)):
        parameters[f"gain{layer}"] = torch.ones((members, 1, width), device=x.device, requires_grad=True)
        parameters[f"shift{layer}"] = torch.zeros((members, 1, width), device=x.device, requires_grad=True)
    optimizer = stack.Adam(parameters)

    def loss(chosen: Ints, *, measure: bool) -> Tensor:
        outputs = stack.forward(parameters, x[chosen].expand(members, -1)[..., None], _normalising(parameters, measure))
        misses = outputs[..., 0] - targets[:, chosen]
        chi2 = (misses * torch.linalg.solve(covariance[chosen][:, chosen], misses.T).T).sum(dim=1)
        # Eq. 2 cannot train the error output, so it is regressed on the tabulated errors.
        return chi2 + (outputs[..., 1] - errors[chosen]).square().sum(dim=1)

    best: stack.Parameters = {}
    best_loss = torch.full((members,), torch.inf, device=x.device)
    for epoch in range(EPOCHS):
        rate = _RATE * (1 - epoch / EPOCHS) ** 2
        if epoch == _UNFROZEN_EPOCHS:
            with torch.no_grad():
                loss(training, measure=True)
        for batch in np.array_split(rng.permutation(training), -(-len(training) // BATCH)):
            optimizer.step(loss(batch, measure=epoch < _UNFROZEN_EPOCHS).sum(), rate)
        if epoch >= 3 * EPOCHS // 4:
            with torch.no_grad():
                now = loss(validation, measure=False)
                is_better, best_loss = (now < best_loss)[:, None, None], torch.minimum(now, best_loss)
                best = {
                    name: torch.where(is_better, value, best.get(name, value)) for name, value in parameters.items()
                }
    return stack.to_weights(best)


def _normalising(parameters: stack.Parameters, measure: bool) -> Callable[[int, Tensor], Tensor]:
    """Batch normalisation before each layer, by this batch's statistics or by the last that were measured."""

    def normalise(layer: int, values: Tensor) -> Tensor:
        if measure:
            variance, mean = torch.var_mean(values, dim=1, keepdim=True, correction=0)
            scale = torch.rsqrt(variance + 1e-5)
            parameters[f"mean{layer}"], parameters[f"scale{layer}"] = mean.detach(), scale.detach()
        else:
            mean, scale = parameters[f"mean{layer}"], parameters[f"scale{layer}"]
        return torch.addcmul(parameters[f"shift{layer}"], values - mean, scale * parameters[f"gain{layer}"])

    return normalise


def _outputs(weights: Weights, z: Floats) -> Floats:
    parameters = stack.from_weights(weights)
    found = stack.evaluate(
        parameters, torch.tensor(np.log10(1 + z), dtype=torch.float32), _normalising(parameters, False)
    )
    return weights["levels"] + found * _SCALES


def realisations(weights: Weights, z: Floats) -> Floats:
    """log D_L in cm, shape (members, len(z))."""
    return np.log10(z) + _outputs(weights, z)[..., 0]


def supernova_errors(weights: Weights, z: Floats) -> Floats:
    """The second output: the error in log D_L of one supernova at each redshift, not of the reconstruction."""
    return _outputs(weights, z)[..., 1].mean(axis=0)
