"""How kernels are compiled."""

import math
import pickle
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.core.types import unliteral

from brinell.dsp.arrays import Array

WORD = 64
"""Bits in a mask, and bytes in a cache line."""
_TELL_EVERY_S = 3
_SOURCES = ("dsp", "mechanics", "recordings", "learning", "analysis", "findings", "detectors")
"""The folders that have kernels, and those that they may import from."""

# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",
    "nogil": True,
    "no_cfunc_wrapper": True,
}


@cache
def _digest_of_sources() -> int:
    """A kernel holds the helpers and constants of other files, where numba sees no change."""
    package = Path(__file__).parent.parent
    files = sorted(file for folder in _SOURCES for file in (package / folder).rglob("*.py"))
    return zlib.crc32(b"".join(file.read_bytes() for file in files))


class _CacheFiles(IndexDataCacheFile):
    """One whole file for each signature.

    numba writes an index and then a numbered file. A full disk between the two, or two processes
    at once, would leave the index naming the code of an older release or another signature.
    """

    def _name_of(self, key: Any) -> str:
        return self._data_name(zlib.crc32(repr(key[:2]).encode()))

    def _stamp_of(self, key: Any) -> str:
        return repr((self._version, self._source_stamp, _digest_of_sources(), key))

    def save(self, key: Any, data: Any) -> None:
        self._save_data(self._name_of(key), (self._stamp_of(key), self._dump(data)))

    def load(self, key: Any) -> Any:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            stamp, data = self._load_data(self._name_of(key))
            return pickle.loads(data) if stamp == self._stamp_of(key) else None
        return None


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Not the line number, so that an edit replaces a file and does not add one.
        name = f"{function.__module__}.{function.__name__}.{sys.implementation.cache_tag}"
        self._cache_file = _CacheFiles(self.cache_path, name, self._impl.locator.get_source_stamp())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first import all that it can compile, which loading does not need."""
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # The disk is full: compile again at the next start.
            super().save_overload(sig, data)


def _dispatcher(function: Callable[..., Any], **options: bool) -> Any:
    compiled: Any = numba.njit(**_OPTIONS, **options)(function)
    # numba would compile it again for each constant that a caller passes.
    for_call = compiled.get_call_template
    compiled.get_call_template = lambda given, named: for_call([*map(unliteral, given)], named)
    return compiled


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that runs without the GIL, cached on disk wherever that is possible."""
    compiled = _dispatcher(function)
    with suppress(RuntimeError):  # No folder is writable.
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def has_cache() -> bool:
    return isinstance(cast(Any, aligned_zeros)._cache, _Cache)


class _Throttled(event.Listener):
    def __init__(self, call: Callable[[], object], every_s: float) -> None:
        self._call, self._every_s, self._next_at = call, every_s, -math.inf

    def on_start(self, _event: Any) -> None:
        if time.monotonic() > self._next_at:
            self._next_at = time.monotonic() + self._every_s
            self._call()

    def on_end(self, _event: Any) -> None:
        pass


def on_compiling(call: Callable[[], object], every_s: float) -> AbstractContextManager[object]:
    """Within it, call as soon as the cache lacks a kernel, and so often while compiling lasts."""
    listening: AbstractContextManager[object] = event.install_listener(
        "numba:compile", _Throttled(call, every_s)
    )
    return listening


def before_the_compiler(call: Callable[[], object]) -> AbstractContextManager[object]:
    """Within it, call before a thread loads or compiles a kernel, or waits for one that does."""
    listening: AbstractContextManager[object] = event.install_listener(
        "numba:compiler_lock", _Throttled(call, -math.inf)
    )
    return listening


def telling_of_compiling(tell: Callable[[str], object]) -> AbstractContextManager[object]:
    started = time.monotonic()
    return on_compiling(
        lambda: tell(
            f"compiling for this processor, once: {time.monotonic() - started:.0f} s so far"
        ),
        _TELL_EVERY_S,
    )


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a kernel's helper whose slices cost no reference counts.

    It must neither allocate an array nor return one, which its caller would then free. Nor may
    it call an array's methods, such as ``max``: some of those allocate when they are compiled.
    """
    # Called and not inlined, it would be one build in a process that has just compiled it, and
    # another in one that loads the cache. Their sums would differ in the last bits.
    return cast(
        Function, _dispatcher(function, _nrt=False, forceinline=True, no_cpython_wrapper=True)
    )


def interruptible[Function: Callable[..., Any]](function: Function) -> Function:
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
