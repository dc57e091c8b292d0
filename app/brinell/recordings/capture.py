"""A capture: simultaneous channels of acceleration, with what is needed to read them."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike
from pydantic import BeforeValidator, Field

from brinell.dsp.arrays import Array, as_floats
from brinell.dsp.indicators import centered, moments
from brinell.errors import InvalidInputError, TooLargeError
from brinell.recordings.units import spell_unit
from brinell.schema import Schema, Text

STANDARD_GRAVITY = 9.80665
MIN_RPM = 1
"""Below this, a machine is stopped."""
MIN_SAMPLES = 256
MAX_SAMPLES = 2**24
"""In all channels together."""
MAX_CHANNELS = 16
HELD_SAMPLES = 24
"""A vibration does not hold one value for so long: that is padding or a dropout."""
_SIZES = (1e-24, 1e18)
_TO_G = {"g": 1.0, "mg": 1e-3, "m/s2": 1 / STANDARD_GRAVITY, "unknown": 1.0}


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


Unit = Annotated[Literal["g", "mg", "m/s2", "unknown"], BeforeValidator(spell_unit)]
SampleRate = Annotated[float, Field(ge=100, le=1e6), BeforeValidator(_not_a_flag)]
Rpm = Annotated[float, Field(ge=0, le=200_000), BeforeValidator(_not_a_flag)]
Scale = Annotated[float, Field(gt=0), BeforeValidator(_not_a_flag)]
ChannelNames = Annotated[
    list[Text],
    Field(max_length=MAX_CHANNELS),
    BeforeValidator(lambda names: names.split("|") if isinstance(names, str) else names),
]
"""A list; or, in a query or a form, one text that is split by ``|``."""


@dataclass(frozen=True, eq=False)
class Capture:
    samples: Array
    """float32 of shape (channels, N), less each channel's mean; in g where ``calibrated``."""
    sample_rate_hz: float
    rpm: float | None
    """As stated."""
    calibrated: bool
    names: tuple[str, ...] = ()
    """What the file or the user calls each channel, if anything."""
    padding: int = 0
    """The zeros that were cut from the two ends."""
    notes: tuple[str, ...] = ()
    """What reading its file showed that the user should know."""

    def name_of(self, channel: int) -> str:
        """``channel`` counts from 0."""
        return self.names[channel] if self.names else str(channel + 1)

    @property
    def seconds(self) -> float:
        return self.samples.shape[1] / self.sample_rate_hz

    @cached_property
    def moments(self) -> list[tuple[float, float, float]]:
        """The RMS, the peak and the kurtosis of each channel."""
        return [moments(channel) for channel in self.samples]

    @cached_property
    def spectrum(self) -> Array:
        """Each channel's real FFT over its length, which is cut to the nearest fast one."""
        return scipy.fft.rfft(self.samples[:, : self._fast_length], norm="forward")

    @cached_property
    def _fast_length(self) -> int:
        return 2 * scipy.fft.prev_fast_len(self.samples.shape[1] // 2, real=True)

    @property
    def line_hz(self) -> float:
        """The spacing of the spectrum's lines."""
        return self.sample_rate_hz / self._fast_length

    def digest(self) -> str:
        """Identifies the capture by its content."""
        head = (
            self.samples.shape,
            float(self.sample_rate_hz),
            float(self.rpm or 0),
            self.calibrated,
        )
        digest = hashlib.sha256(repr(head).encode())
        digest.update(self.samples.data)
        return digest.hexdigest()[:32]


def waveform_digest(samples: Array) -> str:
    """Identifies a channel by where its first samples turn, whatever its scale, sign or speed."""
    return hashlib.sha256(np.diff(np.diff(samples[:4096]) > 0).tobytes()).hexdigest()[:32]


class Acquisition(Schema):
    """How samples were taken."""

    sample_rate_hz: SampleRate = Field(title="Sample rate (Hz)")
    rpm: Rpm | None = Field(default=None, title="Speed (rpm)")
    """The shaft speed. Without it, the speed is sought in the signal."""
    unit: Unit = "g"
    scale: Scale = 1.0
    """Multiplies the samples first, for counts or volts."""

    @property
    def gain(self) -> float:
        """From a sample to g, or to the unknown unit."""
        return self.scale * _TO_G[self.unit]

    @property
    def gain_db(self) -> float:
        return 20 * (math.log10(self.scale) + math.log10(_TO_G[self.unit]))

    def capture(
        self, samples: ArrayLike, names: Sequence[str] = (), notes: Sequence[str] = ()
    ) -> Capture:
        """Check one channel of samples, or a list of channels, and bring them to g."""
        try:
            array = np.asarray(samples)
        except ValueError:
            raise InvalidInputError("samples: all channels must have the same length") from None
        if array.ndim == 2 and array.shape[1] == 1:  # a column, as MATLAB keeps a signal
            array = array[:, 0]
        shape = ("samples",) if array.ndim < 2 else ("channels", "samples")
        if array.size > MAX_SAMPLES:
            raise TooLargeError(f"a capture may have {MAX_SAMPLES} samples, not {array.size}")
        array = np.atleast_2d(as_floats(array, name="samples", shape=shape))
        channels, length = array.shape
        if channels > MAX_CHANNELS:
            raise InvalidInputError(
                f"samples has {channels} channels of {length} points, and {MAX_CHANNELS} is the "
                "limit; give one list for each channel, not for each instant"
            )
        if length < MIN_SAMPLES:
            raise InvalidInputError(
                f"samples is too short: it has {length} points, and a capture needs {MIN_SAMPLES}; "
                "a fingerprint needs 2048"
            )
        if names and len(names) != channels:
            raise InvalidInputError(
                f"channel_names has {len(names)} names, and samples has {channels} channels"
            )
        array = _without_padding(array)
        signals, size = centered(array, self.gain)
        if size and not _SIZES[0] <= size <= _SIZES[1]:
            raise InvalidInputError(
                f"the samples are too {'small' if size < 1 else 'large'} to be an acceleration; "
                "check scale and, for raw data, that it is little-endian float32"
            )
        calibrated, padding = self.unit != "unknown", length - array.shape[1]
        return Capture(
            signals, self.sample_rate_hz, self.rpm, calibrated, tuple(names), padding, tuple(notes)
        )


def _without_padding(array: Array) -> Array:
    """Cut the zeros with which all channels begin or end, if a capture is left."""
    if array[0, 0] and array[0, -1]:
        return array
    live = np.asarray(array.any(axis=0))
    head, tail = (int(each.argmax()) for each in (live, live[::-1]))
    start, stop = head * (head >= HELD_SAMPLES), len(live) - tail * (tail >= HELD_SAMPLES)
    return np.ascontiguousarray(array[:, start:stop]) if stop - start >= MIN_SAMPLES else array


class Annotation(Schema):
    """What a capture is known to show."""

    label: Text
    bearing_id: Text | None = None
    """One physical bearing. With it, a report can score the model on bearings it has not seen."""


@dataclass(frozen=True, eq=False)
class Recording:
    """A labelled capture."""

    capture: Capture
    label: str
    bearing_id: str | None = None
    bearing: str | None = None
    """Its type, as text."""

    @property
    def rpm(self) -> float:
        if self.capture.rpm is None:
            raise InvalidInputError("rpm: a recording needs its speed, as models are kept by speed")
        return self.capture.rpm
