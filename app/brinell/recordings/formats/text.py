"""Samples in text: CSV, TSV and the exports of instruments."""

import csv

import numpy as np
import polars as pl

from brinell.errors import InvalidInputError
from brinell.recordings.cells import decoded
from brinell.recordings.channels import MAX_COLUMNS, Channel
from brinell.recordings.formats.columns import (
    HEAD_BYTES,
    PROBED_ROWS,
    read_columns,
    rows_of_samples,
    trimmed,
    unit_in_rows,
)
from brinell.recordings.formats.header import Column, channels_under
from brinell.recordings.formats.layout import SPACES, Layout, find_layout, first_data_row
from brinell.recordings.formats.lvm import read_lvm
from brinell.recordings.numbers import as_numbers

_SAMPLES_IN_A_ROW = 255


def read_text(data: bytes) -> list[Channel]:
    # A large file is not decoded if its head, cut at a whole character, is UTF-8 already.
    if decoded(data[:HEAD_BYTES].rstrip(bytes(range(128, 256))))[1] != "utf-8":
        data = decoded(data)[0].encode()
    data = data.removeprefix(b"\xef\xbb\xbf")
    if b"\n" not in data[:HEAD_BYTES]:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if data.startswith(b"LabVIEW Measurement") and b"***End_of_Header***" in data[:HEAD_BYTES]:
        return read_lvm(data)
    lines = data[:HEAD_BYTES].decode(errors="replace").replace("\r", "").split("\n")
    if len(data) > HEAD_BYTES and len(lines[-1]) < 4096:
        lines.pop()
    try:
        layout = find_layout(lines)
        rows = [layout.split(line) for line in lines]
    except csv.Error as error:
        raise InvalidInputError(f"the file is not well-formed text: {error}") from None
    if max(map(len, rows)) > _SAMPLES_IN_A_ROW:
        return _along_rows(data, layout, rows)
    start = first_data_row(rows, layout)
    return channels_under(rows[:start], read_columns(data, layout, rows, start))


def _along_rows(data: bytes, layout: Layout, head: list[list[str]]) -> list[Channel]:
    """Each long row is a channel, perhaps with its name in the first cell."""
    start = next(index for index, row in enumerate(head) if len(row) > _SAMPLES_IN_A_ROW)
    lines = data.decode(errors="replace").split("\n", start + MAX_COLUMNS)[start:]
    if len(lines) > MAX_COLUMNS:
        raise InvalidInputError(f"the file has over {MAX_COLUMNS} rows of many columns each")
    names: list[str] = []
    columns: dict[int, Column] = {}
    for line in filter(str.strip, lines):
        text = pl.Series([line.strip()])
        split = layout.separator != SPACES
        cells = (text.str.split(layout.separator) if split else text.str.extract_all(r"\S+"))[0]
        cells = cells.str.strip_chars(' \t"')
        unit = unit_in_rows([[cell] for cell in cells[1:PROBED_ROWS]], 0, layout)
        bare = cells.str.strip_suffix(unit.text).str.strip_chars() if unit else cells
        named = not layout.is_number(bare[0])
        values = as_numbers(bare := bare[int(named) :], layout.point)
        if np.isfinite(values).any():
            names.append(cells[0] if named else "")
            columns[len(columns)] = trimmed(values, rows_of_samples(bare.to_frame()), unit)
    return channels_under([*head[:start], names], columns)
