"""A capture as the baseline sees it: levels in bands that are fixed in Hz."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from brinell.analysis.shared import Analysis
from brinell.dsp.arrays import Array
from brinell.dsp.indicators import hann_power

EDGES_HZ = (10, 160, 315, 630, 1250, 2500, 5000, 10000, 20000)
"""The rotor's band, and then octaves."""
BANDS = len(EDGES_HZ) - 1
FEATURES = (
    *(f"the level from {low} to {high} Hz" for low, high in pairwise(EDGES_HZ)),
    "the level at the top of the spectrum",
    "the peak",
    "the overall level",
)
"""Those after the bands depend on the sample rate."""
OVERALL = len(FEATURES) - 1
ABOVE_ROTOR = slice(EDGES_HZ.index(630), BANDS + 1)
"""The features that a motor's shaft harmonics leave alone."""
_FITS = 1.02
"""A band may end so far past Nyquist, or a gateway's measured rate would make it come and go."""
_LEAST_TOP = 1.1
"""What is left above the last whole band counts if it reaches so much further."""
_ROUNDING = 1e-7
"""Of the whole power. A band that holds only rounding noise must not count as rising."""
_BACKGROUND_G = 0.05
"""Its neighbours shake a stopped machine by less."""
_FLAT_DB = 5.0
"""White noise stays within this from band to band, even in a single window."""


class Profile(NamedTuple):
    levels_db: Array
    """A row of ``FEATURES`` for each channel; NaN where the capture does not hold one."""
    sample_rate_hz: float
    names: tuple[str, ...]
    rpm: float | None
    """Only where a tachometer or the signal vouches for it."""
    is_faint: bool
    """Whether a stopped machine could be as loud, as it could in any unknown unit."""

    @classmethod
    def of(cls, analysis: Analysis, rpm: float | None) -> Profile:
        capture = analysis.capture
        nyquist = capture.sample_rate_hz / 2
        edges: list[float] = [edge for edge in EDGES_HZ if edge <= _FITS * nyquist]
        lines = [max(round(edge / capture.line_hz), 2) for edge in edges]
        powers = np.full((len(capture.samples), len(FEATURES)), np.nan)
        for channel in analysis.quality.usable_indices():
            spectrum, (rms, peak, _) = (
                hann_power(capture.spectrum[channel]),
                capture.moments[channel],
            )
            *bands, top = (each.sum() for each in np.split(spectrum, lines)[1:])
            powers[channel, : len(bands)] = bands
            powers[channel, BANDS:] = (
                top if nyquist > _LEAST_TOP * edges[-1] else np.nan,
                peak**2,
                rms**2,
            )
            powers[channel] += _ROUNDING * rms**2
        loudest = max(rms for rms, _, _ in capture.moments)
        is_faint = not capture.calibrated or loudest <= _BACKGROUND_G
        return cls(10 * np.log10(powers), capture.sample_rate_hz, capture.names, rpm, is_faint)

    @property
    def turns(self) -> bool:
        return self.rpm is not None

    def is_featureless(self) -> bool:
        """Like a sensor's own noise, with or without mains hum: alike in every band above that."""
        densities = self.levels_db[:, 1:BANDS] - 10 * np.log10(np.diff(EDGES_HZ[1:]))
        rows = [row[~np.isnan(row)] for row in densities]
        return all(np.ptp(row) < _FLAT_DB for row in rows if len(row))
