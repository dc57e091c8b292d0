"""A point's trends, events and stored captures."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from brinell.store.tables import Row, captures, events, points, trends

_SWEEP_ROWS = 5000
_SLOT = sa.bindparam("point", type_=sa.Integer)
_HAS_TREND = sa.select(trends.c.serial).filter_by(
    slot=_SLOT, measured_at=sa.bindparam("at"), digest=sa.bindparam("of")
)
_ADD_TREND, _ADD_CAPTURE = trends.insert(), captures.insert()
_DROP_TREND, _DROP_CAPTURE = (
    table.delete().filter_by(slot=_SLOT, serial=sa.bindparam("number"))
    for table in (trends, captures)
)
_STORED = (
    sa.select(
        captures.c.slot,
        captures.c.serial,
        captures.c.measured_at,
        captures.c.changed_state,
        sa.func.length(captures.c.samples).label("size"),
    )
    .where(captures.c.slot.in_(sa.bindparam("points", expanding=True)))
    .order_by(captures.c.slot.desc(), captures.c.serial.desc())
)


def has_measurement(connection: sa.Connection, slot: int, at: datetime | None, digest: str) -> bool:
    """With no time, at any."""
    if at is None:
        return (
            connection.scalar(
                sa.select(trends.c.serial).filter_by(slot=slot, digest=digest).limit(1)
            )
            is not None
        )
    return connection.scalar(_HAS_TREND, {"point": slot, "at": at, "of": digest}) is not None


def add_trends(connection: sa.Connection, rows: Sequence[dict[str, Any]]) -> None:
    connection.execute(_ADD_TREND, rows)


def trend_times(connection: sa.Connection, slot: int) -> Sequence[Row]:
    query = sa.select(trends.c.serial, trends.c.measured_at).filter_by(slot=slot)
    return connection.execute(query.order_by(trends.c.measured_at, trends.c.serial)).all()


def drop_trends(connection: sa.Connection, slot: int, serials: Sequence[int]) -> None:
    if serials:
        connection.execute(_DROP_TREND, [{"point": slot, "number": each} for each in serials])


def trend(
    connection: sa.Connection,
    slot: int,
    since: datetime | None,
    before: datetime | None,
    limit: int,
) -> Sequence[Row]:
    """The newest rows, oldest first."""
    query = sa.select(trends.c.measured_at, trends.c.tags).filter_by(slot=slot)
    query = query.where(trends.c.measured_at >= since) if since else query
    query = query.where(trends.c.measured_at < before) if before else query
    newest_first = query.order_by(trends.c.measured_at.desc(), trends.c.serial.desc())
    return connection.execute(newest_first.limit(limit)).all()[::-1]


def sweep_trends(connection: sa.Connection, before: datetime) -> bool:
    """Delete one batch of rows that arrived before a time; return whether more may be left."""
    key = (trends.c.slot, trends.c.serial)
    old = sa.select(*key).where(trends.c.received_at < before).limit(_SWEEP_ROWS)
    return connection.execute(trends.delete().where(sa.tuple_(*key).in_(old))).rowcount > 0


def add_captures(connection: sa.Connection, rows: Sequence[dict[str, Any]]) -> None:
    connection.execute(_ADD_CAPTURE, rows)


def drop_captures(connection: sa.Connection, rows: Sequence[Row]) -> None:
    if rows:
        connection.execute(_DROP_CAPTURE, [{"point": r.slot, "number": r.serial} for r in rows])


def stored_captures(connection: sa.Connection, slots: Sequence[int]) -> dict[int, list[Row]]:
    """Each point's, newest first, with the size of their samples."""
    found: dict[int, list[Row]] = {slot: [] for slot in slots}
    for row in connection.execute(_STORED, {"points": slots}).all():
        found[row.slot].append(row)
    return found


def capture(connection: sa.Connection, slot: int, serial: int) -> Row | None:
    return connection.execute(captures.select().filter_by(slot=slot, serial=serial)).first()


def add_event(connection: sa.Connection, keep: int, **row: Any) -> None:
    connection.execute(events.insert(), row)
    own = sa.select(events.c.id).filter_by(slot=row["slot"]).order_by(events.c.id.desc())
    if (newest_dropped := connection.scalar(own.offset(keep).limit(1))) is not None:
        connection.execute(
            events.delete().filter_by(slot=row["slot"]).where(events.c.id <= newest_dropped)
        )


def _events() -> sa.Select[*tuple[Any, ...]]:
    """With the point's name, and with the capture only while that is stored."""
    own = (column for column in events.c if column.name not in ("slot", "capture", "notice"))
    behind = (captures.c.slot == events.c.slot) & (captures.c.serial == events.c.capture)
    return sa.select(
        *own, points.c.id.label("point"), captures.c.serial.label("capture")
    ).select_from(events.join(points, points.c.slot == events.c.slot).outerjoin(captures, behind))


def events_of(
    connection: sa.Connection, slot: int, before: int | None, limit: int | None
) -> Sequence[Row]:
    query = _events().where(events.c.slot == slot)
    query = query.where(events.c.id < before) if before else query
    return connection.execute(query.order_by(events.c.id.desc()).limit(limit)).all()


def events_after(connection: sa.Connection, after: int, limit: int) -> Sequence[Row]:
    query = _events().where(events.c.id > after)
    return connection.execute(query.order_by(events.c.id).limit(limit)).all()


def erase(connection: sa.Connection, slot: int) -> None:
    for table in (trends, captures, events):
        connection.execute(table.delete().filter_by(slot=slot))
