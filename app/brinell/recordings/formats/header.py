"""What the rows above a table of samples say: names, units and the sample rate."""

import re
from contextlib import suppress

from brinell.dsp.arrays import Array
from brinell.errors import InvalidInputError
from brinell.recordings.cells import read_number
from brinell.recordings.channels import Channel, names_an_axis, roundest, with_axes
from brinell.recordings.units import split_unit

_LONG_RATE_NAME = r"sampl\w*[ _-]?(?:rate|freq\w*)(?:_hz)?|scan[ _]?rate|abtast\w+"
RATE_NAME = rf"{_LONG_RATE_NAME}|fs|sr|rate"
STEP_NAME = r"delta[ _]?[xt]|dt|sampl\w*[ _-]?(?:interval|period)|time[ _]?step|wf_increment"
_VALUE = r"(?:\s*[(\[](\w+)[)\]/s]+)?[\s:=,;\"]*(\d[\d.,']*(?: \d{3}\b)?(?:e[+-]?\d+)?)[\s\"]*(\w*)"
_RATE = re.compile(rf"(?i)(?<![\w] )\b(?:{RATE_NAME})\b{_VALUE}|\b(?:{_LONG_RATE_NAME})\b{_VALUE}")
_STEP = re.compile(rf"(?i)\b(?:{STEP_NAME})\b{_VALUE}")
_UNIT_KEY = re.compile(
    r"(?i)^[#%\s]*(?:(?:y[ _-]?(?:axis )?|engineering )?units?(?:_label)?|eu)\s*(?:[:=]\s*(.*))?$"
)
_UNIT = re.compile(r"(?i)^[(\[]?([mun\u00b5]?s|sec|k?hz|m?g|m?v|volts?|\w{1,2}/s\S{0,4})[)\]]?$")
_TITLE_ROWS = 6
_FACTORS = {"khz": 1e3, "ks": 1e3, "ms": 1e-3, "us": 1e-6, "\u00b5s": 1e-6, "\u03bcs": 1e-6}


def channels_under(header: list[list[str]], columns: dict[int, Array]) -> list[Channel]:
    """Name the columns, which are keyed by position from 0, from the rows above them."""
    header = [row for row in header if any(row)]
    # Names and units may be followed by a rule, a row of types, or a damaged first row of samples.
    rows = [
        [row[place].lstrip("#% ") for place in columns]
        for row in header[-_TITLE_ROWS:]
        if len(row) > max(columns, default=0) and not _is_setting(row)
    ]
    titles = [row for row in rows if _is_names(row)]
    timed = [row for row in titles if any(names_an_axis(split_unit(cell)[0]) for cell in row)]
    names = (timed or titles or [[""] * len(columns)])[-1]
    rate, stated_units = _rate(header), _units(header)
    channels = []
    for order, (place, values) in enumerate(columns.items()):
        cells = [row[order] for row in rows[rows.index(names) if titles else 0 :]]
        units = [cell.strip("()[]") if _UNIT.match(cell) else split_unit(cell)[1] for cell in cells]
        unit = next(filter(None, [*units, stated_units.get(place), stated_units.get(-1)]), None)
        channels.append(Channel(names[order], values, place + 1, rate, unit))
    return with_axes(channels)


def _is_names(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    worded = any(re.search(r"[^\W\d_]", cell) and not _UNIT.match(cell) for cell in cells)
    return worded and not any(re.fullmatch(r"[-+]?\d*[.,]\d+(?:[eE][-+]?\d+)?", c) for c in cells)


def _is_setting(row: list[str]) -> bool:
    line = " ".join(row)
    return bool(_RATE.search(line) or _STEP.search(line) or _UNIT_KEY.match(row[0]))


def _rate(header: list[list[str]]) -> float | None:
    for pattern in (_RATE, _STEP):
        for row in header:
            if not (match := pattern.search("\t".join(row))):
                continue
            before, digits, after = match.groups()[-3:] if match[2] is None else match.groups()[:3]
            factor, digits = _FACTORS.get((before or after).lower(), 1), digits.rstrip(".,")
            with suppress(InvalidInputError, ZeroDivisionError):
                if pattern is _RATE:
                    return read_number(digits, 100 / factor, 1e6 / factor) * factor
                step = read_number(digits, 1e-6 / factor, 1e-2 / factor) * factor
                figures = len(re.sub(r"\D", "", digits.lower().split("e")[0]).lstrip("0"))
                return roundest(1 / step, 10.0 ** -max(figures, 3) * 5)
    return None


def _units(header: list[list[str]]) -> dict[int, str]:
    """Units by column, or under -1 for the whole file."""
    for row in header:
        if match := _UNIT_KEY.match(row[0]):
            cells = {place: cell for place, cell in enumerate(row) if place and cell}
            if match[1] or len(cells) == 1:
                return {-1: match[1] or next(iter(cells.values()))}
            return cells
    return {}
