"""Time, index and frequency columns, and what they say of the signals along them."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from brinell.dsp.arrays import Array
from brinell.errors import quote
from brinell.recordings.acquisition import own_unit
from brinell.recordings.channels import SPECTRUM, Channel
from brinell.recordings.numbers import roundest
from brinell.recordings.units import SECONDS, spell_unit

_TIME = re.compile(r"(?i)^(t|x_value|zeit.*|temps|tiempo)$|time|^date")
_INDEX = re.compile(r"(?i)^(index|idx|i|n|no|nr|#|row|sample[ _]?(no|nr|number|index|#))\.?$")
_FREQUENCY = re.compile(r"(?i)^(f|hz|cpm|orders?)$|freq")
_ASIDE = re.compile(r"(?i)(up|run|life)[ _]?time")
_CLOCK_PARTS = [
    re.compile(rf"(?i)(?:.*[ _])?(?:{names})|")
    for names in (
        "hh?|hrs?|hours?|stunden?",
        "mm?|min(?:ute)?[sn]?",
        "ss?|se[ck](?:[ou]nde?)?[sn]?",
    )
]
SOURCE = re.compile(
    r"(?i)(tag|channel|sensor|signal|axis|point|file|recording|capture|run)"
    r"[ _]?(name|id|path)?|name"
)
"""The name of a column that says whose each row is."""
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_WRAPS = np.array([60, 3600, 86400, *(2.0**n for n in range(4, 65)), *(10.0**n for n in range(13))])
"""At which counters and clocks begin again."""
_HEAD = 4096


class _Reading(NamedTuple):
    rate_hz: float | None = None
    refusal: str | None = None


def with_axes(columns: list[Channel]) -> list[Channel]:
    """Mark the axes, and tell the other columns what those say.

    A signal takes the nearest axis of its own length that says anything, looking left first.
    """
    columns = _with_clocks(columns)
    readings = {
        n: _read_axis(each, is_first=n == 0) for n, each in enumerate(columns) if _is_axis(each)
    }
    mixed = next(filter(None, map(_mixes_signals, columns)), None)
    marked = []
    for index, column in enumerate(columns):
        if index in readings:
            marked.append(replace(column, is_axis=True))
            continue
        lengths = range(len(column.values), len(column.values) + 1 if column.rates_hz else 2**62)
        own = [axis for axis in readings if len(columns[axis].values) in lengths]
        own.sort(
            key=lambda axis: (
                len(columns[axis].values) != len(column.values),
                readings[axis] == _Reading(),
                bool(_ASIDE.search(columns[axis].name)),
                axis > index,
                abs(axis - index),
            )
        )
        rate, refusal = readings[own[0]] if own else _Reading()
        if own and not rate and _looks_like_a_spectrum(column.values):
            refusal = refusal or f"{SPECTRUM}: no value is below zero"
        rates = (*column.rates_hz, rate) if rate else column.rates_hz
        marked.append(replace(column, rates_hz=rates, refusal=column.refusal or mixed or refusal))
    return marked


def names_an_axis(name: str) -> bool:
    return bool(_TIME.search(name) or _INDEX.match(name) or spell_unit(name) in SECONDS)


def _mixes_signals(column: Channel) -> str | None:
    if not SOURCE.fullmatch(column.bare_name):
        return None
    return taking_turns(column.values[:256].tolist())


def taking_turns(sources: list[Any]) -> str | None:
    """Why rows from these cannot be read as one signal, which would also multiply the rate."""
    period = len(set(sources))
    if 1 < period <= len(sources) // 4 and sources[period:] == sources[:-period]:
        return (
            f"the rows take turns between {quote(sources[0])} and other channels; save one column "
            "for each channel, or one channel alone"
        )
    return None


def _with_clocks(columns: list[Channel]) -> list[Channel]:
    """Hours, minutes, seconds and perhaps their fraction, side by side, are one time."""
    columns = list(columns)
    for first in range(len(columns) - 2):
        parts = columns[first : first + 3]
        if any(each.is_axis for each in parts) or not all(
            map(_ticks, parts, (24, 60, 61), strict=True)
        ):
            continue
        names = map(
            re.Pattern.fullmatch, _CLOCK_PARTS, (each.bare_name for each in parts), strict=True
        )
        if not all(names) or len({len(each.values) for each in parts}) > 1:
            continue
        hours, minutes, seconds = (each.values.astype(float) for each in parts)
        times = 3600 * hours + 60 * minutes + seconds
        fraction = columns[first + 3] if first + 3 < len(columns) else None
        if fraction and len(fraction.values) == len(times) and _is_a_fraction(fraction):
            top = np.nanmax(fraction.values)
            times += fraction.values * (
                _seconds_of(fraction) or 1e-3 ** (1 + (top >= 1e3) + (top >= 1e6))
            )
            parts.append(fraction)
        for place, part in enumerate(parts, start=first):
            columns[place] = replace(part, values=times, unit="s", is_axis=True)
    return columns


def _is_a_fraction(column: Channel) -> bool:
    counts = not (column.values[:_HEAD] % 1).any()
    return _is_axis(column) and (counts or (_seconds_of(column) or 1) < 1)


def _ticks(column: Channel, limit: int) -> bool:
    head = column.values[:_HEAD].astype(float)
    is_slow = len(head) > 1 and (np.diff(head) < 0).mean() < 0.02
    return bool(
        is_slow and head.min() >= 0 and head.max() < limit and head[0] % 1 * (limit < 61) == 0
    )


def _is_axis(column: Channel) -> bool:
    head = column.values[:_HEAD].astype(float)
    if column.is_axis or not len(steps := np.diff(head[np.isfinite(head)])):
        return column.is_axis
    if _short_cycle(head):
        return True
    # A vibration falls about as often as it rises. An axis falls only where a counter wraps.
    falling = (steps < 0).mean()
    if names_an_axis(column.bare_name):
        return bool(falling < 0.02)
    return bool(falling < 0.02 and (steps > 0).mean() > 0.05 + 20 * falling)


def _short_cycle(head: Array) -> float | None:
    """The range of a counter that goes round several times in these values, as 0 to 15 does."""
    moves = np.diff(head)
    moves = moves[moves != 0]
    if not len(moves) or (cycle := np.ptp(head) + 1) < 3:
        return None
    wraps, counts = np.sum(moves == 1 - cycle), np.sum(moves == 1)
    return float(cycle) if wraps > 2 and wraps + counts > 0.95 * len(moves) else None


def _seconds_of(axis: Channel) -> float | None:
    """From a unit, or from a name such as ``micros``, ``time_in_milliseconds`` or ``TimeMs``."""
    unit = (own_unit(axis) or "").split(" since ")[0]  # as the CF conventions write a time
    words = [unit, axis.bare_name, *reversed(_WORDS.findall(axis.bare_name))]
    return next((SECONDS[unit] for unit in map(spell_unit, words) if unit in SECONDS), None)


def _unwrapped(values: Array) -> Array:
    """The steps. Where a counter begins again, what is lacking is its whole range."""
    steps = np.diff(values.astype(np.int64) if values.dtype.kind in "iu" else values).astype(float)
    if cycle := _short_cycle(values[:_HEAD].astype(float)):
        steps[steps < 0] += cycle
    elif 0 < len(falls := np.flatnonzero(steps < 0)) < 0.02 * len(steps):
        wrap = _WRAPS[abs(_WRAPS + steps[falls[0]]).argmin()]
        if wrap > np.ptp(values.astype(float)):
            whole = steps[falls] + wrap
            steps[falls] = np.where(whole < 0.1 * wrap, whole, steps[falls])
    return steps


def _read_axis(axis: Channel, *, is_first: bool) -> _Reading:
    """A column that merely rises, as a temperature does, says nothing."""
    name, title = axis.bare_name, quote(axis.name or f"column {axis.number}")
    steps = _unwrapped(axis.values)
    if not len(known := steps[np.isfinite(steps)]):
        return _Reading()
    usual = np.quantile(known[:_HEAD], 0.75)
    is_even = usual > 0 and np.mean((known[:_HEAD] >= 0) & (known[:_HEAD] < 2.01 * usual)) > 0.98
    if _FREQUENCY.search(name) or spell_unit(own_unit(axis) or "") in ("hz", "khz", "cpm"):
        is_spectrum = is_even and (is_first or axis.values[0] <= usual)
        return _Reading(
            None, f"{SPECTRUM}: its axis {title} is a frequency" if is_spectrum else None
        )
    is_named = names_an_axis(name) or axis.is_axis or _seconds_of(axis) is not None
    if not (is_named or (is_even and (is_first or not name))):
        return _Reading()
    if flaw := _flaw(steps, title):
        return _Reading(None, flaw if is_named or not name else None)

    span, seconds = steps.sum(), _seconds_of(axis)
    counts = seconds is None and (steps == 1).all()
    may_be_a_time = names_an_axis(name) or name.lower() in ("", "x", "0")
    has_odd_unit = seconds is None and (re.search(r"[(\[].+[)\]]", axis.name) or not may_be_a_time)
    if span <= 0 or counts or has_odd_unit or _INDEX.match(name):
        return _Reading()
    rate, doubt = float(len(steps) / (span * (seconds or 1))), np.ptp(steps) / span
    return _Reading(
        roundest(rate, doubt) if rate >= (1 if seconds else 100) and doubt < 0.005 else None
    )


def _flaw(steps: Array, title: str) -> str | None:
    shortest, longest, mean = steps.min(), steps.max(), steps.mean()
    if not np.isfinite(mean):
        return f"there is a gap: {title} has no value near sample {np.isfinite(steps).argmin() + 2}"
    if shortest < 0:
        return f"{title} runs backwards after sample {steps.argmin() + 1}"
    # Rounded times make long steps all along the column; a gap is rare, or longer than those.
    if longest > 1.5 * mean:
        usual = np.quantile(steps[steps > 0], 0.99) if shortest == 0 else np.median(steps)
        if longest > 1.5 * usual and not (longest < 2.01 * shortest and mean > 1.05 * shortest):
            return f"there is a gap in {title} after sample {steps.argmax() + 1}"
    return None


def _looks_like_a_spectrum(values: Array) -> bool:
    """Amplitudes crowd against zero, whereas a waveform with an offset is about symmetric."""
    if not len(values) or not values[:64].min() >= 0 or not values.min() >= 0:
        return False
    middle = np.median(values)
    return bool(values.min() < 0.2 * middle and values.max() > 5 * middle)
