"""Labelled recordings. A data set is the recordings that share its name."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa

from brinell.errors import NotFoundError
from brinell.recordings.capture import Capture, Recording, waveform_digest
from brinell.store.tables import Row, recordings

_OUTLINE = sa.select(
    *(column for column in recordings.c if column.name not in ("samples", "waveform"))
)


def capture_columns(capture: Capture) -> dict[str, Any]:
    return {
        "rpm": capture.rpm or 0,
        "sample_rate_hz": capture.sample_rate_hz,
        "calibrated": capture.calibrated,
        "channels": len(capture.samples),
        "samples": capture.samples.astype("<f4", copy=False).tobytes(),
    }


def capture_of(row: Row) -> Capture:
    samples = np.frombuffer(row.samples, "<f4").astype(np.float32).reshape(row.channels, -1)
    return Capture(samples, row.sample_rate_hz, row.rpm or None, row.calibrated)


def add(connection: sa.Connection, dataset: str, digest: str, recording: Recording) -> None:
    connection.execute(
        recordings.insert().values(
            dataset=dataset,
            digest=digest,
            label=recording.label,
            bearing_id=recording.bearing_id,
            bearing=recording.bearing,
            waveform=waveform_digest(recording.capture.samples[0]),
            length=recording.capture.samples.shape[1],
            **capture_columns(recording.capture),
        )
    )


def outlines(connection: sa.Connection, **where: Any) -> Sequence[Row]:
    return connection.execute(_OUTLINE.filter_by(**where).order_by(recordings.c.id)).all()


def annotate(connection: sa.Connection, identifier: int, **values: Any) -> None:
    """The same waveform at another speed or scale keeps the same label."""
    own = connection.execute(
        sa.select(recordings.c.dataset, recordings.c.waveform).filter_by(id=identifier)
    ).one()
    connection.execute(recordings.update().filter_by(**own._mapping).values(**values))


def load(connection: sa.Connection, identifier: int) -> Recording:
    row = connection.execute(recordings.select().filter_by(id=identifier)).one_or_none()
    if row is None:  # A cancelled training may still be reading when its data set goes.
        raise NotFoundError(f"recording {identifier} has been deleted")
    return Recording(capture_of(row), row.label, row.bearing_id, row.bearing)


def totals(connection: sa.Connection) -> Sequence[Row]:
    """The count and the seconds of each data set's recordings, by label and speed."""
    groups = (recordings.c.dataset, recordings.c.label, recordings.c.rpm)
    seconds = sa.func.sum(recordings.c.length / recordings.c.sample_rate_hz)
    query = sa.select(*groups, sa.func.count().label("recordings"), seconds.label("seconds"))
    return connection.execute(query.group_by(*groups).order_by(*groups)).all()


def delete(connection: sa.Connection, **where: Any) -> int:
    return connection.execute(recordings.delete().filter_by(**where)).rowcount


def waveforms(connection: sa.Connection, dataset: str) -> Sequence[Row]:
    query = sa.select(recordings.c.id, recordings.c.waveform, recordings.c.label)
    return connection.execute(query.filter_by(dataset=dataset).order_by(recordings.c.id)).all()
