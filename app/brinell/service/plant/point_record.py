"""A point as one transaction sees it: loaded, changed, and saved with the events of the change."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any, Self

import sqlalchemy as sa

from brinell.errors import NotFoundError, quote
from brinell.monitoring import events
from brinell.monitoring.events import Event, EventKind
from brinell.monitoring.machines import MachineSettings
from brinell.monitoring.notices import LASTING, REPEAT_AFTER, notice_of
from brinell.monitoring.point import Latest, Point, PointSettings, Status
from brinell.store import history, notices, points
from brinell.store.tables import Row, now

_LARGE = {"baseline", "successor"}
"""The parts of a status that no tag needs, and that have a column of their own."""


def subject(identifier: str) -> str:
    return f"point {identifier}"


def unknown_point(identifier: str) -> NotFoundError:
    return NotFoundError(f"there is no point {quote(identifier)}; create it with PUT first")


def rows_of(connection: sa.Connection, identifiers: Sequence[str]) -> list[Row]:
    found = points.get(connection, identifiers)
    if missing := [each for each in identifiers if each not in found]:
        raise unknown_point(missing[0])
    return [found[each] for each in identifiers]


def row_of(connection: sa.Connection, identifier: str) -> Row:
    return rows_of(connection, [identifier])[0]


@lru_cache(maxsize=4096)
def parse_settings(text: str) -> PointSettings:
    return PointSettings.model_validate_json(text)


@lru_cache(maxsize=4096)
def parse_machine(text: str | None) -> MachineSettings | None:
    return MachineSettings.model_validate_json(text) if text else None


@dataclass
class PointRecord:
    connection: sa.Connection
    id: str
    slot: int
    own_settings: PointSettings
    machine: MachineSettings | None
    status: Status = field(default_factory=Status)
    latest: Latest = field(default_factory=Latest)
    events: list[Event] = field(default_factory=list)
    """Those that are still to be saved."""

    @classmethod
    def of(cls, connection: sa.Connection, row: Row) -> Self:
        """Without its baseline."""
        settings, machine = parse_settings(row.settings), parse_machine(row.inherited)
        status, latest = (
            Status.model_validate_json(row.status),
            Latest.model_validate_json(row.latest),
        )
        return cls(connection, row.id, row.slot, settings, machine, status, latest)

    @classmethod
    def load(cls, connection: sa.Connection, identifier: str) -> Self:
        return cls.whole(connection, row_of(connection, identifier))

    @classmethod
    def whole(cls, connection: sa.Connection, row: Row) -> Self:
        record, large = cls.of(connection, row), Status.model_validate_json(row.baselines)
        record.status = record.status.replace(**{name: getattr(large, name) for name in _LARGE})
        return record

    @property
    def settings(self) -> PointSettings:
        return self.own_settings.on(self.machine)

    def point(self) -> Point:
        area = self.machine.area if self.machine else None
        return Point(self.id, self.slot, self.settings, self.status, self.latest, now(), area)

    def note(self, kind: EventKind, message: str, **more: Any) -> None:
        self.events.append(
            Event(at=now(), kind=kind, state=self.status.state, message=message, **more)
        )

    def move_to(
        self, status: Status, at: datetime | None = None, capture: int | None = None
    ) -> bool:
        """Take a new status and note how it differs; return whether the state or a cause did."""
        status = status.replace(stale=self.point().quality == "stale")
        happened = list(events.of_transition(self.status, status, at or now(), capture))
        self.status, self.events = status, self.events + happened
        return any(event.kind == "state" for event in happened)

    def columns(self) -> dict[str, Any]:
        return {
            "settings": self.own_settings.model_dump_json(),
            "machine": self.own_settings.machine,
            "inherited": self.machine and self.machine.model_dump_json(),
            "status": self.status.model_dump_json(exclude_defaults=True, exclude=_LARGE),
            "baselines": self.status.model_dump_json(exclude_defaults=True, include=_LARGE),
            "latest": self.latest.model_dump_json(exclude_defaults=True),
        }

    def date(self, changed_at: datetime | None = None) -> None:
        """By default the change is dated now."""
        self.latest = self.latest.replace(changed_at=changed_at or now())

    def save(self, kept_events: int, changed_at: datetime | None = None) -> None:
        self.date(changed_at)
        save_all(self.connection, [self], kept_events)

    def take_events(self) -> list[dict[str, Any]]:
        happened, self.events = self.events, []
        return [
            each.model_dump() | {"slot": self.slot, "notice": self._notice(each, self.point())}
            for each in happened
        ]

    def _notice(self, event: Event, point: Point) -> str | None:
        notice = notice_of(event, point)
        if event.quality != event.previous_quality:
            remind_at = None
            told_at = notice and notices.last_of_quality(self.connection, self.slot, point.quality)
            if isinstance(told_at, datetime) and abs(event.at - told_at) < REPEAT_AFTER:
                notice, remind_at = None, point.now + LASTING
            self.latest = self.latest.replace(remind_at=remind_at)
        return notice.model_dump_json() if notice else None


def save_all(connection: sa.Connection, records: Sequence[PointRecord], kept_events: int) -> None:
    rows = [row for record in records for row in record.take_events()]
    points.save(connection, {record.id: record.columns() for record in records})
    # Under the lock that saving has taken, so that events are numbered as they are committed.
    for row in rows:
        history.add_event(connection, kept_events, **row)
