"""What the rows above a table of samples say: names, units and the sample rate."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from brinell.dsp.arrays import Array
from brinell.recordings.acquisition import (
    FACTOR_KEY,
    RATE_KEY,
    SAME_RATE,
    STEP_KEY,
    UNIT_KEY,
    WEAK_RATE_KEY,
    described,
)
from brinell.recordings.axes import names_an_axis, with_axes
from brinell.recordings.channels import Channel
from brinell.recordings.numbers import GARBLED, REMARK, SAMPLE_LIKE
from brinell.recordings.units import HERTZ, SECONDS, is_unit, spell_unit, split_unit

_TIMING_LINE = re.compile(
    rf"(?i)(?:\b({RATE_KEY}|{STEP_KEY})|(?<!\w )\b({WEAK_RATE_KEY}))(?:_|\b)"
    r"\s*(?:[(\[]?([a-z\u00b5\u03bc/]{1,4})[)\]]?)?"
    r"[\s:=,;\"]*(\d[\d.,']*(?: \d{3}\b)?(?:e[+-]?\d+)?)[\s\"]*([\w/]*)"
)
_UNIT_LINE = re.compile(rf"(?i)^[#%\s]*(?:{UNIT_KEY})\s*(?:[:=]\s*(.*))?$")
_FACTOR_LINE = re.compile(rf"(?i)[#%\s]*({FACTOR_KEY})[^\d]{{1,16}}?([-+.]?\d.*)")
_DECIMAL = r"[-+]?\d*[.,]\d+(?:[eE][-+]?\d+)?"
_TITLE_ROWS = 32


class RowUnit(NamedTuple):
    """A unit that every row of a column repeats."""

    text: str
    places: range
    """Those of the cells that hold the number and the unit: one, or two side by side."""


class Column(NamedTuple):
    values: Array
    lacking: int = 0
    """The rows of samples at the table's end that have no number in it."""
    unit: RowUnit | None = None
    empty_rows: int = 0
    """Those among the samples that may each stand for a missing one."""


def channels_under(header: list[list[str]], columns: dict[int, Column]) -> list[Channel]:
    """Name the columns, which are keyed by position from 0, from the rows above them."""
    header = [row for row in header if any(row)]
    names, below, lost = _titles([row for row in header if not _is_setting(row)], list(columns))
    lost *= not (header and _is_setting(header[-1]))
    unit_lines = _units(header)
    settings = [*_timings(header), *_factors(header), ("unit", unit_lines.get(-1, ""))]
    unit_columns = [c.unit for c in columns.values() if c.unit and len(c.unit.places) > 1]
    channels = []
    for order, (place, (values, lacking, own, _)) in enumerate(columns.items()):
        units = [row[order] if is_unit(row[order]) else split_unit(row[order])[1] for row in below]
        if spell_unit(names[order]) in ("g", "mg", "v", "mv") and -1 not in unit_lines:
            units.append(unit_lines.get(place, names[order]))
        units = [own.text if own else None, *units, unit_lines.get(place)]
        # A column of units also speaks for those before its neighbour, as in "x,y,z,unit".
        shared = [("unit", each.text) for each in unit_columns if each.places[0] > place]
        stated = described([("unit", unit) for unit in units], [*settings, *shared])
        ends = [
            f"the {end} {count}" for end, count in (("first", lost), ("last", lacking)) if count
        ]
        loss = f"Of the rows of samples, {' and '.join(ends)} could not be read." if ends else None
        channels.append(Channel(names[order], values, place + 1, loss=loss, **stated))
    channels = with_axes(channels)
    if any(each.is_axis for each in channels):  # which shows whether a sample is missing
        return channels
    return list(
        map(_with_empty_rows, channels, (each.empty_rows for each in columns.values()), strict=True)
    )


