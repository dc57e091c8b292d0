"""A check of a MAT 5 file's nesting and sizes. SciPy trusts them, and crashes where they lie."""

import math
import struct
import zlib
from collections.abc import Iterator

from brinell.errors import InvalidInputError
from brinell.recordings.channels import MAX_FILE_BYTES, check_size

MAX_DEPTH = 16
MAX_VARIABLES = 100_000
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_MATRIX, _COMPRESSED = 14, 15
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
# How many plain elements open a variable that holds other variables.
_CONTAINERS = {_CELL: 3, _STRUCT: 5, _OBJECT: 6, _FUNCTION: 3, _OPAQUE: 4}
_COMPLEX = 0x800


def check_structure(data: bytes) -> None:
    _Walk("<" if data[126:128] == b"IM" else ">").file(memoryview(data)[128:])


def _require(holds: object) -> None:
    if not holds:
        raise ValueError("its structure is inconsistent")


class _Walk:
    def __init__(self, order: str) -> None:
        self._order = order
        self._variables = self._inflated = 0

    def file(self, data: memoryview) -> None:
        for kind, content in self._elements(data, align=1):
            if kind == _COMPRESSED:
                room = MAX_FILE_BYTES + 1 - self._inflated
                inflated = zlib.decompressobj().decompress(content, room)
                self._inflated += len(inflated)
                check_size(self._inflated)
                kind, content = next(self._elements(memoryview(inflated)))
            _require(kind == _MATRIX)
            self._variable(content, 0)

    def _elements(self, data: memoryview, align: int = 8) -> Iterator[tuple[int, memoryview]]:
        offset = 0
        while offset < len(data):
            kind, size = struct.unpack_from(f"{self._order}II", data, offset)
            start, following = offset + 8, offset + 8 + size + -size % align
            if kind >> 16:  # A small element has its size and its data inside its tag.
                kind, size, start, following = kind & 0xFFFF, kind >> 16, offset + 4, offset + 8
                _require(size <= 4 and kind in _PLAIN_TYPES)
            _require(start + size <= len(data))
            yield kind, data[start : start + size]
            offset = following

    def _variable(self, data: memoryview, depth: int) -> None:
        self._variables += 1
        if depth > MAX_DEPTH or self._variables > MAX_VARIABLES:
            raise InvalidInputError(
                f"the file may have {MAX_VARIABLES} variables, nested {MAX_DEPTH} deep"
            )
        if not data:
            return
        elements = self._elements(data)
        flags, _ = struct.unpack(f"{self._order}II", next(elements)[1])
        kind, parts = flags & 0xFF, 1 + bool(flags & _COMPLEX)
        count = _CONTAINERS.get(kind) or {_CHAR: 4, _SPARSE: 5 + parts}.get(kind, 3 + parts)
        plain = [next(elements, (0, data)) for _ in range(count - 1)]
        _require(all(each in _PLAIN_TYPES for each, _ in plain))
        members = 0
        for each, content in elements:
            _require(each == _MATRIX and kind in _CONTAINERS)
            self._variable(content, depth + 1)
            members += 1
        if kind in (_CELL, _STRUCT, _OBJECT, _CHAR):  # These are allocated before they are read.
            shape = struct.unpack(f"{self._order}{min(len(plain[0][1]) // 4, 32)}i", plain[0][1])
            _require(len(shape) >= 2 and min(shape) >= 0)
            _require(math.prod(shape) <= max(members, len(plain[-1][1]), 1))
