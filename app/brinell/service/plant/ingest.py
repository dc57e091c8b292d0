"""Taking in a point's capture: diagnose it, move the state on, and store both before answering.

Every transport calls :meth:`Ingest.submit`.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike

from brinell.diagnosis.results import Diagnosis
from brinell.diagnosis.setup import Knowledge
from brinell.errors import BrinellError, NotFoundError
from brinell.monitoring.point import KEPT_GAPS, Latest, PointSettings, Status
from brinell.monitoring.profile import Profile
from brinell.monitoring.tags import Tags, tags_of
from brinell.monitoring.transitions import Measurement, Outcome, observe
from brinell.monitoring.trends import values_of
from brinell.recordings.capture import MIN_RPM, ChannelNames, Rpm, SampleRate, Scale, Unit
from brinell.recordings.payloads import Payload
from brinell.schema import Schema
from brinell.service.grouping import GroupWriter
from brinell.service.models.registry import Registry
from brinell.service.plant.fleet import Fleet
from brinell.service.plant.point_record import PointRecord, rows_of, save_all, subject
from brinell.service.plant.points import settings_of
from brinell.service.plant.retention import thin_trend, thin_waveforms
from brinell.service.plant.times import PastTime
from brinell.settings import Settings
from brinell.store import history
from brinell.store.database import Database
from brinell.store.recordings import capture_columns
from brinell.store.tables import now


class CaptureFields(Schema):
    """What is left out is taken from the point."""

    measured_at: PastTime | None = None
    """ISO 8601, in UTC unless it has a zone. By default, now."""
    rpm: Rpm | None = None
    """0 for a stopped machine, which the capture must bear out."""
    sample_rate_hz: SampleRate | None = None
    unit: Unit | None = None
    scale: Scale | None = None
    channel_names: ChannelNames | None = None


class Receipt(Schema):
    outcome: Literal["stored", "late", "duplicate"]
    """A late capture is older than the newest. A duplicate has a stored one's time and samples."""
    diagnosis: Diagnosis
    point: Tags


def measure(
    samples: ArrayLike,
    fields: CaptureFields,
    settings: PointSettings,
    registry: Registry,
    names: Sequence[str] = (),
    notes: Sequence[str] = (),
) -> Measurement:
    """All the work that needs no history, and so no lock."""
    own = fields.model_dump(exclude={"measured_at", "channel_names"}, exclude_none=True)
    # A speed of 0 may be a dead tachometer, so the capture is judged as if it had stated none.
    told_running = own["rpm"] >= MIN_RPM if "rpm" in own else None
    if told_running is False:
        del own["rpm"]
    if own.get("unit", "unknown") != "unknown":  # A point's scale is for its raw samples.
        own.setdefault("scale", 1)
    settings, models = settings.replace(**own), []
    # A deleted model must not stop the watch; the summary asks for one.
    with suppress(NotFoundError):
        models = [registry.active(settings.model)] if settings.model else []
    capture = settings.capture(samples, fields.channel_names or names, notes)
    assessment = settings.assess(capture, Knowledge(models, registry.bearings()))
    speed = assessment.analysis.speed
    return Measurement(
        measured_at=fields.measured_at or now(),
        told_running=told_running,
        digest=hashlib.sha256(capture.samples.data).hexdigest()[:32],
        profile=Profile.of(
            assessment.analysis, speed.rpm if speed and (speed.confirmed or "rpm" in own) else None
        ),
        assessment=assessment,
    )


class _Arrival(NamedTuple):
    point: str
    payload: Payload
    resent: bool
    settings: PointSettings
    """Those with which it was measured."""
    seen: Measurement
    any_time: bool
    """Whether a stored capture with its samples is the same one, whatever its time."""

    @property
    def size(self) -> int:
        return self.seen.assessment.analysis.capture.samples.nbytes


class _Entry(NamedTuple):
    """What a capture adds to a point's history, and its receipt. A duplicate has no rows."""

    record: PointRecord
    outcome: Literal["stored", "late", "duplicate"]
    diagnosis: Diagnosis
    trend: dict[str, Any] = {}
    capture: dict[str, Any] = {}


