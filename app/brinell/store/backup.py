"""Backups: one SQLite file that holds everything, whichever database it came from."""

import shutil
import tempfile
from pathlib import Path

import sqlalchemy as sa

from brinell.errors import BrinellError, ConflictError, InvalidInputError, StorageFullError
from brinell.store.database import Database
from brinell.store.tables import metadata, workers

_TABLES = [table for table in metadata.sorted_tables if table is not workers]


def back_up(database: Database, path: Path) -> int:
    """Write a consistent copy, also of a running service's data; return the number of rows."""
    if path.exists():
        raise ConflictError(f"{path} exists already; choose another name")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".brinell-") as folder:
            copy = _sqlite(Path(folder) / "backup")
            copy.migrate()
            rows = _copy(database, copy)
            copy.close()
            (Path(folder) / "backup").chmod(0o600)
            (Path(folder) / "backup").rename(path)
    except OSError as error:
        raise InvalidInputError(f"cannot write {path}: {error.strerror}") from None
    return rows


def restore(path: Path, database: Database) -> int:
    """Fill an empty database from a backup, wholly or not at all."""
    if not path.is_file():
        raise InvalidInputError(f"there is no file {path}")
    with tempfile.TemporaryDirectory(dir=database.path and database.path.parent) as folder:
        try:  # An older backup is migrated, and the user's file must stay as it is.
            backup = _sqlite(Path(shutil.copyfile(path, Path(folder) / "backup")))
        except OSError as error:
            raise StorageFullError(f"cannot copy {path}: {error.strerror}") from None
        try:
            _check(backup, path)
            backup.migrate()
            return _copy(backup, database)
        finally:
            backup.close()


def _sqlite(path: Path) -> Database:
    return Database(sa.URL.create("sqlite", database=str(path)))


def _check(backup: Database, path: Path) -> None:
    try:
        with backup.read() as connection:
            whole = connection.scalar(sa.text("PRAGMA integrity_check")) == "ok"
        if whole and backup.revision():
            return
    except BrinellError:
        pass
    raise InvalidInputError(f"{path} is not a Brinell backup, or it is damaged")


def _copy(source: Database, target: Database) -> int:
    count = 0
    with source.snapshot() as reader, target.write(everything=True) as writer:
        for table in _TABLES:
            if writer.scalar(sa.select(sa.literal(1)).select_from(table).limit(1)):
                raise ConflictError(
                    f"the database is not empty (it has {table.name}); restore into a new data "
                    "directory or database"
                )
        for table in _TABLES:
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
