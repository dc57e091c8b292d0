"""A capture's waveform and spectra, in full."""

import math
from typing import Literal, NamedTuple, Self

import numpy as np
import scipy.fft
from pydantic import Field, model_validator

from brinell.analysis.envelope import choose_bands, envelope_spectra
from brinell.analysis.speed import USUAL_ORDER, Prior
from brinell.dsp.arrays import Array
from brinell.errors import InvalidInputError
from brinell.recordings.capture import MAX_CHANNELS, STANDARD_GRAVITY, Capture
from brinell.schema import Schema

CurveKind = Literal["waveform", "acceleration", "velocity", "envelope"]
_SHOWN_HARMONICS = 5.5
_LEAST_LINES = 40
_LOWEST_VELOCITY_HZ = 2
"""Below this, integrated noise would dwarf every line."""


class View(Schema):
    """Which curve of a capture is wanted."""

    of_channel: int = Field(default=1, ge=1, le=MAX_CHANNELS)
    """Among the capture's channels, from 1."""
    low_hz: float | None = Field(default=None, ge=0)
    high_hz: float | None = Field(default=None, gt=0)
    """The band of an envelope; by default, the widest that a diagnosis uses."""
    top_hz: float | None = Field(default=None, gt=0)
    """Where an envelope spectrum ends."""

    @model_validator(mode="after")
    def _has_a_band(self) -> Self:
        if (self.low_hz or 0) >= (self.high_hz or math.inf):
            raise ValueError("the envelope's band must end above where it begins")
        return self


class Series(NamedTuple):
    values: Array
    step: float
    """In seconds or Hz. The first value is at 0."""


def envelope_view(capture: Capture, rpm: float | None, order: float = USUAL_ORDER) -> View:
    """One with room for the harmonics of what strikes so many times a turn."""
    fastest_hz = order * Prior(rpm).likely_hz
    low_hz, high_hz = choose_bands(capture.sample_rate_hz, fastest_hz)[0]
    return View(low_hz=low_hz, high_hz=high_hz, top_hz=_SHOWN_HARMONICS * fastest_hz)


def series_of(capture: Capture, kind: CurveKind, view: View) -> Series:
    """Spectra are peak amplitudes: in mm/s for velocity, and else in the capture's unit."""
    if view.of_channel > len(capture.samples):
        raise InvalidInputError(f"the capture has no channel {view.of_channel}")
    signal, rate = capture.samples[view.of_channel - 1], capture.sample_rate_hz
    if kind == "waveform":
        return Series(signal, 1 / rate)
    if kind == "envelope":
        return _envelope(capture, signal, view)
    length = scipy.fft.prev_fast_len(len(signal), real=True)
    spectrum = 4 * abs(scipy.fft.rfft(signal[:length] * np.hanning(length), norm="forward"))
    if kind == "velocity":
        if not capture.calibrated:
            raise InvalidInputError("velocity needs the unit, which is unknown")
        hz = np.arange(len(spectrum)) * rate / length
        hz[hz < max(_LOWEST_VELOCITY_HZ, 2 * hz[1])] = np.inf
        spectrum *= 1000 * STANDARD_GRAVITY / (2 * np.pi * hz)
    return Series(spectrum, rate / length)


def _envelope(capture: Capture, signal: Array, view: View) -> Series:
    rate, least_hz = capture.sample_rate_hz, _LEAST_LINES / capture.seconds
    usual = envelope_view(capture, capture.rpm).replace(**view.model_dump(exclude_none=True))
    low_hz, high_hz, top_hz = usual.low_hz or 0, usual.high_hz or 0, usual.top_hz or 0
    if high_hz > rate / 2 or high_hz - low_hz < least_hz / 5:
        raise InvalidInputError(
            f"the envelope's band must be {least_hz / 5:.3g} Hz wide, and end by {rate / 2:g} Hz"
        )
    top_hz = min(max(top_hz, least_hz), high_hz - low_hz)  # An envelope has nothing above that.
    spectra = envelope_spectra(
        signal, rate, [(low_hz, high_hz)], top_hz, Prior(capture.rpm).likely_hz
    )
    return Series(np.exp(spectra.log_power[:, 1] / 2) * spectra.mean_level[1], spectra.line_hz)
