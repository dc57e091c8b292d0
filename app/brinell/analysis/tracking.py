"""Order tracking with no tachometer, for a speed that moves within a capture.

When the speed changes, every line of the envelope moves by the same ratio. So the spectra of short
frames, on a logarithmic axis, are shifted copies of each other, and the shifts are the speed. That
rough path is then refined until the lines are sharp, and the capture is resampled along it.
"""

from typing import NamedTuple

import numpy as np
import scipy.fft
import soxr

from brinell.dsp.arrays import Array
from brinell.dsp.indicators import moving_mean
from brinell.dsp.jit import inner, kernel
from brinell.dsp.ranks import place_of_max
from brinell.mechanics.sources import MAINS_HZ

_LEAST_TURNS = 10
"""In fewer, a plausible change of speed moves no line by its own width."""
_FRAME_TURNS, _FRAMES_AT_LEAST = 6, 5
"""Long enough to resolve a defect's lines, and too short for the speed to smear them."""
_TOP_ORDER = 24
"""Four harmonics of a usual inner race."""
_BANDS = 4
_STEP = 0.004
"""Of the logarithmic axis. Shifts are interpolated between steps."""
_LOWEST_LINE = 8
"""Of a frame's spectrum. Lower ones say little of the speed."""
_REACH = 16
"""The steps that the speed may move from one frame to the next: 6%, in three turns."""
_STEADY = 0.012
"""A speed that moves less in all leaves a defect's lines within their slip."""
_LINE_POWER = 5.0
"""Over the floor. Noise gets there at one line in 150."""
_ROUGH_GAIN, _GAIN = 1.25, 2.0
"""How much sharper the lines must get. Refining fits noise too, so the rough path must gain."""
_SHARPNESS_OF_NOISE = 2.0
_REFINEMENTS = 4
_SHAFT_ORDERS, _SHAFT_LINE, _SMEARED = 3.5, 30.0, 0.85
"""Among so many orders, a line so far over the median power must keep this share of its own."""
_DAMPING = 0.1
"""Keeps a step small where the lines fade."""
_UPSAMPLING = 4
"""Linear interpolation at so fine a step leaves its error 25 dB below the top of the band."""


class Warp(NamedTuple):
    turned: Array
    """The share of all its turns that the shaft has made, at even steps from start to end."""
    slowest: float
    fastest: float
    """The speed over its mean."""

    def apply(self, samples: Array) -> Array:
        """Resample channels so that the shaft turns steadily, at its mean speed."""
        length = samples.shape[1]
        places = _evened(self.turned, length) * (_UPSAMPLING * length - _UPSAMPLING)
        return np.stack(
            [_read_at(soxr.resample(row, 1, _UPSAMPLING, "MQ"), places) for row in samples]
        )


class _Lines(NamedTuple):
    envelope: Array
    spectrum: Array
    power: Array
    """Over the floor."""
    sharpness: float


def find_warp(spectra: Array, turns: float, line_hz: float) -> Warp | None:
    """From the channels' real FFTs and about the turns that they span; None for a steady speed."""
    top = int(min(_TOP_ORDER * turns, 0.2 * spectra.shape[1]))
    frames = max(round(turns / _FRAME_TURNS), _FRAMES_AT_LEAST)
    if turns < _LEAST_TURNS or top < 2 * _LOWEST_LINE * frames:
        return None
    envelope = _envelope(spectra, top)
    path = _path(_frame_spectra(envelope, frames))
    if np.ptp(path) < _STEADY:
        return None
    centres = (np.arange(len(path)) + 1) / (len(path) + 1)
    ends = (2 * path[0] - path[1], 2 * path[-1] - path[-2])
    time = np.linspace(0, 1, len(envelope))
    speed = np.exp(np.interp(time, [0, *centres, 1], [ends[0], *path, ends[1]]))
    turned = _shares(np.cumsum(speed))
    best, before = _lines(_along(envelope, turned), frames), _SHARPNESS_OF_NOISE
    if best.sharpness >= _ROUGH_GAIN * before:
        before = max(_lines(envelope, frames).sharpness, before)
    if best.sharpness < _ROUGH_GAIN * before:
        return None
    for _ in range(_REFINEMENTS):
        ahead = np.interp(turned, time, _lead(best, frames))
        refined = _shares(np.maximum.accumulate(turned + ahead))
        lines = _lines(_along(envelope, refined), frames)
        if lines.sharpness <= best.sharpness:
            break
        best, turned = lines, refined
    speed = np.diff(np.interp(np.linspace(0, 1, frames + 1), time, turned)) * frames
    moved = best.sharpness >= _GAIN * before and np.ptp(speed) >= _STEADY
    if not moved or _smears_the_shaft(spectra, turned, turns, line_hz):
        return None
    return Warp(turned, float(speed.min()), float(speed.max()))


