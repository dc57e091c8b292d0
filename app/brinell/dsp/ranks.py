"""Order statistics for kernels. numba takes seconds to compile NumPy's own."""

from brinell.dsp.arrays import Array
from brinell.dsp.jit import inner


@inner
def rank_of(values: Array, place: int) -> int:
    """Where a stable sort would put one of a few values."""
    rank = 0
    for other in range(len(values)):
        rank += values[other] < values[place] or (values[other] == values[place] and other < place)
    return rank


@inner
def place_of_max(values: Array, first: int, last: int) -> int:
    """From ``first`` up to ``last``; the earliest, if several tie."""
    best = first
    for place in range(first + 1, last):
        if values[place] > values[best]:
            best = place
    return best
