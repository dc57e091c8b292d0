"""The checks that every public function applies to its arguments."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brinell.errors import InvalidInputError, quote

Array = NDArray[Any]


def as_floats(values: ArrayLike, *, name: str, shape: tuple[str, ...]) -> Array:
    """Return finite, contiguous, writable floats: float32 if the input has no more, else float64.

    ``shape`` names the axes that the input must have.
    """
    wanted = f"({', '.join(shape)})"
    try:
        array = np.asarray(values)
    except ValueError:
        raise InvalidInputError(
            f"{name} must have shape {wanted}, but its rows differ in length"
        ) from None
    if array.dtype.kind not in "fiu":
        raise InvalidInputError(f"{name} must hold real numbers, not {array.dtype.name} values")
    if array.ndim != len(shape):
        raise InvalidInputError(f"{name} must have shape {wanted}, not {array.shape}")
    if array.size == 0:
        raise InvalidInputError(f"{name} is empty: its shape is {array.shape}")
    single = array.dtype.kind == "f" and array.dtype.itemsize <= 4
    # Numba compiles a read-only array as another type; a copy is far cheaper than that.
    array = np.array(
        array, "f4" if single else "f8", order="C", copy=None if array.flags.writeable else True
    )
    # The energy is the quicker test, but may overflow.
    if not math.isfinite(np.vdot(array, array)) and not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0]
        cause = "NaN" if np.isnan(array[tuple(where)]) else "an infinite value"
        raise InvalidInputError(f"{name} holds {cause} at index {', '.join(map(str, where))}")
    return array


def check_count(value: object, *, name: str, least: int = 1, most: int | None = None) -> int:
    """Return a whole number within its bounds."""
    whole = type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))
    number = int(value) if whole else least - 1  # type: ignore[call-overload]
    if number < least or (most is not None and number > most):
        bounds = f"at least {least}" if most is None else f"from {least} to {most}"
        raise InvalidInputError(f"{name} must be a whole number, {bounds}, not {quote(value)}")
    return int(number)


def check_positive(value: Any, *, name: str) -> float:
    """Return a finite number above zero."""
    if not (isinstance(value, (float, int, Real)) and 0 < float(value) < np.inf):
        raise InvalidInputError(f"{name} must be a positive number, not {quote(value)}")
    return float(value)
