"""Trainings as durable DBOS workflows. No other module knows DBOS."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from dbos import DBOS, DBOSPortableJSONSerializer, SetWorkflowID

from brinell.errors import BrinellError, UnavailableError
from brinell.private import make_database_private
from brinell.service.training import steps
from brinell.store.database import Database

Result = TypeVar("Result")

# Pinned, or an upgrade would strand running jobs. Raise it only when the steps below change.
_APPLICATION_VERSION = "1"
_SPEEDS = "speeds"
_ENDED = ("SUCCESS", "ERROR", "CANCELLED")
_POLL_S = 0.1
_logger = logging.getLogger(__name__)


class Jobs:
    """One process's part in running trainings. Creating it starts DBOS."""

    def __init__(self, database: Database, worker: str, threads: int) -> None:
        self._database = database
        url = database.url
        if database.path:  # DBOS polls, and should not queue behind the service's writes.
            jobs = make_database_private(database.path.with_suffix(".jobs.sqlite"))
            url = url.set(database=str(jobs))
        DBOS.destroy(destroy_registry=True)  # what an earlier, failed start has left
        DBOS(
            config={
                "name": "brinell",
                "system_database_url": url.render_as_string(hide_password=False),
                "application_version": _APPLICATION_VERSION,
                "executor_id": worker,
                "serializer": DBOSPortableJSONSerializer(),
                "log_level": "ERROR",
                "sys_db_pool_size": 5,
            }
        )

        @DBOS.step(name="count_parts")
        def count_parts(identifier: str) -> int:
            return self._attempt(identifier, lambda: steps.count_parts(database, identifier)) or 0

        @DBOS.step(name="run_part")
        def run_part(identifier: str, part: int) -> None:
            self._attempt(identifier, lambda: steps.run_part(database, identifier, part))

        @DBOS.step(name="finish")
        def finish(identifier: str) -> None:
            self._attempt(identifier, lambda: steps.finish(database, identifier))

        @DBOS.workflow(name="train_speed")
        def train_speed(identifier: str, part: int) -> None:
            run_part(identifier, part)

        @DBOS.workflow(name="train")
        def train(identifier: str) -> None:
            parts = range(count_parts(identifier))
            for task in [DBOS.enqueue_workflow(_SPEEDS, train_speed, identifier, n) for n in parts]:
                task.get_result(polling_interval_sec=_POLL_S)
            finish(identifier)

        self._train = train
        DBOS.launch()
        DBOS.register_queue(_SPEEDS, worker_concurrency=threads, polling_interval_sec=_POLL_S)

    def _attempt(self, identifier: str, step: Callable[[], Result]) -> Result | None:
        """Wait out a database that is away; any other failure ends the training with its cause."""
        while True:
            try:
                return step()
            except UnavailableError as error:
                _logger.warning("training %s is waiting: %s", identifier, error)
                time.sleep(1)
            except BrinellError as error:
                cause = str(error)
                break
            except Exception as error:
                _logger.exception("training %s failed", identifier)
                cause = f"an internal error ({type(error).__name__}); see the worker's log"
                break
        steps.fail(self._database, identifier, cause)
        return None

    def ensure_running(self, identifier: str) -> None:
        """Start an unfinished training's workflow, unless some worker has."""
        workflow = DBOS.get_workflow_status(identifier)
        if workflow is None:
            with SetWorkflowID(identifier):
                DBOS.start_workflow(self._train, identifier)
        elif workflow.status == "MAX_RECOVERY_ATTEMPTS_EXCEEDED":
            steps.fail(self._database, identifier, "its workers kept dying; check their memory")
        elif workflow.status in _ENDED and not steps.is_finished(self._database, identifier):
            # Its result was not stored, as on a full disk or before a restore. Start afresh.
            DBOS.delete_workflow(identifier, delete_children=True)

    def workers_with_jobs(self) -> set[str]:
        pending = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        return {workflow.executor_id for workflow in pending if workflow.executor_id}

    def take_over(self, worker: str) -> None:
        DBOS.recover_workflows([worker])
