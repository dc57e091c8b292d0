"""The alternating updates of VMD (paper 1, section 2.1), with paper 2's shared centres.

A mode is a gain times the signal's spectrum, and that gain depends on the centres alone. It is
smooth, so the updates run on a few nodes. Each node is weighted with the power of the lines that
are interpolated from it, and the number of nodes follows alpha, not the length or the channels.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numba import uint64
from numba.extending import intrinsic

from brinell.dsp.arrays import Array
from brinell.dsp.jit import aligned_zeros, inner, kernel
from brinell.dsp.lanes import lanes_a_line, load, store, total, zeros
from brinell.dsp.ranks import rank_of

_LANES = 16
_POINTS = 8
"""A line is interpolated from so many nodes."""
_BEFORE = _POINTS // 2 - 1
"""The nodes below the first line."""
_SPACING = 0.0875
"""Of the nodes, in widths of the filter, 1 / sqrt(alpha): every eighth line of a window."""
_DOUBT = 1e-3
"""How far a mode's energy on the nodes may be from that on the lines."""
_NEAREST = 0.02
"""In node spacings. The order of centres that are nearer than this is in doubt."""
_TINY = tuple(float(np.finfo(each).tiny) for each in ("f4", "f8"))


def solve(
    spectra: Array,
    lines: int,
    count: int,
    alpha: float,
    tolerance: float,
    sweeps: int,
    fineness: int = 1,
) -> tuple[Array, Array, Array]:
    """The modes' spectra, centres and energies, for spectra of shape (windows, C, N).

    Nodes can be too coarse where centres nearly meet, or where one tone dwarfs the rest. Such a
    window is solved again on finer ones, down to every line.
    """
    problem = (lines, count, alpha, tolerance, sweeps)
    found, centers, energies, again = attempt(spectra, spectra, *problem, fineness)
    if len(again):
        found[again], centers[again], energies[again] = solve(
            spectra[again], *problem, 8 * fineness
        )
    return found, centers, energies


def attempt(
    spectra: Array,
    partners: Array,
    lines: int,
    count: int,
    alpha: float,
    tolerance: float,
    sweeps: int,
    fineness: float = 1,
) -> tuple[Array, Array, Array, Array]:
    """One try of :func:`solve`, with the windows that need finer nodes.

    A line's power is its value in ``spectra`` times that in ``partners``.
    """
    windows, channels, length = spectra.shape
    step = max(1, int(min(2 * length * node_spacing(alpha), lines / _LANES) / fineness))
    found = np.empty(
        (windows, count, channels, length), spectra.dtype
    )  # NumPy asks for huge pages.
    shape = _lagrange(step, spectra.dtype)
    return found, *_solve(spectra, partners, lines, alpha, tolerance, sweeps, step, shape, found)


def node_spacing(alpha: float) -> float:
    """In cycles a sample."""
    return _SPACING / math.sqrt(alpha)


