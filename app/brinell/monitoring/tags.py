"""The one table of tags, which the fleet view, OPC UA, MQTT and Modbus all follow.

Tags are derived when they are read, so a new one is there at once for every stored point.
"""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any, NamedTuple, get_args

from brinell.findings.kinds import KINDS, Kind
from brinell.mechanics.bearings import PARTS
from brinell.mechanics.severity import ZONES
from brinell.monitoring.causes import reason
from brinell.monitoring.point import JUDGED, DataQuality, Point, State

Tags = dict[str, Any]
STATES, QUALITIES = get_args(State), get_args(DataQuality)
BLOCK_REGISTERS = 32
POINTS_A_UNIT = 2000
MAX_POINTS = 247 * POINTS_A_UNIT


class Tag(NamedTuple):
    name: str
    kind: type
    meaning: str
    read: Callable[[Any], Any]
    """From a point; or for a roll-up, from its points' tags."""
    register: int | None = None
    """The offset in a point's Modbus block. These are public: never move one."""
    measured: bool = False
    """Whether it comes from the newest capture, and so is only as good as ``quality``."""
    unit: str | None = None
    codes: tuple[str, ...] = ()
    """The names of 0, 1, 2 and so on."""


def timestamp(time: datetime | None) -> str | None:
    return time.isoformat().replace("+00:00", "Z") if time else None


def _measured(name: str, meaning: str, register: int | None = None, unit: str | None = None) -> Tag:
    return Tag(name, float, meaning, lambda p: p.latest.values.get(name), register, True, unit)


def _tags_of(kind: Kind) -> Iterator[Tag]:
    if kind.tag:
        meaning = f"1 while the finding `{kind.name}` stands"
        yield Tag(
            kind.tag, int, meaning, lambda p: int(p.status.is_on(kind.name)), kind.modbus_offset
        )
    if kind.has_score_tag:
        yield _measured(f"score_{kind.name}", "The kinematic score, from 0 to 1")


def _has_other_label(point: Point) -> int:
    standing = point.status.standing().values()
    return int(any(cause.label and cause.kind not in PARTS for cause in standing))


def _reason(point: Point) -> str:
    felt = f" (stronger at {point.source})" if point.source not in (None, point.id) else ""
    return reason(point.status.causes.values()) + felt


def _is_acknowledged(point: Point) -> int:
    standing = point.status.standing().values()
    return int(bool(standing) and all(cause.acknowledged for cause in standing))


def _zone(point: Point) -> str | None:
    velocity = point.latest.values.get("velocity_rms_mm_s")
    if velocity is None or point.settings.power_kw is None or point.latest.condition == "unusable":
        return None
    return point.settings.zones().zone_of(velocity)


def _zone_code(point: Point) -> int:
    return ZONES.index(zone) + 1 if (zone := _zone(point)) else 0


def modbus_place(slot: int) -> tuple[int, int]:
    """A point's unit and address. Slots count from 1, and a unit's first block is the service's."""
    unit, block = divmod(slot - 1, POINTS_A_UNIT)
    return unit + 1, (block + 1) * BLOCK_REGISTERS


TAGS = (
    Tag("id", str, "The point's name", lambda p: p.id),
    Tag("description", str, "As set", lambda p: p.settings.description),
    Tag("machine", str, "As set", lambda p: p.settings.machine),
    Tag("area", str, "Its machine's", lambda p: p.area),
    Tag(
        "attention",
        int,
        "1 in warning or alarm, or while the point cannot be judged, unless it is shelved",
        lambda p: int(p.needs_attention),
        31,
    ),
    Tag("acknowledged", int, "1 once a person has acknowledged all that stands", _is_acknowledged),
    Tag("shelved_until", datetime, "The end of a shelving", lambda p: timestamp(p.shelved_until)),
    Tag(
        "source",
        str,
        "The point of its machine at which a shared line is strongest",
        lambda p: p.source,
    ),
    Tag(
        "state",
        str,
        "The machine's health: learning, ok, warning or alarm",
        lambda p: p.status.state,
    ),
    Tag(
        "state_code",
        int,
        "0 to 3, in that order",
        lambda p: STATES.index(p.status.state),
        0,
        codes=STATES,
    ),
    Tag("reason", str, "Why the state is a warning or an alarm", _reason),
    Tag(
        "quality",
        str,
        f"The data's health: {', '.join(QUALITIES)}",
        lambda p: p.quality,
    ),
    Tag(
        "quality_code",
        int,
        "0 to 6, in that order",
        lambda p: QUALITIES.index(p.quality),
        1,
        codes=QUALITIES,
    ),
    *(tag for kind in KINDS.values() for tag in _tags_of(kind)),
    Tag("fault_other", int, "1 while another of the model's faults stands", _has_other_label, 5),
    Tag("zone", str, "The velocity zone, A to D", _zone, measured=True),
    Tag(
        "zone_code",
        int,
        "1 to 4 for A to D, and 0 for none",
        _zone_code,
        6,
        measured=True,
        codes=("none", *ZONES),
    ),
    Tag(
        "condition",
        str,
        "The newest capture's own condition",
        lambda p: p.latest.condition,
        measured=True,
    ),
    Tag(
        "measured_at",
        datetime,
        "When the newest capture was taken",
        lambda p: timestamp(p.status.measured_at),
        8,
    ),
    Tag(
        "received_at",
        datetime,
        "When a capture last arrived",
        lambda p: timestamp(p.latest.received_at),
        10,
    ),
    Tag("changed_at", datetime, "When its tags last changed", lambda p: timestamp(p.changed_at)),
    _measured("rpm", "The shaft speed, as used", 12, "rpm"),
    _measured("acceleration_rms_g", "Acceleration RMS", 14, "g"),
    _measured("acceleration_peak_g", "Acceleration peak", 16, "g"),
    _measured("crest_factor", "Peak over RMS", 18),
    _measured("kurtosis", "3 for Gaussian noise", 20),
    _measured("velocity_rms_mm_s", "Velocity RMS", 22, "mm/s"),
    _measured("baseline_deviation", "Above 5 is a change", 24),
    Tag(
        "baseline_progress",
        float,
        "From 0 to 1",
        lambda p: round(p.status.progress, 3),
        26,
    ),
    Tag("captures", int, "Captures stored since the point was made", lambda p: p.latest.captures),
    Tag(
        "modbus_unit", int, "The unit id that serves this point", lambda p: modbus_place(p.slot)[0]
    ),
    Tag(
        "modbus_address",
        int,
        "The first register of its block, from 0",
        lambda p: modbus_place(p.slot)[1],
    ),
)
TRENDS = tuple(tag.name for tag in TAGS if tag.measured and tag.kind is float)


def tags_of(point: Point) -> Tags:
    return {tag.name: tag.read(point) for tag in TAGS}


def worst_first(tags: Tags) -> tuple[Any, ...]:
    """Alarms, warnings, points that cannot be seen, and then the rest."""
    trouble = max(tags["state_code"], 1)
    blind = tags["quality"] not in JUDGED
    return -trouble, not blind, tags["state_code"], tags["id"]
