"""Every point's tags, held in memory and kept in step with the database."""

import logging
import threading
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

import sqlalchemy as sa

from brinell.monitoring.point import Point, PointSettings
from brinell.monitoring.sources import sources_of
from brinell.monitoring.tags import Tags, tags_of, worst_first
from brinell.service.plant.point_record import PointRecord, unknown_point
from brinell.store import points
from brinell.store.database import Database
from brinell.store.tables import Row, now

_logger = logging.getLogger(__name__)


class Fleet:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._revision = 0
        self._revisions: dict[str, int] = {}
        self._watched: dict[str, Point] = {}
        """Those whose tags the clock or a neighbour can change."""
        self._tags: dict[str, Tags | None] = {}
        self._members: dict[str | None, set[str]] = defaultdict(set)
        self._expiries: dict[str, datetime] = {}
        self._next_expiry: datetime | None = None
        self._untold: set[str] = set()

    def _refresh(self) -> None:
        with self._database.read() as connection:
            self._take(connection, points.changed(connection, self._revision))

    def verify(self) -> None:
        """Read everything again if the database has gone back in time."""
        with self._lock, self._database.snapshot() as connection:
            self._take(connection, points.changed(connection, self._revision))
            if points.sum_of_revisions(connection) != sum(self._revisions.values()):
                _logger.warning("the database has gone back in time; reading every point again")
                self._revision, self._revisions = 0, {}
                self._take(connection, points.changed(connection, 0), gone=self._tags)

    def _take(
        self, connection: sa.Connection, rows: Iterable[Row], gone: Iterable[str] = ()
    ) -> None:
        machines, revision = set(map(self._forget, list(gone))), self._revision
        for row in rows:
            machines.add(self._forget(row.id))
            self._revisions[row.id], revision = row.revision, max(revision, row.revision)
            if row.settings:
                self._derive(point := PointRecord.of(connection, row).point())
                machines.add(point.settings.machine)
        self._revision = revision
        for machine in machines - {None}:
            members = [self._watched[identifier] for identifier in self._members.get(machine, ())]
            sources = sources_of(members)
            for point in members:
                if sources.get(point.id) != point.source:
                    # It has changed because its neighbours have.
                    times = filter(None, (each.changed_at for each in members))
                    latest = point.latest.replace(changed_at=max(times, default=None))
                    self._derive(point._replace(source=sources.get(point.id), latest=latest))
        self._age()

    def _forget(self, identifier: str) -> str | None:
        """Return the machine whose other points this may change."""
        self._tags[identifier] = None
        self._expiries.pop(identifier, None)
        self._untold.discard(identifier)
        if (old := self._watched.pop(identifier, None)) is None:
            return None
        self._members[old.settings.machine].discard(identifier)
        return old.settings.machine

    def _derive(self, point: Point) -> None:
        self._tags[point.id] = tags_of(point)
        if point.latest.captures or point.status.shelved_until:
            self._watched[point.id] = point
            self._members[point.settings.machine].add(point.id)
        if expires_at := point.expires_at:
            self._expiries[point.id] = expires_at
            self._next_expiry = min(self._next_expiry or expires_at, expires_at)
        went_stale = point.quality == "stale" and not point.status.stale
        if went_stale or point.reminder_is_due or point.status.shelved_until != point.shelved_until:
            self._untold.add(point.id)

    def _age(self) -> None:
        moment = now()
        if self._next_expiry and self._next_expiry < moment:
            for identifier in [each for each, at in self._expiries.items() if at < moment]:
                del self._expiries[identifier]
                self._derive(self._watched[identifier]._replace(now=moment))
            self._next_expiry = min(self._expiries.values(), default=None)

    def snapshot(self) -> dict[str, Tags | None]:
        """A deleted point is None. Tags that have not changed stay the same object."""
        with self._lock:
            self._refresh()
            return self._tags.copy()

    def worst_first(self) -> list[Tags]:
        return sorted(filter(None, self.snapshot().values()), key=worst_first)

    def points(self, identifiers: Iterable[str]) -> dict[str, Tags]:
        """Those of them that exist."""
        with self._lock:
            self._refresh()
            return {each: tags for each in identifiers if (tags := self._tags.get(each))}

    def point(self, identifier: str) -> Tags:
        if (tags := self.points([identifier]).get(identifier)) is None:
            raise unknown_point(identifier)
        return tags

    def recent_settings(self, identifier: str) -> PointSettings | None:
        """At once, and so perhaps a second old; none for a point that has had no capture."""
        point = self._watched.get(identifier)
        return point.settings if point else None

    def heard_running_at(self, machine: str, but: str) -> datetime | None:
        """When one of a machine's points, other than ``but``, last had a good capture."""
        with self._lock:
            self._refresh()
            others = (self._watched[each].status for each in self._members[machine] - {but})
            times = [each.measured_at for each in others if each.quality == "good"]
        return max(filter(None, times), default=None)

    def untold(self) -> list[str]:
        """The points that the clock has changed, with no event for it yet."""
        with self._lock:
            self._refresh()
            return sorted(self._untold)
