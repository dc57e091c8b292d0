"""Counters by which replicas notice a change.

A value is at least the time in milliseconds, so that none is given again after a restore.
"""

import time

import sqlalchemy as sa

from brinell.store.tables import counters

_NAMED = counters.c.name == sa.bindparam("counter")
_NOW = sa.bindparam("now", type_=sa.BigInteger)
_NEXT = (
    counters.update()
    .where(_NAMED)
    .values(value=sa.case((counters.c.value < _NOW, _NOW), else_=counters.c.value + 1))
    .returning(counters.c.value)
)
_CURRENT = sa.select(counters.c.value).where(_NAMED)


def advance(connection: sa.Connection, name: str) -> int:
    """The counter stays locked until the commit, which keeps its values in order."""
    now = time.time_ns() // 10**6
    value = connection.scalar(_NEXT, {"counter": name, "now": now})
    if value is None:
        connection.execute(counters.insert().values(name=name, value=(value := now)))
    return value


def current(connection: sa.Connection, name: str) -> int:
    return connection.scalar(_CURRENT, {"counter": name}) or 0
