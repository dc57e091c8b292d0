"""VMD of a long signal, in overlapping blocks that fit the processor's cache.

A mode's gain is smooth, so as a filter it is short, and can be applied block by block. The blocks
are solved like the channels of MVMD, for one set of centres. Each sum over the whole spectrum is
the signal's inner product with a filtered copy of itself; a block's share of that is the product of
its spectrum with that of its core alone. So no transform of the whole length is needed.
"""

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
_AT_ONCE = 4
"""Blocks, which fit the cache together with their cores."""


def in_blocks(
    signals: Array, count: int, alpha: float, tolerance: float, sweeps: int
) -> tuple[Array, Array] | None:
    """The modes (K, C, N) and their centres; or None, where blocks would be inexact."""
    # Nodes 1 / (2 margin) apart describe just those filters that fit, so their doubt covers both.
    if (fineness := 2 * _MARGIN * node_spacing(alpha)) < 1:
        return None
    # Working at unit size keeps the power within float32, whatever the signal's unit.
    size = max(signals.max(), -signals.min(), np.finfo(signals.dtype).tiny)
    spectra, power = _spectra(signals, size)
    gains, centers, energies, again = attempt(
        np.ones_like(power), power, BLOCK, count, alpha, tolerance, sweeps, fineness
    )
    if len(again) or not energies.min() > _FAINTEST * energies.sum():
        return None
    return _filtered(spectra, gains[0] * size, signals.shape[1]), centers[0]


def _spectra(signals: Array, size: float) -> tuple[Array, Array]:
    """Those of the blocks, (C, blocks, BLOCK), and the power of all, (1, 1, BLOCK)."""
    channels, length = signals.shape
    whole, rest = divmod(length, _CORE)
    mirrored = np.pad(signals, ((0, 0), (_MARGIN, _CORE - rest + _MARGIN)), "symmetric")
    blocks = sliding_window_view(mirrored, BLOCK, axis=1)[:, ::_CORE]
    spectra = np.empty(blocks.shape, signals.dtype)
    power, sums = np.zeros(BLOCK), np.zeros(channels)
    for channel, first in np.ndindex(channels, whole // _AT_ONCE + 1):
        some = slice(first * _AT_ONCE, (first + 1) * _AT_ONCE)
        own = np.divide(blocks[channel, some], size, out=spectra[channel, some])
        cores = own.copy()
        cores[:, :_MARGIN] = cores[:, -_MARGIN:] = 0
        if some.stop > whole:
            cores[-1, _MARGIN + rest :] = 0
        power += np.einsum("ij,ij->j", into_spectra(own), into_spectra(cores))
        sums[channel] += cores[:, 0].sum(dtype=float)
    # Line 0 will count twice, which is right for the whole signal's alone.
    power[0] = (power[0] + sums @ sums * BLOCK / length) / 2
    return spectra, power.astype(signals.dtype)[None, None]


def _filtered(spectra: Array, gains: Array, length: int) -> Array:
    channels, blocks, _ = spectra.shape
    modes = np.empty((len(gains), channels, length), spectra.dtype)
    for channel, block in np.ndindex(channels, blocks):
        core = modes[:, channel, block * _CORE : (block + 1) * _CORE]
        core[:] = into_signals(gains[:, 0] * spectra[channel, block])[:, _MARGIN:][
            :, : core.shape[1]
        ]
    return modes
