"""Keeping a point's history within its budget, by thinning it with age."""

from collections.abc import Sequence
from datetime import timedelta

import sqlalchemy as sa

from brinell.monitoring.thinning import thinned_out
from brinell.service.plant.point_record import PointRecord
from brinell.settings import Settings
from brinell.store import history
from brinell.store.database import Database
from brinell.store.tables import Row, now

_THINNED_TO = 0.9
"""Of the budget, so that the whole trend is read only now and then."""


def thin_trend(record: PointRecord, retention: Settings) -> None:
    if record.latest.trend_rows <= retention.trend_rows:
        return
    rows = history.trend_times(record.connection, record.slot)
    excess = len(rows) - max(int(_THINNED_TO * retention.trend_rows), 1)
    dropped = thinned_out([row.measured_at.timestamp() for row in rows], excess)
    history.drop_trends(record.connection, record.slot, [rows[place].serial for place in dropped])
    record.latest = record.latest.replace(trend_rows=len(rows) - len(dropped))


def thin_waveforms(
    connection: sa.Connection, records: Sequence[PointRecord], retention: Settings
) -> None:
    stored = history.stored_captures(connection, [record.slot for record in records])
    spare = [_spare(stored[each.slot], each.latest.reference, retention) for each in records]
    history.drop_captures(connection, [row for rows in spare for row in rows])


def _spare(rows: list[Row], reference: int | None, retention: Settings) -> list[Row]:
    """The newest and the healthy reference always stay; the rest as far as the bytes allow."""
    always = [rows[0], *(row for row in rows[1:] if row.serial == reference)]
    events = [row for row in rows if row.changed_state][: retention.event_captures]
    kept = {row.serial: row for row in (*always, *rows[: retention.recent_captures], *events)}
    aged = sorted((row for row in rows if row.serial not in kept), key=lambda row: row.measured_at)
    # The newest capture is there only to give the others their age.
    times = [row.measured_at.timestamp() for row in aged]
    times.append(max(row.measured_at for row in rows).timestamp())
    dropped = set(thinned_out(times, len(aged) - retention.aged_captures))
    kept |= {row.serial: row for place, row in enumerate(aged) if place not in dropped}
    size = sum(row.size for row in kept.values())
    while size > retention.waveform_bytes and len(kept) > len(always):
        size -= kept.popitem()[1].size
    return [row for row in rows if row.serial not in kept]


def sweep(database: Database, days: float) -> None:
    """In short transactions, so that ingest never waits long."""
    more = True
    while more:
        with database.write() as connection:
            more = history.sweep_trends(connection, now() - timedelta(days=days))
