"""How a file's sample rate and unit are decided, whatever its format.

The user wins over the file, and the file over a point's settings. Nothing is guessed: a missing
rate is asked for, and a missing unit is unknown. What the user should know of goes into the notes.
"""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from brinell.dsp.arrays import Array
from brinell.errors import InvalidInputError, quote
from brinell.recordings.channels import Channel, Hint
from brinell.recordings.numbers import Quantity, read_number, roundest
from brinell.recordings.units import (
    ACCELERATIONS,
    HERTZ,
    OTHER,
    RAW,
    SECONDS,
    spell_unit,
    split_unit,
)

Fields = dict[str, Any]
Settings = Iterable[tuple[str, Any]]
RATE_KEY = r"sampl\w*?[ _-]?(?:rate|freq(?:uency)?)|scan[ _]?rate|abtast(?:rate|frequenz)|fs|sr"
STEP_KEY = r"delta[ _]?[xt]|dt|sampl\w*?[ _-]?(?:interval|period)|time[ _]?step|wf_increment"
UNIT_KEY = r"(?:y[ _-]?(?:axis )?|engineering[ _]?)?units?(?:_label|_string)?|eu|ni_unitdescription"
WEAK_RATE_KEY = "rate"
"""It may as well be the shaft's, so it counts only where nothing else does."""
FACTOR_KEY = r"scal(?:e|ing)(?:[ _]?factor)?|gain|sensitivity|calibration|conversion"
_TIMING = re.compile(
    rf"(?i)(?:({RATE_KEY})|({STEP_KEY})|{WEAK_RATE_KEY})(?:[ _(\[]*([\w/]+)[)\]]?)?"
)
_RATE, _STEP = Quantity(100, 1e6, HERTZ), Quantity(1e-6, 1e-2, SECONDS)
_NO_UNIT = re.compile(r"(?i)\s*(none|-|)\s*")
SAME_RATE = 0.01
_ROUNDED_STEP = re.compile(r"0[.,]0000[0-4]\d")
"""Six decimals, as C prints by default, leave such a step in doubt by more than that."""
_OTHER_QUANTITY = re.compile(r"(?i)veloc|displace|current|pressure|torque|temperat|^vel(?![a-z])")
_WITHOUT_UNIT = "so levels, velocity and imbalance were not judged; give the unit, or a scale to g"


class Signal(NamedTuple):
    """Chosen channels, and the fields of an acquisition as the file and the user give them."""

    samples: Array
    fields: Fields
    names: tuple[str, ...] = ()
    """What the file calls each channel."""
    notes: tuple[str, ...] = ()


def described(own: Settings, *above: Settings) -> Fields:
    """A channel's fields, from keys and their numbers or texts: its own, its group's, the file's.

    The nearer wins.
    """
    found: Fields = {}
    for settings in reversed(above):
        found |= _fields(settings, "common_unit")
    return found | _fields(own, "unit")


def _fields(settings: Settings, unit_field: str) -> Fields:
    found: Fields = {}
    for key, value in settings:
        if timing := _TIMING.fullmatch(key):
            rate = _rate_of(value, spell_unit(timing[3] or ""), is_step=bool(timing[2]))
            if isinstance(rate, Hint):
                found["hint"] = rate
            elif rate and (timing[1] or timing[2]):
                found["rates_hz"] = (*found.get("rates_hz", ()), rate)
            elif rate and _RATE.low <= rate <= _RATE.high:
                found["hint"] = Hint(rate, "calls it only the rate, which could be the shaft's")
        elif re.fullmatch(FACTOR_KEY, key.lower()):
            if re.match(r"\s*(?!1(?:[.,]0*)?\s*$)[-+.\d]", str(value)):
                found["unapplied"] = f"{key} = {value}"
        elif (
            isinstance(value, str)
            and re.fullmatch(UNIT_KEY, key.lower())
            and not _NO_UNIT.fullmatch(value)
        ):
            found.setdefault(unit_field, value.strip())
    return found


