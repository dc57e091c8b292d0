"""Samples among named variables, as MAT, HDF5, NPY and NPZ files hold them."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from brinell.dsp.arrays import Array
from brinell.errors import InvalidInputError
from brinell.recordings.acquisition import described
from brinell.recordings.axes import with_axes
from brinell.recordings.channels import MAX_COLUMNS, MIN_LENGTH, Channel
from brinell.recordings.formats.mat_structure import MAX_DEPTH, check_structure

Settings = dict[str, list[tuple[str, Any]]]
"""By the variable or the struct that they are about."""


def read_numpy(data: bytes) -> list[Channel]:
    loaded = np.load(io.BytesIO(data), allow_pickle=False)
    return channels_in(loaded if isinstance(loaded, np.ndarray) else dict(loaded))


def read_mat(data: bytes) -> list[Channel]:
    import scipy.io

    if data.startswith(b"MATLAB"):
        check_structure(data)
    variables = scipy.io.loadmat(io.BytesIO(data), simplify_cells=True)
    return channels_in({k: v for k, v in variables.items() if not k.startswith("__")})


def channels_in(variables: Any, attributes: dict[str, Any] | None = None) -> list[Channel]:
    """``attributes`` are further settings, each under its variable's name, a dot and its own."""
    arrays = dict(_leaves("", variables))
    settings = _settings(arrays | dict(_leaves("", attributes or {})), set(arrays))
    channels: list[Channel] = []
    for name, array in arrays.items():
        if array.dtype.kind in "fiuc" and array.size >= MIN_LENGTH:
            channels += _rows(name, array, settings)
        if len(channels) > MAX_COLUMNS:
            raise InvalidInputError(f"the file has more than {MAX_COLUMNS} channels")
    return with_axes(channels)


def _leaves(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Array]]:
    """Walk structs, records and cells down to plain arrays, and lists of texts to each text."""
    if depth > MAX_DEPTH:
        raise InvalidInputError(f"the file nests its variables more than {MAX_DEPTH} deep")
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = {field: value[field] for field in value.dtype.names}
    elif isinstance(value, list):
        value = dict(enumerate(value[: MAX_COLUMNS + 1], start=1))
    elif isinstance(value, np.ndarray) and value.dtype.kind in "OSU":
        items = value.ravel()[: MAX_COLUMNS + 1].tolist()
        value = (
            items[0] if len(items) == 1 and value.dtype.kind in "SU" else dict(enumerate(items, 1))
        )
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(f"{name}.{key}" if name else str(key), item, depth + 1)
    else:
        value = value.decode(errors="replace") if isinstance(value, bytes) else value
        yield name, np.squeeze(np.asarray(value))


def _settings(arrays: dict[str, Array], variables: set[str]) -> Settings:
    found: Settings = defaultdict(list)
    for name, value in arrays.items():
        if value.size != 1 or value.dtype.kind not in "fiuU":
            continue
        scope, _, key = name.rpartition(".")
        if key.isdigit():  # one of a list, which has one for each row of a matrix
            (scope, _, key), row = scope.rpartition("."), key
            scope = f"{scope}:{row}"
        elif own := re.fullmatch(r"(?i)(.+)_(units?|fs|sr|dt|sample_rate)", name):
            scope, key = own.groups() if own[1] in variables else (scope, key)
        found[scope].append((key, value.item()))
    return found


def _rows(name: str, array: Array, settings: Settings) -> Iterator[Channel]:
    parts, refusal = name.split("."), None
    scopes = [".".join(parts[:depth]) for depth in range(len(parts) + 1)]
    packing = dict(settings.get(name, ()))
    # These two are as the CF conventions define them.
    if "_FillValue" in packing and (is_missing := array == packing["_FillValue"]).any():
        array = np.where(is_missing, np.nan, array)
    if "scale_factor" in packing:
        array = array * float(packing.pop("scale_factor"))
        settings = settings | {name: list(packing.items())}
    if array.dtype.kind == "c":
        array, refusal = array.real, "it is complex, like a spectrum, and not a waveform"
    elif array.ndim > 2 or (array.ndim == 2 and min(array.shape) > MAX_COLUMNS):
        array, refusal = array.ravel(), f"its shape {array.shape} is not one of channels"
    rows = np.atleast_2d(array if array.shape[0] <= array.shape[-1] else array.T)
    for number, row in enumerate(rows, start=1):
        levels = [
            settings.get(f"{scope}:{number}", []) * (f"{scope}:{len(rows) + 1}" not in settings)
            + settings.get(scope, [])
            for scope in reversed(scopes)
        ]
        stated = described(*levels)
        title = f"{name}:{number}" if name and len(rows) > 1 else name
        yield Channel(title, row, refusal=refusal, **stated)
