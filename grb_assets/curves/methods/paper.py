"""`paper`: the recipe of Sourav et al. (2023), one small network for each stretch of one burst."""

import numpy as np

from grb_assets.arrays import Floats, Weights, generator
from grb_assets.curves.light_curve import Points
from grb_assets.curves.methods import Options, paper_network
from grb_assets.curves.reconstruction import SymlogBatches

NEW_POINTS = 10
BATCH_ROWS = 900
MAX_BATCHES = 3
TRAINING_SHARE = 0.7

# The paper gives neither; both were chosen on the gap benchmark's `train` bursts.
_TIME_SPREAD = 1.0
"""Standard deviation to which a batch's log times are scaled."""
_DUPLICATED_ROWS = 900
"""Training rows are repeated until an epoch has this many."""


def prepare(points: Points, options: Options) -> SymlogBatches:
    """Let a first network place ten points between each two detections, and cut the rows into batches."""
    observed = SymlogBatches.of(points)
    scaling = _scaling(points.log_time)
    rng = generator(options.seed, "upsampling")
    first = _fit(_scaled(points.log_time, scaling), observed.symlog_flux, options, rng)

    time_s = 10 ** np.unique(points.log_time)
    new = np.log10(np.linspace(time_s[:-1], time_s[1:], NEW_POINTS + 2)[1:-1].ravel())
    log_time = np.r_[points.log_time, new]
    symlog_flux = np.r_[observed.symlog_flux, paper_network.evaluate(first, _scaled(new, scaling))]
    order = np.argsort(log_time, kind="stable")

    # Equal batches, since a short remainder could not be split 70/30.
    count = min(MAX_BATCHES, -(-len(order) // BATCH_ROWS))
    batch = np.arange(len(order)) * count // len(order)
    return SymlogBatches(batch, log_time[order], symlog_flux[order], order < len(points), observed.log_flux_min)


def train(points: Points, batches: SymlogBatches, options: Options) -> Weights:
    """`options.repeats` networks for each batch, stacked by layer."""
    rng = generator(options.seed, "training")
    model: Weights = {}
    for batch in np.unique(batches.batch):
        rows = batches.batch == batch
        x = _scaled(batches.log_time[rows], _scaling(batches.log_time[rows]))
        repeats = [_fit(x, batches.symlog_flux[rows], options, rng) for _ in range(options.repeats)]
        model |= {f"batch{batch}.{k}": np.stack(layer) for k, layer in enumerate(zip(*repeats, strict=True))}
    return model


def predict(
    points: Points, batches: SymlogBatches, model: Weights, log_time: Floats, options: Options
) -> tuple[Floats, Floats]:
    """The mean and the spread over repeats. The spread is not a calibrated band."""
    nearest = batches.batch[np.searchsorted(batches.log_time, log_time).clip(max=len(batches.batch) - 1)]
    curves = np.empty((options.repeats, len(log_time)))
    for batch in np.unique(nearest):
        x = _scaled(log_time[nearest == batch], _scaling(batches.log_time[batches.batch == batch]))
        for repeat in range(options.repeats):
            weights = [model[f"batch{batch}.{k}"][repeat] for k in range(2 * paper_network.LAYERS + 2)]
            curves[repeat, nearest == batch] = batches.to_log_flux(paper_network.evaluate(weights, x))
    return curves.mean(axis=0), curves.std(axis=0, ddof=1)


def _scaling(log_time: Floats) -> tuple[float, float]:
    return float(log_time.mean()), max(float(log_time.std()), 1e-6) / _TIME_SPREAD


def _scaled(log_time: Floats, scaling: tuple[float, float]) -> Floats:
    return (log_time - scaling[0]) / scaling[1]


def _fit(x: Floats, y: Floats, options: Options, rng: np.random.Generator) -> list[Floats]:
    """Adam on 70% of the rows, stopped early on the rest. Rows are duplicated only after the split."""
    # The ends always train: held out, they would leave the network to extrapolate.
    order = np.r_[0, len(x) - 1, 1 + rng.permutation(len(x) - 2)]
    training, validation = np.split(order, [max(2, round(TRAINING_SHARE * len(x)))])
    if not len(validation):
        validation = training
    training = np.resize(training, max(len(training), _DUPLICATED_ROWS))

    state = paper_network.start(paper_network.initial_weights(float(y.mean()), rng))
    best, best_loss, waited = state[1], np.inf, 0
    for _ in range(options.epochs):
        rows = rng.permutation(training)
        state = paper_network.epoch(state, x[rows], y[rows])
        loss = np.mean((paper_network.evaluate(state[1], x[validation]) - y[validation]) ** 2)
        best, best_loss, waited = (state[1], loss, 0) if loss < best_loss else (best, best_loss, waited + 1)
        if waited >= options.patience:
            break
    return [w.numpy() for w in best]
