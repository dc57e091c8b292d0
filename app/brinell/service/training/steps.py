"""Running a training: in a worker's steps, or at once for the command line.

Every step may run twice, and changes nothing the second time.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import sqlalchemy as sa

from brinell.detectors.fingerprint.model import Model, NamedVersion, SpeedModel
from brinell.detectors.fingerprint.model_file import dump_model, load_model
from brinell.detectors.fingerprint.plan import Outline, Plan
from brinell.detectors.fingerprint.training import assemble, train_speed
from brinell.errors import InvalidInputError, UnavailableError
from brinell.recordings.capture import Recording
from brinell.service.models import versions
from brinell.service.training.patience import EndedError, patiently
from brinell.service.training.requests import TrainingSpec, get, plan_for, row_of
from brinell.store import recordings, trainings
from brinell.store.database import Database

_PROGRESS_EVERY_S = 0.25
_MOST_ATTEMPTS = 20


def run_part(database: Database, identifier: str, part: int) -> None:
    """Train one speed, and keep it until the others are done."""
    with database.write(identifier) as connection:
        row = row_of(connection, identifier)
        attempt = trainings.begin_part(connection, identifier, part)
    if not attempt:
        return
    if attempt > _MOST_ATTEMPTS:
        raise InvalidInputError("its workers kept dying; check their memory")
    plan, reported_at = Plan.parse(row.plan), 0.0

    def store(**values: Any) -> None:
        with database.write(identifier) as connection:
            if not trainings.set_status(connection, identifier, "running"):
                raise EndedError
            trainings.update_part(connection, identifier, part, **values)

    def report(progress: float) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > _PROGRESS_EVERY_S:
            patiently(
                database, identifier, "note its progress", lambda: store(progress=progress * 0.99)
            )
            reported_at = time.monotonic()

    def read[Result](what: str, query: Callable[[sa.Connection], Result]) -> Result:
        def once() -> Result:
            with database.read() as connection:
                return query(connection)

        return patiently(database, identifier, f"read {what}", once)

    def load(member: int) -> Recording:
        report(0.0)
        number = row.recording_ids[member]
        return read(f"recording {number}", lambda connection: recordings.load(connection, number))

    task = plan.speeds[part]
    active = read("the active version", lambda connection: versions.active(connection, row.model))
    speed = train_speed(map(load, task.members), task.rpm, plan, active=active, progress=report)
    file = dump_model(assemble(plan, [speed]))
    patiently(database, identifier, "store a speed", lambda: store(progress=1.0, file=file))


def finish(database: Database, identifier: str) -> None:
    """Publish the new version and close the training, in one transaction."""
    name = get(database, identifier).model
    with database.write(identifier, versions.subject(name)) as connection:
        row = row_of(connection, identifier)
        if row.status not in trainings.UNFINISHED:
            return
        plan = Plan.parse(row.plan)
        files = [trainings.part_file(connection, identifier, n) for n in range(len(plan.speeds))]
        speeds = [load_model(file or b"").speeds[0] for file in files]
        version, model = _publish(
            connection, name, plan, speeds, row.dataset, activate=row.activate
        )
        report = versions.Description.of(model).model_dump(mode="json")["report"]
        trainings.set_status(connection, identifier, "succeeded", version=version, report=report)
        trainings.drop_part_files(connection, identifier)


def fail(database: Database, identifier: str, cause: str) -> None:
    try:
        with database.write(identifier) as connection:
            trainings.set_status(connection, identifier, "failed", error=cause)
            trainings.drop_part_files(connection, identifier)
    except UnavailableError:  # Its parts may be the very rows that the database refuses.
        with database.write(identifier) as connection:
            trainings.set_status(connection, identifier, "failed", error=cause)


def _publish(
    connection: sa.Connection,
    name: str,
    plan: Plan,
    speeds: Iterable[SpeedModel],
    dataset: str,
    *,
    activate: bool,
) -> tuple[int, Model]:
    base = versions.base_of_retune(connection, name) if plan.options.rpm is not None else None
    model = assemble(plan, speeds, base)
    origin = {"dataset": dataset, "based_on": base.version if base else None}
    return versions.publish(connection, name, model, "trained", activate=activate, **origin), model


def train_speeds(
    data: Sequence[Recording],
    plan: Plan,
    *,
    active: NamedVersion | None = None,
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
    spec: TrainingSpec,
    data: Sequence[Recording],
    dataset: str,
    *,
    threads: int,
    progress: Callable[[float, float], None],
) -> tuple[int, Model]:
    """What a worker does for a request, at once and on recordings that are at hand."""
    with database.read() as connection:
        active = versions.active(connection, spec.model)
        plan = plan_for(connection, spec, [Outline.of(recording) for recording in data])
    speeds = train_speeds(data, plan, active=active, threads=threads, progress=progress)
    with database.write(versions.subject(spec.model)) as connection:
        return _publish(connection, spec.model, plan, speeds, dataset, activate=spec.activate)
