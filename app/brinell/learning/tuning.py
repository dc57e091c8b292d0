"""Choosing an SVM's C and gamma by cross-validation, with a pack of wolves.

Paper 1, section 3.3, and paper 2, section 2.4.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from brinell.dsp.arrays import Array
from brinell.learning.scaling import Scaler, standardizer, whitener
from brinell.learning.smo import fit_one_vs_one, squared_distances, worst_margins
from brinell.learning.svm import Svm, fit_svm, fit_temperature, rbf
from brinell.learning.wolves import Method, minimize_with_cutoff

Optimizer = Literal[Method, "none"]
Progress = Callable[[float], None]

FOLDS = 5
MAX_TUNING_SAMPLES = 1500
_GRID = 0.5
"""Candidates within this many octaves share one evaluation."""
_STEPS_A_SAMPLE = 50
_OCTAVES = 10
_TOLL_AN_OCTAVE = 0.001
"""Of C. Past the value that separates the classes, margins differ only by rounding."""


@dataclass(frozen=True)
class Search:
    optimizer: Optimizer = "lcpgwo"
    agents: int = 20
    iterations: int = 100
    seed: int | None = 0


@dataclass(frozen=True, eq=False)
class Problem:
    """Samples to classify, with one entry for each in every array."""

    features: Array
    labels: Array
    """Numbered from 0."""
    folds: Array
    groups: Array | None
    """Features are whitened by their scatter within groups, or without any only standardised."""

    def __getitem__(self, rows: Array) -> Problem:
        groups = None if self.groups is None else self.groups[rows]
        return Problem(self.features[rows], self.labels[rows], self.folds[rows], groups)

    def scaler(self) -> Scaler:
        if self.groups is None:
            return standardizer(self.features)
        return whitener(self.features, self.groups)


@dataclass(frozen=True, eq=False)
class Tuning:
    c: float
    gamma: float
    convergence: Array
    """The best cross-validated accuracy after each iteration."""
    cost: float
    """The errors, plus a fraction for thin margins."""


class _Fold:
    """Distances under the scaling of one fold's training part, which no candidate changes."""

    def __init__(self, problem: Problem, held_out: Array) -> None:
        labels = problem.labels
        train = np.flatnonzero(~held_out)
        train = train[np.argsort(labels[train], kind="stable")]
        self.classes = np.unique(labels[train])
        self.starts = np.append(np.searchsorted(labels[train], self.classes), len(train))
        self.test = np.flatnonzero(held_out)
        points = problem[train].scaler()(problem.features)
        rows = points[np.concatenate([train, self.test])]
        self.distances = squared_distances(rows, np.ascontiguousarray(points[train].T))
        self.class_count = labels.max() + 1

    def margins(self, c: float, gamma: float) -> Array:
        gram, similarity = np.split(rbf(self.distances, gamma), [self.starts[-1]])
        dual_coef, intercept = fit_one_vs_one(gram, self.starts, c, _STEPS_A_SAMPLE)
        margins = np.full((len(self.test), self.class_count), -1.0)
        found = worst_margins(similarity, self.starts, dual_coef, intercept)
        margins[:, self.classes] = found if len(self.classes) > 1 else 1.0
        return margins


class CrossValidation:
    """Scores candidates on fixed folds. Large data is thinned evenly first."""

    def __init__(self, problem: Problem) -> None:
        problem = problem[thinned(problem.labels, MAX_TUNING_SAMPLES)]
        self.labels = problem.labels
        self._folds = [_Fold(problem, problem.folds == fold) for fold in np.unique(problem.folds)]
        self._known: dict[tuple[int, ...], float] = {}

    def cost(self, log2_point: Array, to_beat: float) -> float:
        """The errors, plus less than one for thin margins and a large C, to break the many ties.

        The value to beat only falls, so a candidate that was dropped stays dropped.
        """
        cell = tuple(round(value / _GRID) for value in log2_point.tolist())
        if cell not in self._known:
            c, gamma = (2 ** (index * _GRID) for index in cell)
            cost = _TOLL_AN_OCTAVE * min(max(cell[0] * _GRID + _OCTAVES, 0), 2 * _OCTAVES)
            for fold in self._folds:
                margins, truth = fold.margins(c, gamma), self.labels[fold.test]
                shortfall = np.clip(1 - margins[np.arange(len(truth)), truth], 0, 2)
                cost += np.count_nonzero(margins.argmax(axis=1) != truth)
                cost += shortfall.sum() / (2.2 * len(self.labels))
                if cost >= to_beat:
                    cost = math.inf
                    break
            self._known[cell] = cost
        return self._known[cell]

    def margins(self, c: float, gamma: float) -> Array:
        """Each sample's margins under the fold that held it out."""
        margins = np.empty((len(self.labels), self.labels.max() + 1))
        for fold in self._folds:
            margins[fold.test] = fold.margins(c, gamma)
        return margins


def tune(problem: Problem, search: Search, progress: Progress = lambda _: None) -> Tuning:
    """Find C and gamma."""
    validation = CrossValidation(problem)
    count = len(validation.labels)
    if search.optimizer == "none":  # libsvm's defaults
        c, gamma = 1.0, 1 / problem.features.shape[1]
        right = validation.margins(c, gamma).argmax(axis=1) == validation.labels
        return Tuning(c, gamma, np.array([right.mean()]), float((~right).sum()))
    best = minimize_with_cutoff(
        validation.cost,
        [(-_OCTAVES, _OCTAVES)] * 2,
        search.optimizer,
        search.agents,
        search.iterations,
        search.seed,
        progress,
    )
    c, gamma = (2 ** (round(value / _GRID) * _GRID) for value in best.x.tolist())
    return Tuning(c, gamma, 1 - np.floor(best.convergence) / count, best.fun)


def fit_calibrated(problem: Problem, tuning: Tuning) -> Svm:
    """Fit on all samples, with probabilities calibrated on held-out margins."""
    c, gamma, validation = tuning.c, tuning.gamma, CrossValidation(problem)
    temperature = fit_temperature(validation.margins(c, gamma), validation.labels)
    return fit_svm(problem.features, problem.labels, problem.scaler(), c, gamma, temperature)


def share_of(progress: Progress, start: float, end: float) -> Progress:
    """For a stage that takes the whole from ``start`` to ``end``."""
    return lambda done: progress(start + done * (end - start))


def thinned(labels: Array, most: int) -> Array:
    """The indices of about ``most`` samples, evenly spaced within each class; rare ones stay."""
    if len(labels) <= most:
        return np.arange(len(labels))
    kept = []
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        share = max(len(members) * most // len(labels), min(len(members), 4 * FOLDS))
        kept.append(members[np.arange(share) * len(members) // share])
    return np.sort(np.concatenate(kept))


def stretches(sequences: Array, parts: int) -> Array:
    """Cut each sequence of samples into contiguous parts, and return each sample's part."""
    part = np.empty(len(sequences), int)
    for sequence in np.unique(sequences):
        members = np.flatnonzero(sequences == sequence)
        part[members] = (2 * np.arange(len(members)) + 1) * parts // (2 * len(members))
    return part
