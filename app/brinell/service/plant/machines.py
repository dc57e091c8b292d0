"""Setting up machines, and looking at them and their areas."""

import sqlalchemy as sa

from brinell.errors import ConflictError, TooLargeError
from brinell.monitoring.machines import MachineSettings
from brinell.monitoring.rollups import MAX_MACHINES, worst_first
from brinell.monitoring.tags import Tags
from brinell.service.plant.conditions import Condition
from brinell.service.plant.overview import Overview, Subject
from brinell.service.plant.point_record import parse_machine
from brinell.service.plant.points import Points, unknown_machine
from brinell.store import machines, points
from brinell.store.database import Database


class Machines:
    def __init__(self, database: Database, service: Points, overview: Overview) -> None:
        self._database, self._points, self._overview = database, service, overview

    def settings(self, identifier: str) -> MachineSettings:
        with self._database.read() as connection:
            if (stored := parse_machine(machines.get(connection, identifier))) is None:
                raise unknown_machine(identifier)
        return stored

    def put(
        self, identifier: str, settings: MachineSettings, key: str | None, condition: Condition
    ) -> bool:
        """Create a machine or replace its settings; return whether it is new."""
        with self._database.write(everything=True) as connection:
            stored = parse_machine(machines.get(connection, identifier))
            condition.check(f"machine {identifier}", stored)
            self.change(connection, identifier, settings, key)
        return stored is None

    def change(
        self, connection: sa.Connection, identifier: str, settings: MachineSettings, key: str | None
    ) -> None:
        if machines.save(connection, identifier, settings.model_dump_json()) > MAX_MACHINES:
            raise TooLargeError(f"a service may have had {MAX_MACHINES} machines")
        for point in points.of_machine(connection, identifier):
            self._points.change(connection, point, None, key)

    def delete(self, identifier: str) -> None:
        with self._database.write(everything=True) as connection:
            if members := points.of_machine(connection, identifier):
                raise ConflictError(
                    f"point {members[0]} is on this machine; move or delete its points first"
                )
            if machines.get(connection, identifier) is None:
                raise unknown_machine(identifier)
            machines.save(connection, identifier, None)

    def get(self, identifier: str) -> Tags:
        if (tags := self._overview.snapshot().get(Subject("machines", identifier))) is None:
            raise unknown_machine(identifier)
        return tags

    def every(self) -> list[Tags]:
        return worst_first(self._overview.of_level("machines"))

    def areas(self) -> list[Tags]:
        return worst_first(area for area in self._overview.of_level("areas") if area["points"])
