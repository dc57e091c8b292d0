"""Reading a point's trends, events and stored captures."""

import io
from datetime import datetime
from typing import Any, Literal

import numpy as np
from pydantic_core import from_json

from brinell.diagnosis.curves import CurveKind, Series, View, series_of
from brinell.diagnosis.details import details_of
from brinell.diagnosis.results import Diagnosis
from brinell.errors import NotFoundError
from brinell.mechanics.bearings import bearing_text
from brinell.monitoring.events import Event
from brinell.monitoring.tags import TRENDS
from brinell.recordings.capture import Annotation, Recording
from brinell.schema import Name, Schema
from brinell.service.plant.point_record import PointRecord, row_of
from brinell.service.plant.points import settings_of
from brinell.service.training import datasets
from brinell.store import history
from brinell.store.database import Database
from brinell.store.recordings import capture_of
from brinell.store.tables import Row


class Trend(Schema):
    """Columns of equal length, oldest first."""

    measured_at: list[datetime]
    condition: list[str]
    quality: list[str]
    values: dict[str, list[float | None]]


class StoredEvent(Event):
    id: int
    """Rises in the order in which events were stored. Give the last one seen as `after`."""
    point: str


class StoredCapture(Schema):
    id: int
    measured_at: datetime
    changed_state: bool
    is_reference: bool | None = None
    """In the listing: whether it shows the healthy baseline."""
    diagnosis: Diagnosis | None = None


class Labelling(Annotation):
    dataset: Name


def trend(
    database: Database, identifier: str, since: datetime | None, before: datetime | None, limit: int
) -> Trend:
    with database.read() as connection:
        rows = history.trend(connection, row_of(connection, identifier).slot, since, before, limit)
    tags = from_json(f"[{','.join(row.tags for row in rows)}]", cache_strings="keys")
    names = [*TRENDS, *sorted(set().union(*tags) - {*TRENDS, "condition", "quality"})]
    return Trend.model_construct(
        measured_at=[row.measured_at for row in rows],
        condition=[each["condition"] for each in tags],
        quality=[each["quality"] for each in tags],
        values={name: [each.get(name) for each in tags] for name in names},
    )


def events(
    database: Database, identifier: str, before: int | None, limit: int | None
) -> list[StoredEvent]:
    """One point's, newest first."""
    with database.read() as connection:
        rows = history.events_of(connection, row_of(connection, identifier).slot, before, limit)
    return [StoredEvent(**row._mapping) for row in rows]


def events_after(database: Database, after: int, limit: int) -> list[StoredEvent]:
    """Every point's, oldest first."""
    with database.read() as connection:
        return [
            StoredEvent(**row._mapping) for row in history.events_after(connection, after, limit)
        ]


def _listed(row: Row, **more: Any) -> StoredCapture:
    return StoredCapture(
        id=row.serial, measured_at=row.measured_at, changed_state=row.changed_state, **more
    )


def stored_captures(database: Database, identifier: str) -> list[StoredCapture]:
    with database.read() as connection:
        record = PointRecord.load(connection, identifier)
        rows = history.stored_captures(connection, [record.slot])[record.slot]
    return [_listed(row, is_reference=row.serial == record.latest.reference) for row in rows]


def _row(database: Database, identifier: str, serial: int) -> Row:
    with database.read() as connection:
        row = history.capture(connection, row_of(connection, identifier).slot, serial)
    if row is None:
        raise NotFoundError(f"capture {serial} is not stored, or no longer")
    return row


def stored_capture(database: Database, identifier: str, serial: int) -> StoredCapture:
    """The diagnosis as it was given then, with the curves behind it."""
    row = _row(database, identifier, serial)
    diagnosis = Diagnosis.model_validate_json(row.diagnosis)
    details = details_of(capture_of(row), diagnosis)
    return _listed(row, diagnosis=diagnosis.replace(details=details))


def series(database: Database, identifier: str, serial: int, kind: CurveKind, view: View) -> Series:
    return series_of(capture_of(_row(database, identifier, serial)), kind, view)


def label_capture(
    database: Database, identifier: str, serial: int, labelling: Labelling
) -> tuple[datasets.RecordingInfo, bool]:
    capture = capture_of(_row(database, identifier, serial))
    bearing = settings_of(database, identifier).bearing
    recording = Recording(
        capture, labelling.label, labelling.bearing_id, bearing_text(bearing) if bearing else None
    )
    return datasets.add_recording(database, labelling.dataset, recording)


def samples_file(
    database: Database, identifier: str, serial: int, kind: Literal["npz", "csv"]
) -> bytes:
    """A stored capture as a file that Brinell reads, in g where the unit is known."""
    capture, file = capture_of(_row(database, identifier, serial)), io.BytesIO()
    unit = "g" if capture.calibrated else "unknown"
    channels = {f"channel_{n}": row for n, row in enumerate(capture.samples, start=1)}
    if kind == "npz":
        np.savez(
            file, allow_pickle=False, **channels, sample_rate_hz=capture.sample_rate_hz, unit=unit
        )
    else:
        file.write(f"# Sample rate: {capture.sample_rate_hz:.12g} Hz\n".encode())
        import polars  # Slow to import, and seldom needed.

        polars.DataFrame({f"{name} ({unit})": row for name, row in channels.items()}).write_csv(
            file
        )
    return file.getvalue()
