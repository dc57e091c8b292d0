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

from brinell.dsp.arrays import Array
from brinell.dsp.jit import aligned_zeros, inner, kernel
from brinell.dsp.lanes import every, interleaved, load, store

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
    return into_spectra(np.array(signals, order="C"))


def into_spectra(signals: Array) -> Array:
    """The same for a contiguous array, which is overwritten."""
    if signals.shape[-1] not in _LENGTHS:
        return scipy.fft.dct(signals, norm="ortho", overwrite_x=True)
    _forward(signals.reshape(-1, signals.shape[-1]), *_tables(signals.shape[-1], signals.dtype))
    return signals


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
    for i in range(0, len(row) // 4, _LANES):
        samples, back = load(row, 4 * i, 64), len(row) // 2 - _LANES - i
        store(real, i, every(samples, 0, 4))
        store(imaginary, i, every(samples, 2, 4))
        store(real, back, every(samples, 63, -4))
        store(imaginary, back, every(samples, 61, -4))


@inner
def _unfold(real: Array, imaginary: Array, row: Array) -> None:
    for i in range(0, len(row) // 4, _LANES):
        back = len(row) // 2 - 1 - i
        even = interleaved(load(real, i, _LANES), load(imaginary, i, _LANES))
        odd = interleaved(_downwards(imaginary, back), _downwards(real, back))
        store(row, 4 * i, interleaved(even, odd))


@inner
def _downwards(values: Array, first: int):  # type: ignore[no-untyped-def]
    return every(load(values, first - _LANES + 1, _LANES), -1, -1)


@inner
def _to_lines(real: Array, imaginary: Array, own: Array, mirror: Array, row: Array) -> None:
    half = len(row) // 2
    for k in range(1, half, _LANES):
        a, b = load(real, k, _LANES), load(imaginary, k, _LANES)
        c, d = _downwards(real, half - k), _downwards(imaginary, half - k)
        own_re, own_im = load(own[0], k, _LANES), load(own[1], k, _LANES)
        mirror_re, mirror_im = load(mirror[0], k, _LANES), load(mirror[1], k, _LANES)
        upper = mirror_re * d - mirror_im * c - own_re * b - own_im * a
        store(row, k, own_re * a - own_im * b + mirror_re * c + mirror_im * d)
        store(row, 2 * half - k - _LANES + 1, every(upper, -1, -1))
    for k in (0, half):
        row[k] = (own[0, k] + mirror[0, k]) * real[0] + (mirror[1, k] - own[1, k]) * imaginary[0]


@inner
def _from_lines(row: Array, own: Array, mirror: Array, real: Array, imaginary: Array) -> None:
    half = len(row) // 2
    for start in range(1, half, _LANES):
        k = min(start, half - _LANES)  # The last vector overlaps, so as to end within the row.
        a, b = load(row, k, _LANES), _downwards(row, 2 * half - k)
        c, d = _downwards(row, half - k), load(row, half + k, _LANES)
        own_re, own_im = load(own[0], k, _LANES), load(own[1], k, _LANES)
        mirror_re, mirror_im = _downwards(mirror[0], half - k), _downwards(mirror[1], half - k)
        store(real, k, own_re * a - own_im * b + mirror_re * c - mirror_im * d)
        store(imaginary, k, mirror_im * c + mirror_re * d - own_im * a - own_re * b)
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
    at = _transpose(work, at, size, size // columns)
    return _down_columns(work, at, size, size // columns, roots)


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
def _transpose(work: Array, at: int, size: int, rows: int) -> int:
    """Each perfect shuffle moves one bit of the row's number to the end of a place's."""
    while rows > 1:
        for part in range(2):
            source, target = work[at + part], work[2 - at + part]
            if rows > 2:
                for i in range(0, size // 4, _LANES):
                    a, b = load(source, i, _LANES), load(source, i + size // 4, _LANES)
                    c, d = (
                        load(source, i + size // 2, _LANES),
                        load(source, i + size // 4 * 3, _LANES),
                    )
                    store(target, 4 * i, interleaved(interleaved(a, c), interleaved(b, d)))
            else:
                for i in range(0, size // 2, _LANES):
                    a, b = load(source, i, _LANES), load(source, i + size // 2, _LANES)
                    store(target, 2 * i, interleaved(a, b))
        at, rows = 2 - at, rows // 4
    return at
