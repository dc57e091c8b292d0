"""Requesting, following and cancelling trainings.

A request is only a row in the database. Workers find it there, so it is durable once answered.
"""

import uuid
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from brinell.detectors.fingerprint.plan import Outline, Plan, TrainingOptions, plan_training
from brinell.errors import ConflictError, InvalidInputError, NotFoundError, UnavailableError, quote
from brinell.mechanics.bearings import resolve
from brinell.schema import Name, Schema
from brinell.service.models import versions
from brinell.service.training import datasets
from brinell.store import bearings, trainings
from brinell.store.database import Database
from brinell.store.tables import Row

MAX_UNFINISHED = 100
_LISTED = 100


class TrainingSpec(TrainingOptions):
    model: Name
    activate: bool = False
    """Serve the new version at once. A model's first version is active in any case."""

    def options(self) -> TrainingOptions:
        return TrainingOptions(**self.model_dump(include=set(TrainingOptions.model_fields)))


class TrainingRequest(TrainingSpec):
    dataset: Name


class Training(Schema):
    id: str
    model: str
    dataset: str
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: float
    """From 0 to 1."""
    version: int | None
    report: versions.Report | None
    error: str | None
    created_at: datetime
    finished_at: datetime | None


def _view(row: Row, **changes: Any) -> Training:
    fields = {name: getattr(row, name) for name in Training.model_fields}
    fields["progress"] = 1.0 if row.status == "succeeded" else min(row.progress, 0.99)
    return Training(**(fields | changes))


def row_of(connection: sa.Connection, identifier: str) -> Row:
    if (row := trainings.get(connection, identifier)) is None:
        raise NotFoundError(f"there is no training {quote(identifier)}")
    return row


def plan_for(connection: sa.Connection, spec: TrainingSpec, outlines: Sequence[Outline]) -> Plan:
    base = versions.base_of_retune(connection, spec.model)
    plan = plan_training(outlines, spec.options(), base.model if base else None)
    try:
        if plan.bearing:
            resolve(plan.bearing, bearings.load(connection))
    except InvalidInputError:
        if spec.bearing:
            raise
        return plan.replace(bearing=None)  # The recordings' is then only a note.
    return plan


def request(database: Database, asked: TrainingRequest) -> Training:
    identifier = uuid.uuid4().hex
    with database.write(datasets.subject(asked.dataset)) as connection:
        if len(trainings.unfinished(connection)) >= MAX_UNFINISHED:
            raise UnavailableError(f"{MAX_UNFINISHED} trainings are waiting already")
        stored = datasets.recordings_in(connection, asked.dataset)
        datasets.check_consistent(connection, asked.dataset)
        outlines = [Outline(*(getattr(each, name) for name in Outline._fields)) for each in stored]
        plan = plan_for(connection, asked, outlines)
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
        return _view(row_of(connection, identifier))


def get(database: Database, identifier: str) -> Training:
    with database.read() as connection:
        return _view(row_of(connection, identifier))


def latest(database: Database) -> list[Training]:
    """The newest trainings, without their reports."""
    with database.read() as connection:
        return [_view(row, report=None) for row in trainings.latest(connection, _LISTED)]


def cancel(database: Database, identifier: str) -> Training:
    with database.write(identifier) as connection:
        trainings.set_status(connection, identifier, "cancelled")
        trainings.drop_part_files(connection, identifier)
        row = row_of(connection, identifier)
    if row.status != "cancelled":
        raise ConflictError(f"the training has {row.status} already")
    return _view(row)
