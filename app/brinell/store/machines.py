"""Machines' settings. A deleted machine leaves its row empty, and so keeps its slot."""

from collections.abc import Sequence

import sqlalchemy as sa

from brinell.store import counters
from brinell.store.tables import Row, machines


def revision(connection: sa.Connection) -> int:
    return counters.current(connection, machines.name)


def get(connection: sa.Connection, identifier: str) -> str | None:
    return connection.scalar(sa.select(machines.c.settings).filter_by(id=identifier))


def every(connection: sa.Connection) -> Sequence[Row]:
    query = machines.select().where(machines.c.settings.is_not(None))
    return connection.execute(query.order_by(machines.c.id)).all()


def save(connection: sa.Connection, identifier: str, settings: str | None) -> int:
    """Return its slot. The caller is the only writer."""
    update = machines.update().filter_by(id=identifier).values(settings=settings)
    if (slot := connection.scalar(update.returning(machines.c.slot))) is None:
        slot = (connection.scalar(sa.select(sa.func.max(machines.c.slot))) or 0) + 1
        connection.execute(
            machines.insert(), {"slot": slot, "id": identifier, "settings": settings}
        )
    counters.advance(connection, machines.name)
    return slot
