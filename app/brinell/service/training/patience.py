"""Waiting out a database that is away or full, so that no work is lost to it."""

import logging
import time
from collections.abc import Callable

from brinell.errors import BrinellError, StorageFullError, UnavailableError
from brinell.store import trainings
from brinell.store.database import Database

_PAUSE_S = 0.5
_MOST_REFUSALS = 20
_logger = logging.getLogger(__name__)


class EndedError(Exception):
    """The training was cancelled, or another of its speeds failed."""


class RefusedError(BrinellError):
    """The database works, but will not do this step: a row is damaged, or a right is missing."""


def patiently[Result](
    database: Database, identifier: str, aim: str, step: Callable[[], Result]
) -> Result:
    """Repeat a step of a training for as long as waiting may help.

    An error's code does not tell that: a read-only database may be in the midst of a failover. So
    the step is given up only if it fails again and again while the training's own row can be
    written, which is also just when the failure can be recorded.
    """
    cause, refusals = "", 0
    while True:
        try:
            result = step()
        except (UnavailableError, StorageFullError) as error:
            if not cause:
                _logger.warning("a training is waiting to %s: %s", aim, error)
            cause = str(error)
            is_refusal = _is_writable(database, identifier) and isinstance(error, UnavailableError)
            refusals = refusals + 1 if is_refusal else 0
            if refusals == _MOST_REFUSALS:
                raise RefusedError(f"it could not {aim}: {cause}") from None
            time.sleep(_PAUSE_S)
        else:
            if cause:
                _logger.info("a training goes on")
            return result


def _is_writable(database: Database, identifier: str) -> bool:
    try:
        with database.write(identifier) as connection:
            if not trainings.set_status(connection, identifier, "running"):
                raise EndedError
    except UnavailableError, StorageFullError:
        return False
    return True
