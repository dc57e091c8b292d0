"""Envelope spectra of many bands at once, as prominence over their local floor.

A band's analytic signal is the inverse FFT of its own lines alone, so a narrow band costs a short
transform, and no filter is run. Each band is also taken with its magnitudes set to one. That
whitening silences tones, whose beating makes most of a healthy machine's envelope lines, and it
keeps impacts, which live in the phase.
"""

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
import scipy.fft

from brinell.dsp.arrays import Array
from brinell.dsp.jit import inner, kernel
from brinell.dsp.ranks import rank_of

OVERSAMPLING = 2
"""Lines for each step of true resolution, so that none falls between two."""
MAX_TURNS = 96
"""Longer captures are read in pieces: over more turns, slip smears a real defect's lines, while
the faint ones of a sound bearing grow."""
_LEAST_SAMPLES = 1024
_TOP_HARMONIC = 5.5
_FLOOR_ORDERS = 1.5
"""A floor is taken over so much on either side, which spans a line's nearest sidebands."""
_TOP = 0.47
"""Of the sample rate: above it, any converter's filter has begun."""
_LOWEST_HZ = 300.0
"""Below this lie the rotor's own tones, and no resonance that a defect rings."""
_FLOOR_CLIP = 1.5
"""In nats. One line of noise in twelve stands higher, so cutting there hardly moves its floor."""
_STRETCHES = 5
_SHORT = 4096
"""Up to so many samples a call costs more than its transform, so the bands share one size."""
_WHITENED_SHARE = 0.6
"""Whitening silences tones, but also a train with no slip, so both kinds of band count."""
_MEAN_LOG_OF_NOISE = 0.5772
"""The mean log of noise power lies this far below the log of its mean."""


class Envelopes(NamedTuple):
    """Column b of each matrix is band b whitened, and column b + len(bands_hz) is it as it is."""

    bands_hz: Array
    line_hz: float
    log_power: Array
    """Of shape (lines, columns); the power is that of the envelope over its own mean."""
    prominence: Array
    """In nats over the floor, and never below zero."""
    means: Array
    """Of shape (2, lines): the mean prominence of the whitened bands, and that of the others."""
    average: Array
    """Of all bands. Its floor is much flatter than any one band's."""
    kurtosis: Array
    """Of each analytic signal, which is 2 for noise."""
    sustained_kurtosis: Array
    """Its median over stretches of time, which a lone knock does not raise."""
    mean_level: Array
    """The mean of each envelope, in the signal's unit where it is not whitened."""
    direct: Array
    """The prominence of the signal's own spectrum, on the same lines."""


def choose_bands(rate_hz: float, fastest_hz: float) -> list[tuple[float, float]]:
    """The whole range, its halves and quarters, and octaves below; ``fastest_hz`` must fit in."""
    top = _TOP * rate_hz
    low = min(max(_LOWEST_HZ, 2 * fastest_hz), top / 4)
    edges = [(0, 0.5), (0.5, 1), (0.25, 0.5), (0.5, 0.75), (0.75, 1)]
    edges += [(0.5**octave / 2, 0.5**octave) for octave in range(2, 7)]
    bands = [(max(start * top, low), stop * top) for start, stop in edges]
    return [(low, top), *(band for band in bands if band[1] - band[0] >= max(3 * fastest_hz, 300))]


@lru_cache(maxsize=32)
def _ramp(length: int) -> Array:
    return (np.sin(np.pi / 2 * (np.arange(length) + 0.5) / length) ** 2).astype(np.float32)


def _taper(rows: Array, share: float) -> None:
    ramp = _ramp(max(1, int(share * rows.shape[-1])))
    rows[..., : len(ramp)] *= ramp
    rows[..., -len(ramp) :] *= ramp[::-1]