@lru_cache(maxsize=16)
def _lagrange(step: int, dtype: np.dtype) -> Array:
    """A node's share in each line around it, with zeros on either side."""
    places = np.arange(-_POINTS // 2 * step, _POINTS // 2 * step) / step
    others = np.floor(places) + np.arange(-_BEFORE, _POINTS - _BEFORE)[:, None]
    factors = np.where(others == 0, 1, 1 - places / np.where(others == 0, 1, others))
    return np.pad(factors.prod(axis=0), _LANES).astype(dtype)


@kernel
def _solve(
    spectra: Array,
    partners: Array,
    lines: int,
    alpha: float,
    tolerance: float,
    sweeps: int,
    step: int,
    shape: Array,
    found: Array,
) -> tuple[Array, Array, Array]:
    windows, count, channels, length = found.shape
    real = spectra.dtype.type
    centers, energies = np.empty((windows, count)), np.empty((windows, count, channels))
    again, doubted = np.empty(windows, np.intp), 0

    # Rows are whole vectors. Frequencies are in widths of the filter, which takes alpha out.
    nodes, margin = (lines - 1) // step + _POINTS, (_POINTS - 1) * step
    width = -(-nodes // _LANES) * _LANES
    work = aligned_zeros((count + 3) * (width + _LANES), spectra.dtype).reshape(count + 3, -1)
    frequencies, weights, residual, gains = work[0], work[1], work[2], work[3:]
    along = aligned_zeros(lines + 2 * (margin + step + _LANES), spectra.dtype)
    stretch, center, on_nodes = math.sqrt(alpha), np.empty(count), np.empty(count)
    for node in range(width):
        frequencies[node] = (node - _BEFORE) * step * stretch / (2 * length)

    for window in range(windows):
        # Working at unit size keeps the squares within float32, whatever the signal's unit.
        size = _TINY[spectra.itemsize // 8]
        for channel in range(channels):
            size = max(size, _mean_magnitude(spectra[window, channel, :lines]))
        along[:] = 0
        for channel in range(channels):
            spectrum, partner = spectra[window, channel, :lines], partners[window, channel]
            _add_power(spectrum, partner, real(1 / size), along[margin:])
        along[margin] *= 2  # The orthonormal transform halves it against the mirrored signal's.
        _gather(along, shape, step, weights[:nodes])
        residual[:], gains[:] = 1, 0
        for k in range(count):
            center[k] = stretch * k / (2 * count)

        _iterate(gains, residual, frequencies, weights[:width], center, on_nodes, tolerance, sweeps)

        is_sure = True
        for k in range(count):
            rank, on_lines = rank_of(center, k), 0.0
            centers[window, rank] = center[k] / stretch
            _interpolate(gains[k], shape, step, along[:lines])
            for channel in range(channels):
                mode = found[window, rank, channel]
                spectrum, partner = spectra[window, channel, :lines], partners[window, channel]
                energy = _filter(spectrum, partner, along, real(1 / size), mode)
                energies[window, rank, channel] = energy * size * size
                on_lines += energy + mode[0] / size * (along[0] * partner[0] / size)
            is_sure &= _crowding(center, k) > _NEAREST * (frequencies[1] - frequencies[0])
            is_sure &= abs(on_nodes[k] - on_lines) <= _DOUBT * on_lines
        again[doubted] = window
        doubted += step > 1 and not is_sure
    return centers, energies, again[:doubted]


@inner
def _mean_magnitude(values: Array) -> float:
    mean = values.dtype.type(0)
    share = values.dtype.type(1 / len(values))
    for i in range(len(values)):
        mean += abs(values[i]) * share
    return mean


@intrinsic
def _scaled(_typing: Any, value: Any, factor: Any) -> Any:
    """A product that is not regrouped with others, where the factor's square could overflow."""
    return value(value, value), lambda _c, builder, _s, values: builder.fmul(*values, flags=["nsz"])


@inner
def _add_power(values: Array, partners: Array, factor: float, power: Array) -> None:
    for i in range(len(values)):
        power[i] += _scaled(values[i], factor) * _scaled(partners[i], factor)


@inner
def _gather(power: Array, shape: Array, step: int, weights: Array) -> None:
    """The transpose of interpolation. ``power`` begins where the first node's reach does."""
    for node in range(len(weights)):
        gathered = zeros(power, _LANES)
        for i in range(0, _POINTS * step, _LANES):
            gathered = gathered + load(power, node * step + i, _LANES) * load(
                shape, _LANES + i, _LANES
            )
        weights[node] = total(gathered)


@inner
def _interpolate(gain: Array, shape: Array, step: int, out: Array) -> None:
    """It may write up to a vector past the end."""
    first = phase = 0
    for start in range(0, len(out), _LANES):
        value, node, at = zeros(out, _LANES), uint64(first), _LANES + (_POINTS - 1) * step + phase
        while at > 0:
            value = value + load(shape, at, _LANES) * gain[node]
            node, at = node + uint64(1), at - step
        store(out, start, value)
        phase += _LANES
        while phase >= step:
            first, phase = first + 1, phase - step


@inner
def _filter(spectrum: Array, partner: Array, gain: Array, factor: float, mode: Array) -> float:
    """Write a mode, and return the energy that it has when multiplied by the factor."""
    energy = spectrum.dtype.type(0)
    for i in range(len(spectrum)):
        mode[i] = spectrum[i] * gain[i]
        energy += _scaled(mode[i], factor) * _scaled(partner[i] * gain[i], factor)
    mode[len(spectrum) :] = 0
    return energy


@inner
def _crowding(centers: Array, place: int) -> float:
    """The distance to the nearest of the centres before it."""
    nearest = math.inf
    for other in range(place):
        nearest = min(nearest, abs(centers[other] - centers[place]))
    return nearest


@inner
def _iterate(
    gains: Array,
    residual: Array,
    frequencies: Array,
    weights: Array,
    center: Array,
    energies: Array,
    tolerance: float,
    sweeps: int,
) -> None:
    for _ in range(sweeps):
        change = 0.0
        for k in range(len(gains)):
            energy, moment, moved = _update(gains[k], residual, frequencies, weights, center[k])
            energies[k] = energy
            if energy > 0:
                center[k] = moment / energy
                change += abs(moved) / energy
        if change < tolerance:
            break


@inner
def _update(
    gain: Array, residual: Array, frequencies: Array, weights: Array, center: float
) -> tuple[float, float, float]:
    """Filter one mode out of what the others leave; sum its energy, moment and change."""
    lanes = lanes_a_line(gain)  # More would not fit the registers of AVX2.
    energy = moment = moved = zeros(gain, lanes)
    for i in range(0, len(weights), lanes):
        frequency, weight = load(frequencies, i, lanes), load(weights, i, lanes)
        old, offset = load(gain, i, lanes), frequency - center
        left = load(residual, i, lanes) + old
        new = left / (offset * offset + 1)
        store(residual, i, left - new)
        store(gain, i, new)
        power, change = new * new * weight, new - old
        energy, moment = energy + power, moment + power * frequency
        moved = moved + change * change * weight
    return total(energy), total(moment), total(moved)
