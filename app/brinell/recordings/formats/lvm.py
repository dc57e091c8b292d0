"""LabVIEW's measurement files: a header, and then segments that may each have their own."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from brinell.errors import InvalidInputError
from brinell.recordings.acquisition import described
from brinell.recordings.axes import with_axes
from brinell.recordings.channels import CUT_SHORT, SPECTRUM, Channel
from brinell.recordings.formats.columns import read_columns
from brinell.recordings.formats.layout import Layout

_SEGMENT = re.compile(rb"\n(?=Channels[\t,])")
_NAMES = re.compile(rb"\nX_Value[^\n]*\n")
_MAX_SEGMENTS = 10_000


class _Segment(NamedTuple):
    channels: list[Channel]
    starts_s: tuple[float, float]
    """By ``X0`` and by the clock. A writer may advance either."""


def read_lvm(data: bytes) -> list[Channel]:
    head, *parts = _SEGMENT.split(data, _MAX_SEGMENTS + 1)
    if not 0 < len(parts) <= _MAX_SEGMENTS:
        raise InvalidInputError(f"an LVM file must have 1 to {_MAX_SEGMENTS} segments")
    separator = "," if re.search(rb"\nSeparator,", head) else "\t"
    point = "," if re.search(rb"\nDecimal_Separator\t,|\nTime\t[\d:]+,", head) else "."
    segments = [_segment(part, Layout(separator, point)) for part in parts]
    first = segments[0].channels
    if any(_shape(each.channels) != _shape(first) for each in segments):
        raise InvalidInputError("the LVM file's segments differ in their channels, rates or units")
    return [_joined(segments, place) for place in range(len(first))]


def _shape(channels: list[Channel]) -> list[object]:
    return [(each.name, each.unit, each.hint or each.rates_hz[:1]) for each in channels]


def _segment(part: bytes, layout: Layout) -> _Segment:
    if not (found := _NAMES.search(part)):
        raise InvalidInputError("this LVM file is cut short: a segment has no samples")
    *lines, names = map(layout.split, part[: found.end()].decode(errors="replace").splitlines())
    keys, body = {row[0]: row for row in lines}, part[found.end() :]
    rows = [layout.split(line) for line in body[: 2**14].decode(errors="replace").splitlines()]

    def cell(key: str, place: int) -> str:
        row = keys.get(key, [])
        return row[place] if 0 < place < len(row) else ""

    channels = []
    for place, (values, lacking, *_) in read_columns(body, layout, rows, 0).items():
        name, count = names[place] if place < len(names) else "", cell("Samples", place)
        if name == "Comment":
            continue
        stated = described([("unit", cell("Y_Unit_Label", place)), ("dt", cell("Delta_X", place))])
        if "freq" in cell("X_Dimension", place).lower():
            stated["refusal"] = SPECTRUM
        if lacking or (count.isdigit() and len(values) < int(count)):
            stated["loss"] = CUT_SHORT
        channels.append(Channel(name, values, place + 1, **stated))
    clock = [float(each) for each in cell("Time", 1).replace(",", ".").split(":") if each]
    start = float(cell("X0", 1).replace(",", ".") or 0)
    return _Segment(with_axes(channels), (start, sum(v * 60**n for n, v in enumerate(clock[::-1]))))


def _joined(segments: list[_Segment], place: int) -> Channel:
    pieces = [each.channels[place] for each in segments]
    refusal = next(filter(None, (each.refusal for each in pieces)), None)
    for number, (piece, rate) in enumerate(
        zip(pieces[:-1], pieces[0].rates_hz[:1] * len(pieces), strict=False)
    ):
        elapsed = np.subtract(segments[number + 1].starts_s, segments[number].starts_s) % 86400
        if abs(elapsed * rate - len(piece.values)).min() > 0.5 + 1e-5 * len(piece.values):
            refusal = refusal or f"there is a gap after segment {number + 1}"
    loss = next(filter(None, (each.loss for each in pieces)), None)
    values = np.concatenate([each.values for each in pieces])
    return replace(pieces[0], values=values, refusal=refusal, loss=loss)
