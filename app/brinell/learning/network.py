"""A committee of small perceptrons, for features that speak of no machine in particular.

Unlike an SVM's, its cost does not grow with the training data, which simulation makes plentiful.
"""

import warnings
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from brinell.dsp.arrays import Array
from brinell.dsp.jit import inner, kernel
from brinell.learning.model_file import Tensors
from brinell.learning.scaling import Scaler, standardizer

MEMBERS, _HIDDEN = 4, 32
_PENALTY = 0.2
"""A plant's machines lie outside the training data, where only a smooth boundary stays sensible."""
_EPOCHS, _BATCH, _LEARNING_RATE = 40, 512, 0.004
_LAYERS = ("first", "second", "last")


class Rows(NamedTuple):
    """Training data, with one entry for each row in every array."""

    features: Array
    labels: Array
    """Numbered from 0."""
    weights: Array
    folds: Array
    """Below ``MEMBERS``."""
    healthy: Array
    """What share of a healthy capture the row stands for, since one may give many rows; or 0."""
    real: Array


@dataclass(frozen=True, eq=False)
class Network:
    """Each layer has the shape (members, inputs + 1, outputs), and ends with its biases."""

    scaler: Scaler
    first: Array
    second: Array
    last: Array

    def logits(self, features: Array) -> Array:
        """For each row, the log odds of each class from 1 against class 0."""
        mean, gain = self.scaler.mean, self.scaler.gain
        return _forward(features, mean, gain, self.first, self.second, self.last)

    def tensors(self, prefix: str) -> dict[str, Array]:
        arrays = vars(self.scaler) | {name: getattr(self, name) for name in _LAYERS}
        return {f"{prefix}.{name}": array for name, array in arrays.items()}

    @classmethod
    def load(cls, tensors: Tensors, prefix: str, width: int, classes: int) -> Self:
        shapes = ((width + 1, _HIDDEN), (_HIDDEN + 1, _HIDDEN), (_HIDDEN + 1, classes - 1))
        layers = [
            tensors.take(f"{prefix}.{name}", "f4", MEMBERS, *shape)
            for name, shape in zip(_LAYERS, shapes, strict=True)
        ]
        return cls(tensors.scaler(prefix, width), *layers)

    @classmethod
    def fit(cls, rows: Rows) -> tuple[Self, Array]:
        """Fit each member without one fold; also return each row's logits from that member."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        scaler, members = standardizer(rows.features), []
        held_out = np.empty((len(rows.labels), rows.labels.max()))
        for fold in range(MEMBERS):
            member = MLPClassifier(
                (_HIDDEN, _HIDDEN),
                alpha=_PENALTY,
                batch_size=_BATCH,
                learning_rate_init=_LEARNING_RATE,
                max_iter=_EPOCHS,
                random_state=fold,
            )
            held = rows.folds == fold
            used = ~held & (rows.weights > 0)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                member.fit(scaler(rows.features[used]), rows.labels[used], rows.weights[used])
            pairs = zip(member.coefs_, member.intercepts_, strict=True)
            layers = [np.vstack(pair)[None].astype("f4") for pair in pairs]
            if layers[-1].shape[2] > 1:
                layers[-1] = layers[-1][..., 1:] - layers[-1][..., :1]
            held_out[held] = cls(scaler, *layers).logits(rows.features[held])
            members.append(layers)
        return cls(scaler, *map(np.concatenate, zip(*members, strict=True))), held_out


@kernel
def _forward(
    features: Array, mean: Array, gain: Array, first: Array, second: Array, last: Array
) -> Array:
    logits = np.zeros((len(features), last.shape[2]))
    hidden, out = np.empty((2, _HIDDEN), np.float32), np.empty(last.shape[2], np.float32)
    inputs = np.empty(features.shape[1], np.float32)
    for row in range(len(features)):
        for column in range(len(inputs)):
            inputs[column] = (features[row, column] - mean[column]) * gain[column]
        for member in range(len(first)):
            _layer(inputs, first[member], hidden[0], 0.0)
            _layer(hidden[0], second[member], hidden[1], 0.0)
            _layer(hidden[1], last[member], out, -np.inf)
            for column in range(len(out)):
                logits[row, column] += out[column] / len(first)
    return logits


@inner
def _layer(inputs: Array, weights: Array, outputs: Array, least: float) -> None:
    for j in range(len(outputs)):
        outputs[j] = weights[len(inputs), j]
    for i in range(len(inputs)):
        for j in range(len(outputs)):
            outputs[j] += inputs[i] * weights[i, j]
    for j in range(len(outputs)):
        outputs[j] = max(outputs[j], least)
