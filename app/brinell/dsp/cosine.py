"""The orthonormal DCT-II and its inverse. Of N lines, line i is at i / 2N cycles a sample.

Through SciPy, whose wheels use narrow vectors, the five transforms of a window take a third of its
whole decomposition. So lengths that are a power of two have a kernel: Makhoul's reordering makes
the transform a complex FFT of half the length, and that is taken down the columns of a near-square
matrix, twice, so that every butterfly works on whole vectors. Complex rows are (real, imaginary).
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy.fft
from numba import uint64

from brinell.dsp.arrays import Array
from brinell.dsp.jit import aligned_zeros, inner, kernel
from brinell.dsp.lanes import load, store

_LANES = 16
_LENGTHS = {2**power for power in range(9, 15)}


class _Tables(NamedTuple):
    columns: int
    roots: Array
    twiddles: Array
    own: Array
    mirror: Array
    """Line k comes from ``own[k] Z[k] + mirror[k] conj(Z[M - k])``, where Z is the FFT."""


def cosine_spectrum(signals: Array) -> Array:
    """Transform the last axis."""
    if signals.shape[-1] not in _LENGTHS:
        return scipy.fft.dct(signals, norm="ortho")
    spectra = np.array(signals, order="C")
    _forward(spectra.reshape(-1, spectra.shape[-1]), *_tables(spectra.shape[-1], spectra.dtype))
    return spectra


def into_signals(spectra: Array) -> Array:
    """Invert the last axis of a contiguous array, which is overwritten."""
    if spectra.shape[-1] not in _LENGTHS:
        return scipy.fft.idct(spectra, norm="ortho", overwrite_x=True)
    _inverse(spectra.reshape(-1, spectra.shape[-1]), *_tables(spectra.shape[-1], spectra.dtype))
    return spectra


@lru_cache(maxsize=16)
def _tables(length: int, dtype: np.dtype) -> _Tables:
    half = length // 2
    columns = 1 << half.bit_length() // 2
    lines = np.arange(half + 1)
    shift = np.exp(-0.5j * np.pi * lines / length) / np.sqrt(np.where(lines, 2, 4) * length)
    odd = -1j * np.exp(-2j * np.pi * lines / length)
    tables = (
        np.exp(-2j * np.pi * np.arange(columns) / columns),
        np.exp(-2j * np.pi * np.outer(range(half // columns), range(columns)).ravel() / half),
        shift * (1 + odd),
        shift * (1 - odd),
    )
    return _Tables(columns, *(np.array([each.real, each.imag], dtype) for each in tables))


@kernel
def _forward(
    rows: Array, columns: int, roots: Array, twiddles: Array, own: Array, mirror: Array
) -> None:
    half = rows.shape[1] // 2
    work = aligned_zeros(4 * (half + _LANES), rows.dtype).reshape(4, -1)
    for index in range(len(rows)):
        row = rows[index]
        _fold(row, work[0], work[1])
        done = _fft(work, columns, roots, twiddles)
        _to_lines(work[done], work[done + 1], own, mirror, row)


@kernel
def _inverse(
    rows: Array, columns: int, roots: Array, twiddles: Array, own: Array, mirror: Array
) -> None:
    """Each step's transpose, in the opposite order; for the FFT, that swaps the two parts."""
    half = rows.shape[1] // 2
    work = aligned_zeros(4 * (half + _LANES), rows.dtype).reshape(4, -1)
    for index in range(len(rows)):
        row = rows[index]
        _from_lines(row, own, mirror, work[1], work[0])
        done = _fft(work, columns, roots, twiddles)
        _unfold(work[done + 1], work[done], row)


