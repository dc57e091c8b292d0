"""The linear maps that put features on one footing before distances are taken."""

from dataclasses import dataclass

import numpy as np

from brinell.dsp.arrays import Array

MAX_WHITENED = 1024
"""Wider data is only standardised, since whitening costs the cube of the width."""


@dataclass(frozen=True, eq=False)
class Scaler:
    mean: Array
    gain: Array
    """A matrix, or one factor for each feature."""

    def __call__(self, features: Array) -> Array:
        offsets = features - self.mean
        points = offsets @ self.gain if self.gain.ndim == 2 else offsets * self.gain
        return points.astype(np.float32, order="C")


def standardizer(features: Array) -> Scaler:
    """Give each feature a deviation of one; a constant feature keeps its size."""
    mean, deviation = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
    return Scaler(mean, 1 / np.where(deviation > 1e-7 * abs(mean), deviation, 1.0))


def whitener(features: Array, groups: Array, *, unit_total: bool = True) -> Scaler:
    """Make the scatter within groups round, and of unit size in all or else within groups.

    ARCMDE's neighbouring scales are almost equal, so that plain scaling leaves a distance which
    is deaf to most of what they hold. The covariance is shrunk by Ledoit and Wolf's rule.
    """
    from sklearn.covariance import ledoit_wolf  # Slow to import, and serving has no use for it.

    standard = standardizer(features)
    if features.shape[1] > MAX_WHITENED:
        return standard
    points = (features - standard.mean) * standard.gain
    scatter = points.copy()
    for group in np.unique(groups):
        scatter[groups == group] -= points[groups == group].mean(axis=0)
    spread = np.maximum(scatter.std(axis=0), 1e-3)
    variances, axes = np.linalg.eigh(ledoit_wolf(scatter / spread, assume_centered=True)[0])
    gain = axes / np.sqrt(np.maximum(variances, 1e-4)) / spread[:, None]
    if unit_total:
        gain /= np.sqrt((points @ gain).var(axis=0).mean()) or 1
    return Scaler(standard.mean, np.ascontiguousarray(standard.gain[:, None] * gain))
