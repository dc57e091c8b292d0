"""Access keys, of which only a digest is stored."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from brinell.store.tables import Row, keys, now

_ALL = keys.select().order_by(keys.c.created_at)


def add(connection: sa.Connection, **values: Any) -> None:
    connection.execute(keys.insert().values(**values))


def every(connection: sa.Connection) -> Sequence[Row]:
    return connection.execute(_ALL).all()


def revoke(connection: sa.Connection, identifier: str) -> bool:
    revoked_at = sa.func.coalesce(keys.c.revoked_at, sa.literal(now(), keys.c.revoked_at.type))
    query = keys.update().filter_by(id=identifier).values(revoked_at=revoked_at)
    return connection.execute(query).rowcount > 0
