"""The events that a person is to be told of, and how far each receiver has been told."""

from collections.abc import Collection, Sequence
from datetime import datetime

import sqlalchemy as sa

from brinell.store.tables import Row, events, receivers

_HAS_NOTICE = events.c.notice.is_not(None)


def last_of_quality(connection: sa.Connection, slot: int, quality: str) -> datetime | None:
    query = sa.select(events.c.at).filter_by(slot=slot, quality=quality).where(_HAS_NOTICE)
    return connection.scalar(query.order_by(events.c.id.desc()).limit(1))


def enrol(connection: sa.Connection, digests: Collection[str]) -> None:
    """A new receiver starts from now, or where one that it replaces was left."""
    known: dict[str, int] = dict(connection.execute(receivers.select()).all())
    newest = connection.scalar(sa.select(sa.func.max(events.c.id))) or 0
    start = min((known[each] for each in known.keys() - digests), default=newest)
    connection.execute(receivers.delete().where(receivers.c.digest.not_in(digests)))
    for digest in set(digests) - known.keys():
        connection.execute(receivers.insert(), {"digest": digest, "told_up_to": start})


def untold(connection: sa.Connection, digest: str, limit: int) -> Sequence[Row] | None:
    """None for a receiver that is not enrolled."""
    after = connection.scalar(sa.select(receivers.c.told_up_to).filter_by(digest=digest))
    if after is None:
        return None
    query = sa.select(events.c.id, events.c.notice).where(_HAS_NOTICE, events.c.id > after)
    return connection.execute(query.order_by(events.c.id).limit(limit)).all()


def mark_told(connection: sa.Connection, digest: str, up_to: int) -> None:
    connection.execute(receivers.update().filter_by(digest=digest).values(told_up_to=up_to))
