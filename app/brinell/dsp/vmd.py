"""Variational mode decomposition, of one channel or several.

The spectrum of a mirrored signal is its DCT-II, and every filter of the method is real, so the
whole iteration runs on N real numbers a mode, with no complex arithmetic and no history.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from brinell.dsp.arrays import Array, as_floats, check_count, check_positive
from brinell.dsp.cosine import cosine_spectrum, into_signals
from brinell.dsp.jit import WORD, aligned_zeros, inner, interruptible, kernel
from brinell.errors import InvalidInputError

MAX_MODES = 64
TOLERANCE = 1e-7
MAX_SWEEPS = 500


class Decomposition(NamedTuple):
    """Modes in order of rising centre frequency, which is in cycles a sample."""

    modes: Array
    center_frequencies: Array


def vmd(
    x: ArrayLike,
    modes: int = 4,
    alpha: float = 2000,
    *,
    tolerance: float = TOLERANCE,
    max_sweeps: int = MAX_SWEEPS,
) -> Decomposition:
    """Split a signal into band-limited modes (paper 1, section 2.1).

    Parameters
    ----------
    x : array_like, shape (N,)
        The signal. float32 is computed in float32, and anything else in float64.
    modes : int
        The number of modes, K.
    alpha : float
        The bandwidth penalty in the filter ``1 / (1 + alpha (f - f_k)^2)``.
    tolerance : float
        Stop when the modes' squared changes, each over its own energy, sum to less than this.
        The rule is relative, so the result does not depend on the signal's unit.
    max_sweeps : int
        Stop after this many sweeps in any case.

    Returns
    -------
    Decomposition
        ``modes`` of shape (K, N) and their K ``center_frequencies``.
    """
    signal = as_floats(x, name="x", shape=("samples",))
    found, centers = _checked(signal[None], modes, alpha, tolerance, max_sweeps)
    return Decomposition(found[0, :, 0], centers[0])


def mvmd(
    channels: ArrayLike,
    modes: int = 4,
    alpha: float = 2000,
    *,
    tolerance: float = TOLERANCE,
    max_sweeps: int = MAX_SWEEPS,
) -> Decomposition:
    """Split simultaneous channels, of shape (C, N), into modes that share centre frequencies.

    Paper 2, section 2.1. The parameters are those of :func:`vmd`, and
    ``modes`` has shape (K, C, N).
    """
    signals = as_floats(channels, name="channels", shape=("channels", "samples"))
    found, centers = _checked(signals, modes, alpha, tolerance, max_sweeps)
    return Decomposition(found[0], centers[0])


def _checked(
    signals: Array, modes: int, alpha: float, tolerance: float, max_sweeps: int
) -> tuple[Array, Array]:
    modes = check_count(modes, name="modes", most=MAX_MODES)
    if signals.shape[1] < 2 * modes:
        raise InvalidInputError(
            f"a series of {signals.shape[1]} samples is too short for {modes} modes; "
            f"it needs {2 * modes}, along the last axis"
        )
    found, centers, _ = decompose(
        cosine_spectrum(signals[None]),
        modes,
        check_positive(alpha, name="alpha"),
        tolerance=check_positive(tolerance, name="tolerance"),
        max_sweeps=check_count(max_sweeps, name="max_sweeps"),
    )
    return found, centers


@interruptible()
def decompose(
    spectra: Array,
    modes: int,
    alpha: float,
    *,
    lines: int | None = None,
    tolerance: float = TOLERANCE,
    max_sweeps: int = MAX_SWEEPS,
) -> tuple[Array, Array, Array]:
    """Decompose cosine spectra of shape (windows, C, N), of which only the first ``lines`` count.

    Returns the modes (windows, K, C, N), their centres (windows, K) and energies (windows, K, C).
    """
    found, centers, energies = _solve(
        spectra, lines or spectra.shape[2], modes, alpha, tolerance, max_sweeps
    )
    return into_signals(found), centers, energies


@kernel
def _solve(
    spectra: Array, lines: int, count: int, alpha: float, tolerance: float, max_sweeps: int
) -> tuple[Array, Array, Array]:
    """The alternating updates of paper 1, section 2.1, with paper 2's shared centres."""
    windows, channels, length = spectra.shape
    real = spectra.dtype.type
    found = np.empty((windows, count, channels, length), spectra.dtype)
    centers = np.empty((windows, count))
    energies = np.zeros((windows, count, channels))

    # Channels lie end to end in one row, padded with zeros to whole vectors. Frequencies are in
    # units of 1 / sqrt(alpha), which takes alpha out of the inner loop.
    width = -(-lines // WORD) * WORD
    work = aligned_zeros((count + 2) * channels * width, spectra.dtype)
    rows = work.reshape(count + 2, channels * width)
    frequencies, residual, modes = rows[0], rows[1], rows[2:]
    stretch = np.sqrt(alpha)
    for channel in range(channels):
        _ramp(frequencies[channel * width :][:lines], real(stretch / (2 * length)))
    center = np.empty(count)

    for window in range(windows):
        # Working at unit size keeps the squares within float32, whatever the signal's unit.
        size = np.finfo(spectra.dtype).tiny
        for channel in range(channels):
            size = max(size, _mean_magnitude(spectra[window, channel, :lines]))
        work[channels * width :] = 0
        for channel in range(channels):
            _rescale(spectra[window, channel, :lines], real(1 / size), residual[channel * width :])
            residual[channel * width] *= _FIRST_LINE
        for k in range(count):
            center[k] = stretch * k / (2 * count)

        _iterate(modes, residual, frequencies, center, tolerance, max_sweeps)

        for rank, k in enumerate(np.argsort(center)):
            centers[window, rank] = center[k] / stretch
            for channel in range(channels):
                mode = modes[k, channel * width : channel * width + lines]
                mode[0] /= _FIRST_LINE
                energy = _rescale(mode, real(size), found[window, rank, channel])
                found[window, rank, channel, lines:] = 0
                energies[window, rank, channel] = np.float64(energy) * size * size
    return found, centers, energies


# The orthonormal transform shrinks line 0 by this much against the mirrored signal's spectrum.
_FIRST_LINE = np.sqrt(2.0)


@inner
def _ramp(values: Array, step: float) -> None:
    for i in range(len(values)):
        values[i] = values.dtype.type(np.int32(i)) * step


@inner
def _mean_magnitude(values: Array) -> float:
    total = values.dtype.type(0)
    share = values.dtype.type(1 / len(values))
    for i in range(len(values)):
        total += abs(values[i]) * share
    return total


@inner
def _rescale(source: Array, factor: float, target: Array) -> float:
    """Write ``source * factor`` to ``target`` and return the source's energy."""
    energy = source.dtype.type(0)
    for i in range(len(source)):
        target[i] = source[i] * factor
        energy += source[i] * source[i]
    return energy


@inner
def _iterate(
    modes: Array, residual: Array, frequencies: Array, center: Array, tolerance: float, sweeps: int
) -> None:
    for _ in range(sweeps):
        change = 0.0
        for k in range(len(modes)):
            energy, moment, moved = _update(
                modes[k], residual, frequencies, modes.dtype.type(center[k])
            )
            if energy > 0:
                center[k] = moment / energy
                change += moved / energy
        if change < tolerance:
            break


@inner
def _update(
    mode: Array, residual: Array, frequencies: Array, center: float
) -> tuple[float, float, float]:
    """Filter one mode out of what the others leave; sum its energy, moment and change."""
    one = mode.dtype.type(1)
    energy = moment = moved = mode.dtype.type(0)
    for i in range(len(mode)):
        offset = frequencies[i] - center
        left = residual[i] + mode[i]
        value = left / (one + offset * offset)
        step = value - mode[i]
        residual[i] = left - value
        mode[i] = value
        power = value * value
        energy += power
        moment += power * frequencies[i]
        moved += step * step
    return energy, moment, moved
