"""The orthonormal DCT-II and its inverse. Of N lines, line i is at i / 2N cycles a sample.

Through SciPy, whose wheels use narrow vectors, the five transforms of a window take a third of its
whole decomposition. So lengths that are a power of two have a kernel: Makhoul's reordering makes
the transform a complex FFT of half the length, and that is taken down the columns of a near-square
matrix, twice, so that every butterfly works on whole vectors. Complex rows are (real, imaginary).
"""

from functools import lru_cache
from typing import Any, cast

import numpy as np
import scipy.fft

from brinell.dsp.arrays import Array
from brinell.dsp.jit import aligned_zeros, inner, kernel
from brinell.dsp.lanes import every, interleaved, load, store

_LANES = 16
_LENGTHS = {2**power for power in range(9, 15)}
Tables = tuple[Array, Array, Array, Array]
"""The roots of unity for a column, the twiddles, ``own`` and ``mirror``.

Line k comes from ``own[k] Z[k] + mirror[k] conj(Z[M - k])``, where Z is the FFT.
"""


def cosine_spectrum(signals: Array) -> Array:
    """Transform the last axis."""
    return into_spectra(np.array(signals, order="C"))


def into_spectra(signals: Array) -> Array:
    """The same for a contiguous array, which is overwritten."""
    if signals.shape[-1] not in _LENGTHS:
        return scipy.fft.dct(signals, norm="ortho", overwrite_x=True)
    forward_rows(
        signals.reshape(-1, signals.shape[-1]), tables_for(signals.shape[-1], signals.dtype)
    )
    return signals


def into_signals(spectra: Array) -> Array:
    """Invert the last axis of a contiguous array, which is overwritten."""
    if spectra.shape[-1] not in _LENGTHS:
        return scipy.fft.idct(spectra, norm="ortho", overwrite_x=True)
    inverse_rows(
        spectra.reshape(-1, spectra.shape[-1]), tables_for(spectra.shape[-1], spectra.dtype)
    )
    return spectra


@lru_cache(maxsize=16)
def tables_for(length: int, dtype: np.dtype) -> Tables:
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
    return cast(Tables, tuple(np.array([each.real, each.imag], dtype) for each in tables))


@kernel
def forward_rows(rows: Array, tables: Tables) -> None:
    (roots, twiddles, own, mirror), half = tables, rows.shape[1] // 2
    work = aligned_zeros(4 * (half + _LANES), rows.dtype).reshape(4, -1)
    for index in range(len(rows)):
        row = rows[index]
        _fold(row, work[0], work[1])
        done = _fft(work, roots, twiddles)
        _to_lines(work[done], work[done + 1], own, mirror, row)


@kernel
def inverse_rows(rows: Array, tables: Tables) -> None:
    """Each step's transpose, in the opposite order; for the FFT, that swaps the two parts."""
    (roots, twiddles, own, mirror), half = tables, rows.shape[1] // 2
    work = aligned_zeros(4 * (half + _LANES), rows.dtype).reshape(4, -1)
    for index in range(len(rows)):
        row = rows[index]
        _from_lines(row, own, mirror, work[1], work[0])
        done = _fft(work, roots, twiddles)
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
def _downwards(values: Array, first: int) -> Any:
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
def _fft(work: Array, roots: Array, twiddles: Array) -> int:
    """Transform rows 0 and 1, with 2 and 3 to spare; return the row at which the result begins."""
    size, columns = twiddles.shape[1], roots.shape[1]
    at = _down_columns(work, 0, size, columns, roots)
    for i in range(0, size, _LANES):
        (a, b), (cos, sin) = _get(work, at, i), _get(twiddles, 0, i)
        _put_turned(work, at, i, a, b, cos, sin)
    at = _transpose(work, at, size, size // columns)
    return _down_columns(work, at, size, size // columns, roots)


@inner
def _down_columns(work: Array, at: int, size: int, run: int, roots: Array) -> int:
    """Stockham's FFT, of radix 4, of every column of a matrix whose rows have ``run`` numbers."""
    quarter = size // 4
    while run <= quarter:
        step = roots.shape[1] * run // size
        for group in range(quarter // run):
            cos1, sin1 = roots[0, group * step], roots[1, group * step]
            cos2, sin2 = roots[0, 2 * group * step], roots[1, 2 * group * step]
            cos3, sin3 = roots[0, 3 * group * step], roots[1, 3 * group * step]
            for i in range(group * run, (group + 1) * run, _LANES):
                a, b, c, d = _butterfly(work, at, i, size)
                e, f, g, h = _butterfly(work, at, i + quarter, size)
                to = i + 3 * group * run
                _put(work, 2 - at, to, a + e, b + f)
                _put_turned(work, 2 - at, to + run, c + h, d - g, cos1, sin1)
                _put_turned(work, 2 - at, to + 2 * run, a - e, b - f, cos2, sin2)
                _put_turned(work, 2 - at, to + 3 * run, c - h, d + g, cos3, sin3)
        at, run = 2 - at, 4 * run
    if run < size:
        for i in range(0, run, _LANES):
            a, b, c, d = _butterfly(work, at, i, size)
            _put(work, at, i, a, b)
            _put(work, at, i + run, c, d)
    return at


@inner
def _butterfly(work: Array, at: int, i: int, size: int) -> Any:
    """The sum and the difference of two vectors that are half the size apart."""
    (a, b), (c, d) = _get(work, at, i), _get(work, at, i + size // 2)
    return a + c, b + d, a - c, b - d


@inner
def _get(work: Array, at: int, i: int) -> Any:
    return load(work[at], i, _LANES), load(work[at + 1], i, _LANES)


@inner
def _put(work: Array, at: int, i: int, real: Any, imaginary: Any) -> None:
    store(work[at], i, real)
    store(work[at + 1], i, imaginary)


@inner
def _put_turned(work: Array, at: int, i: int, a: Any, b: Any, cos: Any, sin: Any) -> None:
    _put(work, at, i, a * cos - b * sin, a * sin + b * cos)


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
