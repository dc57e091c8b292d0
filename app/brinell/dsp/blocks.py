"""VMD of a long signal, in overlapping blocks that fit the processor's cache.

A mode's gain is smooth, so as a filter it is short, and can be applied block by block. The blocks
are solved like the channels of MVMD, for one set of centres. Each sum over the whole spectrum is
the signal's inner product with a filtered copy of itself; a block's share of that is the product of
its spectrum with that of its core alone. So no transform of the whole length is needed.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from brinell.dsp.arrays import Array
from brinell.dsp.cosine import into_signals, into_spectra
from brinell.dsp.sweeps import attempt, node_spacing

BLOCK = 8192
_MARGIN = 512
"""A gain has a corner at 0 Hz, so its filter fades slowly. Half of this triples the error."""
_FAINTEST = 1e-5
"""Of the energy. A fainter mode would hold too much of what the seams leave of the others."""
_CORE = BLOCK - 2 * _MARGIN


def in_blocks(
    signals: Array, count: int, alpha: float, tolerance: float, sweeps: int
) -> tuple[Array, Array] | None:
    """The modes (K, C, N) and their centres; or None, where blocks would be inexact."""
    # Nodes 1 / (2 margin) apart describe just those filters that fit, so their doubt covers both.
    if (fineness := 2 * _MARGIN * node_spacing(alpha)) < 1:
        return None
    found, centers, energies, again = attempt(
        *_spectra(signals), BLOCK, count, alpha, tolerance, sweeps, fineness
    )
    of_modes = energies[0].sum(axis=1)
    if len(again) or not of_modes.min() > _FAINTEST * of_modes.sum():
        return None
    channels, length = signals.shape
    whole, rest = divmod(length, _CORE)
    cores = into_signals(found)[0, :, 1:].reshape(count, channels, -1, BLOCK)[..., _MARGIN:-_MARGIN]
    modes = np.empty((count, channels, length), signals.dtype)
    modes[..., : whole * _CORE].reshape(count, channels, whole, _CORE)[:] = cores[:, :, :-1]
    modes[..., whole * _CORE :] = cores[:, :, -1, :rest]
    return modes, centers[0]


def _spectra(signals: Array) -> tuple[Array, Array]:
    """Of the blocks and of their cores, each of shape (1, 1 + blocks, BLOCK)."""
    channels, length = signals.shape
    whole, rest = divmod(length, _CORE)
    both = np.empty((2, 1, 1 + channels * (whole + 1), BLOCK), signals.dtype)
    blocks, cores = both[:, 0, 1:].reshape(2, channels, whole + 1, BLOCK)
    mirrored = np.pad(signals, ((0, 0), (_MARGIN, _CORE - rest + _MARGIN)), "symmetric")
    blocks[:] = cores[:] = sliding_window_view(mirrored, BLOCK, axis=1)[:, ::_CORE]
    cores[..., :_MARGIN] = cores[..., -_MARGIN:] = cores[:, -1, _MARGIN + rest :] = 0
    both[:, 0, 0] = 0
    into_spectra(both)
    # Line 0 counts twice, which is right for the whole signal's alone. The first row holds that.
    sums = cores[..., 0].sum(axis=1, dtype=float) * math.sqrt(BLOCK)
    both[:, 0, 0, 0] = math.hypot(*sums) / math.sqrt(length)
    both[1, ..., 0] /= 2
    return both[0], both[1]
