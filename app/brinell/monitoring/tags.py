"""The one table of tags, which the fleet view, OPC UA, MQTT and Modbus all follow."""

from datetime import datetime
from typing import Any, NamedTuple, get_args

from brinell.diagnosis.results import Diagnosis
from brinell.mechanics.bearings import PARTS
from brinell.mechanics.severity import ZONES
from brinell.monitoring.causes import FAULTS, zone_at
from brinell.monitoring.point import DataQuality, PointSettings, State, Status

Tags = dict[str, Any]
STATES, QUALITIES = get_args(State), get_args(DataQuality)


class Tag(NamedTuple):
    name: str
    kind: type
    meaning: str
    register: int | None = None
    """The offset in a point's Modbus block. These are public: never move one."""
    measured: bool = False
    """Whether it comes from the newest capture, and so is only as good as ``quality``."""


TAGS = (
    Tag("id", str, "The point's name"),
    Tag("description", str, "As set"),
    Tag("state", str, "The machine's health: learning, ok, warning or alarm"),
    Tag("state_code", int, "0 to 3, in that order", 0),
    Tag("reason", str, "Why the state is a warning or an alarm"),
    Tag("quality", str, "The data's health: good, no_data, stale, stopped or sensor_fault"),
    Tag("quality_code", int, "0 to 4, in that order", 1),
    Tag("fault_outer_race", int, "1 while the fault stands", 2),
    Tag("fault_inner_race", int, "1 while the fault stands", 3),
    Tag("fault_ball", int, "1 while the fault stands", 4),
    Tag("fault_other", int, "1 while another of the model's faults stands", 5),
    Tag("zone", str, "The velocity zone, A to D", measured=True),
    Tag("zone_code", int, "1 to 4 for A to D, and 0 for none", 6, measured=True),
    Tag("condition", str, "The newest capture's own condition", measured=True),
    Tag("measured_at", datetime, "When the newest capture was taken", 8),
    Tag("received_at", datetime, "When a capture last arrived", 10),
    Tag("rpm", float, "The stated shaft speed", 12, measured=True),
    Tag("acceleration_rms_g", float, "Acceleration RMS", 14, measured=True),
    Tag("acceleration_peak_g", float, "Acceleration peak", 16, measured=True),
    Tag("crest_factor", float, "Peak over RMS", 18, measured=True),
    Tag("kurtosis", float, "3 for Gaussian noise", 20, measured=True),
    Tag("velocity_rms_mm_s", float, "Velocity RMS from 10 to 1000 Hz", 22, measured=True),
    Tag("baseline_deviation", float, "Above 5 is a change", 24, measured=True),
    Tag("baseline_progress", float, "From 0 to 1, for the present speed", 26),
    Tag("score_outer_race", float, "The kinematic score, from 0 to 1", measured=True),
    Tag("score_inner_race", float, "The kinematic score, from 0 to 1", measured=True),
    Tag("score_ball", float, "The kinematic score, from 0 to 1", measured=True),
    Tag("captures", int, "Captures stored since the point was made"),
    Tag("modbus_unit", int, "The unit id that serves this point"),
    Tag("modbus_address", int, "The first register of its block, from 0"),
)
TRENDS = tuple(tag.name for tag in TAGS if tag.measured and tag.kind is float)

BLOCK_REGISTERS = 32
POINTS_A_UNIT = 2000
MAX_POINTS = 247 * POINTS_A_UNIT


def timestamp(time: datetime) -> str:
    return time.isoformat().replace("+00:00", "Z")


def blank_tags(identifier: str, slot: int) -> Tags:
    """``slot`` counts from 1, and the first block of each unit is the service's own."""
    unit, place = divmod(slot - 1, POINTS_A_UNIT)
    address = {"modbus_unit": unit + 1, "modbus_address": (place + 1) * BLOCK_REGISTERS}
    blank = dict.fromkeys(tag.name for tag in TAGS)
    return blank | {"id": identifier, "zone_code": 0, "captures": 0} | address


def status_tags(status: Status, settings: PointSettings) -> Tags:
    return {
        "description": settings.description,
        "state": status.state,
        "state_code": STATES.index(status.state),
        "reason": status.reason,
        **quality_tags(status.quality),
        **{f"fault_{fault}": int(status.is_on(fault)) for fault in FAULTS},
        "measured_at": status.measured_at and timestamp(status.measured_at),
        "baseline_progress": round(status.progress, 3),
    }


def quality_tags(quality: DataQuality) -> Tags:
    return {"quality": quality, "quality_code": QUALITIES.index(quality)}


def measured_tags(diagnosis: Diagnosis, rpm: float, settings: PointSettings) -> Tags:
    zone = zone_at(diagnosis.indicators, settings) if diagnosis.quality.usable else None
    scores = diagnosis.kinematic.scores if diagnosis.kinematic else {}
    numbers = {
        "rpm": rpm,
        **diagnosis.indicators.model_dump(exclude={"channel"}),
        "baseline_deviation": diagnosis.baseline and diagnosis.baseline.deviation,
        **{f"score_{part}": scores.get(part) for part in PARTS},
    }
    return {
        "zone": zone,
        "zone_code": ZONES.index(zone) + 1 if zone else 0,
        "condition": diagnosis.condition,
        **{name: value and float(f"{value:.6g}") for name, value in numbers.items()},
    }


def worst_first(tags: Tags) -> tuple[Any, ...]:
    """Alarms, warnings, points that cannot be seen, and then the rest."""
    trouble = max(tags["state_code"], 1)
    blind = tags["quality"] in ("stale", "sensor_fault", "no_data")
    return -trouble, not blind, tags["state_code"], tags["id"]
