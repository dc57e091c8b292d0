"""Finding the separator, the decimal mark and the first row of samples in a text file."""

import csv
import re
from typing import NamedTuple

from brinell.errors import InvalidInputError, quote
from brinell.recordings.cells import SEPARATORS
from brinell.recordings.numbers import POINTS, SAMPLE_LIKE, is_number, unit_after

SPACES = " "
"""Stands for any run of white space."""
NONE = "\x1f"
"""The separator of a file with one column."""
_PROBE = 200
CLOCK = re.compile(r"(?:[\d./-]{8,10}[ T])?\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?")


class Layout(NamedTuple):
    separator: str
    point: str
    """The decimal mark."""

    def split(self, line: str) -> list[str]:
        if self.separator == SPACES:
            return [cell.strip('"') for cell in line.split()]
        if '"' not in line or len(line) > csv.field_size_limit():
            return [cell.strip(' \t"\u00a0') for cell in line.split(self.separator)]
        cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        return [cell.strip() for cell in cells]

    def is_number(self, cell: str) -> bool:
        return is_number(cell, self.point)

    def is_value(self, cell: str) -> bool:
        """A number, with or without a unit."""
        return self.is_number(cell) or unit_after(cell, self.point) is not None

    def fit(self, lines: list[str]) -> float:
        """How much of some lines this layout reads as numbers or times."""
        cells = [cell for line in lines for cell in self.split(line[:4096])[:64] if cell]
        read = sum(len(c) + 1 for c in cells if self.is_value(c) or CLOCK.fullmatch(c))
        return round(read / (sum(len(cell) + 1 for cell in cells) or 1), 2)


def find_layout(lines: list[str]) -> Layout:
    """Choose by the last of a file's first lines, which lie below any header."""
    filled = [line for line in lines if line.strip()]
    probe = filled[-min(_PROBE, max(1, len(filled) // 2)) :]
    present = [mark for mark in SEPARATORS if sum(mark in line for line in probe) > len(probe) / 2]
    # A space groups thousands only in a file that has another separator.
    has_columns = any(len(line.split()) > 1 for line in probe)
    layouts = [
        Layout(separator, point)
        for separator in (*present, *((SPACES, NONE) if has_columns else (NONE, SPACES)))
        for point in POINTS
        if separator != point or '"' in probe[-1]
    ]
    fits = [layout.fit(probe) for layout in layouts]
    if max(fits) == 0:
        raise InvalidInputError("the file holds no rows of numbers")
    best = [layout for layout, fit in zip(layouts, fits, strict=True) if fit == max(fits)]
    if best[0].separator == "," and len(best) > 1 and best[-1].separator != ",":
        return _comma_or_point(filled, probe, best)
    if len(best) > 1 and best[0].separator == best[1].separator:
        _refuse_if_grouped(best[0], probe)
    return best[0]


def _comma_or_point(lines: list[str], probe: list[str], best: list[Layout]) -> Layout:
    """Lines like 12,345 are two whole numbers, or one with a decimal comma."""
    pairs = [line.strip().split(",") for line in probe if "," in line]
    if any(re.search(r"-0,|,0\d", line) for line in probe):
        return next((layout for layout in best if layout.point == ","), best[0])
    counted = [int(pair[0]) for pair in pairs if pair[0].isdigit() and len(pair[0]) < 20]
    indexed = len(counted) == len(probe) > 2 and counted == sorted(set(counted))
    titles = [line for line in lines[: -len(probe)] if re.search(r"[^\W\deE]", line)]
    if indexed or (titles and "," in titles[-1]) or any("." in line for line in probe):
        return best[0]
    raise InvalidInputError(
        f"a line like {quote(probe[0].strip())} could be two columns, or one number with a comma "
        "in it; add a header that names both columns, or save the file with decimal points"
    )


def _refuse_if_grouped(layout: Layout, probe: list[str]) -> None:
    """Both marks fit whole numbers, which is harmless, and 1,234, which is not."""
    for line in probe:
        for cell in layout.split(line[:4096]):
            if "," in cell and layout.is_value(cell):
                raise InvalidInputError(
                    f"{quote(cell)} could have a decimal comma or a thousands separator; save the "
                    "file with decimal points and no thousands separators"
                )


def first_data_row(rows: list[list[str]], layout: Layout) -> int:
    """The header ends with the last row of words before the first long run of samples."""
    filled = [row for row in rows if any(row)]
    model = max(filled[-5:], key=lambda row: sum(map(layout.is_value, row)))
    # Above plain numbers, a value with a unit is a setting.
    is_sample = layout.is_number if any(map(layout.is_number, model)) else layout.is_value
    numeric = [place for place, cell in enumerate(model) if is_sample(cell)]
    start = run = 0
    for index, row in enumerate(rows):
        if not any(row):
            continue
        cells = [row[place] if place < len(row) else "" for place in numeric]
        is_a_title = run == 0 and _has_decimals(model) and _counts([cell for cell in row if cell])
        if all(map(is_sample, cells)) and not is_a_title:
            start, run = start if run else index, run + 1
            if run == 16:
                break
        elif cells and cells[0] and not is_sample(cells[0]) and not _is_missing(cells):
            run = 0
    return start


def _counts(cells: list[str]) -> bool:
    """Above decimals, 0,1,2 names columns that have no names, and a lone 4096 is a setting."""
    if len(cells) == 1:
        return bool(re.fullmatch(r"[1-9][0-9]{3,}", cells[0]))
    return cells == [str(number) for number in range(len(cells))]


def _has_decimals(row: list[str]) -> bool:
    return any("." in cell or "," in cell for cell in row)


def _is_missing(cells: list[str]) -> bool:
    words = [cell for cell in cells if not re.match(r"[-+.,]*\d", cell)]
    return any(cell == "-" or re.match(SAMPLE_LIKE, cell) for cell in words)