def _smears_the_shaft(spectra: Array, turned: Array, turns: float, line_hz: float) -> bool:
    """A path may also follow a defect's slip, or noise, while the shaft's own lines stand still."""
    low = spectra[:, : int(_SHAFT_ORDERS * turns)].copy()
    for hz in MAINS_HZ:  # which stand still in any case
        for centre in np.rint(np.arange(hz, low.shape[1] * line_hz, hz) / line_hz).astype(int):
            low[:, max(centre - 1, 0) : centre + 2] = 0
    before = after = 0.0
    for row, signal in zip(low, scipy.fft.irfft(low, len(turned)), strict=True):
        floor = float(np.median(abs(row[row != 0]))) if row.any() else 1.0
        before += (float(abs(row).max()) / floor) ** 2
        after += (float(abs(scipy.fft.rfft(_along(signal, turned))).max()) / floor) ** 2
    return before > _SHAFT_LINE * len(low) and after < _SMEARED * before


def _shares(rising: Array) -> Array:
    return (rising - rising[0]) / (rising[-1] - rising[0])


def _evened(turned: Array, length: int) -> Array:
    """The times, from 0 to 1, at which the shaft has made even shares of its turns."""
    return np.interp(np.linspace(0, 1, length), turned, np.linspace(0, 1, len(turned)))


def _envelope(spectra: Array, lines: int) -> Array:
    """The summed envelopes of a few whitened bands, at four samples to its fastest cycle."""
    width = int(0.94 * spectra.shape[1]) // _BANDS
    size = scipy.fft.next_fast_len(width, real=True)
    summed = np.zeros(size, np.float32)
    for spectrum in spectra:
        _add_magnitudes(
            scipy.fft.ifft(_whitened_bands(spectrum, width, size), overwrite_x=True), summed
        )
    kept = scipy.fft.rfft(summed)[:lines]
    kept[0] = 0
    envelope = scipy.fft.irfft(kept, scipy.fft.next_fast_len(4 * lines, real=True))
    # The jump between a capture's two ends looks like an impact.
    edge = len(envelope) // 100 + 1
    envelope[:edge] = envelope[-edge:] = 0
    return envelope


@kernel
def _whitened_bands(spectrum: Array, width: int, size: int) -> Array:
    bands = np.zeros((_BANDS, size), np.complex64)
    for band in range(_BANDS):
        lines = spectrum[band * width : (band + 1) * width].view(np.float32)
        _whiten(lines, bands[band].view(np.float32))
    return bands


