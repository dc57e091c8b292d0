"""Measuring points. Each change takes the next revision, so that any replica can follow."""

from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from brinell.store import counters
from brinell.store.tables import Row, points

CONTENT = ("settings", "machine", "inherited", "status", "baselines", "latest")
"""The columns that a deleted point leaves empty."""

# Ingest runs these for every capture, and building a statement costs more than running it.
_LIVE = points.c.settings.is_not(None)
_BY_ID = points.c.id == sa.bindparam("point")
_GET = points.select().where(points.c.id.in_(sa.bindparam("points", expanding=True)), _LIVE)
_SETTINGS = sa.select(points.c.settings, points.c.inherited).where(_BY_ID, _LIVE)
_UPDATE = points.update().where(_BY_ID)
_CHANGED = sa.select(*(column for column in points.c if column.name != "baselines")).where(
    points.c.revision > sa.bindparam("after")
)


def get(connection: sa.Connection, identifiers: Sequence[str]) -> dict[str, Row]:
    return {row.id: row for row in connection.execute(_GET, {"points": identifiers}).all()}


def settings(connection: sa.Connection, identifier: str) -> Row | None:
    return connection.execute(_SETTINGS, {"point": identifier}).first()


def of_machine(connection: sa.Connection, machine: str) -> Sequence[str]:
    return connection.scalars(sa.select(points.c.id).filter_by(machine=machine)).all()


def settings_after(connection: sa.Connection, slot: int, limit: int | None) -> Sequence[Row]:
    query = sa.select(points.c.id, points.c.slot, points.c.settings).where(_LIVE)
    return connection.execute(
        query.where(points.c.slot > slot).order_by(points.c.slot).limit(limit)
    ).all()


def all_settings(connection: sa.Connection) -> Sequence[Row]:
    return settings_after(connection, 0, None)


def settings_by_id(connection: sa.Connection, identifiers: Iterable[str | None]) -> dict[str, str]:
    wanted = [name for name in identifiers if name and name.isprintable()]
    query = sa.select(points.c.id, points.c.settings).where(_LIVE, points.c.id.in_(wanted))
    return dict(connection.execute(query).all())


def reserve(connection: sa.Connection, identifiers: list[str]) -> dict[str, int]:
    """Each name's slot; a new name gets the next. The caller holds the lock on the fleet."""
    former = sa.select(points.c.id, points.c.slot).where(points.c.id.in_(identifiers))
    slots = dict(connection.execute(former).all())
    last = connection.scalar(sa.select(sa.func.max(points.c.slot))) or 0
    new = enumerate([name for name in identifiers if name not in slots], start=last + 1)
    if rows := [{"slot": slot, "id": name, "revision": 0} for slot, name in new]:
        connection.execute(points.insert(), rows)
    slots |= {row["id"]: row["slot"] for row in rows}
    return {name: slots[name] for name in identifiers}


def save(connection: sa.Connection, columns_by_id: dict[str, dict[str, Any]]) -> None:
    """Call this last: the counter stays locked until the commit, which keeps revisions in order."""
    revision = counters.advance(connection, "points")
    rows = [{"point": name, "revision": revision, **row} for name, row in columns_by_id.items()]
    connection.execute(_UPDATE, rows)


def changed(connection: sa.Connection, after: int) -> Iterable[Row]:
    return connection.execute(_CHANGED, {"after": after})


def sum_of_revisions(connection: sa.Connection) -> int:
    """A follower that has another sum has missed a change, as when a backup is restored."""
    return int(connection.scalar(sa.select(sa.func.sum(points.c.revision))) or 0)
