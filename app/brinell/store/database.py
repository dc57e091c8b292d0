"""Opening SQLite or PostgreSQL, and transactions that mean the same on both."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from brinell.errors import InvalidInputError, StorageFullError, UnavailableError, quote
from brinell.private import make_database_private
from brinell.settings import Settings
from brinell.store.tables import REVISION, metadata, scratch
from brinell.urls import Address

_VERSION = sa.Table(
    "alembic_version", sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True)
)
_LONGEST_WAIT_S = 10
_LEAST_ROOM_BYTES = 2**18
_POSTGRES_OPTIONS = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 5}
_POSTGRES_PATIENCE = [
    f"set_config('lock_timeout', '{_LONGEST_WAIT_S}s', true)",
    # A replica that freezes within a transaction must not keep its locks.
    f"set_config('idle_in_transaction_session_timeout', '{3 * _LONGEST_WAIT_S}s', true)",
]


def url_of(settings: Settings) -> sa.URL:
    if settings.database_url is None:
        return sa.URL.create("sqlite", database=str(settings.sqlite_path))
    text = settings.database_url.get_secret_value()
    try:
        if text.startswith("sqlite:"):
            url = sa.make_url(text)
        else:
            address = Address.parse(text, "database_url")
            url = sa.make_url(address.url).set(username=address.user, password=address.password)
    except InvalidInputError:
        raise
    except sa.exc.ArgumentError, ValueError:
        url = sa.URL.create("invalid")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(database=str(Path(str(url.database)).absolute()))
    raise InvalidInputError(
        "database_url must be postgresql://user:password@host/name or sqlite:///path"
    )


class Database:
    def __init__(self, url: sa.URL, *, shared: bool = True) -> None:
        """An SQLite file that is not ``shared`` has no write-ahead log, and is whole by itself."""
        self.url = url
        self.path = Path(url.database or "") if url.drivername == "sqlite" else None
        self.engine = sa.create_engine(
            url,
            hide_parameters=True,
            pool_pre_ping=not self.path,
            pool_timeout=10,
            max_overflow=20,
            # A writer must see what was committed while it waited for its lock.
            isolation_level=None if self.path else "READ COMMITTED",
            connect_args={"timeout": 30} if self.path else _POSTGRES_OPTIONS,
        )
        # SQLite makes a second writer sleep and retry; a lock hands over at once.
        self._writer = threading.Lock()
        self.lacks_bytes = 0
        """After the disk has refused a write: how much must fit before it counts as usable."""
        if self.path:
            sa.event.listen(self.engine, "connect", partial(_prepare_sqlite, shared))

    @classmethod
    def open(cls, settings: Settings) -> Database:
        """Connect, and create or migrate the tables."""
        database = cls(url_of(settings))
        if database.path:
            try:
                make_database_private(database.path)
            except OSError as error:
                raise UnavailableError(
                    f"cannot create {database.path}: {error.strerror}; set data_dir (--data-dir)"
                ) from None
        database.migrate()
        return database

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self._explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """A reading of many tables as they stood at one moment."""
        with self.read() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(
        self, *subjects: str, everything: bool = False, size: int = 0
    ) -> Iterator[sa.Connection]:
        """A transaction that is durable once it ends.

        Writers of one subject take turns, and a writer of ``everything`` is the only one.
        ``size`` is about how many bytes it stores, where that may be many.
        """
        with self._turn(), self._explained(size), self.engine.begin() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                locks = [f"pg_advisory_xact_lock{'' if everything else '_shared'}({lock_id('')})"]
                locks += [f"pg_advisory_xact_lock({lock_id(each)})" for each in sorted(subjects)]
                limits = [] if everything else _POSTGRES_PATIENCE
                connection.exec_driver_sql(f"SELECT {', '.join([*limits, *locks])}")
            yield connection

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if self.path and not self._writer.acquire(timeout=_LONGEST_WAIT_S):
            raise UnavailableError("the database is busy with a long change; try again shortly")
        try:
            yield
        finally:
            if self.path:
                self._writer.release()

    @contextmanager
    def _explained(self, size: int = 0) -> Iterator[None]:
        try:
            yield
        except sa.exc.IntegrityError, sa.exc.DataError:
            raise
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            origin = getattr(error, "orig", None) or error
            cause = str(origin).partition("\n")[0][:200]
            code = getattr(origin, "sqlite_errorname", None) or getattr(origin, "sqlstate", None)
            if code in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "53100"):
                self.lacks_bytes = max(self.lacks_bytes, size, _LEAST_ROOM_BYTES)
                raise StorageFullError(
                    f"the database's disk is full, and nothing was stored ({cause})"
                ) from None
            raise UnavailableError(f"the database cannot be reached or used: {cause}") from None

    def try_room(self) -> None:
        """Only a write shows that a full disk has room again, and an unready service gets none."""
        if self.lacks_bytes:
            with self.write() as connection:  # Random, or PostgreSQL would compress it.
                connection.execute(scratch.insert(), {"filler": os.urandom(self.lacks_bytes)})
            with self.write() as connection:
                connection.execute(scratch.delete())
            self.lacks_bytes = 0

    def revision(self) -> str | None:
        """The format, or None where there are no tables yet. A newer release's is refused."""
        with self.read() as connection:
            if not sa.inspect(connection).has_table(_VERSION.name):
                return None
            found = connection.scalar(_VERSION.select())
        if found and found > REVISION:
            raise InvalidInputError(
                f"the database has format {quote(found)}, from a newer release; this one "
                f"reads up to {REVISION}"
            )
        return found

    def migrate(self, target: str = REVISION) -> None:
        if self.revision() == target:
            return
        if target == REVISION and self._create():
            return
        from alembic import command, config  # Slow to import, and seldom needed.

        options = config.Config()
        folder = Path(__file__).with_name("migrations")
        options.set_main_option("script_location", str(folder).replace("%", "%%"))
        with self.write(everything=True) as connection:
            options.attributes["connection"] = connection
            command.upgrade(options, target)

    def _create(self) -> bool:
        """Give an empty database the current tables, which is quicker than migrating to them."""
        with self.write(everything=True) as connection:
            if sa.inspect(connection).has_table(_VERSION.name):
                return False
            metadata.create_all(connection, checkfirst=False)
            _VERSION.create(connection)
            connection.execute(_VERSION.insert().values(version_num=REVISION))
            return True

    def close(self) -> None:
        self.engine.dispose()


def lock_id(subject: str) -> int:
    return int.from_bytes(hashlib.sha256(f"brinell {subject}".encode()).digest()[:8], signed=True)


def _prepare_sqlite(shared: bool, connection: Any, _record: Any) -> None:
    connection.isolation_level = None  # transactions are begun explicitly
    for pragma in (
        f"journal_mode = {'WAL' if shared else 'DELETE'}",
        "synchronous = FULL",
        "foreign_keys = ON",
        "journal_size_limit = 33554432",
    ):
        connection.execute(f"PRAGMA {pragma}")
