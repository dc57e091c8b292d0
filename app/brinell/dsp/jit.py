"""How kernels are compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np

from brinell.dsp.arrays import Array

Function = TypeVar("Function", bound=Callable[..., Any])

WORD = 64
"""Bits in a mask, and bytes in a cache line."""

# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",
    "nogil": True,
}


def kernel(function: Function) -> Function:
    """Compile a function that runs without the GIL, cached on disk wherever that is possible."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # No folder is writable: compile at each start instead.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def inner(function: Function) -> Function:
    """Compile a kernel's helper whose slices cost no reference counts.

    It must neither allocate an array nor return one, which its caller would then free. Nor may
    it call an array's methods, such as ``max``: some of those allocate when they are compiled.
    """
    # Called and not inlined, it would be one build in a process that has just compiled it, and
    # another in one that loads the cache. Their sums would differ in the last bits.
    return cast(Function, numba.njit(_nrt=False, forceinline=True, **_OPTIONS)(function))


@contextmanager
def interruptible() -> Iterator[None]:
    """numba turns Ctrl-C into a SystemError if it falls while a kernel hands back its arrays."""
    try:
        yield
    except SystemError as error:
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if isinstance(cause, KeyboardInterrupt):
            raise cause from None
        raise


@kernel
def aligned_zeros(size: int, dtype: Any) -> Array:
    """Zeros that start on a cache line; a vector that straddles two lines costs double."""
    padded = np.zeros(size + WORD, dtype)
    start = np.intp(-np.intp(padded.ctypes.data) % WORD) // padded.itemsize
    return padded[start : start + size]
