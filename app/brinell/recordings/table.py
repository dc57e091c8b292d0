"""Tables with named columns, such as manifests and fleet lists."""

import codecs
import csv
import difflib
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice, tee
from operator import itemgetter
from typing import Any, NamedTuple

from brinell.errors import BrinellError, InvalidInputError, NotFoundError, TooLargeError, quote
from brinell.recordings.cells import SEPARATORS, decoded, reading, workbook_sheets
from brinell.recordings.numbers import Quantity, read_number

MAX_ROWS = 600_000
"""More than the points and machines that a service can have."""
_TITLE_ROWS = 100
_LISTED_PROBLEMS = 1000
# A spreadsheet that splits on semicolons begins a cell after each, whatever the quotes.
_FORMULA = r"""(?=[ "]*[-=+@'])"""
_TO_ESCAPE, _ESCAPED = re.compile(rf"(^|;){_FORMULA}"), re.compile(rf"(^|;)'{_FORMULA}")


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]
    """By column name in snake case. Empty cells are left out."""


class Problems:
    """Gathers what is wrong with a table's rows, and raises it all at its end."""

    def __init__(self) -> None:
        self._errors: list[tuple[int, BrinellError]] = []
        self._count = 0

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        try:
            yield
        except (InvalidInputError, NotFoundError) as error:
            self._count += 1
            if self._count <= _LISTED_PROBLEMS:
                self._errors.append((line, error.with_traceback(None)))

    def check(self) -> None:
        if self._errors:
            causes = [
                f"line {line}: {error}" for line, error in sorted(self._errors, key=itemgetter(0))
            ]
            if more := self._count - len(causes):
                causes.append(f"and {more} more rows")
            raise (type(self._errors[0][1]) if self._count == 1 else InvalidInputError)(
                "; ".join(causes)
            )


def column_name(heading: Any) -> str:
    return re.sub(r"[\W_]+", "_", str(heading).lower()).strip("_")


def read_table(
    data: bytes,
    required: set[str],
    numbers: Mapping[str, Quantity],
    problems: Problems,
    aliases: Mapping[str, str] = {},
) -> tuple[set[str], Iterator[Row]]:
    """The columns and the sound rows of a CSV or xlsx table, from the row that names the required.

    An alias stands for its column only in a table that lacks that.
    """
    with reading("table"):
        for candidate in _readings(data):
            rows = enumerate(candidate, start=1)
            for _, cells in _titles(rows):
                names = [column_name(cell) for cell in cells]
                names = [
                    name if aliases.get(name, name) in names else aliases[name] for name in names
                ]
                if required <= set(names):
                    if repeated := sorted(
                        {name for name in names if name and names.count(name) > 1}
                    ):
                        raise InvalidInputError(f"two columns have the name {repeated[0][:60]}")
                    return set(filter(None, names)), _body(rows, names, numbers, problems)
    raise InvalidInputError(f"no row names the columns {', '.join(sorted(required))}")


def _titles(rows: Iterator[tuple[int, list[Any]]]) -> Iterator[tuple[int, list[Any]]]:
    with suppress(csv.Error):  # The separator may be the wrong one.
        yield from islice(rows, _TITLE_ROWS)


def refuse_near_misses(unknown: Iterable[str], absent: set[str]) -> None:
    """A column called "units" would be passed over as a note, and the unit left unknown."""
    for name in unknown:
        alike = difflib.get_close_matches(name[:60], absent, 1, 0.8)
        if meant := alike or sorted(each for each in absent if each.startswith(f"{name}_")):
            raise InvalidInputError(
                f"the column {quote(name)} looks like {meant[0]}; rename it to that, or to "
                "something else if it is only a note"
            )


def _readings(data: bytes) -> Iterator[Iterable[list[Any]]]:
    """The rows of each sheet, or of the text under each separator."""
    if data.startswith(b"PK\x03\x04"):
        yield from workbook_sheets(data).values()
        return
    encoding = decoded(data := data.removeprefix(codecs.BOM_UTF8), "CSV or xlsx")[1]
    for separator in SEPARATORS:
        text = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
        yield _rows(text, separator)


def _rows(text: Iterable[str], separator: str) -> Iterator[list[str]]:
    """A cell may span lines, but only if its quote is closed where a cell ends."""
    lines, copy = tee(text)
    rows, done = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    for row in rows:
        taken = list(islice(copy, rows.line_num - done))
        if len(taken) > 1 or (row and row[-1].endswith("\n")):
            try:
                next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error:
                raise csv.Error(f"a quote opens on line {done + 1} and is not closed") from None
        done = rows.line_num
        yield row


def _body(
    rows: Iterable[tuple[int, list[Any]]],
    names: list[str],
    numbers: Mapping[str, Quantity],
    problems: Problems,
) -> Iterator[Row]:
    for line, values in _guarded(rows):
        if line > MAX_ROWS:
            raise TooLargeError(f"a table may have {MAX_ROWS} rows")
        texts, row = [_text(value) if value != "" else "" for value in values], None
        with problems.at(line):
            if any(texts[len(names) :]):
                raise InvalidInputError("there are more cells than columns; check the separators")
            cells: dict[str, Any] = {n: t for n, t in zip(names, texts, strict=False) if n and t}
            for name, value in zip(names, values, strict=False):
                if name in numbers and name in cells:
                    exact = isinstance(value, float)
                    cells[name] = value if exact else _number(name, cells[name], numbers[name])
            row = Row(line, cells)
        if row and any(texts):
            yield row


def _guarded(rows: Iterable[tuple[int, list[Any]]]) -> Iterator[tuple[int, list[Any]]]:
    try:
        yield from rows
    except csv.Error as error:
        raise InvalidInputError(f"the table is not well-formed: {error}") from None


def _text(value: Any) -> str:
    whole = isinstance(value, float) and value.is_integer()
    text = re.sub(r"[\r\n\t]+", " ", str(int(value) if whole else value)).strip()
    return _ESCAPED.sub(r"\1", text)


def _number(name: str, text: str, quantity: Quantity) -> float:
    try:
        return read_number(text, quantity)
    except InvalidInputError as error:
        raise InvalidInputError(f"{name}: {error}") from None


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Say which line of a table an error is about."""
    try:
        yield
    except BrinellError as error:
        raise type(error)(f"line {line}: {error}") from None


def write_rows(rows: Iterable[Iterable[Any]]) -> str:
    """As CSV in which no text can become a spreadsheet formula."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [_TO_ESCAPE.sub(r"\1'", cell) if isinstance(cell, str) else cell for cell in row]
        for row in rows
    )
    return out.getvalue()