def _rate_of(value: Any, unit: str, *, is_step: bool) -> float | Hint | None:
    """None also for 1 Hz or less, which is what writers put where they know no rate."""
    quantity, doubt = _STEP if is_step else _RATE, 5e-6
    with suppress(InvalidInputError, TypeError, KeyError, ZeroDivisionError):
        if isinstance(value, str):
            number = read_number(f"{value} {unit}" if value[-1:].isdigit() else value, quantity)
            figures = re.sub(r"\D", "", value.lower().split("e")[0]).lstrip("0")
            doubt = 5 * 10.0 ** -max(len(figures), 3)
        else:
            number = float(value) * (quantity.units[unit] if unit else 1)
        rate = roundest(1 / number, doubt) if is_step and 0 < number < math.inf else number
        if is_step and _ROUNDED_STEP.fullmatch(str(value)):
            bounds = 1 / (number + 5e-7), 1 / (number - 5e-7)
            return Hint(rate, f"rounds its time step to {value} s", *bounds)
        return rate if 1 < rate < math.inf else None
    return None


def own_rate(channel: Channel, default: float | None = None) -> float | None:
    """None also where the file contradicts itself, or states a rate that cannot be."""
    rates, hint = channel.rates_hz, channel.hint
    if not rates:
        fits = default and (not hint or hint.low_hz <= default <= hint.high_hz)
        return default if fits else hint.rate_hz if hint else None
    low, high = (hint.low_hz, hint.high_hz) if hint else (0, math.inf)
    is_possible = max(low, _RATE.low) <= rates[0] <= min(high, _RATE.high)
    return rates[0] if is_possible and max(rates) <= min(rates) * (1 + SAME_RATE) else None


def own_unit(channel: Channel) -> str | None:
    """A unit that is stated as such beats one in a name.

    But one for the whole file is not meant for a column that is named as another quantity. Single
    letters do not show that, as V, H and A are also directions.
    """
    named = split_unit(channel.name)[1]
    unit = spell_unit(named or "")
    is_apart = unit == "s" or (len(unit) > 1 and (unit in SECONDS or OTHER.fullmatch(unit)))
    if is_apart or _OTHER_QUANTITY.search(channel.bare_name):
        return channel.unit or named
    return channel.unit or channel.common_unit or named


def signal_of(chosen: list[Channel], given: Fields, defaults: Fields) -> Signal:
    """Join channels. ``defaults`` are a point's settings."""
    for channel in chosen:
        title = f"channel {channel.number}"
        if channel.refusal:
            raise InvalidInputError(f"{title} cannot be diagnosed: {channel.refusal}")
        if not (finite := np.isfinite(channel.values)).all():
            raise InvalidInputError(
                f"{title} has a gap: sample {finite.argmin() + 1} is missing, NaN or not a number"
            )
    if len({len(channel.values) for channel in chosen}) > 1:
        raise InvalidInputError("the chosen channels differ in length")
    fields = {name: value for name, value in given.items() if value is not None}
    notes = [note for each in chosen for note in (each.loss, *_overruled(each, fields)) if note]
    rows = [channel.values for channel in chosen]
    if "sample_rate_hz" not in fields:
        default = defaults.get("sample_rate_hz")
        rate = fields["sample_rate_hz"] = _rate_for(chosen, default)
        notes += [
            f"The sample rate was taken as {rate:g} Hz, but the file {each.hint.doubt}. "
            "Frequencies and named parts depend on it."
            for each in chosen
            if each.hint and not each.rates_hz and rate != default
        ]
    if "unit" not in fields:
        units = [_unit_for(channel, fields, defaults) for channel in chosen]
        if any(each.fields != units[0].fields for each in units):
            raise InvalidInputError("the chosen channels differ in their units")
        rows = [
            row if u.factor == 1 else row * u.factor for row, u in zip(rows, units, strict=True)
        ]
        fields, notes = units[0].fields | fields, [*notes, *(u.note for u in units if u.note)]
    samples = np.stack(rows) if len(rows) > 1 else rows[0][None]
    return Signal(
        samples, fields, tuple(each.title for each in chosen), tuple(dict.fromkeys(notes))
    )


