"""The training worker. It stays small until there is a training to run.

Each speed is trained under a lease, which is free the moment that its holder dies.
"""

import logging
import os
import sys
import threading
from contextlib import suppress
from functools import partial
from typing import NoReturn

from brinell.errors import BrinellError
from brinell.service.periodic import PeriodicTask
from brinell.service.training.patience import EndedError, RefusedError, patiently
from brinell.settings import Settings
from brinell.store import trainings
from brinell.store.database import Database
from brinell.store.lease import Lease

_POLL_S = 0.1
_NICENESS = 10
"""Beside a busy thread it then gets a tenth of a core."""
_logger = logging.getLogger(__name__)


class Worker:
    def __init__(self, database: Database, threads: int) -> None:
        self._database, self._threads = database, threads
        self._running: dict[str, tuple[threading.Thread, Lease]] = {}

    def poll(self) -> None:
        for name, (thread, lease) in list(self._running.items()):
            if thread.is_alive():
                lease.hold()  # If it has lapsed, a step may run twice, which is harmless.
            else:
                lease.discard()
                del self._running[name]
        with self._database.read() as connection:
            waiting = trainings.open_parts(connection)
        for identifier, parts in waiting.items():
            for part in parts if parts else (None,):
                if len(self._running) >= self._threads:
                    return
                self._try(identifier, part)

    def _try(self, identifier: str, part: int | None) -> None:
        """With no part, publish."""
        name = f"training-{identifier}-{part}"
        if name not in self._running and (lease := Lease(self._database, name)).hold():
            thread = threading.Thread(target=self._run, args=(identifier, part), daemon=True)
            self._running[name] = thread, lease
            thread.start()

    def _run(self, identifier: str, part: int | None) -> None:
        from brinell.service.training import steps

        training = self._database, identifier
        try:
            if part is None:
                patiently(*training, "store the model", partial(steps.finish, *training))
            else:
                patiently(*training, "begin a speed", partial(steps.run_part, *training, part))
            return
        except EndedError:
            return
        except BrinellError as error:
            cause = str(error)
        except Exception as error:
            _logger.exception("training %s failed", identifier)
            cause = f"an internal error ({type(error).__name__}); see the worker's log"
        with suppress(EndedError, RefusedError):
            patiently(*training, "note its failure", partial(steps.fail, *training, cause))


def work(settings: Settings, *, follow_parent: bool = False) -> NoReturn:
    """Run trainings until stopped. A stop at any moment loses at most the speeds in progress."""
    if follow_parent:
        threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(AttributeError, OSError):  # Diagnosis goes first.
        os.nice(_NICENESS)
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    worker = Worker(Database.open(settings), settings.cores())
    _logger.info("waiting for trainings")
    with suppress(KeyboardInterrupt):
        PeriodicTask("looking for trainings", _POLL_S, worker.poll).run()
    os._exit(0)


def _exit_with_parent() -> None:
    """The server holds the other end of standard input, which closes however it dies."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