def _with_empty_rows(channel: Channel, count: int) -> Channel:
    """Each missing sample makes every frequency read higher."""
    if not count:
        return channel
    if count > SAME_RATE * len(channel.values):
        cause = (
            f"it has gaps: {count} rows among its samples are empty; remove them if no sample is "
            "missing there"
        )
        return replace(channel, refusal=channel.refusal or cause)
    note = f"Empty rows among the samples were passed over, {count} in all."
    return replace(channel, loss=f"{channel.loss or ''} {note}".strip())


def _titles(header: list[list[str]], places: list[int]) -> tuple[list[str], list[list[str]], int]:
    """The names, the rows of units or types below them, and how many rows there were samples."""
    rows = [[row[place] if place < len(row) else "" for place in places] for row in header]
    if len(rows) == 1 and _numbers_columns(rows[0]):
        return [name if re.search(r"\D", name) else "" for name in rows[0]], [], 0
    worded = {
        n: [cell.lstrip("#% ") for cell in row]
        for n, row in list(enumerate(rows))[-_TITLE_ROWS:]
        if len(header[n]) > max(places, default=0) and not _holds_samples(row)
    }
    titles = [n for n, row in worded.items() if _is_names(row)]
    timed = [n for n in titles if any(names_an_axis(split_unit(cell)[0]) for cell in worded[n])]
    measured = [n for n in titles if any(split_unit(cell)[1] for cell in worded[n])]
    top = (timed or measured or titles or [max(worded, default=-1)])[-1]
    is_lost = [_holds_samples(row) or bool(re.search(GARBLED, "".join(row))) for row in rows]
    if not titles:
        return [""] * len(places), list(worded.values()), sum(is_lost[top + 1 :])
    under = zip(is_lost[top + 1 :], rows[top + 1 :], strict=True)
    is_lost = [lost or any(re.search(rf"{_DECIMAL}$", c[-40:]) for c in row) for lost, row in under]
    lost = sum(takewhile(bool, reversed(is_lost)))
    return worded[top], [row for n, row in worded.items() if n > top], lost


def _numbers_columns(row: list[str]) -> bool:
    """Names such as "t,1,2" or "1H,1V", or a program's for columns that have none."""
    counts = [int(cell) for cell in row if re.fullmatch(r"[0-9]{1,4}", cell)]
    others = [cell for cell in row if not cell.isdigit()]
    return (
        counts in (list(range(len(counts))), list(range(1, len(counts) + 1)))
        and _holds_samples(row)
        and all(re.fullmatch(r"[a-zA-Z]{0,2}|\d\d?[A-Z]", cell) for cell in others)
    )


def _holds_samples(row: list[str]) -> bool:
    """It begins as a row of samples does, or goes on as one; "Max, 3.2" and "2 DE" do neither."""
    like = [bool(re.match(SAMPLE_LIKE, cell)) and not re.search(REMARK, cell) for cell in row]
    return any(like[:1]) or (
        len(like) > 1 and all(like[1:]) and not re.search(r"[^\W\d]{3}", row[0])
    )


def _is_names(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    worded = any(re.search(r"[^\W\d_]", cell) and not _is_plain_unit(cell) for cell in cells)
    return worded and not any(re.fullmatch(_DECIMAL, c) for c in cells)


def _is_plain_unit(cell: str) -> bool:
    """Not "a" or "n", which are more often names; nor "micros", which is both."""
    is_a_word = len(cell) > 4 and spell_unit(cell) in SECONDS
    return is_unit(cell) and cell not in ("a", "n", "m", "h") and not is_a_word


def _is_setting(row: list[str]) -> bool:
    line = " ".join(row)
    return bool(_TIMING_LINE.search(line) or _FACTOR_LINE.match(line) or _UNIT_LINE.match(row[0]))


def _factors(header: list[list[str]]) -> list[tuple[str, str]]:
    matches = (_FACTOR_LINE.match(" ".join(row).strip()) for row in header)
    return [(match[1], match[2]) for match in matches if match]


def _timings(header: list[list[str]]) -> Iterator[tuple[str, str]]:
    for row in header:
        for key, weak, before, digits, after in _TIMING_LINE.findall("\t".join(row)):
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
