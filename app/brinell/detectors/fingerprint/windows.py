"""From a capture to conditioned windows: the one path that training and serving share."""

import numpy as np
import soxr

from brinell.dsp.arrays import Array
from brinell.dsp.cosine import cosine_spectrum
from brinell.recordings.capture import Capture

WINDOW = 2048
LINES = 1600
"""The cosine lines below rate / 2.56. Above them, resampled and native recordings differ."""
MAX_RATE_HZ = 12800.0
HIGHEST_RATE_HZ = 51200
"""That a training may ask for; by itself it goes up to ``MAX_RATE_HZ``."""
_RESAMPLER_PASSBAND = 0.91


def window_count(samples: int, sample_rate_hz: float, model_rate_hz: float) -> int:
    return int(samples * model_rate_hz / sample_rate_hz + 0.499) // WINDOW


def lowest_rate_hz(model_rate_hz: float) -> float:
    """The slowest sampling that still holds the whole band of a model."""
    return model_rate_hz * LINES / WINDOW / _RESAMPLER_PASSBAND


def window_spectra(capture: Capture, rate_hz: float) -> Array:
    """Cosine spectra of shape (windows, channels, 2048), without the mean or the top lines."""
    signals = capture.samples
    count = window_count(signals.shape[1], capture.sample_rate_hz, rate_hz)
    if capture.sample_rate_hz != rate_hz:
        signals = np.stack([soxr.resample(row, capture.sample_rate_hz, rate_hz) for row in signals])
    windows = signals[:, : count * WINDOW].reshape(len(signals), count, WINDOW).swapaxes(0, 1)
    spectra = cosine_spectrum(windows)
    spectra[..., 0] = spectra[..., LINES:] = 0
    return spectra
