"""The one reader of recordings, for the command line, uploads and manifests alike."""

import re
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from brinell.errors import InvalidInputError, quote
from brinell.recordings.acquisition import Fields, Signal, signal_of
from brinell.recordings.cells import archive_names, reading
from brinell.recordings.channels import MAX_FILE_BYTES, Channel, check_size

_LISTED = 24
_MAT_4 = re.compile(  # It has no signature: a type, two sizes, a flag, a name's length, the name.
    rb"(?s)[\x00-\x34]\0{3}.{8}[\0\1]\0{3}[\2-\x40]\0{3}[A-Za-z]\w*\0"
    rb"|\0\0[\3\4].{9}\0{3}[\0\1]\0{3}[\2-\x40][A-Za-z]\w*\0"
)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            check_size(path.stat().st_size)
            data = file.read() if path.is_file() else file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InvalidInputError(f"cannot read {quote(path, 200)}: {cause}") from None
    return data


def read_channels(data: bytes) -> list[Channel]:
    """Every channel of a file, whose kind is told by its content and not by its name."""
    check_size(len(data))
    if not data or data.isspace():
        raise InvalidInputError("the file is empty")
    with reading("zip"):
        kind, reader = _reader_for(data)
    with reading(kind):
        channels = reader(data)
    channels = [replace(c, number=c.number or place) for place, c in enumerate(channels, start=1)]
    if all(channel.is_axis for channel in channels):
        found = "only a time or index column" if channels else "no series of numbers"
        raise InvalidInputError(f"this {kind} file holds {found}")
    return channels


def _reader_for(data: bytes) -> tuple[str, Callable[[bytes], list[Channel]]]:
    if data.startswith(b"PK\x03\x04"):
        workbook = "xl/workbook.xml" in archive_names(data)
        found = ("xlsx", "workbook.read_workbook") if workbook else ("NPZ", "variables.read_numpy")
    elif data.startswith((b"MATLAB 7.3", b"\x89HDF")) or data[512:516] == b"\x89HDF":
        found = ("MAT" if data.startswith(b"MATLAB") else "HDF5", "hdf5.read_hdf5")
    elif data.startswith(b"PAR1"):
        found = ("Parquet", "parquet.read_parquet")
    elif data.startswith(b"MATLAB 5") or _MAT_4.match(data):
        found = ("MAT", "variables.read_mat")
    elif data.startswith(b"\x93NUMPY"):
        found = ("NPY", "variables.read_numpy")
    elif data.startswith((b"RIFF", b"RIFX", b"RF64")):
        found = ("WAV", "wav.read_wav")
    elif data.startswith(b"TDSm"):
        found = ("TDMS", "tdms.read_tdms")
    elif re.match(rb"\s*    -1\s*\n\s*[1-9]\d{1,3}(b| *\r?\n)", data[:400]):
        found = ("UFF", "uff.read_uff")
    else:
        found = ("text", "text.read_text")
    module, function = found[1].split(".")  # Only the library that is needed gets loaded.
    return found[0], getattr(import_module(f"brinell.recordings.formats.{module}"), function)


def describe(channels: list[Channel]) -> str:
    signals = [channel for channel in channels if not channel.is_axis]
    names = [f"{c.number} ({c.name[:40]})" if c.name else str(c.number) for c in signals[:_LISTED]]
    return ", ".join(names) + (f" and {len(signals) - _LISTED} more" * (len(signals) > _LISTED))


def choose(channels: list[Channel], wanted: str | None) -> list[Channel]:
    """Find channels by name or number, several split by ``|``, or ``all``. It never guesses."""
    signals = [channel for channel in channels if not channel.is_axis]
    if wanted and wanted.strip().lower() != "all":
        return [_find(channels, name.strip()) for name in wanted.split("|")]
    if len(signals) > 1 and not wanted and not all(channel.refusal for channel in signals):
        raise InvalidInputError(
            f"the file has {len(signals)} channels; choose a channel by name or number: "
            + describe(channels)
        )
    return signals


def _find(channels: list[Channel], name: str) -> Channel:
    tests: list[Callable[[Channel], bool]] = [
        lambda channel: str(channel.number) == name,
        lambda channel: channel.name == name,
        lambda channel: name.casefold() in (channel.name.casefold(), channel.bare_name.casefold()),
    ]
    found = next(filter(None, (list(filter(test, channels)) for test in tests)), [])
    if len(found) == 1 and not found[0].is_axis:
        return found[0]
    cause = "is not in the file" if not found else "is a time, index or frequency column"
    raise InvalidInputError(
        f"channel {quote(name)} {'fits several' if len(found) > 1 else cause}; the channels are: "
        + describe(channels)
    )


def read_signal(
    data: bytes, channel: str | None, given: Fields, defaults: Fields | None = None
) -> Signal:
    return signal_of(choose(read_channels(data), channel), given, defaults or {})
