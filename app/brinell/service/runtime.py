"""A running service: its parts, and the thread that keeps them in step with the database."""

import logging
import threading
from collections.abc import Callable

from brinell.errors import BrinellError, InvalidInputError
from brinell.service.diagnosing import warm_up
from brinell.service.fleet import Fleet
from brinell.service.history import sweep
from brinell.service.keys import Keyring, create_first_key
from brinell.service.points import Points
from brinell.service.pool import Pool
from brinell.service.shelf import StoredShelf
from brinell.service.supervisor import Supervisor
from brinell.settings import Settings, is_loopback
from brinell.store.database import Database

FOLLOW_EVERY_S = 0.25
_logger = logging.getLogger(__name__)


class Repeater(threading.Thread):
    """Runs a chore again and again, and logs a failure once, not at each turn."""

    def __init__(self, name: str, every_s: float, chore: Callable[[], object]) -> None:
        super().__init__(name=name, daemon=True)
        self._every_s, self._chore = every_s, chore
        self._stopping = threading.Event()
        self.failure: str | None = None

    def run(self) -> None:
        while not self._stopping.wait(self._every_s):
            try:
                self._chore()
            except Exception as error:
                expected = isinstance(error, BrinellError)
                if self.failure is None:
                    _logger.warning("%s: %s", self.name, error, exc_info=not expected)
                self.failure = str(error) if expected else "an internal error; see the log"
            else:
                if self.failure:
                    _logger.info("%s: recovered", self.name)
                self.failure = None

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join()


class Runtime:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database.open(settings)
        key_file = settings.sqlite_path.with_name("admin.key")
        if settings.create_admin_key and create_first_key(self.database, key_file):
            _logger.warning(
                "created an admin key; read it from %s, then delete that file", key_file
            )
        self.keyring = Keyring(self.database)
        if not self.keyring.required and not is_loopback(settings.host):
            raise InvalidInputError(
                f"listening on {settings.host} needs keys; create one first with "
                "'brinell keys create --role admin'"
            )
        self.shelf = StoredShelf(self.database)
        self.points = Points(self.database, self.shelf, settings)
        self.fleet = Fleet(self.database)
        self.pool = Pool(settings.cores(), settings.queue_size)
        self._supervisor = Supervisor(settings)
        self.follower = Repeater("following the database", FOLLOW_EVERY_S, self._follow)
        sweeper = Repeater("retention", 60, lambda: sweep(self.database, settings.trend_days))
        self._chores = [self.follower, sweeper]
        if settings.start_worker:
            self._chores.append(Repeater("the worker", 0.5, self._supervisor.keep_running))

    def start(self) -> None:
        warm_up(self.shelf)
        for chore in self._chores:
            chore.start()

    def _follow(self) -> None:
        self.keyring.refresh()
        self.shelf.refresh()

    def stop(self) -> None:
        for chore in self._chores:
            chore.stop()
        self._supervisor.stop()
        self.pool.close()
        self.database.close()
