"""A lock that one process holds for as long as it lives, for a task that must run only once."""

import sqlite3
from contextlib import suppress

import sqlalchemy as sa

from brinell.private import make_database_private
from brinell.store.database import Database, lock_id

_LAPSE = sa.text(  # PostgreSQL has this from 14 on.
    "SELECT set_config(name, :after, false) FROM pg_settings WHERE name = 'idle_session_timeout'"
)


class Lease:
    """The database or the operating system frees it when its holder dies, however that happens."""

    def __init__(self, database: Database, name: str, lapses_after_s: int = 15) -> None:
        """PostgreSQL also frees it once its holder is silent for so long, as with a cut cable."""
        self._database, self._name, self._lapses_after_s = database, name, lapses_after_s
        self._file = database.path and database.path.with_suffix(f".{name}.lock")
        self._connection: sa.Connection | sqlite3.Connection | None = None

    def hold(self) -> bool:
        """Take the lease if it is free, and say whether this process has it now."""
        try:
            if self._connection is None:
                return self._take()
            if isinstance(self._connection, sa.Connection):
                self._connection.exec_driver_sql("SELECT 1")
        except sa.exc.SQLAlchemyError, sqlite3.Error, OSError:
            self.release()
        return self._connection is not None

    def _take(self) -> bool:
        if self._file:
            lock = make_database_private(self._file)
            self._connection = sqlite3.connect(lock, timeout=0, check_same_thread=False)
            self._connection.execute("PRAGMA journal_mode = OFF")  # or it needs room on the disk
            self._connection.execute("BEGIN EXCLUSIVE")
            return True
        connection = self._database.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        self._connection = connection
        if not connection.scalar(sa.select(sa.func.pg_try_advisory_lock(lock_id(self._name)))):
            self._connection = None
            connection.close()
            return False
        connection.detach()  # It is held for long, and must never go back into the pool.
        connection.execute(_LAPSE, {"after": f"{self._lapses_after_s}s"})
        return True

    def release(self) -> None:
        connection, self._connection = self._connection, None
        with suppress(sa.exc.SQLAlchemyError, sqlite3.Error):
            if connection:
                connection.close()

    def discard(self) -> None:
        """Release a lease that will hardly be needed again."""
        self.release()
        if self._file:
            self._file.unlink(missing_ok=True)
