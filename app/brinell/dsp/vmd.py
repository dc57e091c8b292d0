"""Variational mode decomposition, of one channel or several.

The spectrum of a mirrored signal is its DCT-II, and every filter of the method is real, so
there is no complex arithmetic.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from brinell.dsp.arrays import Array, as_floats, check_count, check_positive
from brinell.dsp.blocks import BLOCK, in_blocks
from brinell.dsp.cosine import cosine_spectrum, into_signals
from brinell.dsp.jit import interruptible
from brinell.dsp.sweeps import solve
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
    return Decomposition(found[:, 0], centers)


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
    return Decomposition(*_checked(signals, modes, alpha, tolerance, max_sweeps))


@interruptible
def _checked(
    signals: Array, modes: int, alpha: float, tolerance: float, max_sweeps: int
) -> tuple[Array, Array]:
    modes = check_count(modes, name="modes", most=MAX_MODES)
    if signals.shape[1] < 2 * modes:
        raise InvalidInputError(
            f"a series of {signals.shape[1]} samples is too short for {modes} modes; "
            f"it needs {2 * modes}, along the last axis"
        )
    # The energy is the quicker test. A transform's sums may reach the peak times the length.
    if math.isinf(np.vdot(signals, signals)) and (
        abs(signals).max() > np.finfo(signals.dtype).max / (4 * signals.shape[1])
    ):
        raise InvalidInputError(f"the signal is too large for {signals.dtype}; scale it down")
    problem = (
        modes,
        check_positive(alpha, name="alpha"),
        check_positive(tolerance, name="tolerance"),
        check_count(max_sweeps, name="max_sweeps"),
    )
    if signals.shape[1] > 2 * BLOCK and (blockwise := in_blocks(signals, *problem)):
        return blockwise
    found, centers, _ = solve(cosine_spectrum(signals[None]), signals.shape[1], *problem)
    return into_signals(found)[0], centers[0]


@interruptible
def decompose(
    spectra: Array, modes: int, alpha: float, *, lines: int | None = None
) -> tuple[Array, Array, Array]:
    """Decompose cosine spectra of shape (windows, C, N), of which only the first ``lines`` count.

    Returns the modes (windows, K, C, N), their centres (windows, K) and energies (windows, K, C).
    """
    used = lines or spectra.shape[2]
    found, centers, energies = solve(spectra, used, modes, alpha, TOLERANCE, MAX_SWEEPS)
    return into_signals(found), centers, energies
