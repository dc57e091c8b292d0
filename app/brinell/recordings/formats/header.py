"""What the rows above a table of samples say: names, units and the sample rate."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from brinell.dsp.arrays import Array
from brinell.recordings.acquisition import RATE_KEY, STEP_KEY, UNIT_KEY, WEAK_RATE_KEY, described
from brinell.recordings.axes import names_an_axis, with_axes
from brinell.recordings.channels import Channel
from brinell.recordings.numbers import REMARK, SAMPLE_LIKE
from brinell.recordings.units import HERTZ, SECONDS, is_unit, spell_unit, split_unit

_TIMING = re.compile(
    rf"(?i)(?:\b({RATE_KEY}|{STEP_KEY})|(?<!\w )\b({WEAK_RATE_KEY}))(?:_|\b)"
    r"\s*(?:[(\[]?([a-z\u00b5\u03bc/]{1,4})[)\]]?)?"
    r"[\s:=,;\"]*(\d[\d.,']*(?: \d{3}\b)?(?:e[+-]?\d+)?)[\s\"]*([\w/]*)"
)
_UNIT_LINE = re.compile(rf"(?i)^[#%\s]*(?:{UNIT_KEY})\s*(?:[:=]\s*(.*))?$")
_TITLE_ROWS = 6


class Column(NamedTuple):
    values: Array
    lacking: int = 0
    """The rows of samples at the table's end that have no number in it."""


def channels_under(header: list[list[str]], columns: dict[int, Column]) -> list[Channel]:
    """Name the columns, which are keyed by position from 0, from the rows above them."""
    header = [row for row in header if any(row)]
    # Names may be followed by units, a rule, a row of types, or damaged rows of samples.
    rows = [
        [row[place].lstrip("#% ") if place < len(row) else "" for place in columns]
        for row in header
        if not _is_setting(row) and (len(row) > max(columns, default=0) or _holds_samples(row))
    ]
    lost = next((n for n, row in enumerate(reversed(rows)) if not _holds_samples(row)), len(rows))
    if len(rows) == lost == 1 and rows[0] == [str(place) for place in columns]:
        lost = 0  # That is how a program names columns that have no names.
    rows = rows[: len(rows) - lost][-_TITLE_ROWS:]
    titles = [row for row in rows if _is_names(row)]
    timed = [row for row in titles if any(names_an_axis(split_unit(cell)[0]) for cell in row)]
    names = (timed or titles or [[""] * len(columns)])[-1]
    below = rows[rows.index(names) + 1 :] if titles else rows
    stated, unit_lines = described(_timings(header)), _units(header)
    channels = []
    for order, (place, (values, lacking)) in enumerate(columns.items()):
        units = [row[order] if is_unit(row[order]) else split_unit(row[order])[1] for row in below]
        # A line for the whole file does not speak of a column whose name has a unit of its own.
        common = None if split_unit(names[order])[1] else unit_lines.get(-1)
        unit = next(filter(None, [*units, unit_lines.get(place), common]), None)
        if not unit and spell_unit(names[order]) in ("g", "mg", "v", "mv"):
            unit = names[order]
        ends = [
            f"the {end} {count}" for end, count in (("first", lost), ("last", lacking)) if count
        ]
        loss = f"Of the rows of samples, {' and '.join(ends)} could not be read." if ends else None
        channels.append(Channel(names[order], values, place + 1, unit=unit, loss=loss, **stated))
    return with_axes(channels)


def _holds_samples(row: list[str]) -> bool:
    """It begins as a row of samples does, or goes on as one; "Max, 3.2" and "2 DE" do neither."""
    like = [bool(re.match(SAMPLE_LIKE, cell)) and not re.search(REMARK, cell) for cell in row]
    return any(like[:1]) or (
        len(like) > 1 and all(like[1:]) and not re.search(r"[^\W\d]{3}", row[0])
    )


def _is_names(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    worded = any(re.search(r"[^\W\d_]", cell) and not _is_plain_unit(cell) for cell in cells)
    return worded and not any(re.fullmatch(r"[-+]?\d*[.,]\d+(?:[eE][-+]?\d+)?", c) for c in cells)


def _is_plain_unit(cell: str) -> bool:
    """Not "a" or "n", which are more often names; nor "micros", which is both."""
    is_a_word = len(cell) > 4 and spell_unit(cell) in SECONDS
    return is_unit(cell) and cell not in ("a", "n", "m", "h") and not is_a_word


def _is_setting(row: list[str]) -> bool:
    return bool(_TIMING.search(" ".join(row)) or _UNIT_LINE.match(row[0]))


def _timings(header: list[list[str]]) -> Iterator[tuple[str, str]]:
    for row in header:
        for key, weak, before, digits, after in _TIMING.findall("\t".join(row)):
            units = (spell_unit(each) for each in (before, after))
            unit = next((each for each in units if each in HERTZ or each in SECONDS), "")
            yield f"{key or weak} {unit}".strip(), digits.rstrip(".,")


def _units(header: list[list[str]]) -> dict[int, str]:
    """Units by column, or under -1 for the whole file."""
    for row in header:
        if match := _UNIT_LINE.match(row[0]):
            cells = {place: cell for place, cell in enumerate(row) if place and cell}
            if match[1] or len(cells) == 1:
                return {-1: match[1] or next(iter(cells.values()))}
            return cells
    return {}
