"""The kernel that counts dispersion patterns at every scale (paper 1, section 3.1).

All offsets of one scale are one moving sum, read with a stride of that scale. The normal CDF
becomes a few thresholds. The offsets have equal lengths, so their averaged probabilities are
pooled counts, and n ln n is a table.

Averaging shrinks a signal, so at most scales nearly every pattern stays within the two middle
classes. Such *calm* patterns are counted hundreds at a time, from bit masks, and the rest singly.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from brinell.dsp.arrays import Array
from brinell.dsp.jit import WORD, aligned_zeros, inner, kernel
from brinell.dsp.lanes import (
    add_where,
    at_least,
    count_bits,
    load,
    lowest_bit,
    magnitude,
    store,
    total,
    widened,
)

FIXED_POINT = 2.0**30
"""The unit of the n ln n table. Integers add in one cycle, and in any order."""

_GROUP = 32  # mask words handled at once
_CALM_MEMBERS = 6  # A longer pattern has too many choices to count each.
_ALL = np.uint64(2**64 - 1)
Weights = tuple[int, ...]


class Alphabet(NamedTuple):
    """How patterns are numbered. A tuple's length is part of its type, so its loops unroll."""

    classes: int
    limits: tuple[float, ...]
    """The class boundaries above the mean, in deviations; those below mirror them."""
    weights: Weights
    """The place value of each member of a pattern."""


