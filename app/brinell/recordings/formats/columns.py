"""The columns of numbers and clock times below a text's header."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from brinell.dsp.arrays import Array
from brinell.errors import InvalidInputError, quote
from brinell.recordings.acquisition import UNIT_KEY
from brinell.recordings.axes import taking_turns
from brinell.recordings.channels import check_size
from brinell.recordings.formats.header import Column, RowUnit
from brinell.recordings.formats.layout import CLOCK, SPACES, Layout
from brinell.recordings.numbers import GARBLED, REMARK, SAMPLE_LIKE, as_numbers, unit_after
from brinell.recordings.units import ACCELERATIONS, is_unit, spell_unit

HEAD_BYTES = 2**16
PROBED_ROWS = 50
FOOTER_ROWS = 32
_STATISTIC = (
    r"(?i)^\W*(max(imum)?|min(imum)?|mean|average|avg|rms|peak|std|sum|total|count|samples)\b"
)


def read_columns(
    data: bytes, layout: Layout, head: list[list[str]], skip: int
) -> dict[int, Column]:
    """The columns of numbers or times. ``head`` is the first rows, ``skip`` its header."""
    rows = [row for row in head[skip:] if any(row)][:PROBED_ROWS]
    kinds, units = {}, {}
    for place in range(max(map(len, rows), default=0)):
        cells = [row[place] for row in rows if place < len(row)]
        if 2 * sum(map(layout.is_number, cells)) > len(rows):
            kinds[place] = "number"
        elif 2 * sum(CLOCK.fullmatch(cell) is not None for cell in cells) > len(rows):
            kinds[place] = "clock"
        elif all(cells) and (cause := taking_turns(cells)):
            raise InvalidInputError(cause)
        if unit := unit_in_rows(rows, place, layout, head[:skip]):
            kinds[place], units[place] = "number", unit
    if not kinds:
        raise InvalidInputError("the file holds no columns of numbers")
    data = _spoilt_if_cut(data, layout)
    if layout.separator == SPACES:
        data = re.sub(rb"[ \t]+", b"\t", data).replace(b"\n\t", b"\n").removeprefix(b"\t")
    elif "clock" not in kinds.values():  # Padding would force the slow way.
        for end in (layout.separator.encode(), b"\r", b"\n"):
            if b" " + end in data[HEAD_BYTES : 2 * HEAD_BYTES]:
                data = data.replace(b" " + end, end)
    wanted = sorted({*kinds, *(place for unit in units.values() for place in unit.places)})
    names = [str(place) for place in range(wanted[-1] + 1)]

    def read(numbers: type[pl.DataType]) -> pl.DataFrame:
        schema = {n: numbers if kinds.get(int(n)) == "number" else pl.String for n in names}
        return (
            pl.read_csv(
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
            )
            .pipe(without_statistics)
            .select(map(str, wanted))
        )

    if len(names) > 16:  # Empty lines cost a byte each in the file, and a whole row in memory.
        check_size(data.count(b"\n") * len(names))
    with suppress(pl.exceptions.PolarsError):
        is_plain = "clock" not in kinds.values() and not units
        if is_plain and not any((frame := read(pl.Float64)).null_count().row(0)):
            return {int(each.name): trimmed(each.to_numpy(), len(each)) for each in frame.rechunk()}
    # Padding, empty rows, words or times: slower, but it can tell an empty cell from a bad one.
    frame = read(pl.String).select(pl.all().str.strip_chars(' \t\r"\u00a0'))
    frame = frame.with_columns(map(_without, units.values()))
    frame = frame.select(pl.col(map(str, kinds)).replace("", None))
    is_filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    frame = frame.filter(is_filled)
    count, columns = rows_of_samples(frame), {}
    empty = stray_empty_rows(is_filled.arg_true().to_numpy()[:count])
    for column in frame:
        place = int(column.name)
        values = _seconds(column) if kinds[place] == "clock" else as_numbers(column, layout.point)
        columns[place] = trimmed(values, count, units.get(place), empty)
    return columns


def unit_in_rows(
    rows: list[list[str]], place: int, layout: Layout, header: Sequence[list[str]] = ()
) -> RowUnit | None:
    """The unit that follows a column's numbers in its first rows, in their cell or the next."""
    pairs = [[*row[place : place + 2], "", ""][:2] for row in rows]
    units, width = [unit_after(cell, layout.point) for cell, _ in pairs], 1
    if not any(units):  # A letter or a word by itself is more often a direction or a tag.
        units = [
            after
            for cell, after in pairs
            if not layout.is_value(after)
            and layout.is_number(cell)
            and (spell_unit(after) in ACCELERATIONS or ("/" in after and is_unit(after)))
        ]
        width, titles = 2, [row[place + 1] for row in header if any(row[place + 1 : place + 2])]
        if titles and not re.search(rf"(?i){UNIT_KEY}", " ".join(titles[-3:])):
            units = [
                unit for unit in units if unit not in ("g", "G")
            ]  # G is also a flag for "good".
    found = [unit for unit in units if unit]
    is_a_label = len({cell for cell, _ in pairs}) == 1  # such as the point 1H
    if 2 * len(found) <= len(rows) or (is_a_label and spell_unit(found[0]) not in ACCELERATIONS):
        return None
    if other := next((unit for unit in found if unit != found[0]), None):
        raise InvalidInputError(
            f"one column's cells are in both {quote(found[0])} and {quote(other)}; save them in "
            "one unit"
        )
    return RowUnit(found[0], range(place, place + width))


