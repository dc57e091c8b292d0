"""Trainings and their parts, one for each speed, which are the workers' queue and checkpoints."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from brinell.store.tables import Row, now, trainings
from brinell.store.tables import training_parts as parts

UNFINISHED = ("queued", "running")
_UNFINISHED = trainings.c.status.in_(UNFINISHED)
_PROGRESS = (
    sa.select(sa.func.avg(parts.c.progress))
    .where(parts.c.training_id == trainings.c.id)
    .scalar_subquery()
    .label("progress")
)


def add(connection: sa.Connection, part_count: int, **values: Any) -> None:
    connection.execute(trainings.insert().values(status="queued", **values))
    rows = [{"training_id": values["id"], "part": n, "progress": 0} for n in range(part_count)]
    connection.execute(parts.insert(), rows)


def get(connection: sa.Connection, identifier: str) -> Row | None:
    query = sa.select(trainings, _PROGRESS).where(trainings.c.id == identifier)
    return connection.execute(query).first()


def latest(connection: sa.Connection, limit: int) -> Sequence[Row]:
    query = sa.select(trainings, _PROGRESS).order_by(trainings.c.created_at.desc()).limit(limit)
    return connection.execute(query).all()


def unfinished(connection: sa.Connection) -> Sequence[Row]:
    query = sa.select(trainings.c.id, trainings.c.dataset, trainings.c.model).where(_UNFINISHED)
    return connection.execute(query.order_by(trainings.c.created_at)).all()


def set_status(connection: sa.Connection, identifier: str, status: str, **values: Any) -> bool:
    """Move an unfinished training on; a finished one never changes."""
    if status not in UNFINISHED:
        values["finished_at"] = now()
    query = trainings.update().where(trainings.c.id == identifier, _UNFINISHED)
    return connection.execute(query.values(status=status, **values)).rowcount > 0


def drop_part_files(connection: sa.Connection, identifier: str) -> None:
    connection.execute(parts.update().filter_by(training_id=identifier).values(file=None))


def update_part(connection: sa.Connection, identifier: str, part: int, **values: Any) -> None:
    query = parts.update().filter_by(training_id=identifier, part=part)
    connection.execute(query.where(parts.c.progress <= values["progress"]).values(**values))


def part_file(connection: sa.Connection, identifier: str, part: int) -> bytes | None:
    return connection.scalar(sa.select(parts.c.file).filter_by(training_id=identifier, part=part))


def open_parts(connection: sa.Connection) -> dict[str, list[int]]:
    """Each unfinished training, oldest first, with the parts that are not done.

    One that is done is left out while an older one of its model is not, so they publish in order.
    """
    is_open = (parts.c.training_id == trainings.c.id) & parts.c.file.is_(None)
    query = sa.select(trainings.c.id, trainings.c.model, parts.c.part).outerjoin(parts, is_open)
    query = query.where(_UNFINISHED).order_by(trainings.c.created_at, parts.c.part)
    found: dict[str, list[int]] = {}
    oldest: dict[str, str] = {}
    for identifier, model, part in connection.execute(query):
        if oldest.setdefault(model, identifier) == identifier or part is not None:
            found.setdefault(identifier, []).extend([] if part is None else [part])
    return found


def begin_part(connection: sa.Connection, identifier: str, part: int) -> int | None:
    """Count an attempt, unless the part is done or its training has ended."""
    if not set_status(connection, identifier, "running"):
        return None
    query = (
        parts.update().filter_by(training_id=identifier, part=part).where(parts.c.file.is_(None))
    )
    return connection.scalar(
        query.values(attempts=parts.c.attempts + 1).returning(parts.c.attempts)
    )
