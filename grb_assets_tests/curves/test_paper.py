import keras
import numpy as np
import pytest
import tensorflow as tf

from grb_assets.curves.light_curve import Points
from grb_assets.curves.methods import Options, paper, paper_network
from grb_assets_tests.helpers import simulated

UNITS = paper_network.UNITS
LIVE_GATES = np.r_[0:UNITS, 2 * UNITS : 4 * UNITS]  # Keras orders them input, forget, candidate, output.


def reduced(stock):
    """The weights (or gradients) of stock layers, laid out as the fast form's."""
    weights = []
    for layer in range(paper_network.LAYERS):
        forward_kernel, _, forward_bias, backward_kernel, _, backward_bias = stock[6 * layer : 6 * layer + 6]
        for pair in ((forward_kernel, backward_kernel), (forward_bias, backward_bias)):
            gates = [np.split(np.asarray(each)[..., LIVE_GATES], 3, axis=-1) for each in pair]
            weights.append(np.concatenate([gate for both in zip(*gates, strict=True) for gate in both], axis=-1))
    return weights + [np.asarray(each) for each in stock[-2:]]


@pytest.fixture
def stock():
    keras.utils.set_random_seed(0)
    lstms = [keras.layers.Bidirectional(keras.layers.LSTM(UNITS, return_sequences=k < 3)) for k in range(4)]
    model = keras.Sequential([keras.Input((1, 1)), *lstms, keras.layers.Dense(1, "relu", bias_initializer="ones")])
    model.set_weights([5 * w for w in model.get_weights()])  # Large enough for the gates to be non-linear.
    return model


def test_outputs_and_gradients_equal_stock_layers(stock):
    x, y = np.random.default_rng(0).normal(size=(2, 15)).astype(np.float32)
    weights = reduced(stock.get_weights())
    with tf.GradientTape() as tape:
        outputs = stock(x[:, None, None])[:, 0]
        loss = tf.reduce_mean((outputs - y) ** 2)
    expected = tape.gradient(loss, stock.trainable_weights)
    assert np.ptp(outputs) > 0.05
    np.testing.assert_allclose(paper_network.evaluate(weights, x), outputs, atol=1e-5)
    found = paper_network.gradients([tf.constant(w) for w in weights], tf.constant(x), y, tf.ones(15))
    for ours, theirs in zip(found, reduced(expected), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5 * max(1, np.abs(theirs).max()))
    # Nothing was lost in the reduction: all other gradients are zero.
    assert sum(np.count_nonzero(g) for g in expected) == sum(np.count_nonzero(g) for g in reduced(expected))


def test_an_epoch_equals_keras_fit(stock):
    x = np.random.default_rng(0).normal(size=50).astype(np.float32)  # The last minibatch is short.
    state = paper_network.epoch(paper_network.start(reduced(stock.get_weights())), x, 3 + x)
    before = stock(x[:, None, None])[:, 0]
    stock.compile("adam", "mse", run_eagerly=True)
    stock.fit(x[:, None, None], 3 + x, batch_size=15, shuffle=False, verbose=0)
    after = stock(x[:, None, None])[:, 0]
    assert np.abs(after - before).max() > 0.5
    np.testing.assert_allclose(paper_network.evaluate(state[1], x), after, atol=2e-3)


@pytest.mark.parametrize(("count", "batches"), [(2, 1), (82, 1), (83, 2), (400, 3)])
def test_ten_points_between_neighbours_in_up_to_three_batches(count, batches):
    log_time = np.linspace(2, 5, count)
    points = Points(log_time, -8 - log_time, np.full(count, 0.1), np.zeros(count))
    rows = paper.prepare(points, Options(epochs=1))
    assert len(rows.batch) == 11 * count - 10
    assert np.array_equal(np.unique(rows.batch), range(batches)) and np.all(np.diff(rows.batch) >= 0)
    np.testing.assert_allclose(np.diff(10 ** rows.log_time[:12]), (10 ** log_time[1] - 100) / 11)
    flux = 10**points.log_flux
    np.testing.assert_allclose(rows.symlog_flux[rows.is_observed], np.log(flux / flux.min()) + 1)


def test_a_seed_fixes_the_weights():
    points, options = simulated(0).detections(), Options(repeats=2, epochs=2)
    first, second = (paper.train(points, paper.prepare(points, options), options) for _ in range(2))
    assert all(np.array_equal(first[name], second[name]) for name in first)
    assert not np.array_equal(*first["batch0.0"])