@kernel
def pooled_entropies(
    rows: Array,
    scales: int,
    delay: int,
    alphabet: Alphabet,
    n_ln_n: Array,
    steps: Array,
) -> Array:
    """RCMDE of each row; ``steps`` is ``diff(n_ln_n)``."""
    length, weights = rows.shape[1], alphabet.weights
    words = -(-length // (WORD * _GROUP)) * _GROUP
    reach = (len(weights) * delay * scales // WORD + 2) * WORD
    series = aligned_zeros(words * WORD + reach, rows.dtype)
    sums = aligned_zeros(words * WORD, rows.dtype)
    classes = aligned_zeros(words * WORD + reach, np.uint8)
    codes = aligned_zeros(words * WORD, np.uint16)
    counts = aligned_zeros(weights[-1] * alphabet.classes, np.uint32)
    masks = aligned_zeros(4 * (words + (reach // WORD + 8) // 8 * 8), np.uint64).reshape(4, -1)
    upper, outer, calm, rest = masks[0], masks[1], masks[2], masks[3]
    members = aligned_zeros(_CALM_MEMBERS * _GROUP, np.uint64)
    tally = aligned_zeros(1 << _CALM_MEMBERS, np.uint64)
    # With an odd number of classes no pair lies around the mean, and no pattern counts as calm.
    calm_limit = (
        alphabet.limits[0] if alphabet.classes % 2 == 0 and len(weights) <= _CALM_MEMBERS else 0.0
    )

    entropies = np.empty((len(rows), scales), rows.dtype)
    for row in range(len(rows)):
        _standardize(rows[row], series)
        sums[:] = 0
        for scale in range(1, scales + 1):
            stride = scale * delay
            patterns = (length - scale + 1) // scale * scale - (len(weights) - 1) * stride
            _lengthen(sums, series, scale, calm_limit * scale, upper, outer)
            others = _split(outer, patterns, stride, weights, calm, rest, words)
            pooled = 0
            if others:
                counts[:] = 0
                _classify(sums, upper, alphabet, scale, classes)
                _encode(classes, stride, weights, codes)
            if 2 * others > patterns:
                pooled = _count_all(codes, patterns, counts, steps)
            else:
                pooled = _count_calm(upper, calm, stride, weights, members, tally, words, n_ln_n)
                if others:
                    pooled += _count_marked(codes, rest, words, counts, steps)
            entropies[row, scale - 1] = (n_ln_n[patterns] - pooled) / (patterns * FIXED_POINT)
    return entropies


@inner
def _standardize(values: Array, out: Array) -> None:
    real, length = values.dtype.type, len(values)
    mean = energy = 0.0
    for i in range(length):
        mean += values[i]
    mean /= length
    size = 0.0
    for i in range(length):
        size += abs(values[i] - mean)
    # Squaring at unit size neither overflows nor underflows. A constant has one pattern.
    shrink = length / size if size > 1e-300 else 0.0
    for i in range(length):
        energy += ((values[i] - mean) * shrink) ** 2
    gain = shrink * np.sqrt((length - 1) / energy) if energy > 0 else 0.0
    for i in range(length):
        out[i] = real((values[i] - mean) * gain)


@inner
def _lengthen(
    sums: Array, series: Array, scale: int, limit: float, upper: Array, outer: Array
) -> None:
    """Grow the moving sum to this scale; mark the sums above zero, and those past the limit."""
    for word in range(len(sums) // WORD):
        start = word * WORD
        block = load(sums, start, WORD) + load(series, start + scale - 1, WORD)
        store(sums, start, block)
        upper[uint64(word)] = at_least(block, 0)
        outer[uint64(word)] = at_least(magnitude(block), limit)


@inner
def _later(mask: Array, word: int, bits: int):  # type: ignore[no-untyped-def]
    """A group of mask words as they stand ``bits`` positions later."""
    word, bits = word + (bits >> 6), bits & 63
    return (load(mask, word, _GROUP) >> bits) | (load(mask, word + 1, _GROUP) << 1 << (63 - bits))


@inner
def _split(
    outer: Array, patterns: int, stride: int, weights: Weights, calm: Array, rest: Array, words: int
) -> int:
    """Mark where the calm patterns start, and the others; return the number of others."""
    calm[: patterns >> 6] = _ALL
    calm[patterns >> 6 :] = 0
    calm[patterns >> 6] = (uint64(1) << uint64(patterns & 63)) - uint64(1)
    others = 0
    for word in range(0, words, _GROUP):
        touched = load(outer, word, _GROUP)
        for member in range(1, len(weights)):
            touched = touched | _later(outer, word, member * stride)
        valid = load(calm, word, _GROUP)
        store(rest, word, touched & valid)
        store(calm, word, (touched ^ _ALL) & valid)
        others += int(total(count_bits(touched & valid)))
    return others


@inner
def _count_calm(
    upper: Array,
    calm: Array,
    stride: int,
    weights: Weights,
    members: Array,
    tally: Array,
    words: int,
    n_ln_n: Array,
) -> int:
    """Sum n ln n over the calm patterns, each a choice of upper or lower class for each member.

    The four choices of the first two members are counted in one sum, in 16 bits each.
    """
    choices = 1 << max(len(weights) - 2, 0)
    for pattern in range(4 * choices):
        tally[pattern] = 0
    for word in range(0, words, _GROUP):
        valid, first = load(calm, word, _GROUP), load(upper, word, _GROUP)
        second = _later(upper, word, stride) & -(len(weights) > 1)
        for later in range(len(weights) - 2):
            store(members, later * _GROUP, _later(upper, word, (later + 2) * stride))
        for choice in range(choices):
            alike = valid
            for later in range(len(weights) - 2):
                alike = alike & (load(members, later * _GROUP, _GROUP) ^ -(choice >> later & 1))
            one, other = alike & first, alike & second
            both, neither = one & second, alike ^ (one | other)
            packed = count_bits(both) + (count_bits(one ^ both) << 16)
            four = total(packed + (count_bits(other ^ both) << 32) + (count_bits(neither) << 48))
            for field in range(4):
                tally[4 * choice + field] += four >> uint64(16 * field) & uint64(0xFFFF)
    pooled = 0
    for pattern in range(4 * choices):
        pooled += n_ln_n[tally[pattern]]
    return pooled


@inner
def _classify(sums: Array, upper: Array, alphabet: Alphabet, scale: int, classes: Array) -> None:
    """Number each sum's class, outwards from the mean and the lower side first."""
    middle = _ALL if alphabet.classes % 2 == 0 else uint64(0)
    for start in range(0, len(sums), WORD):
        size = magnitude(load(sums, start, WORD))
        rank, sided = load(classes, start, WORD) & 0, middle
        for limit in alphabet.limits:
            past = at_least(size, limit * scale)
            rank, sided = add_where(rank, past, 1), sided | past
        above = upper[uint64(start // WORD)] & sided
        store(classes, start, add_where(rank, above, alphabet.classes // 2))


@inner
def _encode(classes: Array, stride: int, weights: Weights, codes: Array) -> None:
    """Number the pattern that starts at each position."""
    for start in range(0, len(codes), WORD):
        code = widened(load(classes, start, WORD))
        for member in range(1, len(weights)):
            code = code + widened(load(classes, start + member * stride, WORD)) * weights[member]
        store(codes, start, code)


@inner
def _tally(code: int, counts: Array, steps: Array) -> int:
    """Count one pattern, and return how much that adds to the sum of n ln n."""
    seen = counts[code]
    counts[code] = seen + 1
    return steps[seen]


@inner
def _count_all(codes: Array, patterns: int, counts: Array, steps: Array) -> int:
    # Neighbours often repeat a pattern and would queue for its counter, so read four parts in turn.
    pooled, part = 0, patterns // 4
    for i in range(part):
        for quarter in range(4):
            pooled += _tally(codes[uint64(i + quarter * part)], counts, steps)
    for i in range(4 * part, patterns):
        pooled += _tally(codes[uint64(i)], counts, steps)
    return pooled


@inner
def _count_marked(codes: Array, marks: Array, words: int, counts: Array, steps: Array) -> int:
    pooled = 0
    for word in range(words):
        left = marks[uint64(word)]
        while left:
            pooled += _tally(codes[uint64(word * WORD) + lowest_bit(left)], counts, steps)
            left &= left - uint64(1)
    return pooled