@inner
def _whiten(lines: Array, whitened: Array) -> None:
    for i in range(len(lines) // 2):
        real, imaginary = lines[2 * i], lines[2 * i + 1]
        gain = np.float32(1) / (abs(real) + abs(imaginary) + np.float32(1e-37))
        whitened[2 * i], whitened[2 * i + 1] = real * gain, imaginary * gain


@kernel
def _add_magnitudes(analytic: Array, summed: Array) -> None:
    for band in range(len(analytic)):
        parts = analytic[band].view(np.float32)
        for i in range(len(summed)):
            summed[i] += np.sqrt(parts[2 * i] * parts[2 * i] + parts[2 * i + 1] * parts[2 * i + 1])


def _frame_spectra(envelope: Array, frames: int) -> Array:
    """Of frames that overlap by half, with two lines for each step of true resolution."""
    windows = _frames(envelope, frames)
    size = scipy.fft.next_fast_len(2 * windows.shape[1], real=True)
    return _on_a_log_axis(scipy.fft.rfft(windows, size)[:, : size // 4])


@kernel
def _frames(envelope: Array, frames: int) -> Array:
    length = len(envelope) // frames
    taper = np.empty(length, np.float32)
    for i in range(length):
        taper[i] = np.sin(np.pi * (i + 0.5) / length)
    windows = np.empty((2 * frames - 1, length), np.float32)
    for frame in range(len(windows)):
        start = frame * (len(envelope) - length) // (len(windows) - 1)
        for i in range(length):
            windows[frame, i] = envelope[start + i] * taper[i]
    return windows


@kernel
def _on_a_log_axis(spectra: Array) -> Array:
    """Each frame's amplitudes over their floor, less one."""
    frames, lines = spectra.shape
    sizes, summed = np.empty((frames, lines), np.float32), np.empty(lines)
    so_far = 0.0
    for line in range(lines):
        for frame in range(frames):
            value = spectra[frame, line]
            sizes[frame, line] = np.sqrt(value.real * value.real + value.imag * value.imag)
            so_far += sizes[frame, line]
        summed[line] = so_far / frames
    steps = int(np.log((lines - 1) / _LOWEST_LINE) / _STEP)
    rows = np.empty((frames, steps), np.float32)
    position = float(_LOWEST_LINE)
    for step in range(steps):
        line = int(position)
        low, high = max(int(0.7 * line) - 4, 0), min(int(1.4 * line) + 4, lines - 1)
        gain, part = (high - low) / (summed[high] - summed[low] + 1e-30), position - line
        # The axis repeats each low line many times, which must not count as often.
        weight = np.sqrt(position / lines)
        for frame in range(frames):
            size = sizes[frame, line] * (1 - part) + sizes[frame, line + 1] * part
            rows[frame, step] = (size * gain - 1) * weight
        position *= np.exp(_STEP)
    return rows


@kernel
def _path(rows: Array) -> Array:
    """The log speed of each frame: first against the frames before it, then against all others."""
    frames, steps = rows.shape
    template, shifts = np.zeros(3 * steps, np.float32), np.zeros(frames, np.int64)
    path, scores, middle = np.zeros(frames), np.empty(2 * _REACH + 1), frames // 2
    leads = np.empty(len(scores))
    _add(rows[middle], template[steps:], 1)
    for sweep in range(2):
        for turn in range(1 - sweep, frames):
            side = 1 if turn % 2 else -1
            frame = middle + side * ((turn + 1) // 2)
            expected = shifts[frame - side]
            if sweep:
                _add(rows[frame], template[steps - shifts[frame] :], -1)
                expected = (
                    shifts[abs(frame - 1)] + shifts[frames - 1 - abs(frames - 2 - frame)]
                ) // 2
            expected = min(max(expected, _REACH - steps), steps - _REACH)
            for offset in range(len(scores)):
                scores[offset] = _dot(rows[frame], template[steps - expected + _REACH - offset :])
            # Where a frame holds nothing to go by, the speed stays.
            doubt = 2 * _deviation(scores) / _REACH**2
            for offset in range(len(scores)):
                leads[offset] = scores[offset] - doubt * (offset - _REACH) * (offset - _REACH)
            best = min(max(place_of_max(leads, 0, len(leads)), 1), len(scores) - 2)
            curvature = min(scores[best - 1] - 2 * scores[best] + scores[best + 1], -1e-9)
            part = min(max((scores[best - 1] - scores[best + 1]) / (2 * curvature), -1), 1)
            shifts[frame] = expected + best - _REACH
            path[frame] = (shifts[frame] + part) * _STEP
            _add(rows[frame], template[steps - shifts[frame] :], 1)
    return path


@inner
def _deviation(values: Array) -> float:
    mean = energy = 0.0
    for i in range(len(values)):
        mean += values[i] / len(values)
    for i in range(len(values)):
        energy += (values[i] - mean) * (values[i] - mean)
    return np.sqrt(energy / len(values))


@inner
def _add(row: Array, template: Array, sign: int) -> None:
    for i in range(len(row)):
        template[i] += np.float32(sign) * row[i]


@inner
def _dot(row: Array, template: Array) -> float:
    summed = np.float32(0)
    for i in range(len(row)):
        summed += row[i] * template[i]
    return float(summed)


def _along(envelope: Array, turned: Array) -> Array:
    return _read_at(envelope, _evened(turned, len(envelope)) * (len(envelope) - 1))


def _lines(envelope: Array, frames: int) -> _Lines:
    spectrum = scipy.fft.rfft(envelope)[: len(envelope) // 4]
    power = spectrum.real**2 + spectrum.imag**2 + np.float32(1e-30)
    power /= np.exp(moving_mean(np.log(power), 2 * _TOP_ORDER + 1) + np.euler_gamma)
    power[: 2 * frames] = 0  # slower than a frame can follow
    return _Lines(envelope, spectrum, power, float(power @ power) / len(power))


def _lead(lines: _Lines, frames: int) -> Array:
    """By how much, at each moment, an envelope runs ahead of its own lines: one Newton step."""
    length = len(lines.envelope)
    kept = lines.spectrum * np.maximum(1 - _LINE_POWER / np.maximum(lines.power, 1), 0)
    steady, slope = scipy.fft.irfft([kept, kept * 2j * np.pi * np.arange(len(kept))], length)
    sums = [((lines.envelope - steady) * slope).astype("f4"), (slope**2).astype("f4")]
    for _ in range(2):
        sums = [moving_mean(each, length // frames // 2 + 1) for each in sums]
    return sums[0] / (sums[1] + _DAMPING * sums[1].mean() + 1e-30)


@kernel
def _read_at(values: Array, places: Array) -> Array:
    read = np.empty(len(places), np.float32)
    for i, place in enumerate(places):
        below = min(int(place), len(values) - 2)
        read[i] = values[below] + (place - below) * (values[below + 1] - values[below])
    return read