def pieces(signal: Array, rate_hz: float, shaft_hz: float) -> Array:
    """Rows of equal length, each of at most ``MAX_TURNS``."""
    count = int(np.ceil(len(signal) / rate_hz * shaft_hz / MAX_TURNS))
    count = max(min(count, len(signal) // _LEAST_SAMPLES), 1)
    return signal[: len(signal) // count * count].reshape(count, -1)


def spectra_at_speed(
    signal: Array, rate_hz: float, shaft_hz: float, fastest_order: float
) -> Envelopes:
    """With room for the harmonics of anything that strikes up to so many times a turn."""
    fastest_hz = fastest_order * shaft_hz
    bands, top_hz = choose_bands(rate_hz, fastest_hz), _TOP_HARMONIC * fastest_hz + shaft_hz
    return envelope_spectra(signal, rate_hz, bands, top_hz, _FLOOR_ORDERS * shaft_hz)


def envelope_spectra(
    signal: Array,
    rate_hz: float,
    bands_hz: list[tuple[float, float]],
    top_hz: float,
    floor_hz: float,
) -> Envelopes:
    """Spectra up to ``top_hz``, with floors taken over ``floor_hz`` on either side of a line."""
    length = scipy.fft.prev_fast_len(len(signal), real=True)
    size = float(np.abs(signal[:length]).mean()) or 1.0
    padded = np.zeros(OVERSAMPLING * length, np.float32)
    np.multiply(signal[:length], 1 / size, out=padded[:length])
    _taper(padded[:length], 0.01)  # or the jump between the two ends would be an impact
    fine = scipy.fft.rfft(padded, norm="forward")
    step_hz = rate_hz / length
    lines = min(int(OVERSAMPLING * top_hz / step_hz) + 2, len(fine))

    count = len(bands_hz)
    spans = [(int(low / step_hz), int(high / step_hz)) for low, high in bands_hz]
    # Room for the lines that are wanted, so that the envelope does not alias on to them.
    sizes = [scipy.fft.next_fast_len(b - a + lines // OVERSAMPLING // 2, True) for a, b in spans]
    # A band is two rows, and the FFT takes four at a time: so those after the widest go in pairs.
    for first in range(1, count - 1, 2):
        sizes[first : first + 2] = [max(sizes[first : first + 2])] * 2
    if length <= _SHORT:
        sizes = [max(sizes)] * count
    power = np.empty((lines, 2 * count + 1), np.float32)
    statistics = np.zeros((3, 2 * count))
    for width, group in groupby(range(count), key=sizes.__getitem__):
        members = np.array(list(group))
        columns = np.concatenate([members, members + count])
        shifted = _shift_down(fine, np.array([spans[member] for member in members]), width)
        analytic = scipy.fft.ifft(shifted, norm="forward", overwrite_x=True)
        envelopes = _magnitudes(analytic, columns, statistics)
        _taper(envelopes[:, :width], 0.05)
        _store_power(scipy.fft.rfft(envelopes, norm="forward"), columns, power)
    _store_power(fine[None], np.array([2 * count]), power)

    log_power = np.log(power, out=power)
    prominence = _prominence(log_power, max(int(OVERSAMPLING * floor_hz / step_hz), 16))
    by_band = np.ascontiguousarray(prominence[:, :-1])
    means, average = band_means(by_band)
    return Envelopes(
        bands_hz=np.array(bands_hz),
        line_hz=step_hz / OVERSAMPLING,
        log_power=log_power,
        prominence=by_band,
        means=means,
        average=average,
        kurtosis=statistics[1],
        sustained_kurtosis=statistics[2],
        mean_level=statistics[0] * size * 2 * OVERSAMPLING,
        direct=np.ascontiguousarray(prominence[:, -1]),
    )


@kernel
def band_means(prominence: Array) -> tuple[Array, Array]:
    """The ``means`` and the ``average`` of :class:`Envelopes`."""
    bands = prominence.shape[1] // 2
    means, average = (
        np.empty((2, len(prominence)), np.float32),
        np.empty(len(prominence), np.float32),
    )
    for line in range(len(prominence)):
        whitened = plain = np.float32(0)
        for band in range(bands):
            whitened, plain = (
                whitened + prominence[line, band],
                plain + prominence[line, bands + band],
            )
        means[0, line], means[1, line] = whitened / bands, plain / bands
        average[line] = (_WHITENED_SHARE * whitened + (1 - _WHITENED_SHARE) * plain) / bands
    return means, average


@kernel
def _shift_down(fine: Array, spans: Array, width: int) -> Array:
    """Each span's lines at the start of a row: first all of them whitened, then as they are."""
    shifted = np.zeros((2 * len(spans), width), np.complex64)
    for row in range(len(spans)):
        lines = fine[OVERSAMPLING * spans[row, 0] : OVERSAMPLING * spans[row, 1]]
        _whiten(
            lines.view(np.float32),
            shifted[row].view(np.float32),
            shifted[len(spans) + row].view(np.float32),
        )
    return shifted


@inner
def _whiten(lines: Array, whitened: Array, plain: Array) -> None:
    for i in range(len(lines) // (2 * OVERSAMPLING)):
        real, imaginary = lines[2 * OVERSAMPLING * i], lines[2 * OVERSAMPLING * i + 1]
        gain = np.float32(1) / np.sqrt(real * real + imaginary * imaginary + np.float32(1e-30))
        plain[2 * i], plain[2 * i + 1] = real, imaginary
        whitened[2 * i], whitened[2 * i + 1] = real * gain, imaginary * gain


@kernel
def _magnitudes(analytic: Array, columns: Array, statistics: Array) -> Array:
    """Each envelope over its mean, less one, padded with zeros; notes its mean and kurtosis."""
    width = analytic.shape[1]
    envelopes = np.zeros((len(analytic), OVERSAMPLING * width), np.float32)
    powers, peakedness = np.empty((2, _STRETCHES)), np.empty(_STRETCHES)
    for row, column in enumerate(columns):
        mean = _magnitude(analytic[row].view(np.float32), envelopes[row, :width], powers)
        second = fourth = 0.0
        for n in range(_STRETCHES):
            second, fourth = second + powers[0, n], fourth + powers[1, n]
            peakedness[n] = powers[1, n] / (powers[0, n] * powers[0, n])
        statistics[0, column], statistics[1, column] = mean, width * fourth / (second * second)
        for n in range(_STRETCHES):
            if rank_of(peakedness, n) == _STRETCHES // 2:
                statistics[2, column] = peakedness[n] * width / _STRETCHES
    return envelopes


@inner
def _magnitude(parts: Array, envelope: Array, powers: Array) -> float:
    """Returns the mean; ``powers`` receives each stretch's summed second and fourth powers."""
    first = np.float32(1e-30)
    for i in range(len(envelope)):
        envelope[i] = np.sqrt(parts[2 * i] * parts[2 * i] + parts[2 * i + 1] * parts[2 * i + 1])
        first += envelope[i]
    gain = np.float32(len(envelope)) / first
    for n in range(_STRETCHES):
        stretch = envelope[n * len(envelope) // _STRETCHES : (n + 1) * len(envelope) // _STRETCHES]
        second = fourth = np.float32(1e-15)
        for i in range(len(stretch)):
            value = stretch[i] * gain
            second += value * value
            fourth += (value * value) * (value * value)
            stretch[i] = value - np.float32(1)
        powers[0, n], powers[1, n] = second, fourth
    return 1 / np.float64(gain)


@kernel
def _store_power(spectra: Array, columns: Array, power: Array) -> None:
    """Squared amplitudes. Past the end of a narrow band's spectrum, its level is held."""
    for row, column in enumerate(columns):
        known, gain, held = min(spectra.shape[1], len(power)), (2 * OVERSAMPLING) ** 2, 0.0
        for line in range(known):
            value = spectra[row, line]
            power[line, column] = gain * (value.real**2 + value.imag**2) + 1e-30
        for line in range(known * 7 // 8, known):
            held += power[line, column] / (known - known * 7 // 8)
        power[known:, column] = held


@kernel
def _prominence(log_power: Array, reach: int) -> Array:
    """The floor is a running mean of logs, taken again with the peaks cut down to it."""
    floor, cut = np.empty_like(log_power), np.empty_like(log_power)
    summed = np.empty(log_power.shape[1], np.float32)
    _running_mean(log_power, reach, floor, summed)
    values, floors, cuts = log_power.ravel(), floor.ravel(), cut.ravel()
    for i in range(len(values)):
        ceiling = floors[i] + np.float32(_FLOOR_CLIP)
        cuts[i] = values[i] if values[i] < ceiling else ceiling
    _running_mean(cut, reach, floor, summed)
    for i in range(len(values)):
        excess = values[i] - floors[i] - np.float32(_MEAN_LOG_OF_NOISE)
        cuts[i] = excess if excess > 0 else 0
    return cut


@inner
def _running_mean(values: Array, reach: int, means: Array, summed: Array) -> None:
    """Down each column. At either end the window keeps its size and stops moving."""
    lines, columns = values.shape
    first = OVERSAMPLING  # the lines at zero frequency were removed with the mean
    window = min(2 * reach + 1, lines - first)
    summed[:] = 0
    for line in range(first, first + window):
        for column in range(columns):
            summed[column] += values[line, column]
    share, start = np.float32(1 / window), first
    for line in range(lines):
        if line - reach > start and start + window < lines:
            entering, leaving = values[start + window], values[start]
            for column in range(columns):
                summed[column] += entering[column] - leaving[column]
            start += 1
        for column in range(columns):
            means[line, column] = summed[column] * share
