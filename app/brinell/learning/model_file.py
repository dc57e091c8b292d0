"""The model file: safetensors arrays and one JSON manifest. It holds data and never code.

Kernels do not check bounds, so reading checks every array's type, shape and values first.
"""

import hashlib
import json
from importlib import resources
from typing import Any

import numpy as np
import safetensors.numpy

from brinell.dsp.arrays import Array
from brinell.errors import InvalidInputError, TooLargeError, quote
from brinell.learning.scaling import Scaler
from brinell.learning.svm import Svm
from brinell.schema import Schema

FORMAT = 2
_FORMATS = (1, 2)
"""Format 2 only adds fields to a fingerprint's manifest."""
MAX_BYTES = 128 * 2**20
_MAX_MANIFEST_BYTES = 16 * 2**20
_KEY = "brinell"


def shipped_file(name: str) -> bytes:
    return (resources.files("brinell.shipped") / f"{name}.safetensors").read_bytes()


def pack(manifest: Schema, tensors: dict[str, Array]) -> bytes:
    # safetensors would write a Fortran-ordered array's memory as if it were in C order.
    tensors = {name: np.ascontiguousarray(array) for name, array in tensors.items()}
    fields = manifest.model_dump(mode="json")
    header = {"format": FORMAT, "sha256": _checksum(fields, tensors), "model": fields}
    return safetensors.numpy.save(tensors, metadata={_KEY: json.dumps(header)})


def unpack[Manifest: Schema](data: bytes, schema: type[Manifest]) -> tuple[Manifest, Tensors]:
    if len(data) > MAX_BYTES:
        raise TooLargeError(f"a model file may have {MAX_BYTES} bytes, not {len(data)}")
    size = int.from_bytes(data[:8], "little")
    try:
        tensors = safetensors.numpy.load(data)
        outer = json.loads(data[8 : 8 + min(size, _MAX_MANIFEST_BYTES)])
        header = json.loads(outer["__metadata__"][_KEY])
        version, checksum, fields = header["format"], header["sha256"], header["model"]
    except safetensors.SafetensorError, ValueError, LookupError, TypeError, RecursionError:
        raise InvalidInputError("this is not a Brinell model file, or it is truncated") from None
    if version not in _FORMATS:
        raise InvalidInputError(
            f"the model file has format {quote(version)}, and this release reads up to {FORMAT}"
        )
    if checksum != _checksum(fields, tensors):
        raise InvalidInputError("the model file is damaged: its checksum does not match")
    try:
        return schema.parse(fields), Tensors(tensors)
    except InvalidInputError as error:
        raise _inconsistent(str(error)) from None


def _checksum(fields: Any, tensors: dict[str, Array]) -> str:
    digest = hashlib.sha256(json.dumps(fields, sort_keys=True).encode())
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].tobytes())
    return digest.hexdigest()


def _inconsistent(cause: str) -> InvalidInputError:
    return InvalidInputError(f"the model file is inconsistent: {cause}")


def svm_tensors(prefix: str, svm: Svm) -> dict[str, Array]:
    return {
        f"{prefix}.mean": svm.scaler.mean,
        f"{prefix}.gain": svm.scaler.gain,
        f"{prefix}.support": svm.support,
        f"{prefix}.starts": svm.starts.astype(np.int64),
        f"{prefix}.weights": svm.dual_coef,
        f"{prefix}.biases": svm.intercept,
        f"{prefix}.gamma_temperature": np.array([svm.gamma, svm.temperature]),
    }


class Tensors:
    """A file's arrays, handed out only once they are checked."""

    def __init__(self, arrays: dict[str, Array]) -> None:
        self._arrays = arrays

    def take(self, name: str, dtype: str, *shape: int) -> Array:
        array = self._arrays.get(name)
        if array is None:
            raise _inconsistent(f"{name} is missing")
        if (array.dtype, array.shape) != (np.dtype(dtype), shape):
            raise _inconsistent(f"{name} must be {np.dtype(dtype)} of shape {shape}")
        if not (abs(array) < 1e12).all():
            raise _inconsistent(f"{name} holds a value that is too large or not a number")
        return array.copy()

    def scaler(self, prefix: str, width: int) -> Scaler:
        square = np.ndim(self._arrays.get(f"{prefix}.gain", 0)) == 2
        gain = self.take(f"{prefix}.gain", "f8", *[width] * (1 + square))
        return Scaler(self.take(f"{prefix}.mean", "f8", width), gain)

    def starts(self, prefix: str, classes: int) -> Array:
        starts = self.take(f"{prefix}.starts", "i8", classes + 1)
        if starts[0] != 0 or (starts < 0).any() or (np.diff(starts) <= 0).any():
            raise _inconsistent(f"{prefix}.starts must rise from 0")
        return starts

    def svm(self, prefix: str, width: int, classes: int) -> Svm:
        starts = self.starts(prefix, classes)
        gamma, temperature = self.take(f"{prefix}.gamma_temperature", "f8", 2).tolist()
        if min(gamma, temperature) < 1e-9:
            raise _inconsistent(f"{prefix}: gamma and temperature must be positive")
        return Svm(
            scaler=self.scaler(prefix, width),
            support=self.take(f"{prefix}.support", "f4", width, int(starts[-1])),
            starts=starts,
            dual_coef=self.take(f"{prefix}.weights", "f4", classes, int(starts[-1])),
            intercept=self.take(f"{prefix}.biases", "f8", classes, classes),
            gamma=gamma,
            temperature=temperature,
        )
