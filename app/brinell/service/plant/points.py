"""Setting up measuring points, and what a person does to them."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from brinell.errors import NotFoundError, TooLargeError, quote
from brinell.mechanics.bearings import resolve
from brinell.monitoring import actions, events
from brinell.monitoring.causes import reason
from brinell.monitoring.events import EventKind
from brinell.monitoring.machines import MachineSettings
from brinell.monitoring.point import PointSettings, Status
from brinell.monitoring.tags import MAX_POINTS, Tags, timestamp
from brinell.schema import Schema, Text
from brinell.service.models import versions
from brinell.service.models.registry import Registry
from brinell.service.plant.conditions import ALWAYS, Condition
from brinell.service.plant.fleet import Fleet
from brinell.service.plant.point_record import (
    PointRecord,
    parse_machine,
    parse_settings,
    row_of,
    subject,
    unknown_point,
)
from brinell.service.plant.times import FutureTime, PastTime
from brinell.settings import Settings
from brinell.store import history, machines, points
from brinell.store.database import Database
from brinell.store.tables import now

_FLEET = "fleet"
_REPLAYED = timedelta(hours=2)
"""A capture that is older than this when it arrives is a recording, and not the present."""


class Note(Schema):
    note: Text | None = None
    by: Text | None = None
    """Who does it. The name of the key is recorded in any case."""


class Repair(Note):
    repaired_at: PastTime | None = None
    """Captures measured before this no longer count. By default, now."""


class Shelving(Note):
    until: FutureTime


def unknown_machine(identifier: str) -> NotFoundError:
    return NotFoundError(f"there is no machine {quote(identifier)}; create it with PUT first")


def machine_of(connection: sa.Connection, settings: PointSettings) -> MachineSettings | None:
    if settings.machine is None:
        return None
    if (text := machines.get(connection, settings.machine)) is None:
        raise unknown_machine(settings.machine)
    return parse_machine(text)


def create(connection: sa.Connection, fleet: dict[str, PointSettings]) -> None:
    """Add points that do not exist, all in one statement. One that once did gets its slot back."""
    slots = points.reserve(connection, list(fleet))
    if max(slots.values()) > MAX_POINTS:
        raise TooLargeError(f"a service may have had {MAX_POINTS} points")
    records = (
        PointRecord(connection, name, slots[name], settings, machine_of(connection, settings))
        for name, settings in fleet.items()
    )
    points.save(connection, {record.id: record.columns() for record in records})


def settings_of(database: Database, identifier: str, *, inheriting: bool = False) -> PointSettings:
    with database.read() as connection:
        if (row := points.settings(connection, identifier)) is None:
            raise unknown_point(identifier)
    return parse_settings(row.settings).on(parse_machine(row.inherited) if inheriting else None)


class Points:
    """``key`` is the name of the caller's key, where the service has keys."""

    def __init__(
        self, database: Database, registry: Registry, fleet: Fleet, retention: Settings
    ) -> None:
        self._database, self._registry, self._fleet = database, registry, fleet
        self._kept_events = retention.events

    def check(self, settings: PointSettings) -> PointSettings:
        if settings.model:
            self._registry.active(settings.model)
        if settings.bearing:
            resolve(settings.bearing, self._registry.bearings())
        return settings

    def put(
        self,
        identifier: str,
        settings: PointSettings,
        key: str | None,
        condition: Condition = ALWAYS,
    ) -> tuple[Tags, bool]:
        """Create a point or replace its settings; also say whether it is new."""
        self.check(settings)
        with self._database.write(_FLEET, subject(identifier)) as connection:
            if settings.model and not versions.exists(connection, settings.model):
                raise NotFoundError(f"model {quote(settings.model)} has just been deleted")
            row = points.settings(connection, identifier)
            condition.check(f"point {identifier}", parse_settings(row.settings) if row else None)
            if is_new := not row:
                create(connection, {identifier: settings})
            else:
                self.change(connection, identifier, settings, key)
        return self._fleet.point(identifier), is_new

    def change(
        self,
        connection: sa.Connection,
        identifier: str,
        settings: PointSettings | None,
        key: str | None,
    ) -> None:
        """Give a point new settings, or with None only what its machine now has."""
        record = PointRecord.load(connection, identifier)
        old, record.own_settings = record.settings, settings or record.own_settings
        record.machine = machine_of(connection, record.own_settings)
        if changes := events.changes_of(old, record.settings):
            record.note("settings", f"changed {', '.join(changes)}", changes=changes, actor=key)
            record.move_to(actions.reconfigure(record.status, old, record.settings))
        record.save(self._kept_events)

    def delete(self, identifier: str) -> None:
        with self._database.write(subject(identifier)) as connection:
            history.erase(connection, row_of(connection, identifier).slot)
            points.save(connection, {identifier: dict.fromkeys(points.CONTENT)})

    def _act(
        self,
        identifier: str,
        kind: EventKind,
        note: Note,
        key: str | None,
        action: Callable[[PointRecord], tuple[Status, str]],
        **more: Any,
    ) -> Tags:
        actor = f"{note.by} ({key})" if note.by and key else note.by or key
        with self._database.write(subject(identifier)) as connection:
            record = PointRecord.load(connection, identifier)
            status, words = action(record)
            if words:  # Otherwise there was nothing to do.
                record.note(kind, note.note or words, note=note.note, actor=actor, **more)
                record.move_to(status)
                record.save(self._kept_events)
        return self._fleet.point(identifier)

    def repair(self, identifier: str, repair: Repair, key: str | None) -> Tags:
        def action(record: PointRecord) -> tuple[Status, str]:
            at: datetime | None = repair.repaired_at
            newest, received = record.status.measured_at, record.latest.received_at
            if not at and newest and received:
                at = newest if received - newest > _REPLAYED else now()
            return actions.repair(record.status, at), "a repair was recorded"

        return self._act(identifier, "repair", repair, key, action)

    def accept(self, identifier: str, note: Note, key: str | None) -> Tags:
        def action(record: PointRecord) -> tuple[Status, str]:
            words = f"accepted: {reason(record.status.causes.values()) or 'what was unconfirmed'}"
            return actions.accept(record.status, record.settings), words

        return self._act(identifier, "accept", note, key, action)

    def acknowledge(self, identifier: str, note: Note, key: str | None) -> Tags:
        def action(record: PointRecord) -> tuple[Status, str]:
            words = f"acknowledged: {reason(record.status.causes.values())}"
            return actions.acknowledge(record.status, record.settings), words

        return self._act(identifier, "acknowledge", note, key, action)

    def shelve(self, identifier: str, note: Note, until: datetime | None, key: str | None) -> Tags:
        """With no time, end a shelving."""

        def action(record: PointRecord) -> tuple[Status, str]:
            if not (until or record.status.shelved_until):
                return record.status, ""
            words = f"shelved until {timestamp(until)}" if until else "no longer shelved"
            return record.status.replace(shelved_until=until), words

        return self._act(identifier, "shelve", note, key, action, until=until)

    def tell_of_time(self) -> None:
        """What the clock changes takes no request, so its event is written here, by any replica."""
        for identifier in self._fleet.untold():
            with suppress(NotFoundError), self._database.write(subject(identifier)) as connection:
                record = PointRecord.load(connection, identifier)
                point = record.point()
                if point.status.shelved_until != point.shelved_until:
                    record.note("shelve", "the shelving has ended")
                if point.reminder_is_due:
                    record.latest, quality = record.latest.replace(remind_at=None), point.quality
                    words = f"data quality: still {quality}"
                    record.note("quality", words, quality=quality, previous_quality=quality)
                record.move_to(record.status.replace(shelved_until=point.shelved_until))
                if record.events:
                    record.save(self._kept_events, point.changed_at)
