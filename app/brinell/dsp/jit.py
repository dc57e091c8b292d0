"""How kernels are compiled."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from brinell.dsp.arrays import Array

Function = TypeVar("Function", bound=Callable[..., Any])

WORD = 64
"""Bits in a mask, and bytes in a cache line."""
_TELL_EVERY_S = 5

# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",
    "nogil": True,
}


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first import all that it can compile, which loading does not need."""
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # The disk is full: compile again at the next start.
            super().save_overload(sig, data)


def kernel(function: Function) -> Function:
    """Compile a function that runs without the GIL, cached on disk wherever that is possible."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable.
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


class _Progress(event.Listener):
    def __init__(self, tell: Callable[[str], object]) -> None:
        self._tell, self._count, self._told_at = tell, 0, -math.inf

    def on_start(self, _event: Any) -> None:
        if time.monotonic() > self._told_at + _TELL_EVERY_S:
            self._tell(f"compiling for this processor, once: {self._count} functions so far")
            self._told_at = time.monotonic()

    def on_end(self, _event: Any) -> None:
        self._count += 1


def tell_of_compiling(tell: Callable[[str], object]) -> None:
    """From now on, and only where the cache lacks a kernel."""
    event.register("numba:compile", _Progress(tell))


def inner(function: Function) -> Function:
    """Compile a kernel's helper whose slices cost no reference counts.

    It must neither allocate an array nor return one, which its caller would then free. Nor may
    it call an array's methods, such as ``max``: some of those allocate when they are compiled.
    """
    # Called and not inlined, it would be one build in a process that has just compiled it, and
    # another in one that loads the cache. Their sums would differ in the last bits.
    return cast(Function, numba.njit(_nrt=False, forceinline=True, **_OPTIONS)(function))


def interruptible(function: Function) -> Function:
    """numba turns Ctrl-C into a SystemError if it falls while a kernel hands back its arrays."""

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except SystemError as error:
            cause: BaseException | None = error
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            if isinstance(cause, KeyboardInterrupt):
                raise cause from None
            raise

    return cast(Function, call)


@kernel
def aligned_zeros(size: int, dtype: Any) -> Array:
    """Zeros that start on a cache line; a vector that straddles two lines costs double."""
    padded = np.zeros(size + WORD, dtype)
    start = np.intp(-np.intp(padded.ctypes.data) % WORD) // padded.itemsize
    return padded[start : start + size]
