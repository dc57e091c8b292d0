"""Trainings: requesting and following them, and the steps that a worker runs.

A request is only a row in the database. Workers find it there, so it is durable once answered.
Every step may run twice and changes nothing the second time.
"""

import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from brinell.errors import ConflictError, NotFoundError, UnavailableError, quote
from brinell.learning.model import Model, SpeedModel
from brinell.learning.model_file import dump_model, load_model
from brinell.learning.plan import Outline, Plan, TrainingOptions, plan_training
from brinell.learning.training import assemble, train_speed
from brinell.recordings.capture import Recording
from brinell.schema import Name, Schema
from brinell.service import datasets, models
from brinell.store import recordings, trainings
from brinell.store.database import Database
from brinell.store.tables import Row

MAX_UNFINISHED = 100
_LISTED = 100
_PROGRESS_EVERY_S = 0.25


class Order(TrainingOptions):
    model: Name
    activate: bool = False
    """Serve the new version at once. A model's first version is active in any case."""

    def options(self) -> TrainingOptions:
        return TrainingOptions(**self.model_dump(include=set(TrainingOptions.model_fields)))


class TrainingRequest(Order):
    dataset: Name


class Training(Schema):
    id: str
    model: str
    dataset: str
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: float
    """From 0 to 1."""
    version: int | None
    report: models.Report | None
    error: str | None
    created_at: datetime
    finished_at: datetime | None


class _StoppedError(Exception):
    """The training was cancelled, or another of its speeds failed."""


def _view(row: Row, **changes: Any) -> Training:
    fields = {name: getattr(row, name) for name in Training.model_fields}
    fields["progress"] = 1.0 if row.status == "succeeded" else min(row.progress, 0.99)
    return Training(**(fields | changes))


def _row(connection: sa.Connection, identifier: str) -> Row:
    if (row := trainings.get(connection, identifier)) is None:
        raise NotFoundError(f"there is no training {quote(identifier)}")
    return row


def request(database: Database, asked: TrainingRequest) -> Training:
    identifier = uuid.uuid4().hex
    with database.write(datasets.subject(asked.dataset)) as connection:
        if len(trainings.unfinished(connection)) >= MAX_UNFINISHED:
            raise UnavailableError(f"{MAX_UNFINISHED} trainings are waiting already")
        stored = datasets.recordings_in(connection, asked.dataset)
        outlines = [Outline(*(getattr(each, name) for name in Outline._fields)) for each in stored]
        active = models.active_model(connection, asked.model)
        plan = plan_training(outlines, asked.options(), active)
        trainings.add(
            connection,
            len(plan.speeds),
            id=identifier,
            model=asked.model,
            dataset=asked.dataset,
            activate=asked.activate,
            plan=plan.model_dump(mode="json"),
            recording_ids=[each.id for each in stored],
        )
        return _view(_row(connection, identifier))


def get(database: Database, identifier: str) -> Training:
    with database.read() as connection:
        return _view(_row(connection, identifier))


def latest(database: Database) -> list[Training]:
    """The newest trainings, without their reports."""
    with database.read() as connection:
        return [_view(row, report=None) for row in trainings.latest(connection, _LISTED)]


def cancel(database: Database, identifier: str) -> Training:
    with database.write(identifier) as connection:
        trainings.set_status(connection, identifier, "cancelled")
        row = _row(connection, identifier)
    if row.status != "cancelled":
        raise ConflictError(f"the training has {row.status} already")
    return _view(row)


def is_finished(database: Database, identifier: str) -> bool:
    return get(database, identifier).finished_at is not None


def count_parts(database: Database, identifier: str) -> int:
    with database.read() as connection:
        return len(_row(connection, identifier).plan["speeds"])


def run_part(database: Database, identifier: str, part: int) -> None:
    """Train one speed, and keep it until the others are done."""
    with database.read() as connection:
        row = _row(connection, identifier)
        if trainings.part_file(connection, identifier, part):
            return
        active = models.active_model(connection, row.model)
    plan, reported_at = Plan.parse(row.plan), 0.0

    def report(progress: float, file: bytes | None = None) -> None:
        nonlocal reported_at
        if file or time.monotonic() - reported_at > _PROGRESS_EVERY_S:
            with database.write(identifier) as connection:
                if not trainings.set_status(connection, identifier, "running"):
                    raise _StoppedError
                values = {"progress": 1.0, "file": file} if file else {"progress": progress * 0.99}
                trainings.update_part(connection, identifier, part, **values)
            reported_at = time.monotonic()

    def load(member: int) -> Recording:
        report(0.0)
        with database.read() as connection:
            return recordings.load(connection, row.recording_ids[member])

    task = plan.speeds[part]
    try:
        speed = train_speed(map(load, task.members), task.rpm, plan, active=active, progress=report)
        report(1.0, dump_model(assemble(plan, [speed])))
    except _StoppedError:
        return


def finish(database: Database, identifier: str) -> None:
    """Publish the new version and close the training, in one transaction."""
    name = get(database, identifier).model
    with database.write(identifier, models.subject(name)) as connection:
        row = _row(connection, identifier)
        if row.status not in trainings.UNFINISHED:
            return
        plan = Plan.parse(row.plan)
        files = [trainings.part_file(connection, identifier, n) for n in range(len(plan.speeds))]
        speeds = [load_model(file or b"").speeds[0] for file in files]
        version, model = _publish(connection, name, plan, speeds, activate=row.activate)
        report = models.Description.of(model).model_dump(mode="json")["report"]
        trainings.set_status(connection, identifier, "succeeded", version=version, report=report)


def fail(database: Database, identifier: str, cause: str) -> None:
    with database.write(identifier) as connection:
        trainings.set_status(connection, identifier, "failed", error=cause)


def _publish(
    connection: sa.Connection,
    name: str,
    plan: Plan,
    speeds: Iterable[SpeedModel],
    *,
    activate: bool,
) -> tuple[int, Model]:
    model = assemble(plan, speeds, models.active_model(connection, name))
    return models.publish(connection, name, model, "trained", activate=activate), model


def train_speeds(
    data: Sequence[Recording],
    plan: Plan,
    *,
    active: Model | None = None,
    threads: int = 1,
    progress: Callable[[float, float], None] = lambda _rpm, _done: None,
) -> list[SpeedModel]:
    """Train a plan's speeds side by side, in this process."""

    def train(part: int) -> SpeedModel:
        task = plan.speeds[part]
        members = (data[member] for member in task.members)
        return train_speed(
            members, task.rpm, plan, active=active, progress=lambda done: progress(task.rpm, done)
        )

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(train, range(len(plan.speeds))))


def train_now(
    database: Database,
    order: Order,
    data: Sequence[Recording],
    *,
    threads: int,
    progress: Callable[[float, float], None],
) -> tuple[int, Model]:
    """What a worker does for a request, at once and on recordings that are at hand."""
    with database.read() as connection:
        active = models.active_model(connection, order.model)
    plan = plan_training([Outline.of(recording) for recording in data], order.options(), active)
    speeds = train_speeds(data, plan, active=active, threads=threads, progress=progress)
    with database.write(models.subject(order.model)) as connection:
        return _publish(connection, order.model, plan, speeds, activate=order.activate)
