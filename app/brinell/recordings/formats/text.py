"""Samples in text: CSV, TSV and the exports of instruments."""

import csv
import re
from contextlib import suppress

import numpy as np
import polars as pl

from brinell.dsp.arrays import Array
from brinell.errors import InvalidInputError
from brinell.recordings.cells import decoded
from brinell.recordings.channels import MAX_COLUMNS, Channel, check_size
from brinell.recordings.formats.header import channels_under
from brinell.recordings.formats.layout import CLOCK, SPACES, Layout, find_layout, first_data_row

_HEAD_BYTES = 2**16
_SAMPLES_IN_A_ROW = 255


def read_text(data: bytes) -> list[Channel]:
    # A large file is not decoded if its head, cut at a whole character, is UTF-8 already.
    if decoded(data[:_HEAD_BYTES].rstrip(bytes(range(128, 256))))[1] != "utf-8":
        data = decoded(data)[0].encode()
    data = data.removeprefix(b"\xef\xbb\xbf")
    if b"\n" not in data[:_HEAD_BYTES]:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lines = data[:_HEAD_BYTES].decode(errors="replace").replace("\r", "").split("\n")
    if len(data) > _HEAD_BYTES and len(lines[-1]) < 4096:
        lines.pop()
    try:
        layout = find_layout(lines)
        rows = [layout.split(line) for line in lines]
    except csv.Error as error:
        raise InvalidInputError(f"the file is not well-formed text: {error}") from None
    if max(map(len, rows)) > _SAMPLES_IN_A_ROW:
        return _along_rows(data, layout, rows)
    start = first_data_row(rows, layout)
    return channels_under(rows[:start], _columns(data, layout, rows[start:], start))


def _columns(data: bytes, layout: Layout, rows: list[list[str]], skip: int) -> dict[int, Array]:
    """Read the columns that hold numbers or times, of which ``rows`` are the first."""
    rows = [row for row in rows if any(row)][:50]
    kinds = {}
    for place in range(max(map(len, rows), default=0)):
        cells = [row[place] for row in rows if place < len(row)]
        if 2 * sum(map(layout.is_number, cells)) > len(rows):
            kinds[place] = "number"
        elif 2 * sum(CLOCK.fullmatch(cell) is not None for cell in cells) > len(rows):
            kinds[place] = "clock"
    if not kinds:
        raise InvalidInputError("the file holds no columns of numbers")
    if layout.separator == SPACES:
        data = re.sub(rb"[ \t]+", b"\t", data).replace(b"\n\t", b"\n").removeprefix(b"\t")
    elif "clock" not in kinds.values() and b" " in data[_HEAD_BYTES : 2 * _HEAD_BYTES]:
        data = data.replace(f" {layout.separator}".encode(), layout.separator.encode())
        data = data.replace(b" \r", b"\r").replace(b" \n", b"\n")  # Padding forces the slow way.
    names = [str(place) for place in range(max(kinds) + 1)]

    def read(numbers: type[pl.DataType]) -> pl.DataFrame:
        schema = {n: numbers if kinds.get(int(n)) == "number" else pl.String for n in names}
        return pl.read_csv(
            data,
            has_header=False,
            skip_lines=skip,
            separator=layout.separator.replace(SPACES, "\t"),
            schema=schema,
            decimal_comma=layout.point == ",",
            truncate_ragged_lines=True,
            extra_columns="ignore",
            missing_columns="insert",
            encoding="utf8-lossy" if numbers is pl.String else "utf8",
        ).select(str(place) for place in kinds)

    if len(names) > 16:  # Empty lines cost a byte each in the file, and a whole row in memory.
        check_size(data.count(b"\n") * len(names))
    with suppress(pl.exceptions.PolarsError):
        if "clock" not in kinds.values() and not any(
            (frame := read(pl.Float64)).null_count().row(0)
        ):
            return {int(column.name): column.to_numpy() for column in frame.rechunk()}
    # Padding, empty rows, words or times: slower, but it can tell an empty cell from a bad one.
    frame = read(pl.String).select(pl.all().str.strip_chars(' \t\r"\u00a0').replace("", None))
    frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    return {
        int(column.name): trimmed(
            _seconds(column) if kinds[int(column.name)] == "clock" else _numbers(column, layout)
        )
        for column in frame
    }


def _numbers(cells: pl.Series, layout: Layout) -> Array:
    group = "." if layout.point == "," else ","
    cells = cells.str.replace_all(rf"[{group}'\u00a0\u202f](\d{{3}})\b", "${1}")
    cells = cells.str.replace_many([layout.point, "\N{MINUS SIGN}"], [".", "-"])
    return cells.cast(pl.Float64, strict=False).to_numpy()


def _seconds(cells: pl.Series) -> Array:
    """Times of day in seconds from the first. Dates are ambiguous, and a capture is short."""
    parts = cells.str.extract_groups(r"(\d\d?):(\d\d):(\d\d(?:[.,]\d+)?)").struct.unnest()
    hours, minutes, seconds = (p.str.replace(",", ".").cast(pl.Float64).to_numpy() for p in parts)
    times = hours * 3600 + minutes * 60 + seconds
    return (times - times[0] + 3600) % 86400 - 3600


def trimmed(values: Array) -> Array:
    """Drop the cells after a column's last number: a footer, or the rest of a longer column."""
    return values[: len(values) - np.isfinite(values[::-1]).argmax()] if len(values) else values


def _along_rows(data: bytes, layout: Layout, head: list[list[str]]) -> list[Channel]:
    """Each long row is a channel, perhaps with its name in the first cell."""
    start = next(index for index, row in enumerate(head) if len(row) > _SAMPLES_IN_A_ROW)
    lines = data.decode(errors="replace").split("\n", start + MAX_COLUMNS)[start:]
    if len(lines) > MAX_COLUMNS:
        raise InvalidInputError(f"the file has over {MAX_COLUMNS} rows of many columns each")
    names: list[str] = []
    columns: dict[int, Array] = {}
    for line in filter(str.strip, lines):
        text = pl.Series([line.strip()])
        split = layout.separator != SPACES
        cells = (text.str.split(layout.separator) if split else text.str.extract_all(r"\S+"))[0]
        cells = cells.str.strip_chars(' \t"')
        named = not layout.is_number(cells[0])
        values = trimmed(_numbers(cells[int(named) :], layout))
        if np.isfinite(values).any():
            names.append(cells[0] if named else "")
            columns[len(columns)] = values
    return channels_under([*head[:start], names], columns)
