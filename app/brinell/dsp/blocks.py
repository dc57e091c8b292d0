"""VMD of a long signal, in overlapping blocks that fit the processor's cache.

A mode's gain is smooth, so as a filter it is short, and can be applied block by block. Each sum
over the whole spectrum is the signal's inner product with a filtered copy of itself; a block's
share of that is the product of its spectrum with that of its core alone. Those products add up to
one short power spectrum, which gives the gains. So no transform of the whole length is needed.
"""

import numpy as np

from brinell.dsp.arrays import Array
from brinell.dsp.cosine import Tables, forward_rows, inverse_rows, tables_for
from brinell.dsp.jit import aligned_zeros, inner, kernel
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
    # Working at unit size keeps the power within float32, whatever the signal's unit.
    size = max(signals.max(), -signals.min(), np.finfo(signals.dtype).tiny)
    channels, length = signals.shape
    mirrored = np.pad(signals, ((0, 0), (_MARGIN, -length % _CORE + _MARGIN)), "symmetric")
    tables = tables_for(BLOCK, signals.dtype)
    spectra = np.empty((channels, -(-length // _CORE), BLOCK), signals.dtype)
    power = _transform(mirrored, length, size, tables, spectra).astype(signals.dtype)[None, None]
    gains, centers, energies, again = attempt(
        np.ones_like(power), power, BLOCK, count, alpha, tolerance, sweeps, fineness
    )
    if len(again) or not energies.min() > _FAINTEST * energies.sum():
        return None
    modes = np.empty((count, channels, length), signals.dtype)
    _filter(spectra, gains[0, :, 0] * size, tables, modes)
    return modes, centers[0]


@kernel
def _transform(mirrored: Array, length: int, size: float, tables: Tables, spectra: Array) -> Array:
    """Write the blocks' spectra, and return the power of the whole in each of their lines."""
    both = aligned_zeros(2 * BLOCK, spectra.dtype).reshape(2, BLOCK)
    own, core, power = both[0], both[1], np.zeros(BLOCK)
    for channel in range(len(spectra)):
        offset = 0.0
        for block in range(spectra.shape[1]):
            samples, spectrum = mirrored[channel, block * _CORE :], spectra[channel, block]
            end = _MARGIN + min(_CORE, length - block * _CORE)
            for i in range(BLOCK):
                own[i] = samples[i] / size
                core[i] = own[i] if _MARGIN <= i < end else own.dtype.type(0)
            forward_rows(both, tables)
            for i in range(BLOCK):
                spectrum[i] = own[i]
                power[i] += own[i] * core[i]
            offset += core[0]
        power[0] += offset * offset * BLOCK / length
    power[0] /= 2  # Line 0 will count twice, which is right for the whole signal's alone.
    return power


@kernel
def _filter(spectra: Array, gains: Array, tables: Tables, modes: Array) -> None:
    rows = aligned_zeros(gains.size, gains.dtype).reshape(gains.shape)
    for channel in range(len(spectra)):
        for block in range(spectra.shape[1]):
            for k in range(len(gains)):
                _multiply(spectra[channel, block], gains[k], rows[k])
            inverse_rows(rows, tables)
            for k in range(len(gains)):
                core, filtered = modes[k, channel, block * _CORE :], rows[k, _MARGIN:]
                for i in range(min(_CORE, len(core))):
                    core[i] = filtered[i]


@inner
def _multiply(spectrum: Array, gain: Array, product: Array) -> None:
    for i in range(BLOCK):
        product[i] = spectrum[i] * gain[i]