class Ingest:
    def __init__(
        self,
        database: Database,
        registry: Registry,
        fleet: Fleet,
        retention: Settings,
        on_diagnosis: Callable[[Diagnosis], None],
    ) -> None:
        self._database, self._registry, self._fleet = database, registry, fleet
        self._retention, self._on_diagnosis = retention, on_diagnosis
        self._writer = GroupWriter("ingest", self._store)
        self._retries = ThreadPoolExecutor(2, thread_name_prefix="ingest again")

    def submit(self, identifier: str, payload: Payload, *, resent: bool = False) -> Future[Receipt]:
        """Diagnose a capture. The receipt comes once it and its effects are durable.

        What a transport has ``resent`` is known by its samples alone, if it states no time.
        """
        with self._writer.expecting():
            arrival = None
            if recent := self._fleet.recent_settings(identifier):
                with suppress(BrinellError):  # Only the settings that hold now may refuse it.
                    arrival = self._measure(identifier, payload, resent, recent)
            if arrival is None:
                settings = settings_of(self._database, identifier, inheriting=True)
                arrival = self._measure(identifier, payload, resent, settings)
            return self._writer.add(identifier, arrival.size, arrival)

    def _measure(
        self, identifier: str, payload: Payload, resent: bool, settings: PointSettings
    ) -> _Arrival:
        samples, given, *of_the_file = payload.signal(vars(settings))
        fields = CaptureFields.parse(given)
        seen = measure(samples, fields, settings, self._registry, *of_the_file)
        if settings.machine and seen.profile.is_faint and not seen.profile.turns:
            ran_at = self._fleet.heard_running_at(settings.machine, but=identifier)
            seen = replace(seen, machine_ran_at=ran_at)
        any_time = resent and fields.measured_at is None
        return _Arrival(identifier, payload, resent, settings, seen, any_time)

    def _store(self, arrivals: list[_Arrival]) -> list[Receipt | Future[Receipt]]:
        """One capture each of some points, in one transaction."""
        names, size = [each.point for each in arrivals], sum(each.size for each in arrivals)
        with self._database.write(*map(subject, names), size=size) as connection:
            records = [PointRecord.whole(connection, row) for row in rows_of(connection, names)]
            pairs = list(zip(records, arrivals, strict=True))
            entries = [_enter(r, arrival) for r, arrival in pairs if r.settings == arrival.settings]
            if new := [each for each in entries if each.outcome != "duplicate"]:
                history.add_trends(connection, [each.trend for each in new])
                history.add_captures(connection, [each.capture for each in new])
                moved = [each.record for each in new]
                for record in moved:
                    thin_trend(record, self._retention)
                thin_waveforms(connection, moved, self._retention)
                save_all(connection, moved, self._retention.events)
        receipts = self._receipts(entries)
        return [
            receipts.get(record.id) or self._retries.submit(self._retry, arrival, record.settings)
            for record, arrival in pairs
        ]

    def _retry(self, outdated: _Arrival, settings: PointSettings) -> Receipt:
        """The settings have changed since it was diagnosed. The other points need not wait."""
        arrival = self._measure(outdated.point, outdated.payload, outdated.resent, settings)
        seen = replace(arrival.seen, measured_at=outdated.seen.measured_at)
        return self._writer.add(arrival.point, arrival.size, arrival._replace(seen=seen)).result()

    def _receipts(self, entries: list[_Entry]) -> dict[str, Receipt]:
        tags: dict[str, Tags] = {}
        # On a machine, a point's tags also depend on its neighbours.
        if on_machines := [each.record.id for each in entries if each.record.machine]:
            with suppress(BrinellError):  # The captures are stored, whatever fails now.
                tags = self._fleet.points(on_machines)
        for entry in entries:
            self._on_diagnosis(entry.diagnosis)
        return {
            record.id: Receipt(
                outcome=outcome,
                diagnosis=diagnosis,
                point=tags.get(record.id) or tags_of(record.point()),
            )
            for record, outcome, diagnosis, *_ in entries
        }

    def close(self) -> None:
        self._writer.close()
        self._retries.shutdown()


def _enter(record: PointRecord, arrival: _Arrival) -> _Entry:
    """Move a point on by a capture."""
    before, settings, seen = record.status, record.settings, arrival.seen
    at = seen.measured_at
    if _is_stored(record, seen, any_time=arrival.any_time):
        return _Entry(
            record, "duplicate", observe(before.replace(digest=""), settings, seen).diagnosis
        )

    # A change is dated by its capture, unless that would put it before the previous change.
    is_news = before.measured_at is None or at > (record.point().changed_at or at)
    outcome = observe(before, settings, seen)
    diagnosis, values = outcome.diagnosis, values_of(outcome)
    record.latest = latest = _arrived(record.latest, before, outcome, values)
    changed_state = record.move_to(
        outcome.status, now() if outcome.is_late else at, latest.captures
    )
    record.date(at if is_news else None)

    key = {"slot": record.slot, "serial": latest.captures, "measured_at": at}
    trend = values | {"condition": diagnosis.condition, "quality": outcome.quality}
    tags = json.dumps(trend, separators=(",", ":"))
    capture = replace(seen.assessment.analysis.capture, rpm=values.get("rpm"))
    return _Entry(
        record,
        "late" if outcome.is_late else "stored",
        diagnosis,
        key | {"digest": seen.digest, "received_at": latest.received_at, "tags": tags},
        key
        | capture_columns(capture)
        | {"changed_state": changed_state, "diagnosis": diagnosis.model_dump_json()},
    )


def _is_stored(record: PointRecord, seen: Measurement, *, any_time: bool) -> bool:
    newest_at, at = record.status.measured_at, seen.measured_at
    if newest_at is None or (at > newest_at and not any_time):
        return False
    return (at, seen.digest) == (newest_at, record.status.digest) or history.has_measurement(
        record.connection, record.slot, None if any_time else at, seen.digest
    )


def _arrived(latest: Latest, before: Status, outcome: Outcome, values: dict[str, float]) -> Latest:
    serial, received_at, after = latest.captures + 1, now(), outcome.status
    changes: dict[str, Any] = {
        "captures": serial,
        "received_at": received_at,
        "trend_rows": latest.trend_rows + 1,
    }
    if latest.received_at and before.measured_at and after.measured_at:
        # A route's captures may arrive together, and a gateway's may all carry one time.
        gap = max(received_at - latest.received_at, after.measured_at - before.measured_at)
        changes["gaps_s"] = [*latest.gaps_s, round(gap.total_seconds(), 1)][-KEPT_GAPS:]
    if outcome.is_current:
        changes |= {"condition": outcome.diagnosis.condition, "values": values}
    old, new = before.baseline, after.baseline
    if new.taught > old.taught and (latest.reference is None or not old.is_learnt):
        changes["reference"] = serial
    return latest.replace(**changes)
