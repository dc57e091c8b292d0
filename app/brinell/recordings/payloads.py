"""From the bytes that a transport brings to samples and fields: JSON, raw float32 or a form."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

import numpy as np
import simdjson
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from brinell.dsp.arrays import Array
from brinell.errors import InvalidInputError, TooLargeError, quote
from brinell.recordings.acquisition import Signal
from brinell.recordings.capture import MAX_CHANNELS
from brinell.recordings.files import read_signal

RAW, MULTIPART = "application/octet-stream", "multipart/form-data"
_MAX_FIELDS = 64
_MAX_FIELD_BYTES = 2**14
_MAX_JSON_VALUES = 2**23
_BEGINS_AS_TEXT = re.compile(rb'(\xef\xbb\xbf)?([\t\r\n -~]*\Z|\s*\{\s*"\w+"\s*:)')
_FILE_OR_TEXT = re.compile(rb"MATLAB|\x93NUMPY|RIFF|PK\x03\x04|TDSm|[\t\r\n -~]{256}")


@dataclass
class Payload:
    content_type: str
    query: bytes
    data: bytes = b""

    @classmethod
    def unlabelled(cls, data: bytes, query: str) -> Payload:
        """From a transport with no content type. Float32 samples never read as text for long."""
        is_text = _BEGINS_AS_TEXT.match(data, endpos=64)
        return cls("application/json" if is_text else RAW, query.encode(), data)

    @property
    def is_json(self) -> bool:
        """Gateways label JSON as text or as a form, so anything else is taken for it."""
        return not self.content_type.lower().startswith((RAW, MULTIPART))

    def is_brief(self, size: int) -> bool:
        """Whether so many bytes are read in an instant. A file may expand."""
        is_raw = self.content_type.lower().startswith(RAW)
        return size <= (3 * 2**14 if self.is_json else 2**14 if is_raw else -1)

    def of(self, chunks: list[bytes]) -> Payload:
        self.data = b"".join(chunks)
        chunks.clear()
        return self

    def query_fields(self) -> dict[str, Any]:
        return dict(parse_qsl(self.query.decode("latin-1"))) if self.query else {}

    def file(self) -> tuple[bytes, dict[str, Any]]:
        """The part named ``file`` and the other fields; or else the whole body."""
        if not self.content_type.lower().startswith(MULTIPART):
            return self.data, self.query_fields()
        parts = _form_parts(self.content_type, self.data)
        if (file := parts.pop("file", None)) is None:
            raise InvalidInputError("the form has no part named 'file'")
        fields = {k: v[:_MAX_FIELD_BYTES].decode(errors="replace") for k, v in parts.items() if v}
        return file, self.query_fields() | fields

    def signal(self, defaults: dict[str, Any] | None = None) -> Signal:
        """The capture in any of its forms. ``defaults`` stand in for what a file does not state."""
        if self.is_json:
            samples, fields, *_ = signal_in(parse_json(self.data))
            return Signal(samples, self.query_fields() | fields)
        if self.content_type.lower().startswith(RAW):
            return Signal(_raw_samples(self.data), self.query_fields())
        file, fields = self.file()
        return read_signal(file, fields.pop("channel", None), fields, defaults or {})


def check_body_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(f"the body is too large: the limit for this kind is {limit} bytes")


def _raw_samples(data: bytes) -> Array:
    if _FILE_OR_TEXT.match(data):
        raise InvalidInputError(
            "this body is a file or text, not raw float32; send a file as the multipart part "
            "'file', and JSON as application/json"
        )
    if len(data) % 4:
        raise InvalidInputError(f"raw float32 takes 4 bytes a sample, and the body has {len(data)}")
    samples = np.frombuffer(data, "<f4")
    if not np.isfinite(samples[:65536]).all():
        raise InvalidInputError(
            "samples holds NaN or an infinite value; check that it is little-endian float32"
        )
    return samples


def parse_json(data: bytes) -> simdjson.Object:
    # The parser needs 20 bytes for each value, however few it took to write.
    if len(data) > _MAX_JSON_VALUES and sum(map(data.count, (b",", b"["))) > _MAX_JSON_VALUES:
        raise TooLargeError(f"JSON may hold {_MAX_JSON_VALUES} values; send a file instead")
    try:
        document = simdjson.Parser().parse(data)
    except (ValueError, RuntimeError) as error:
        if re.search(rb"[\[,:]\s*-?(NaN|nan|Infinity)", data):
            raise InvalidInputError("the body holds NaN or an infinite value") from None
        cause = "it is empty" if not data else str(error).partition(": ")[2][:100]
        if data.lstrip()[:1] not in b"{[":
            cause = "a file goes over HTTP, as the multipart part 'file' (curl -F file=@NAME)"
        raise InvalidInputError(f"the body is not valid JSON: {cause}") from None
    if not isinstance(document, simdjson.Object):
        raise InvalidInputError("the body must be a JSON object")
    return document


def plain_fields(document: simdjson.Object, skip: str | None = None) -> dict[str, Any]:
    if len(document) > _MAX_FIELDS:
        raise InvalidInputError(f"an object may have {_MAX_FIELDS} fields")
    fields = {}
    for name in [key for key in document if key != skip]:
        value: Any = document[name] if "\0" not in name else None
        if isinstance(value, simdjson.Object | simdjson.Array):
            if len(value) > _MAX_FIELD_BYTES or len(value.mini) > _MAX_FIELD_BYTES:
                raise InvalidInputError(f"the field {quote(name)} is unknown or too long")
            value = value.as_dict() if isinstance(value, simdjson.Object) else value.as_list()
        fields[name] = value
    return fields


def signal_in(document: Any) -> Signal:
    """Take the samples straight into an array, without a Python float for each."""
    if not isinstance(document, simdjson.Object):
        raise InvalidInputError("a capture must be a JSON object")
    samples = document.get("samples")
    if not isinstance(samples, simdjson.Array):
        raise InvalidInputError("samples: a list of numbers, or of channels, is required")
    if not len(samples) or not isinstance(samples[0], simdjson.Array):
        return Signal(_numbers(samples), plain_fields(document, skip="samples"))
    if len(samples) > MAX_CHANNELS:
        raise InvalidInputError(
            f"samples has {len(samples)} channels, and {MAX_CHANNELS} is the limit; give one list "
            "for each channel, not for each instant"
        )
    channels = [_numbers(channel) for channel in samples]
    if len({len(channel) for channel in channels}) > 1:
        raise InvalidInputError("samples: all channels must have the same length")
    return Signal(np.stack(channels), plain_fields(document, skip="samples"))


def _numbers(values: Any) -> Array:
    try:
        numbers = np.frombuffer(values.as_buffer(of_type="d"))
        if len(numbers) == len(values) and not (
            len(values) and isinstance(values[0], simdjson.Array)
        ):
            return numbers
    except TypeError, ValueError, AttributeError:
        pass
    raise InvalidInputError(
        "samples must be a list of numbers or a list of such lists; it holds null, text or "
        "another shape"
    )


def _form_parts(content_type: str, data: bytes) -> dict[str, bytes]:
    parts: list[tuple[bytearray, list[bytes]]] = []

    def begin() -> None:
        if len(parts) == _MAX_FIELDS:
            raise InvalidInputError(f"a form may have {_MAX_FIELDS} parts")
        parts.append((bytearray(), []))

    ended = []
    try:
        parser = MultipartParser(
            parse_options_header(content_type)[1][b"boundary"],
            {
                "on_part_begin": begin,
                "on_header_value": lambda chunk, start, end: parts[-1][0].extend(chunk[start:end]),
                "on_header_end": lambda: parts[-1][0].extend(b";"),
                "on_part_data": lambda chunk, start, end: parts[-1][1].append(chunk[start:end]),
                "on_end": lambda: ended.append(True),
            },
        )
        parser.write(data)
    except FormParserError, KeyError:
        ended.clear()
    if not ended:
        raise InvalidInputError("the multipart body is malformed or cut short")
    named = {}
    for headers, chunks in parts:
        found = re.search(rb'(?i)[; ]name="?([^";]*)', headers)
        name = found[1].decode(errors="replace") if found else ""
        if name in named:
            raise InvalidInputError(f"the form has two parts named {quote(name)}")
        named[name] = b"".join(chunks)
    return named
