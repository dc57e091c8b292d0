"""Backups: one SQLite file that holds everything, whichever database it came from."""

import errno
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from brinell.errors import ConflictError, InvalidInputError, StorageFullError, UnavailableError
from brinell.settings import Settings
from brinell.store.database import Database, url_of
from brinell.store.tables import REVISION, metadata, scratch

_TABLES = [table for table in metadata.sorted_tables if table is not scratch]


def open_source(settings: Settings) -> Database:
    """Open a database to back it up: in the format that it has, and even on a full disk."""
    database = Database(url_of(settings))
    try:
        revision = database.revision()
    except StorageFullError:
        if not database.path:
            raise
        # SQLite has no room for the file that its users share, which one alone does not need.
        database, alone = Database(database.url), "PRAGMA locking_mode = EXCLUSIVE"
        sa.event.listen(database.engine, "connect", lambda new, _: new.execute(alone), insert=True)
        revision = database.revision()
    if revision is None:
        database.migrate()
    return database


def back_up(database: Database, path: Path) -> int:
    """Write a consistent copy, also of a running service's data; return the number of rows.

    The file gets its name only once it has been read back whole.
    """
    if path.exists():
        raise ConflictError(f"{path} exists already; choose another name")
    with _draft(path.parent, f"{path} was not written") as draft:
        with closing(_sqlite(draft)) as copy:
            copy.migrate(database.revision() or REVISION)
            tables = _tables_of(copy)
            rows = _copy(database, copy, tables)
        with closing(_sqlite(draft)) as copy:
            if _rows_if_whole(copy, tables) != rows:
                raise UnavailableError(f"{path} did not read back whole; check its disk")
        draft.rename(path)
    return rows


def restore(path: Path, database: Database) -> int:
    """Fill an empty database from a backup, wholly or not at all."""
    if not path.is_file():
        raise InvalidInputError(f"there is no file {path}")
    folder = database.path.parent if database.path else Path(tempfile.gettempdir())
    with _draft(folder, f"nothing was restored from {path}") as draft:
        shutil.copyfile(path, draft)  # An older one is migrated, and the user's must stay as it is.
        with closing(_sqlite(draft)) as backup:
            if _rows_if_whole(backup) is None:
                raise InvalidInputError(f"{path} is not a Brinell backup, or it is damaged")
            backup.migrate()
            return _copy(backup, database, _TABLES)


@contextmanager
def _draft(folder: Path, loss: str) -> Iterator[Path]:
    """A private file that is gone afterwards. An error meanwhile is told with that ``loss``."""
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=".brinell-") as own:
            draft = Path(own) / "backup"
            draft.touch(mode=0o600)
            yield draft
    except StorageFullError:
        raise StorageFullError(f"the disk is full, and {loss}") from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise StorageFullError(f"the disk is full at {folder}, and {loss}") from None
        raise InvalidInputError(f"{loss}: {error.strerror}") from None


def _sqlite(path: Path) -> Database:
    return Database(sa.URL.create("sqlite", database=str(path)), shared=False)


def _rows_if_whole(backup: Database, tables: Sequence[sa.Table] = ()) -> int | None:
    with suppress(UnavailableError), backup.read() as connection:
        if connection.scalar(sa.text("PRAGMA integrity_check")) == "ok" and backup.revision():
            counts = (sa.select(sa.func.count()).select_from(table) for table in tables)
            return sum(connection.scalar(count) or 0 for count in counts)
    return None


def _tables_of(database: Database) -> Sequence[sa.Table]:
    if database.revision() == REVISION:
        return _TABLES
    found = sa.MetaData()

    @sa.event.listens_for(found, "column_reflect")
    def for_any_database(_inspector: object, _table: object, column: dict[str, Any]) -> None:
        column["type"] = column["type"].as_generic()

    found.reflect(
        database.engine, only=lambda name, _: name not in ("alembic_version", scratch.name)
    )
    return found.sorted_tables


def _copy(source: Database, target: Database, tables: Sequence[sa.Table]) -> int:
    count = 0
    with source.snapshot() as reader, target.write(everything=True) as writer:
        for table in tables:
            if writer.scalar(sa.select(sa.literal(1)).select_from(table).limit(1)):
                raise ConflictError(
                    f"the database is not empty (it has {table.name}); restore into a new data "
                    "directory or database"
                )
        for table in tables:
            large = any(isinstance(column.type, sa.LargeBinary) for column in table.c)
            rows = reader.execute(
                table.select(), execution_options={"yield_per": 4 if large else 999}
            )
            for batch in rows.mappings().partitions():
                writer.execute(table.insert(), [dict(row) for row in batch])
                count += len(batch)
            if not target.path and (serial := table.autoincrement_column) is not None:
                sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
                writer.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
    return count
