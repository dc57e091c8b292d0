"""The one grammar of a number, with either decimal mark and any grouping."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from brinell.dsp.arrays import Array
from brinell.errors import InvalidInputError, quote
from brinell.recordings.units import is_unit

if TYPE_CHECKING:
    import polars as pl

POINTS = ".,"
_MINUS = "\N{MINUS SIGN}"
_GROUPS = {point: f"{other}' \u00a0\u202f\u2019" for point, other in {".": ",", ",": "."}.items()}
# Python and polars both read these.
_NUMBER = {
    point: rf"(?i)^[-+{_MINUS}]?(?:(?:[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{3}})+|[0-9]+)"
    rf"(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:e[-+]?[0-9]+)?$"
    for point, groups in _GROUPS.items()
}
_MATCHERS = {point: re.compile(pattern).match for point, pattern in _NUMBER.items()}
_BEGINNINGS = {point: re.compile(each.removesuffix("$")).match for point, each in _NUMBER.items()}
_PLAIN = {point: {**dict.fromkeys(_GROUPS[point], ""), point: ".", _MINUS: "-"} for point in POINTS}
SAMPLE_LIKE = (
    rf"(?i)^(?:[-+{_MINUS}]?[.,]?[0-9]|[-+]?(?:nan|inf|#[a-z/0]+[!?a]|n/?a|null|none|over\w*"
    r"|(?-i:ERR(?:OR)?))$)"
)
"""A cell that is a sample or was meant as one; unless it is a date, or a number and a word."""
REMARK = r"^[0-9]+[-/.][0-9]+[-/.][0-9]+$|[0-9][ _]+[^\W0-9]"
GARBLED = r"[@!?$&{}~\ufffd\x00-\x08]"
"""What noise on a line leaves, and neither a title nor a footer has."""


class Quantity(NamedTuple):
    """What a typed number stands for. Its plausible range settles whether 1.797 means 1797."""

    low: float
    high: float
    units: Mapping[str, float] = {}
    """That may follow it, in lower case, with their factors."""


def is_number(cell: str, point: str) -> bool:
    return len(cell) < 64 and bool(
        _MATCHERS[point](cell) or cell.lower().lstrip("+-") in ("nan", "inf")
    )


def unit_after(cell: str, point: str) -> str | None:
    """The "g" of "0.1 g"."""
    number = _BEGINNINGS[point](cell) if len(cell) < 64 else None
    rest = cell[number.end() :].strip() if number else ""
    return rest if rest and not rest[0].isdigit() and is_unit(rest) else None


def as_numbers(cells: pl.Series, point: str) -> Array:
    """NaN where a cell is none."""
    import polars as pl

    numbers = cells.str.replace_many(_PLAIN[point]).cast(pl.Float64, strict=False)
    return numbers.set(~cells.str.contains(_NUMBER[point]).fill_null(False), None).to_numpy()


def read_number(text: str, quantity: Quantity) -> float:
    digits, factor = text.strip()[:200], 1.0
    for unit in sorted(quantity.units, key=len, reverse=True):
        if digits.lower().endswith(unit):
            digits, factor = digits[: -len(unit)].strip(), quantity.units[unit]
            break
    readings = {
        float(digits.translate(str.maketrans(_PLAIN[point]))) * factor
        for point in POINTS
        if _MATCHERS[point](digits)
    }
    if len(readings) > 1:
        readings = {each for each in readings if quantity.low <= each <= quantity.high} or readings
    if len(readings) > 1:
        raise InvalidInputError(
            f"{quote(text)} could be {min(readings):g} or {max(readings):g}; write it without a "
            "thousands separator, or with another number of decimals"
        )
    if not readings:
        raise InvalidInputError(f"{quote(text)} is not a number")
    return readings.pop()


def roundest(value: float, doubt: float) -> float:
    """The number with the fewest digits that is within a relative doubt of the value."""
    for digits in range(12):
        rounded = float(f"{value:.{digits}e}")
        if abs(rounded - value) <= (doubt + 1e-9) * value:
            return rounded
    return value