@inner
def _fold(row: Array, real: Array, imaginary: Array) -> None:
    # One loop that wrote to both ends of a row would not be vectorised.
    for i in range(len(row) // 4):
        real[i], imaginary[i] = row[4 * i], row[4 * i + 2]
    for i in range(len(row) // 4):
        back = uint64(len(row) // 2 - 1 - i)
        imaginary[back], real[back] = row[4 * i + 1], row[4 * i + 3]


@inner
def _unfold(real: Array, imaginary: Array, row: Array) -> None:
    for i in range(len(row) // 4):
        back = uint64(len(row) // 2 - 1 - i)
        row[4 * i], row[4 * i + 1] = real[i], imaginary[back]
        row[4 * i + 2], row[4 * i + 3] = imaginary[i], real[back]


@inner
def _to_lines(real: Array, imaginary: Array, own: Array, mirror: Array, row: Array) -> None:
    half = len(row) // 2
    for k in range(1, half):
        a, b, c, d = real[k], imaginary[k], real[uint64(half - k)], imaginary[uint64(half - k)]
        row[k] = own[0, k] * a - own[1, k] * b + mirror[0, k] * c + mirror[1, k] * d
    for k in range(1, half):
        a, b, c, d = real[k], imaginary[k], real[uint64(half - k)], imaginary[uint64(half - k)]
        row[uint64(2 * half - k)] = (
            mirror[0, k] * d - mirror[1, k] * c - own[0, k] * b - own[1, k] * a
        )
    for k in (0, half):
        row[k] = (own[0, k] + mirror[0, k]) * real[0] + (mirror[1, k] - own[1, k]) * imaginary[0]


@inner
def _from_lines(row: Array, own: Array, mirror: Array, real: Array, imaginary: Array) -> None:
    half = len(row) // 2
    for k in range(1, half):
        back = uint64(half - k)
        a, b, c, d = row[k], row[uint64(2 * half - k)], row[back], row[uint64(half + k)]
        real[k] = own[0, k] * a - own[1, k] * b + mirror[0, back] * c - mirror[1, back] * d
        imaginary[k] = mirror[1, back] * c + mirror[0, back] * d - own[1, k] * a - own[0, k] * b
    real[0] = imaginary[0] = 0
    for k in (0, half):
        real[0] += (own[0, k] + mirror[0, k]) * row[k]
        imaginary[0] += (mirror[1, k] - own[1, k]) * row[k]


@inner
def _fft(work: Array, columns: int, roots: Array, twiddles: Array) -> int:
    """Transform rows 0 and 1, with 2 and 3 to spare; return the row at which the result begins."""
    size = twiddles.shape[1]
    at = _down_columns(work, 0, size, columns, roots)
    re, im = work[at], work[at + 1]
    for i in range(0, size, _LANES):
        a, b = load(re, i, _LANES), load(im, i, _LANES)
        cos, sin = load(twiddles[0], i, _LANES), load(twiddles[1], i, _LANES)
        store(re, i, a * cos - b * sin)
        store(im, i, a * sin + b * cos)
    _transpose(re, work[2 - at], size // columns, columns)
    _transpose(im, work[3 - at], size // columns, columns)
    return _down_columns(work, 2 - at, size, size // columns, roots)


@inner
def _down_columns(work: Array, at: int, size: int, run: int, roots: Array) -> int:
    """Stockham's FFT of every column of a matrix whose rows have ``run`` numbers."""
    while run < size:
        re, im, to_re, to_im = work[at], work[at + 1], work[2 - at], work[3 - at]
        pairs = size // (2 * run)
        step = roots.shape[1] // (2 * pairs)
        for pair in range(pairs):
            cos, sin = roots[0, pair * step], roots[1, pair * step]
            for i in range(pair * run, (pair + 1) * run, _LANES):
                a, c = load(re, i, _LANES), load(re, i + size // 2, _LANES)
                b, d = load(im, i, _LANES), load(im, i + size // 2, _LANES)
                store(to_re, i + pair * run, a + c)
                store(to_im, i + pair * run, b + d)
                store(to_re, i + (pair + 1) * run, (a - c) * cos - (b - d) * sin)
                store(to_im, i + (pair + 1) * run, (a - c) * sin + (b - d) * cos)
        at, run = 2 - at, 2 * run
    return at


@inner
def _transpose(source: Array, target: Array, rows: int, columns: int) -> None:
    for column in range(columns):
        for start in range(0, rows, _LANES):
            for row in range(_LANES):
                place = start + row
                target[uint64(column * rows + place)] = source[uint64(place * columns + column)]
