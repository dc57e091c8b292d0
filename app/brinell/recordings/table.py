"""Tables with named columns, such as manifests and fleet lists."""

import csv
import difflib
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from brinell.errors import BrinellError, InvalidInputError, TooLargeError, quote
from brinell.recordings.cells import SEPARATORS, decoded, read_number, reading, workbook_sheets

MAX_ROWS = 200_000
_TITLE_ROWS = 100
_FORMULA = ("=", "+", "-", "@", "\t", "\r", "'")


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]
    """By column name in snake case. Empty cells are left out."""


def read_table(
    data: bytes, required: set[str], numbers: Mapping[str, tuple[float, float]]
) -> tuple[set[str], list[Row]]:
    """The columns and rows of a CSV or xlsx table, from the row that names the required ones.

    ``numbers`` gives the numeric columns, each with its plausible range.
    """
    with reading("table"):
        for candidate in _readings(data):
            rows = enumerate(candidate, start=1)
            for _, cells in islice(rows, _TITLE_ROWS):
                names = [re.sub(r"[\W_]+", "_", str(cell).lower()).strip("_") for cell in cells]
                if required <= set(names):
                    return set(filter(None, names)), list(_body(rows, names, numbers))
    raise InvalidInputError(f"no row names the columns {', '.join(sorted(required))}")


def refuse_near_misses(unknown: Iterable[str], absent: set[str]) -> None:
    """A column called "units" would be passed over as a note, and the unit taken as g."""
    for name in unknown:
        if meant := difflib.get_close_matches(name[:60], absent, 1, 0.65):
            raise InvalidInputError(
                f"the column {quote(name)} looks like {meant[0]}; rename it to that, or to "
                "something else if it is only a note"
            )


def _readings(data: bytes) -> Iterator[Iterable[list[Any]]]:
    """The rows of each sheet, or of the text under each separator."""
    if data.startswith(b"PK\x03\x04"):
        yield from workbook_sheets(data).values()
        return
    text = decoded(data)[0]
    for separator in SEPARATORS:
        yield csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _body(
    rows: Iterable[tuple[int, list[Any]]],
    names: list[str],
    numbers: Mapping[str, tuple[float, float]],
) -> Iterator[Row]:
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        raise InvalidInputError(f"two columns have the name {repeated[0][:60]}")
    for line, values in rows:
        if line > MAX_ROWS:
            raise TooLargeError(f"a table may have {MAX_ROWS} rows")
        texts = [_text(value) for value in values]
        if not any(texts) or texts[0].startswith("#"):
            continue
        with at_line(line):
            if any(texts[len(names) :]):
                raise InvalidInputError("there are more cells than columns; check the separators")
            cells: dict[str, Any] = {n: t for n, t in zip(names, texts, strict=False) if n and t}
            for name, value in zip(names, values, strict=False):
                if name in numbers and name in cells:
                    exact = isinstance(value, float)
                    cells[name] = value if exact else _number(name, cells[name], numbers[name])
        yield Row(line, cells)


def _text(value: Any) -> str:
    whole = isinstance(value, float) and value.is_integer()
    text = re.sub(r"[\r\n\t\u00a0]+", " ", str(int(value) if whole else value)).strip()
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA) else text


def _number(name: str, text: str, plausible: tuple[float, float]) -> float:
    try:
        return read_number(text, *plausible)
    except InvalidInputError as error:
        raise InvalidInputError(f"{name}: {error}") from None


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Say which line of a table an error is about."""
    try:
        yield
    except BrinellError as error:
        raise type(error)(f"line {line}: {error}") from None


def write_table(names: list[str], rows: Iterable[Mapping[str, Any]]) -> str:
    """Write CSV in which no text can become a spreadsheet formula."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(names)
    for row in rows:
        cells = (row.get(name) for name in names)
        writer.writerow(
            f"'{c}" if isinstance(c, str) and c.startswith(_FORMULA) else c for c in cells
        )
    return out.getvalue()
