"""HDF5, and MAT 7.3 within it. Only data inside the file is read, never what it links to."""

import io
from typing import Any

import h5py

from brinell.errors import InvalidInputError
from brinell.recordings.channels import MAX_COLUMNS, Channel, check_size
from brinell.recordings.formats.mat_structure import MAX_DEPTH, MAX_VARIABLES
from brinell.recordings.formats.variables import channels_in


def read_hdf5(data: bytes) -> list[Channel]:
    with h5py.File(io.BytesIO(data)) as file:
        walk = _Walk(file)
        return channels_in(walk.value_of(file, "", 0), walk.attributes)


class _Walk:
    """Gives what SciPy gives for the same variables in MAT 5, so that channels are named alike."""

    def __init__(self, file: h5py.File) -> None:
        self._file, self._bytes, self._items = file, 0, 0
        self.attributes: dict[str, Any] = {}

    def value_of(self, item: Any, name: str, depth: int) -> Any:
        self._items += 1
        if depth > MAX_DEPTH or self._items > MAX_VARIABLES:
            raise InvalidInputError(
                f"the file has too many variables, or nests them over {MAX_DEPTH} deep"
            )
        for key in item.attrs:
            kind = item.attrs.get_id(key).dtype
            if kind.kind in "fiuS" or h5py.check_string_dtype(kind):
                self.attributes[f"{name}.{key}".lstrip(".")] = item.attrs[key]
        if isinstance(item, h5py.Group):
            return self._struct(item, name, depth)
        if not isinstance(item, h5py.Dataset) or item.external or item.is_virtual:
            return {}
        self._bytes += item.nbytes
        check_size(self._bytes)
        if "MATLAB_empty" in item.attrs or item.shape is None:
            return {}
        if h5py.check_ref_dtype(item.dtype):
            cells = item[()].ravel()[: MAX_COLUMNS + 1]
            values = [
                self.value_of(self._file[each], f"{name}.{n}", depth + 1)
                for n, each in enumerate(cells, 1)
            ]
            return values[0] if len(values) == 1 else values
        if item.attrs.get("MATLAB_class") == b"char":
            return "".join(map(chr, item[()].ravel()[:64]))
        return item[()]

    def _struct(self, group: h5py.Group, name: str, depth: int) -> Any:
        keys = [
            k
            for k in group
            if k[0] != "#" and isinstance(group.get(k, getlink=True), h5py.HardLink)
        ]
        if "MATLAB_fields" in group.attrs:  # which keeps their order
            order = [b"".join(each).decode() for each in group.attrs["MATLAB_fields"]]
            keys.sort(key=lambda key: order.index(key) if key in order else len(order))
        fields = {
            key: self.value_of(group[key], f"{name}.{key}".lstrip("."), depth + 1) for key in keys
        }
        # An array of structs is kept field by field, in lists that are no cells.
        is_array = group.attrs.get("MATLAB_class") == b"struct" and all(
            isinstance(fields[key], list) and "MATLAB_class" not in group[key].attrs for key in keys
        )
        if is_array and keys:
            return [
                dict(zip(keys, each, strict=True)) for each in zip(*fields.values(), strict=True)
            ]
        return fields
