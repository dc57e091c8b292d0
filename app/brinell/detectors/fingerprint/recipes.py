"""Recipes: which features a model takes from a window, and how they are computed."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field
from scipy.special import entr

from brinell.detectors.fingerprint.familiarity import BANDS, band_levels
from brinell.detectors.fingerprint.windows import LINES, WINDOW
from brinell.dsp.arrays import Array
from brinell.dsp.cosine import into_signals
from brinell.dsp.dispersion import SCALES, rcmde_of_rows, running_mean
from brinell.dsp.fuzzy import fuzzy_entropy_of_rows
from brinell.dsp.vmd import decompose
from brinell.learning.tuning import Optimizer, Progress
from brinell.schema import Schema

_SIGNALS_AT_ONCE = 64
"""Threads queue for the GIL between kernels, so calls must be few, yet their modes stay small."""


class Parts(NamedTuple):
    """What features are taken from. Each array has one row for each window."""

    spectra: Array
    modes: Array
    """Of shape (windows, modes of all channels, N)."""
    centers: Array
    shares: Array
    """Each mode's share of its channel's energy."""


class Feature(NamedTuple):
    compute: Callable[[Parts], Array]
    a_mode: int = 0
    a_channel: int = 0
    """How many values each mode, and each channel, gives."""


def _rows(parts: Parts) -> Array:
    return parts.modes.reshape(-1, parts.modes.shape[-1])


FeatureName = Literal["arcmde", "rcmde", "de", "fe", "ee", "shape", "bands", "samples"]
FEATURES: dict[FeatureName, Feature] = {
    "arcmde": Feature(lambda parts: running_mean(rcmde_of_rows(_rows(parts))), a_mode=SCALES),
    "rcmde": Feature(lambda parts: rcmde_of_rows(_rows(parts)), a_mode=SCALES),
    "de": Feature(lambda parts: rcmde_of_rows(_rows(parts), scales=1), a_mode=1),
    "fe": Feature(lambda parts: fuzzy_entropy_of_rows(_rows(parts)), a_mode=1),
    "ee": Feature(lambda parts: entr(parts.shares), a_mode=1),  # paper 2, section 2.2
    "shape": Feature(
        lambda parts: np.hstack([parts.centers, np.log(parts.shares + 1e-9)]), a_mode=2
    ),
    "bands": Feature(lambda parts: band_levels(parts.spectra)[:, :-1], a_channel=BANDS),
    "samples": Feature(lambda parts: into_signals(parts.spectra.copy()), a_channel=WINDOW),
}


class Recipe(Schema):
    name: str = Field(max_length=64)
    features: tuple[FeatureName, ...] = Field(min_length=1, max_length=8)
    modes: int = Field(default=4, ge=1, le=12)
    alpha: float = Field(default=2000.0, ge=1, le=1e6)
    joint: bool = False
    """Whether channels are decomposed together (MVMD) or one by one (VMD)."""
    multichannel: bool = False
    """Whether the recipe also reads a manifest's ``other_channels``."""
    optimizer: Optimizer = "lcpgwo"

    @property
    def has_modes(self) -> bool:
        return any(FEATURES[name].a_mode for name in self.features)

    def width(self, channels: int) -> int:
        chosen = [FEATURES[name] for name in self.features]
        return channels * sum(self.modes * each.a_mode + each.a_channel for each in chosen)

    def decompose(self, spectra: Array, lines: int | None = LINES) -> Parts:
        count, _, length = spectra.shape
        if not self.has_modes:
            return Parts(spectra, *np.empty((3, 0)))
        apart = spectra if self.joint else spectra.reshape(-1, 1, length)
        modes, centers, energies = decompose(apart, self.modes, self.alpha, lines=lines)
        shares = energies / (energies.sum(axis=1, keepdims=True) + 1e-300)
        centers = centers.repeat(apart.shape[1]).reshape(count, -1)
        return Parts(spectra, modes.reshape(count, -1, length), centers, shares.reshape(count, -1))

    def extract(
        self, spectra: Array, lines: int | None = LINES, progress: Progress = lambda _: None
    ) -> Array:
        """One row of features for each window's cosine spectra."""
        features = np.empty((len(spectra), self.width(spectra.shape[1])), spectra.dtype)
        step = max(1, _SIGNALS_AT_ONCE * WINDOW // (spectra.shape[1] * spectra.shape[2]))
        for start in range(0, len(spectra), step):
            progress(start / len(spectra))
            parts = self.decompose(spectra[start : start + step], lines)
            columns = [FEATURES[name].compute(parts) for name in self.features]
            np.concatenate(
                [block.reshape(len(parts.spectra), -1) for block in columns],
                axis=1,
                out=features[start : start + step],
            )
        return features


DEFAULT_RECIPE = "vmd-arcmde"
AUTO = "auto"
_PAPER_2: dict[str, Any] = {"multichannel": True, "optimizer": "gwo"}
RECIPES = {
    recipe.name: recipe
    for recipe in [
        Recipe(name="vmd-arcmde", features=("arcmde",)),
        Recipe(name="vmd-rcmde", features=("rcmde",)),
        Recipe(name="vmd-de", features=("de",)),
        Recipe(name="vmd-fe", features=("fe",)),
        Recipe(name="mvmd-ee", features=("ee",), joint=True, **_PAPER_2),
        Recipe(name="raw", features=("samples",), **_PAPER_2),
        Recipe(name="mvmd-rcmde-shape", features=("rcmde", "shape"), joint=True, multichannel=True),
        Recipe(name="vmd-rcmde-bands", features=("rcmde", "bands"), multichannel=True),
        Recipe(name="bands", features=("bands",), multichannel=True),
        # Stands for whichever of the candidates below does best on the training data.
        Recipe(name=AUTO, features=("arcmde",), multichannel=True),
    ]
}
SUMMARIES = {
    "vmd-arcmde": "the published method",
    "vmd-rcmde": "the same, without averaging over scales",
    "vmd-de": "one dispersion entropy for each mode",
    "vmd-fe": "fuzzy entropy, which is slow",
    "mvmd-ee": "the published method for several channels",
    "raw": "the samples themselves, as a baseline",
    "mvmd-rcmde-shape": "entropies with the modes' frequencies and energies",
    "vmd-rcmde-bands": "entropies with the spectrum's shape",
    "bands": "the spectrum's shape alone",
    AUTO: "tries several and keeps the best",
}
AUTO_CANDIDATES = ("vmd-rcmde-bands", "bands", "mvmd-rcmde-shape", "vmd-arcmde", "mvmd-ee")
