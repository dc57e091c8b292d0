"""The familiarity check: is a window like those that its predicted class was trained on?

An SVM is confident far from its data, so its probability is no guard. Nor are the entropies,
which ignore the level and much of the spectrum. The check looks at just those.
"""

from dataclasses import dataclass

import numpy as np

from brinell.detectors.fingerprint.windows import LINES
from brinell.dsp.arrays import Array
from brinell.dsp.indicators import band_energies
from brinell.dsp.jit import kernel
from brinell.dsp.ranks import place_of_max
from brinell.learning.scaling import Scaler, whitener
from brinell.learning.smo import add_distances

BANDS = 64
_EDGES = np.arange(BANDS + 1) * (LINES // BANDS)
_NEIGHBORS = 3
_QUANTILE = 0.99
_ALLOWANCE = 1.15
"""Held-out stretches lie between trained ones, and later windows a little further off."""
_CLOSEST, _TOWARDS_STRANGERS, _LEAST_QUANTILE = 0.01, 1 / 3, 0.9
"""Where bearings sound alike, a limit gives up at most a tenth of the known windows. Chosen on
MFS's left-out bearings and CWRU's known ones."""
_LEVEL_ALLOWANCE = np.log(4.0)
"""In energy: half the weakest window's RMS, to twice the strongest's."""


def band_levels(spectra: Array) -> Array:
    """For each window: the log share of the energy in each band, and last the log energy."""
    return _logs(band_energies(spectra.reshape(-1, spectra.shape[2]), _EDGES), len(spectra))


@kernel
def _logs(energies: Array, windows: int) -> Array:
    bands = energies.reshape(windows, -1)
    logs = np.empty((windows, bands.shape[1] + 1))
    for window in range(windows):
        energy = 1e-300
        for band in range(bands.shape[1]):
            energy += bands[window, band]
        for band in range(bands.shape[1]):
            logs[window, band] = np.log(bands[window, band] / energy + 1e-9)
        logs[window, -1] = np.log(energy)
    return logs


@dataclass(frozen=True, eq=False)
class Familiarity:
    scaler: Scaler
    known: Array
    """The training windows' scaled spectra as columns, sorted by class."""
    starts: Array
    limits: Array
    """For each class, the furthest that a familiar window lies from its nearest known ones."""
    levels: Array
    """For each class, the lowest and the highest familiar log energy."""

    def distances(self, features: Array, labels: Array) -> Array:
        return _nearest(self.scaler(features[:, :-1]), labels, self.known, self.starts)

    def accepts(self, features: Array, labels: Array, *, check_level: bool) -> Array:
        familiar = self.distances(features, labels) <= self.limits[labels]
        if check_level:
            lowest, highest = self.levels[labels].T
            familiar &= (lowest <= features[:, -1]) & (features[:, -1] <= highest)
        return familiar


@kernel
def _nearest(points: Array, labels: Array, known: Array, starts: Array) -> Array:
    """The mean distance from each point to the nearest known ones of its class."""
    means = np.empty(len(points))
    for query, label in enumerate(labels):
        squares = np.zeros(starts[label + 1] - starts[label], np.float32)
        add_distances(points[query], known, starts[label], squares)
        for known_one in range(len(squares)):
            squares[known_one] = -squares[known_one]
        count = min(_NEIGHBORS, len(squares))
        means[query] = 0.0 if count else np.inf
        for _ in range(count):
            closest = place_of_max(squares, 0, len(squares))
            means[query] += np.sqrt(-squares[closest]) / count
            squares[closest] = -np.inf
    return means


def fit_familiarity(features: Array, labels: Array, sequences: Array, folds: Array) -> Familiarity:
    """Learn the known windows, and set each class's limit from held-out stretches and classes.

    The other classes show how close a different bearing of this rig can come. An unknown one may
    come closer still, so a limit goes only part of the way to them.

    Distances are in units of the scatter within one recording. The scatter within a class would
    include the differences between its bearings, which are just what must be noticed.
    """
    classes = np.arange(labels.max() + 1)

    def remember(kept: Array, limits: Array) -> Familiarity:
        kept = kept[np.argsort(labels[kept], kind="stable")]
        scaler = whitener(features[kept, :-1], sequences[kept], unit_total=False)
        known = np.ascontiguousarray(scaler(features[kept, :-1]).T)
        starts = np.append(np.searchsorted(labels[kept], classes), len(kept))
        return Familiarity(scaler, known, starts, limits, levels)

    energies = [features[labels == label, -1] for label in classes]
    levels = np.array([[e.min() - _LEVEL_ALLOWANCE, e.max() + _LEVEL_ALLOWANCE] for e in energies])
    to_each = np.empty((len(labels), len(classes)))
    for fold in np.unique(folds):
        held = folds == fold
        trial = remember(np.flatnonzero(~held), np.empty(0))
        for label in classes:
            to_each[held, label] = trial.distances(features[held], np.full(held.sum(), label))
    own = to_each[np.arange(len(labels)), labels]
    typical = np.array([np.median(own[labels == label]) for label in classes]) + 1e-6
    least, most = np.quantile(own / typical[labels], [_LEAST_QUANTILE, _QUANTILE])
    strangers = [np.quantile(to_each[labels != label, label], _CLOSEST) for label in classes]
    limits = typical + _TOWARDS_STRANGERS * (strangers - typical)
    return remember(
        np.arange(len(labels)), limits.clip(least * typical, most * _ALLOWANCE * typical)
    )
