"""Labelled windows, and the ways to split them that keep neighbours together."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from brinell.detectors.fingerprint.recipes import Recipe
from brinell.detectors.fingerprint.windows import window_spectra
from brinell.dsp.arrays import Array
from brinell.findings.labels import label_key
from brinell.learning.tuning import FOLDS, Problem, Progress, stretches, thinned
from brinell.recordings.capture import Recording, waveform_digest

MAX_WINDOWS = 4000
"""For each speed. More are thinned evenly, since an SVM's cost grows with their square."""
_OWN_SEQUENCE = 5
"""Shorter recordings of one label are taken as pieces of one, in the order given."""
_MAX_BEARING_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Examples:
    """Every array has one row for each window."""

    spectra: Array
    labels: Array
    sequences: Array
    """Which recording each window is from, in order of time."""
    bearings: Array
    digests: Array
    """Of the capture, and of its waveform."""
    calibrated: bool
    shuffle_seed: int | None = None
    """Set only to reproduce the papers, whose folds mix neighbouring windows."""
    _source: tuple[Examples, Array] | None = None
    _features: dict[tuple[object, ...], Array] = field(default_factory=dict)

    @classmethod
    def cut(
        cls, recordings: Iterable[Recording], rate_hz: float, spellings: Mapping[str, str] = {}
    ) -> Self:
        spectra, notes, calibrated = [], [], True
        spellings = dict(spellings)
        sequences: dict[object, int] = {}
        for index, recording in enumerate(recordings):
            windows = window_spectra(recording.capture, rate_hz)
            label = spellings.setdefault(label_key(recording.label), recording.label)
            source = index if len(windows) >= _OWN_SEQUENCE else label
            sequence = sequences.setdefault(source, len(sequences))
            digests = recording.capture.digest(), waveform_digest(recording.capture.samples[0])
            note = (label, sequence, recording.bearing_id or "", digests)
            spectra.append(windows)
            notes += [note] * len(windows)
            calibrated &= recording.capture.calibrated
        labels, numbers, bearings, both = map(np.array, zip(*notes, strict=True))
        whole = cls(np.concatenate(spectra), labels, numbers, bearings, both, calibrated)
        return whole[thinned(labels, MAX_WINDOWS)].detached()

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Array) -> Self:
        return replace(
            self,
            spectra=self.spectra[rows],
            labels=self.labels[rows],
            sequences=self.sequences[rows],
            bearings=self.bearings[rows],
            digests=self.digests[rows],
            _source=(self, rows),
        )

    def detached(self, **changes: Any) -> Self:
        """The same windows as a set of their own."""
        return replace(self, _source=None, _features={}, **changes)

    def features(self, recipe: Recipe, progress: Progress = lambda _: None) -> Array:
        """Computed once for a whole set and all its subsets."""
        if self._source:
            return self._source[0].features(recipe, progress)[self._source[1]]
        key = (recipe.features, recipe.modes, recipe.alpha, recipe.joint)
        if key not in self._features:
            self._features[key] = recipe.extract(self.spectra, progress=progress)
        return self._features[key]

    def problem(self, recipe: Recipe) -> Problem:
        """Each fold is a contiguous stretch of every recording, never shuffled windows."""
        labels = np.unique(self.labels, return_inverse=True)[1]
        folds = stretches(self.sequences, FOLDS)
        if self.shuffle_seed is not None:
            order = np.random.default_rng(self.shuffle_seed).permutation(len(self))
            folds[order] = stretches(labels[order], FOLDS)
        return Problem(self.features(recipe), labels, folds, self.sequences)

    def last_third(self) -> Array:
        return stretches(self.sequences, 3) == 2

    def bearing_rounds(self) -> Iterator[Array]:
        """Masks that each hold out whole bearings, while every label keeps another."""
        labels = np.unique(self.labels)
        owned = [sorted(set(self.bearings[self.labels == label]) - {""}) for label in labels]
        owned = [bearings for bearings in owned if len(bearings) > 1]
        rounds = min(_MAX_BEARING_ROUNDS, max(map(len, owned), default=0))
        done = np.zeros(len(self), bool)
        for turn in range(rounds):
            held = np.isin(self.bearings, [b for bearings in owned for b in bearings[turn::rounds]])
            enough = all((self.labels[~held] == label).sum() >= FOLDS for label in labels)
            if enough and (held & ~done).any():
                done |= held
                yield held
