"""Samples among the named variables of MAT, NPY and NPZ files."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from brinell.errors import InvalidInputError
from brinell.recordings.channels import (
    MAX_COLUMNS,
    MIN_LENGTH,
    Channel,
    check_size,
    roundest,
    with_axes,
)
from brinell.recordings.formats.header import RATE_NAME, STEP_NAME
from brinell.recordings.formats.mat_structure import MAX_DEPTH, check_structure


def read_numpy(data: bytes) -> list[Channel]:
    loaded = np.load(io.BytesIO(data), allow_pickle=False)
    return _channels(_leaves("", loaded if isinstance(loaded, np.ndarray) else dict(loaded)))


def read_mat(data: bytes) -> list[Channel]:
    import scipy.io

    check_structure(data)
    variables = scipy.io.loadmat(io.BytesIO(data), simplify_cells=True)
    return _channels(_leaves("", {k: v for k, v in variables.items() if not k.startswith("__")}))


def read_hdf5(data: bytes) -> list[Channel]:
    """MAT 7.3. Only data inside the file is read, never what it links to."""
    import h5py

    found: dict[str, Any] = {}
    with h5py.File(io.BytesIO(data)) as file:
        file.visititems(lambda name, item: found.update({name: item}))
        found = {
            name: item
            for name, item in found.items()
            if isinstance(item, h5py.Dataset) and not (item.external or item.is_virtual)
        }
        check_size(sum(item.nbytes for item in found.values()))
        variables = {}
        for name, item in found.items():
            if item.attrs.get("MATLAB_class") == b"char":
                variables[name] = "".join(map(chr, item[()].ravel()[:64]))
            elif item.dtype.kind in "fiu":
                variables[name] = item[()]
    return _channels(_leaves("", {k.replace("/", "."): v for k, v in variables.items()}))


def _leaves(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Walk structs, records and cells down to plain arrays."""
    if depth > MAX_DEPTH:
        raise InvalidInputError(f"the file nests its variables more than {MAX_DEPTH} deep")
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = {field: value[field] for field in value.dtype.names}
    elif isinstance(value, list) or getattr(value, "dtype", None) == np.dtype(object):
        items = value if isinstance(value, list) else value.ravel()
        value = dict(enumerate(items[:MAX_COLUMNS], start=1))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(f"{name}.{key}" if name else str(key), item, depth + 1)
    else:
        yield name, np.squeeze(np.asarray(value))


def _channels(variables: Iterable[tuple[str, Any]]) -> list[Channel]:
    arrays = dict(variables)
    channels = []
    for name, array in arrays.items():
        if array.dtype.kind not in "fiuc" or array.size < MIN_LENGTH:
            continue
        rate, unit = _settings(name, arrays)
        unit = unit or ("counts" if array.dtype.kind in "iu" else None)
        refusal = None
        if array.dtype.kind == "c":
            array, refusal = array.real, "it is complex, like a spectrum, and not a waveform"
        elif array.ndim > 2 or (array.ndim == 2 and min(array.shape) > MAX_COLUMNS):
            array, refusal = array.ravel(), f"its shape {array.shape} is not one of channels"
        rows = np.atleast_2d(array if array.shape[0] <= array.shape[-1] else array.T)
        for number, row in enumerate(rows, start=1):
            title = f"{name}:{number}" if name and len(rows) > 1 else name
            channels.append(Channel(title, row, 0, rate, unit, refusal=refusal))
        if len(channels) > MAX_COLUMNS:
            raise InvalidInputError(f"the file has more than {MAX_COLUMNS} channels")
    return with_axes(channels)


def _settings(signal: str, arrays: dict[str, Any]) -> tuple[float | None, str | None]:
    """The rate and the unit that stand beside a signal, in its struct or in one around it."""
    rate = unit = None
    for name in sorted(arrays, key=lambda name: name.count(".")):
        scope, _, key = name.rpartition(".")
        value = arrays[name]
        if value.size != 1 or (scope and not signal.startswith(f"{scope}.")):
            continue
        if value.dtype.kind in "fiu" and 0 < value < np.inf:
            if re.fullmatch(RATE_NAME, key.lower()):
                rate = float(value)
            elif re.fullmatch(STEP_NAME, key.lower()):
                rate = roundest(1 / float(value), 1e-6)
        elif value.dtype.kind == "U" and key.lower() in ("unit", "units"):
            unit = str(value)
    return rate, unit