def _rate_for(chosen: list[Channel], default: float | None) -> float:
    hinted = [each.hint.rate_hz for each in chosen if each.hint and each.hint.low_hz]
    stated = sorted({*hinted, *(rate for channel in chosen for rate in channel.rates_hz)})
    rates = [own_rate(channel, default) for channel in chosen]
    known = [rate for rate in rates if rate]
    if len(known) == len(rates) and max(known) <= min(known) * (1 + SAME_RATE):
        return known[0]
    cause = "none, or times of no known unit"
    if len(stated) > 1:
        cause = f"both {stated[0]:g} and {stated[-1]:g} Hz"
    elif stated and not _RATE.low <= stated[0] <= _RATE.high:
        cause = f"{stated[0]:g} Hz, which is outside {_RATE.low:g} to {_RATE.high:.0f} Hz"
    raise InvalidInputError(
        f"the sample rate is missing: the file states {cause}; give it as sample_rate_hz "
        "(--sample-rate)"
    )


class _Unit(NamedTuple):
    fields: Fields
    factor: float = 1
    note: str | None = None


def _unit_for(channel: Channel, given: Fields, defaults: Fields) -> _Unit:
    stated, head = own_unit(channel), channel.values[:4096].astype(float)
    unit, is_whole = spell_unit(stated or ""), np.ptp(head) > 0 and not (head % 1).any()
    doubted = is_whole and channel.unapplied and "scale" not in given
    if unit in ACCELERATIONS and not (channel.quantity or doubted):
        named, note = split_unit(channel.name)[1], None
        if ACCELERATIONS.get(spell_unit(named), ACCELERATIONS[unit]) != ACCELERATIONS[unit]:
            note = f"The unit was taken as the stated {unit}, but the name says {quote(named)}."
        return _Unit({"unit": ACCELERATIONS[unit][0]}, ACCELERATIONS[unit][1], note)
    if channel.quantity or OTHER.fullmatch(unit) or _OTHER_QUANTITY.search(channel.name):
        raise InvalidInputError(
            f"channel {channel.number} holds {quote(channel.quantity or stated or channel.name)}, "
            "which is not an acceleration; if the file is wrong, give the unit"
        )
    # What is left is raw, and takes the user's scale or the point's.
    own = {"unit": "g"} | {name: defaults[name] for name in defaults.keys() & {"unit", "scale"}}
    is_in_volts = unit or "volt" in channel.name.lower()
    fits_as_it_is = "unit" in defaults and not is_in_volts and not (is_whole and own["unit"] == "g")
    if "scale" in given or own.get("scale", 1) != 1 or fits_as_it_is:
        return _Unit(own)
    cause = "states no unit"
    if doubted:
        cause = f"holds whole numbers and {quote(channel.unapplied)}, which was not applied"
    elif unit:
        cause = f"is in {quote(stated)}{'' if RAW.fullmatch(unit) else ', which is not understood'}"
    return _Unit({"unit": "unknown"}, note=f"The file {cause}, {_WITHOUT_UNIT}.")


def _overruled(channel: Channel, given: Fields) -> Iterator[str]:
    with suppress(KeyError, TypeError, ValueError):  # A bad field is refused with the others.
        rate = float(given["sample_rate_hz"])
        hint = channel.hint
        rates = channel.rates_hz or (
            (hint.rate_hz,) if hint and not hint.low_hz <= rate <= hint.high_hz else ()
        )
        if rates and all(abs(rate / own - 1) > SAME_RATE for own in rates):
            yield (
                f"The sample rate was taken as the given {rate:g} Hz, but the file's own is "
                f"{rates[0]:g} Hz. Frequencies and named parts depend on it."
            )
    stated, unit = channel.quantity or own_unit(channel), spell_unit(given.get("unit", "unknown"))
    own = spell_unit(stated or "")
    contradicts = own != unit and (channel.quantity or own in ACCELERATIONS or OTHER.fullmatch(own))
    if contradicts and unit != "unknown":
        yield f"The unit was taken as the given {unit}, but the file says {quote(stated)}."
