"""The velocity spectrum, within the band that severity standards use."""

import math
from typing import NamedTuple

from brinell.dsp.arrays import Array
from brinell.dsp.indicators import hann_power
from brinell.dsp.jit import kernel
from brinell.recordings.capture import STANDARD_GRAVITY, Capture

LOBE_LINES = 2
"""A Hann window spreads a tone over so many lines on either side."""
_SLOW_RPM = 600
_SLOW_LOW_HZ, _LOW_HZ, _HIGH_HZ = 2.0, 10.0, 1000.0
"""After ISO 20816-3, as secondary sources report it."""
_LOWEST_HZ = 0.5
"""Below this, an accelerometer's noise integrates to more than any limit."""
_BELOW_SHAFT = 0.9
"""A shaft may run so much slower than is stated, and its line must still lie in the band."""


class Velocity(NamedTuple):
    power: Array
    """Each line's share of the mean square, in (mm/s)^2; zero outside the band."""
    band_hz: tuple[float, float]
    rms_mm_s: float


def velocity_of(capture: Capture, channel: int, rpm: float | None) -> Velocity:
    """A machine of no known speed may be a slow one."""
    low_hz, line_hz = _LOW_HZ if rpm and rpm >= _SLOW_RPM else _SLOW_LOW_HZ, capture.line_hz
    if rpm:
        below_shaft = _BELOW_SHAFT * rpm / 60 - LOBE_LINES * line_hz
        low_hz = max(min(low_hz, below_shaft), min(_SLOW_LOW_HZ, rpm / 60 / 2), _LOWEST_HZ)
    gain = 1000 * STANDARD_GRAVITY / (2 * math.pi * line_hz)
    power, mean_square = _integrated(
        capture.spectrum[channel, : int(_HIGH_HZ / line_hz) + 2],
        max(math.ceil(low_hz / line_hz), LOBE_LINES),  # below that, the window leaks the mean
        gain,
    )
    band_hz = (round(low_hz, 1), min(_HIGH_HZ, capture.sample_rate_hz / 2))
    return Velocity(power, band_hz, math.sqrt(mean_square))


@kernel
def _integrated(spectrum: Array, first: int, gain: float) -> tuple[Array, float]:
    power = hann_power(spectrum)
    power[:first] = summed = 0.0
    for line in range(first, len(power)):
        power[line] *= (gain / line) ** 2
        summed += power[line]
    return power, summed
