"""Cells as people and spreadsheets write them: the text of a file, and a workbook's rows."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from brinell.errors import BrinellError, InvalidInputError, TooLargeError, quote
from brinell.recordings.channels import check_size

SEPARATORS = ";\t|,"
_MAX_CELLS = 2**23
FORMATS = "text or CSV, LVM, xlsx, Parquet, WAV, MAT, HDF5, NPY, NPZ, TDMS or UFF"


def decoded(data: bytes, formats: str = FORMATS) -> tuple[str, str]:
    """A file's text, and its encoding."""
    from ftfy import guess_bytes

    text, encoding = guess_bytes(data)
    if "\0" in text:
        raise InvalidInputError(
            f"this holds NUL bytes, and is not a kind of file that Brinell reads: {formats}"
        )
    return text, encoding


@contextmanager
def reading(kind: str) -> Iterator[None]:
    """Each library has errors of its own for a damaged file; those in Rust also panic."""
    try:
        with np.errstate(all="ignore"):
            yield
    except BrinellError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:
        cause = "" if kind == "text" else f": {quote(error, 120)}"  # it may quote the samples
        raise InvalidInputError(f"this {kind} file is damaged or cut short{cause}") from None


def archive_names(data: bytes) -> list[str]:
    """The members of a zip archive that does not expand past the limit."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_size(sum(member.file_size for member in archive.infolist()))
    return archive.namelist()


def workbook_sheets(data: bytes) -> dict[str, list[list[Any]]]:
    """The rows of each sheet that has any."""
    from python_calamine import CalamineWorkbook

    with (
        zipfile.ZipFile(io.BytesIO(data)) as archive,
        zipfile.ZipFile(copy := io.BytesIO(), "w") as out,
    ):
        for name in archive_names(data):
            # An error such as #N/A is made a text, or else it would be read as an empty cell.
            out.writestr(name, content := archive.read(name).replace(b' t="e"', b' t="str"'))
            _check_span(content)  # Reading has also proved the stated size.
    book = CalamineWorkbook.from_filelike(io.BytesIO(copy.getvalue()))
    sheets = {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        for name in book.sheet_names
    }
    return {name: rows for name, rows in sheets.items() if rows}


def _check_span(sheet: bytes) -> None:
    """A sheet is held as a full rectangle, so that one far-off cell could claim gigabytes."""
    columns = set(re.findall(rb' r=["\']([A-Z]{1,3})\d', sheet))
    letters = max(columns, key=lambda column: (len(column), column), default=b"A")
    width = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
    digits = len(str(_MAX_CELLS // width))  # A row with fewer is within the limit.
    rows = re.findall(rb' r=["\'][A-Z]{1,3}(\d{%d,9})["\']' % digits, sheet)
    if width * max(map(int, rows), default=0) > _MAX_CELLS:
        raise TooLargeError(f"a sheet may span {_MAX_CELLS} cells")
