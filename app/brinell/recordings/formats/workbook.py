"""Samples in an xlsx workbook."""

import datetime
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from brinell.recordings.cells import workbook_sheets
from brinell.recordings.channels import MAX_COLUMNS, MIN_LENGTH, Channel
from brinell.recordings.formats.columns import (
    FOOTER_ROWS,
    PROBED_ROWS,
    rows_of_samples,
    stray_empty_rows,
    trimmed,
    unit_in_rows,
    without_statistics,
)
from brinell.recordings.formats.header import channels_under
from brinell.recordings.formats.layout import NONE, Layout, first_data_row

_HEAD_ROWS = 500
_LAYOUT = Layout(NONE, ".")


def read_workbook(data: bytes) -> list[Channel]:
    sheets = {name: _channels(rows) for name, rows in workbook_sheets(data).items()}
    sheets = {name: channels for name, channels in sheets.items() if channels}
    if len(sheets) == 1:
        return sheets.popitem()[1]
    return [
        replace(channel, name=f"{name}/{channel.name or channel.number}", number=0)
        for name, channels in sheets.items()
        for channel in channels
    ]


def _channels(rows: list[list[Any]]) -> list[Channel]:
    filled = [number for number, row in enumerate(rows) if row.count("") < len(row)]
    rows = [rows[number] for number in filled]
    if rows and len(rows[0]) > len(rows):
        rows, filled = [list(column) for column in zip(*rows, strict=True)], []
    if len(rows) < MIN_LENGTH or len(rows[0]) > MAX_COLUMNS:
        return []
    head = [[str(cell).strip() for cell in row] for row in rows[:_HEAD_ROWS]]
    start = first_data_row(head, _LAYOUT)
    if len(rows) > start + FOOTER_ROWS:
        labels = pl.DataFrame({"label": [str(row[0]) for row in rows[-FOOTER_ROWS:]]})
        del rows[len(rows) - FOOTER_ROWS + len(without_statistics(labels)) :]
    columns, body = {}, rows[start:]
    probed = head[start : start + PROBED_ROWS]
    units = [unit_in_rows(probed, place, _LAYOUT, head[:start]) for place in range(len(rows[0]))]
    for unit in filter(None, units):
        for row in body:
            cell = " ".join(str(row[place]).strip() for place in unit.places)
            row[unit.places[0]] = cell.removesuffix(unit.text).strip()
    for place in range(len(rows[0]) if body else 0):
        cells = map(itemgetter(place), body)
        values = np.array([cell if type(cell) is float else _number(cell) for cell in cells])
        if np.isfinite(values[:PROBED_ROWS]).mean() > 0.5:
            columns[place] = values
    if not columns:
        return []
    tail = body[-_HEAD_ROWS:]
    texts = pl.DataFrame(
        {str(place): [str(row[place]) or None for row in tail] for place in columns},
        schema=dict.fromkeys(map(str, columns), pl.String),
    )
    count = len(body) - len(tail) + rows_of_samples(texts)
    empty = stray_empty_rows(np.array(filled[start : start + count]))
    return channels_under(
        head[:start], {n: trimmed(each, count, units[n], empty) for n, each in columns.items()}
    )


def _number(cell: Any) -> float:
    if isinstance(cell, datetime.datetime):
        return cell.replace(tzinfo=datetime.UTC).timestamp()
    try:
        return float(cell)
    except TypeError, ValueError:
        return np.nan