def _without(unit: RowUnit) -> pl.Expr:
    """A cell in any other unit stays no number, and so is a gap."""
    cells = pl.concat_str(map(str, unit.places), separator=" ", ignore_nulls=True)
    return cells.str.strip_suffix(unit.text).str.strip_chars()


def without_statistics(cells: pl.DataFrame) -> pl.DataFrame:
    """A footer's word, such as "Max", may stand in a first column that holds no samples."""
    labels = cells.to_series(0)
    if labels.dtype != pl.String:
        return cells
    tail = labels.tail(FOOTER_ROWS).str.contains(_STATISTIC).fill_null(False)
    # A label of the samples themselves goes on above the footer's reach.
    return (
        cells.head(len(cells) - len(tail) + tail.arg_true()[0])
        if tail.any() and not tail[0]
        else cells
    )


def rows_of_samples(cells: pl.DataFrame) -> int:
    """Up to the last that begins with a sample or the remains of one, and so without a footer."""
    first = pl.coalesce(pl.all())
    like = first.str.contains(SAMPLE_LIKE) & ~first.str.contains(REMARK)
    like |= first.str.contains(rf"{GARBLED}\S")
    for last in (cells.tail(FOOTER_ROWS), cells):
        if len(places := last.select(like).to_series().arg_true()):
            return int(len(cells) - len(last) + places[-1] + 1)
    return 0


def stray_empty_rows(filled: Array) -> int:
    """Between the rows with these numbers. Those that part equal blocks are only a layout."""
    empty = np.diff(filled) - 1
    breaks = np.flatnonzero(empty)
    are_even = len(breaks) > 2 and not np.ptp(np.diff(breaks)) and not np.ptp(empty[breaks])
    return 0 if are_even else int(empty.sum())


def _spoilt_if_cut(data: bytes, layout: Layout) -> bytes:
    """A last cell with no line end that is shorter than any above it is half a number."""
    *lines, last = data[-(2**14) :].decode(errors="replace").split("\n")[1:] or [""]
    ends = [
        cells[-1].lstrip("+-") for line in (*lines, last) if (cells := layout.split(line.strip()))
    ]
    if len(lines) > 100 and last.strip() and 0 < len(ends[-1]) < min(map(len, ends[:-1])):
        return data + b"?" * layout.is_value(ends[-1])
    return data


def _seconds(cells: pl.Series) -> Array:
    """Times of day in seconds from the first. Dates are ambiguous, and a capture is short."""
    # Finding a pattern is several times as quick as taking its groups, and a query uses all cores.
    clock = pl.first().str.extract_all(r"\d\d?:\d\d:\d\d(?:[.,]\d+)?").list.first()
    parts = pl.first().str.replace(",", ".", literal=True).str.splitn(":", 3).struct.unnest()
    found = cells.to_frame().lazy().select(clock).select(parts).cast(pl.Float64, strict=False)
    times = found.collect(engine="streaming").to_numpy() @ np.array([3600.0, 60, 1])
    return (times - times[0] + 3600) % 86400 - 3600


def trimmed(values: Array, rows: int, unit: RowUnit | None = None, empty_rows: int = 0) -> Column:
    """Without the cells after its last number, in a table of so many rows of samples."""
    values = values[:rows]
    is_whole = not len(values) or np.isfinite(values[-1])
    kept = len(values) - (0 if is_whole else int(np.isfinite(values[::-1]).argmax()))
    return Column(values[:kept], max(rows - kept, 0), unit, empty_rows)
