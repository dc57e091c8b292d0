"""Setting up measuring points, and what an operator does to them."""

import json
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import AfterValidator, BeforeValidator

from brinell.errors import InvalidInputError, TooLargeError, quote
from brinell.mechanics.bearings import Orders
from brinell.monitoring import machine
from brinell.monitoring.point import PointSettings, Status
from brinell.monitoring.tags import MAX_POINTS, Tags, blank_tags
from brinell.recordings.manifest import ACQUISITION_NUMBERS
from brinell.recordings.table import at_line, read_table, write_table
from brinell.schema import Name, Schema, Text
from brinell.service.point_record import PointRecord, parse_settings, subject, unknown_point
from brinell.service.shelf import Shelf
from brinell.settings import Settings
from brinell.store import history, points
from brinell.store.database import Database
from brinell.store.tables import now

MAX_AHEAD = timedelta(minutes=5)
_FLEET = "fleet"
_NUMBERS = ACQUISITION_NUMBERS | {
    "power_kw": (0.01, 100_000),
    "stale_after_s": (30, 1e9),
    "baseline_captures": (5, 100_000),
    "baseline_hours": (0, 10_000),
}


def _restore_plus(value: Any) -> Any:
    """In a query string, the + of a time zone arrives as a space."""
    if isinstance(value, str) and len(value) > 19 and value[-6] == " ":
        return f"{value[:-6]}+{value[-5:]}"
    return value


def _not_ahead(time: datetime) -> datetime:
    if not 1971 <= time.year <= 9000:
        raise ValueError("is not a plausible time; check the gateway's clock")
    time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    if time > now() + MAX_AHEAD:
        raise ValueError("is more than five minutes in the future; check the clock and time zone")
    return time


PastTime = Annotated[datetime, BeforeValidator(_restore_plus), AfterValidator(_not_ahead)]
"""ISO 8601. Without a zone, it is UTC."""


class Note(Schema):
    note: Text | None = None


class Repair(Note):
    repaired_at: PastTime | None = None
    """Captures measured before this no longer count. By default, now."""


class _Named(Schema):
    id: Name


class Points:
    def __init__(self, database: Database, shelf: Shelf, retention: Settings) -> None:
        self._database, self._shelf, self._retention = database, shelf, retention

    def settings_of(self, identifier: str) -> PointSettings:
        with self._database.read() as connection:
            if (text := points.settings(connection, identifier)) is None:
                raise unknown_point(identifier)
        return parse_settings(text)

    def put(self, identifier: str, settings: PointSettings) -> tuple[Tags, bool]:
        """Create a point or replace its settings; also say whether it is new."""
        if settings.model:
            self._shelf.active(settings.model)
        with self._database.write(_FLEET, subject(identifier)) as connection:
            return self._put(connection, identifier, settings)

    def _put(
        self, connection: sa.Connection, identifier: str, settings: PointSettings
    ) -> tuple[Tags, bool]:
        row = points.get(connection, identifier)
        if row is None or row.tags is None:
            slot = row.slot if row else points.reserve(connection, identifier)
            if slot > MAX_POINTS:
                raise TooLargeError(f"a service may have had {MAX_POINTS} points")
            new = PointRecord(connection, slot, settings, Status(), blank_tags(identifier, slot))
            return new.save(), True
        record = PointRecord.load(connection, identifier)
        old, record.settings = record.settings, settings
        if changed := [name for name, value in settings if getattr(old, name) != value]:
            record.log(self._retention, "settings", f"changed {', '.join(changed)}")
            record.move_to(machine.reconfigure(record.status, old, settings), self._retention)
        return record.save(), False

    def delete(self, identifier: str) -> None:
        with self._database.write(subject(identifier)) as connection:
            history.erase(connection, PointRecord.load(connection, identifier).slot)
            points.save(
                connection, identifier, stale_at=None, settings=None, status=None, tags=None
            )

    def repair(self, identifier: str, repair: Repair) -> Tags:
        with self._database.write(subject(identifier)) as connection:
            record = PointRecord.load(connection, identifier)
            at, newest = repair.repaired_at or now(), record.status.measured_at
            # Where old recordings are being replayed, "now" is the newest of them.
            if not repair.repaired_at and (received := record.tags["received_at"]) and newest:
                lag = datetime.fromisoformat(received) - newest
                at = newest if lag.total_seconds() > record.settings.stale_after_s else at
            record.log(self._retention, "repair", repair.note or "a repair was recorded")
            record.move_to(machine.repair(record.status, at if newest else None), self._retention)
            return record.save()

    def accept(self, identifier: str, note: Note) -> Tags:
        with self._database.write(subject(identifier)) as connection:
            record = PointRecord.load(connection, identifier)
            status = machine.accept(record.status, record.settings)
            record.log(self._retention, "accept", note.note or f"accepted: {record.status.reason}")
            record.move_to(status, self._retention)
            return record.save()

    def import_table(self, data: bytes) -> dict[str, int]:
        """Create or change every point in a table, or none. Other points stay as they are."""
        fleet: dict[str, PointSettings] = {}
        for line, cells in read_table(data, {"id", "sample_rate_hz", "rpm"}, _NUMBERS):
            with at_line(line):
                identifier = _Named.parse({"id": cells.pop("id", None)}).id
                if identifier in fleet:
                    raise InvalidInputError(f"the id {quote(identifier)} occurs twice")
                if "mounting" in cells:
                    cells["mounting"] = cells["mounting"].lower()
                fleet[identifier] = settings = PointSettings.parse(cells)
                if settings.model:
                    self._shelf.active(settings.model)
        with self._database.write(everything=True) as connection:
            created = sum(self._put(connection, *point)[1] for point in fleet.items())
        return {"created": created, "updated": len(fleet) - created}

    def export_table(self) -> str:
        with self._database.read() as connection:
            stored = points.all_settings(connection)
        rows = [{"id": row.id} | json.loads(row.settings) for row in stored]
        for row in rows:
            if isinstance(orders := row["bearing"], dict):
                row["bearing"] = " ".join(f"{name}={orders[name]}" for name in Orders.model_fields)
            for name in _NUMBERS:  # 1.797 could be taken for 1797, and 1.7970 cannot
                if row[name] is not None and len(str(row[name]).partition(".")[2]) == 3:
                    row[name] = f"{row[name]}0"
        return write_table(["id", *PointSettings.model_fields], rows)
