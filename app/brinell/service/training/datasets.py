"""Data sets of labelled recordings."""

from datetime import datetime
from itertools import groupby
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field, PlainSerializer

from brinell.analysis.quality import check_quality
from brinell.errors import ConflictError, InvalidInputError, NotFoundError, quote
from brinell.findings.labels import label_key
from brinell.mechanics.bearings import Bearing, bearing_text
from brinell.recordings.capture import MIN_RPM, Recording, waveform_digest
from brinell.schema import Schema, Text
from brinell.store import recordings, trainings
from brinell.store.database import Database


class RecordingInfo(Schema):
    id: int
    dataset: str
    digest: str
    created_at: datetime
    label: str
    bearing_id: str | None
    bearing: str | None
    rpm: float
    sample_rate_hz: float
    calibrated: bool
    """Whether the unit is known."""
    channels: int
    length: int
    notes: list[str] = []
    """In the answer to an upload: as a diagnosis's `inputs.notes`."""


class DatasetInfo(Schema):
    name: str
    recordings: int
    seconds: float
    labels: list[str]
    speeds: list[float]


class Relabelling(Schema):
    """What is left out stays as it is."""

    label: Text = Field(default_factory=str)
    bearing_id: Text | None = None
    bearing: Annotated[Bearing, PlainSerializer(bearing_text)] | None = None


def subject(dataset: str) -> str:
    return f"dataset {dataset}"


def check_trainable(recording: Recording) -> Recording:
    quality = check_quality(recording.capture)
    if len(quality.wideband_indices()) < len(recording.capture.samples):
        rate = f"{recording.capture.sample_rate_hz:g} Hz"
        raise InvalidInputError(
            f"the recording, at a sample rate of {rate}, fails the quality check: "
            + ", ".join(quality.flags)
        )
    if recording.rpm < MIN_RPM:
        raise InvalidInputError("rpm: a recording of a stopped machine cannot train a model")
    return recording


def add_recording(
    database: Database, dataset: str, recording: Recording
) -> tuple[RecordingInfo, bool]:
    """Store a recording once, and say whether it is new."""
    digest = check_trainable(recording).capture.digest()
    waveform = waveform_digest(recording.capture.samples[0])
    with database.write(subject(dataset)) as connection:
        for row in recordings.outlines(connection, dataset=dataset, waveform=waveform):
            if (label_key(row.label), row.bearing_id) != (
                label_key(recording.label),
                recording.bearing_id,
            ):
                raise ConflictError(
                    f"these samples are recording {row.id} already, with label {quote(row.label)} "
                    f"and bearing_id {quote(row.bearing_id)}; PATCH that one to relabel them"
                )
        if is_new := not recordings.outlines(connection, dataset=dataset, digest=digest):
            recordings.add(connection, dataset, digest, recording)
        row = recordings.outlines(connection, dataset=dataset, digest=digest)[0]
    return RecordingInfo(**row._mapping), is_new


def relabel(
    database: Database, dataset: str, identifier: int, changes: Relabelling
) -> RecordingInfo:
    with database.write(subject(dataset)) as connection:
        _check_unused(connection, dataset)
        if not recordings.outlines(connection, dataset=dataset, id=identifier):
            raise NotFoundError(f"there is no such recording in data set {quote(dataset)}")
        if values := changes.model_dump(exclude_unset=True):
            recordings.annotate(connection, identifier, **values)
        return RecordingInfo(**recordings.outlines(connection, id=identifier)[0]._mapping)


def check_consistent(connection: sa.Connection, dataset: str) -> None:
    """Release 0.1.0 stored the same samples under two labels."""
    labels: dict[str, str] = {}
    for identifier, waveform, label in recordings.waveforms(connection, dataset):
        if labels.setdefault(waveform, label_key(label)) != label_key(label):
            raise ConflictError(
                f"recording {identifier} repeats earlier samples under another label; relabel it"
            )


def _check_unused(connection: sa.Connection, dataset: str) -> None:
    for training in trainings.unfinished(connection):
        if training.dataset == dataset:
            raise ConflictError(f"training {training.id} is using this data set")


def list_datasets(database: Database) -> list[DatasetInfo]:
    with database.read() as connection:
        totals = recordings.totals(connection)
    groups = [(name, list(rows)) for name, rows in groupby(totals, key=lambda row: row.dataset)]
    return [
        DatasetInfo(
            name=name,
            recordings=sum(row.recordings for row in rows),
            seconds=sum(row.seconds for row in rows),
            labels=sorted({row.label for row in rows}),
            speeds=sorted({row.rpm for row in rows}),
        )
        for name, rows in groups
    ]


def get_dataset(database: Database, dataset: str) -> DatasetInfo:
    for info in list_datasets(database):
        if info.name == dataset:
            return info
    raise NotFoundError(f"there is no data set {quote(dataset)}")


def recordings_in(connection: sa.Connection, dataset: str) -> list[RecordingInfo]:
    if not (rows := recordings.outlines(connection, dataset=dataset)):
        raise NotFoundError(f"there is no data set {quote(dataset)}")
    return [RecordingInfo(**row._mapping) for row in rows]


def list_recordings(database: Database, dataset: str) -> list[RecordingInfo]:
    with database.read() as connection:
        return recordings_in(connection, dataset)


def delete(database: Database, dataset: str, identifier: int | None = None) -> None:
    """Delete one recording, or the whole data set."""
    with database.write(subject(dataset)) as connection:
        _check_unused(connection, dataset)
        one = {} if identifier is None else {"id": identifier}
        if not recordings.delete(connection, dataset=dataset, **one):
            raise NotFoundError(f"there is no such recording in data set {quote(dataset)}")
