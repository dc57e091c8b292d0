"""Model versions, and which of them is active."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from brinell.store.tables import Row, models
from brinell.store.tables import model_versions as versions


def active_versions(connection: sa.Connection) -> dict[str, int]:
    query = sa.select(models.c.name, models.c.active_version)
    return {name: version for name, version in connection.execute(query) if version}


def active_dates(connection: sa.Connection) -> dict[str, datetime]:
    """When each stored active version was made. After a restore, a number may mean another."""
    is_active = (models.c.name == versions.c.name) & (models.c.active_version == versions.c.version)
    query = sa.select(versions.c.name, versions.c.created_at).join(models, is_active)
    return dict(connection.execute(query).all())


def descriptions(connection: sa.Connection, name: str | None = None) -> Sequence[Row]:
    query = sa.select(*(c for c in versions.c if c.name != "file")).order_by(versions.c.version)
    return connection.execute(query.where(versions.c.name == name) if name else query).all()


def file(connection: sa.Connection, name: str, version: int) -> bytes | None:
    return connection.scalar(sa.select(versions.c.file).filter_by(name=name, version=version))


def add_version(connection: sa.Connection, name: str, first: int, **values: Any) -> int:
    """Store a version under the next number, which is at least ``first``."""
    last = connection.scalar(sa.select(models.c.last_version).filter_by(name=name))
    version = max(first, (last or 0) + 1)
    if last is None:
        connection.execute(models.insert().values(name=name, last_version=version))
    else:
        connection.execute(models.update().filter_by(name=name).values(last_version=version))
    connection.execute(versions.insert().values(name=name, version=version, **values))
    return version


def set_active(connection: sa.Connection, name: str, version: int | None) -> None:
    update = models.update().filter_by(name=name)
    connection.execute(update.values(active_version=version, settled_version=models.c.last_version))


def waiting_retune(connection: sa.Connection, name: str, based_on: int | None = None) -> int | None:
    """The newest retune of one speed that was made since the last activation."""
    settled = sa.select(models.c.settled_version).filter_by(name=name).scalar_subquery()
    query = sa.select(sa.func.max(versions.c.version)).where(
        versions.c.name == name, versions.c.based_on.is_not(None), versions.c.version > settled
    )
    return connection.scalar(query.where(versions.c.based_on == based_on) if based_on else query)


def delete(connection: sa.Connection, name: str, version: int | None = None) -> int:
    query = versions.delete().filter_by(name=name)
    return connection.execute(query.filter_by(version=version) if version else query).rowcount
