"""Statistics of a waveform and of its spectrum, each in one pass."""

from typing import Any

import numpy as np

from brinell.dsp.arrays import Array
from brinell.dsp.jit import inner, kernel


@kernel
def centered(signals: Array, gain: float) -> tuple[Array, float]:
    """Each row less its mean, times a gain, in float32; and the largest mean magnitude.

    The mean goes first and in float64, so that a large offset costs no precision.
    """
    out = np.empty(signals.shape, np.float32)
    largest = 0.0
    for row in range(len(signals)):
        values, first = signals[row], np.float64(signals[row, 0])
        mean = size = 0.0
        for i in range(len(values)):
            mean += values[i] - first
        mean = first + mean / len(values)
        for i in range(len(values)):
            value = (values[i] - mean) * gain
            out[row, i] = value
            size += abs(value)
        largest = max(largest, size / len(values)) if size < np.inf else np.inf  # also NaN
    return out, largest


@inner
def _extremes(values: Array) -> tuple[Any, Any]:
    """The lowest and the highest of float32 values that lie on both sides of zero."""
    # Integer maxima vectorise where float ones do not, and a float's bits sort as its size does.
    signed, unsigned = values.view(np.int32), values.view(np.uint32)
    highest, lowest = np.int32(0), np.uint32(0x80000000)
    for i in range(len(values)):
        highest, lowest = max(highest, signed[i]), max(lowest, unsigned[i])
    return np.uint32(lowest).view(np.float32), np.int32(highest).view(np.float32)


@kernel
def moments(values: Array) -> tuple[float, float, float]:
    """The RMS, the peak and the kurtosis of a centred float32 signal."""
    second = fourth = 0.0
    for i in range(len(values)):
        power = np.float64(values[i]) ** 2
        second += power
        fourth += power * power
    lowest, highest = _extremes(values)
    kurtosis = len(values) * fourth / second**2 if second > 0 else 0.0
    return np.sqrt(second / len(values)), float(max(highest, -lowest)), kurtosis


@kernel
def repeats(values: Array) -> tuple[int, int, int, int]:
    """How a centred float32 signal repeats its values.

    Returns the samples at its two extremes, those equal to their neighbour, the longest
    run of equal samples that is not clipping, and how many of its smallest steps span its range.
    """
    lowest, highest = _extremes(values)
    at_top = at_bottom = equal = np.int32(0)
    smallest = np.uint32(0xFFFFFFFF)
    for i in range(len(values) - 1):
        at_top += np.int32(values[i] == highest)
        at_bottom += np.int32(values[i] == lowest)
        equal += np.int32(values[i] == values[i + 1])
        step = np.float32(abs(values[i + 1] - values[i])).view(np.uint32)
        smallest = min(smallest, np.uint32(step - np.uint32(1)))  # a zero step wraps to the top
    if equal == len(values) - 1:
        return 0, int(equal), len(values), 0
    smallest_step = np.uint32(smallest + np.uint32(1)).view(np.float32)
    levels: float = min((highest - lowest) / smallest_step, 2.0**30)

    longest = 0
    stride = 8  # any run worth reporting spans two probes
    start = 0
    while start + stride < len(values):
        end = start + stride
        if values[start] == values[end]:
            first = last = start
            while first > 0 and values[first - 1] == values[start]:
                first -= 1
            while last + 1 < len(values) and values[last + 1] == values[start]:
                last += 1
            # Clipping slides on to its limit. A dropout to zero, below a gravity offset, jumps.
            edges = (values[max(first - 1, 0)], values[min(last + 1, len(values) - 1)])
            jump = max(abs(edges[0] - values[start]), abs(edges[1] - values[start]))
            if lowest < values[start] < highest or jump > 0.4 * (highest - lowest):
                longest = max(longest, last - first + 1)
            end = max(end, last)
        start = end
    return int(at_top + at_bottom), int(equal), longest, round(levels)


@kernel
def hann_power(spectrum: Array) -> Array:
    """Each line's share of the mean square, under a Hann window; the two end lines get none.

    ``spectrum`` is a real FFT divided by the signal's length. The window is applied to it as three
    taps.
    """
    power = np.zeros(len(spectrum))
    _hann_power(spectrum.view(np.float32), power[1:-1])
    return power


@inner
def _hann_power(parts: Array, power: Array) -> None:
    for i in range(len(power)):
        real = np.float64(parts[2 * i + 2] - np.float32(0.5) * (parts[2 * i] + parts[2 * i + 4]))
        other = parts[2 * i + 3] - np.float32(0.5) * (parts[2 * i + 1] + parts[2 * i + 5])
        power[i] = (real * real + np.float64(other) ** 2) * (4 / 3)


@kernel
def low_power(spectrum: Array, lines: int) -> float:
    """Mean square of the first lines, with no window, which would hide a settling sensor."""
    return 2 * _energy(spectrum[1 : lines + 1].view(np.float32))


@kernel
def band_energies(spectra: Array, edges: Array) -> Array:
    """The summed squares of each row of real spectra between successive edges."""
    energies = np.empty((len(spectra), len(edges) - 1))
    for row in range(len(spectra)):
        for band in range(len(edges) - 1):
            energies[row, band] = _energy(spectra[row, edges[band] : edges[band + 1]])
    return energies


@inner
def _energy(values: Array) -> float:
    energy = 0.0
    for i in range(len(values)):
        energy += np.float64(values[i]) ** 2
    return energy


@kernel
def moving_mean(values: Array, size: int) -> Array:
    """SciPy's ``uniform_filter1d``, whose import would take a twentieth of a command's time."""
    length = len(values)
    means, summed = np.empty(length, values.dtype), 0.0
    for place in range(-(size // 2), size - size // 2):
        summed += values[_mirrored(place, length)]
    for i in range(length):
        means[i] = summed / size
        entering, leaving = i + size - size // 2, i - size // 2
        summed += (
            np.float64(values[_mirrored(entering, length)]) - values[_mirrored(leaving, length)]
        )
    return means


@inner
def _mirrored(place: int, length: int) -> int:
    if not 0 <= place < length:
        place %= 2 * length
    return place if place < length else 2 * length - 1 - place
