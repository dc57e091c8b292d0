"""What the publisher asks of each output."""

from typing import Protocol

from brinell.monitoring.tags import Tags
from brinell.service.plant.overview import Subject

Changes = dict[Subject, Tags | None]
"""None for what was deleted."""


class Output(Protocol):
    async def start(self, everything: Changes, heartbeat: int) -> None:
        """It listens only once it can serve all of this."""

    async def publish(self, changes: Changes, heartbeat: int) -> None:
        """The heartbeat is the time in seconds. It stands still while the database is away."""

    async def stop(self) -> None: ...
