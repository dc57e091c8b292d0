"""The tags of a machine, an area or the whole plant, from those of its points."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from brinell.monitoring.point import JUDGED
from brinell.monitoring.tags import BLOCK_REGISTERS, POINTS_A_UNIT, STATES, Tag, Tags

ROLL_UP_REGISTERS = 8
MACHINES_FROM = (POINTS_A_UNIT + 1) * BLOCK_REGISTERS
"""The address at which a Modbus unit's points end."""
_MACHINES_A_UNIT = (2**16 - MACHINES_FROM) // ROLL_UP_REGISTERS
MAX_MACHINES = 247 * _MACHINES_A_UNIT
_WORST_FIRST = ("alarm", "warning", "learning", "ok")
_NO_POINT = {"state": "learning", "state_code": 0, "reason": ""}


class _Group(NamedTuple):
    points: Sequence[Tags]
    worst: Tags


def _count(name: str, meaning: str, register: int, holds: Callable[[Tags], object]) -> Tag:
    return Tag(
        f"{name}_count", int, meaning, lambda g: sum(map(bool, map(holds, g.points))), register
    )


def _source(group: _Group) -> str | None:
    return (group.worst["source"] or group.worst["id"]) if group.worst["reason"] else None


ROLL_UP_TAGS = (
    Tag("state", str, "The worst of its points'; ok only when all are", lambda g: g.worst["state"]),
    Tag("state_code", int, "As a point's", lambda g: g.worst["state_code"], 0, codes=STATES),
    Tag(
        "attention",
        int,
        "1 while any point's is",
        lambda g: int(any(p["attention"] for p in g.points)),
        1,
    ),
    Tag("reason", str, "The worst point's", lambda g: g.worst["reason"]),
    Tag("source", str, "The point that is most likely the cause", _source),
    _count("point", "Its points", 2, lambda p: True),
    _count("attention", "Points that need attention", 3, lambda p: p["attention"]),
    _count("alarm", "Points in alarm", 4, lambda p: p["state"] == "alarm"),
    _count("warning", "Points in warning", 5, lambda p: p["state"] == "warning"),
    _count("unjudged", "Points that cannot be judged", 6, lambda p: p["quality"] not in JUDGED),
    _count("shelved", "Points that are shelved", 7, lambda p: p["shelved_until"]),
)


def rolled_up(points: Sequence[Tags]) -> Tags:
    def rank(tags: Tags) -> tuple[int, bool, str]:
        return (
            _WORST_FIRST.index(tags["state"]),
            tags["source"] not in (None, tags["id"]),
            tags["id"],
        )

    group = _Group(points, min(points, key=rank, default=_NO_POINT))
    return {tag.name: tag.read(group) for tag in ROLL_UP_TAGS}


def machine_modbus_place(slot: int) -> tuple[int, int]:
    unit, block = divmod(slot - 1, _MACHINES_A_UNIT)
    return unit + 1, MACHINES_FROM + block * ROLL_UP_REGISTERS


def worst_first(rolled: Iterable[Tags]) -> list[Tags]:
    return sorted(
        rolled, key=lambda each: (-each["attention"], _WORST_FIRST.index(each["state"]), each["id"])
    )
