"""The paper's four BiLSTM layers and ReLU output in Keras, reduced to what acts at sequence length 1.

With one time step the state is zero, so neither the recurrent weights nor the forget gate has an effect or a
gradient. Each direction is `sigmoid(o) * tanh(sigmoid(i) * tanh(g))`, and both directions see the same input,
so a layer is one matrix product. An epoch is one XLA program, compiled once a process.
"""

import os
from functools import cache

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
# Products this small gain nothing from threads, and one thread gives the same sums on any machine size.
os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")

import keras
import numpy as np
import tensorflow as tf

from grb_assets.arrays import Floats

UNITS = 100
LAYERS = 4
MINIBATCH = 15
_CHUNK = 64
"""Minibatches in a compiled call. XLA compiles for each shape, so every call is padded to this one."""
_ADAM_RATE, _BETA_1, _BETA_2, _EPSILON = 1e-3, 0.9, 0.999, 1e-7  # Keras's defaults


class OneStepBiLSTM(keras.layers.Layer):
    """`Bidirectional(LSTM(UNITS))` on sequences of length 1. Columns are gates i, g, o, each forward then backward."""

    def build(self, input_shape: tuple[int, ...]) -> None:
        self.kernel = self.add_weight(shape=(input_shape[-1], 6 * UNITS), initializer="zeros")
        self.bias = self.add_weight(shape=(6 * UNITS,), initializer="zeros")

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        admit, candidate, emit = keras.ops.split(inputs @ self.kernel + self.bias, 3, axis=-1)
        return keras.ops.sigmoid(emit) * keras.ops.tanh(keras.ops.sigmoid(admit) * keras.ops.tanh(candidate))


@cache
def _model() -> keras.Model:
    layers = [OneStepBiLSTM() for _ in range(LAYERS)]
    return keras.Sequential([keras.Input((1,)), *layers, keras.layers.Dense(1, activation="relu")])


def forward(weights: list[tf.Tensor], x: tf.Tensor) -> tf.Tensor:
    """Outputs (n,) for inputs (n,)."""
    return _model().stateless_call(weights, [], x[:, None])[0][:, 0]


def initial_weights(output_bias: float, rng: np.random.Generator) -> list[Floats]:
    """Keras's Glorot draws for the full four-gate kernels. A positive `output_bias` keeps the ReLU alive."""
    weights: list[Floats] = []
    for fan_in in (1, *[2 * UNITS] * (LAYERS - 1)):
        limit = np.sqrt(6 / (fan_in + 4 * UNITS))
        weights += [rng.uniform(-limit, limit, (fan_in, 6 * UNITS)), np.zeros(6 * UNITS)]
    limit = np.sqrt(6 / (2 * UNITS + 1))
    weights += [rng.uniform(-limit, limit, (2 * UNITS, 1)), np.full(1, output_bias)]
    return [w.astype(np.float32) for w in weights]


def gradients(weights: list[tf.Tensor], x: tf.Tensor, y: tf.Tensor, used: tf.Tensor) -> list[tf.Tensor]:
    """Gradients of the mean squared error over the rows where `used` is 1."""
    with tf.GradientTape() as tape:
        tape.watch(weights)
        loss = tf.reduce_sum(used * (forward(weights, x) - y) ** 2) / tf.reduce_sum(used)
    return tape.gradient(loss, weights)


AdamState = tuple[tf.Tensor, list[tf.Tensor], list[tf.Tensor], list[tf.Tensor]]


@tf.function(jit_compile=True, autograph=False)
def _steps(state: AdamState, rows: tf.Tensor, count: tf.Tensor) -> AdamState:
    def step(k: tf.Tensor, state: AdamState) -> tuple[tf.Tensor, AdamState]:
        done, weights, means, squares = state
        slopes = gradients(weights, *tf.unstack(rows[k]))
        rate = _ADAM_RATE * tf.sqrt(1 - _BETA_2 ** (done + 1)) / (1 - _BETA_1 ** (done + 1))
        means = [m + (g - m) * (1 - _BETA_1) for m, g in zip(means, slopes, strict=True)]
        squares = [v + (g * g - v) * (1 - _BETA_2) for v, g in zip(squares, slopes, strict=True)]
        weights = [w - rate * m / (tf.sqrt(v) + _EPSILON) for w, m, v in zip(weights, means, squares, strict=True)]
        return k + 1, (done + 1, weights, means, squares)

    return tf.while_loop(lambda k, _: k < count, step, (0, state))[1]


_forward = tf.function(forward, autograph=False, reduce_retracing=True)


def start(weights: list[Floats]) -> AdamState:
    """Adam's state before the first step."""
    _model()  # Keras builds its variables outside any compiled function.
    zeros = [tf.zeros(w.shape) for w in weights]
    return tf.constant(0.0), [tf.constant(w) for w in weights], zeros, zeros


def epoch(state: AdamState, x: Floats, y: Floats) -> AdamState:
    """One Adam step for each `MINIBATCH` consecutive rows."""
    size = _CHUNK * MINIBATCH
    for first in range(0, len(x), size):
        used = min(size, len(x) - first)
        rows = np.zeros((3, size), np.float32)
        rows[:, :used] = x[first : first + used], y[first : first + used], np.ones(used)
        count = tf.constant(-(-used // MINIBATCH))
        state = _steps(state, tf.constant(rows.reshape(3, _CHUNK, MINIBATCH).swapaxes(0, 1)), count)
    return state


def evaluate(weights: list[Floats], x: Floats) -> Floats:
    """Outputs (n,) for inputs (n,), as NumPy arrays."""
    _model()
    return _forward([tf.convert_to_tensor(w) for w in weights], tf.constant(x, tf.float32)).numpy().astype(float)
