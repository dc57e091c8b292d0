"""The whole plant's tags: each point's, and those rolled up for machines, areas and all."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from brinell.monitoring.rollups import machine_modbus_place, rolled_up
from brinell.monitoring.tags import Tags
from brinell.service.plant.fleet import Fleet
from brinell.service.plant.point_record import parse_machine
from brinell.store import machines
from brinell.store.database import Database

Level = Literal["points", "machines", "areas", "plant"]


class Subject(NamedTuple):
    level: Level
    id: str


PLANT = Subject("plant", "")


class _Rolled(NamedTuple):
    own: Tags
    points: Sequence[Tags]
    tags: Tags


class Overview:
    def __init__(self, database: Database, fleet: Fleet) -> None:
        self._database, self._fleet = database, fleet
        self._lock = threading.Lock()
        self._revision: int | None = None
        self._machines: dict[str, Tags] = {}
        self._points: dict[str, Tags | None] | None = None
        self._rolled: dict[Subject, _Rolled] = {}
        self._snapshot: dict[Subject, Tags | None] = {}

    def snapshot(self) -> dict[Subject, Tags | None]:
        """Not to be changed. What was deleted may be None; what is unchanged is the same object."""
        with self._lock:
            points = self._fleet.snapshot()
            self._follow_machines()
            if points != self._points:
                self._roll_up([tags for tags in points.values() if tags])
                self._snapshot = {Subject("points", name): tags for name, tags in points.items()}
                self._snapshot |= {subject: each.tags for subject, each in self._rolled.items()}
                self._points = points
            return self._snapshot

    def of_level(self, level: Level) -> list[Tags]:
        return [
            tags for subject, tags in self.snapshot().items() if tags and subject.level == level
        ]

    def _follow_machines(self) -> None:
        with self._database.read() as connection:
            if (revision := machines.revision(connection)) == self._revision:
                return
            rows = machines.every(connection)
        self._revision, self._points, self._machines = revision, None, {}
        for row in rows:
            unit, address = machine_modbus_place(row.slot)
            own = {"id": row.id, **vars(parse_machine(row.settings))}
            self._machines[row.id] = own | {"modbus_unit": unit, "modbus_address": address}

    def _roll_up(self, points: list[Tags]) -> None:
        members = defaultdict(list)
        for tags in points:
            members[tags["machine"]].append(tags)
        groups: dict[Subject, tuple[Tags, list[Tags]]] = {PLANT: ({}, points)}
        for name, machine in self._machines.items():
            groups[Subject("machines", name)] = machine, members[name]
            if area := machine["area"]:
                groups.setdefault(Subject("areas", area), ({"id": area}, []))[1].extend(
                    members[name]
                )
        self._rolled = {
            subject: self._rolled_up(subject, *each) for subject, each in groups.items()
        }

    def _rolled_up(self, subject: Subject, own: Tags, points: list[Tags]) -> _Rolled:
        known = self._rolled.get(subject)
        if known and (known.own, known.points) == (own, points):
            return known
        tags = own | rolled_up(points)
        if subject != PLANT:
            tags["points"] = sorted(each["id"] for each in points)
        return _Rolled(own, points, known.tags if known and known.tags == tags else tags)
