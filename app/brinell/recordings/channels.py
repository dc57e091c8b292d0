"""A file's channels, each with what the file says of it. ``acquisition.py`` weighs that."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from brinell.dsp.arrays import Array
from brinell.errors import TooLargeError
from brinell.recordings.units import split_unit

MAX_FILE_BYTES = 256 * 2**20
"""Also the most that a compressed file may expand to."""
MAX_COLUMNS = 1024
MIN_LENGTH = 8
"""Anything shorter is a setting, not a signal."""
SPECTRUM = "it is a spectrum, not a waveform"
CUT_SHORT = "The file is cut short, and what is left of it was read."
_TITLE_LENGTH = 60


class Hint(NamedTuple):
    """A rate that yields to any other within its bounds, and is taken only with a note."""

    rate_hz: float
    doubt: str
    low_hz: float = 0
    high_hz: float = math.inf


@dataclass(frozen=True, eq=False)
class Channel:
    name: str
    values: Array
    number: int = 0
    """Its place in the file as a person sees it, from 1."""
    rates_hz: tuple[float, ...] = ()
    """Each that a setting or a time column gives."""
    hint: Hint | None = None
    unit: str | None = None
    """As the file spells it for this channel, apart from the name."""
    common_unit: str | None = None
    """As it does for the whole file, or for a group of channels."""
    quantity: str | None = None
    """Where the file says that it is no acceleration."""
    unapplied: str | None = None
    """A factor in the file of which it is not known how it is meant."""
    is_axis: bool = False
    """A time, index or frequency column."""
    refusal: str | None = None
    """Why this cannot be diagnosed."""
    loss: str | None = None
    """What of it could not be read, as a sentence."""

    @property
    def bare_name(self) -> str:
        """The name without a unit or a path."""
        return re.split(r"[./](?=\w)", split_unit(self.name)[0])[-1].strip()

    @property
    def title(self) -> str:
        """What an answer calls it: its name in the file, or else its number there."""
        return "".join(filter(str.isprintable, self.name[:_TITLE_LENGTH])) or str(self.number)


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TooLargeError(
            f"the file's content is larger than the limit of {MAX_FILE_BYTES} bytes"
        )
