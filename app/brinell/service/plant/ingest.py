"""Taking in a point's capture: diagnose it, move the state on, and store both before answering.

Every transport calls :meth:`Ingest.submit`.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from numpy.typing import ArrayLike

from brinell.diagnosis.results import Diagnosis
from brinell.diagnosis.setup import Knowledge
from brinell.errors import NotFoundError
from brinell.monitoring.point import KEPT_GAPS, Latest, PointSettings, Status
from brinell.monitoring.profile import Profile
from brinell.monitoring.tags import Tags, tags_of
from brinell.monitoring.transitions import Measurement, Outcome, observe
from brinell.monitoring.trends import values_of
from brinell.recordings.capture import MIN_RPM, ChannelNames, Rpm, SampleRate, Scale, Unit
from brinell.recordings.payloads import Payload
from brinell.schema import Schema
from brinell.service.models.registry import Registry
from brinell.service.plant.fleet import Fleet
from brinell.service.plant.point_record import PointRecord, subject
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

    def submit(self, identifier: str, payload: Payload, *, resent: bool = False) -> Receipt:
        """Return once the capture and its effects are durable.

        What a transport has ``resent`` is known by its samples alone, if it states no time.
        """
        settings, receipt = settings_of(self._database, identifier, inheriting=True), None
        while receipt is None:
            samples, given, *of_the_file = payload.signal(vars(settings))
            fields = CaptureFields.parse(given)
            seen = measure(samples, fields, settings, self._registry, *of_the_file)
            if settings.machine and seen.profile.is_faint and not seen.profile.turns:
                ran_at = self._fleet.heard_running_at(settings.machine, but=identifier)
                seen = replace(seen, machine_ran_at=ran_at)
            size = seen.assessment.analysis.capture.samples.nbytes
            with self._database.write(subject(identifier), size=size) as connection:
                record = PointRecord.load(connection, identifier)
                if record.settings == settings:
                    receipt = self._store(
                        record, seen, any_time=resent and fields.measured_at is None
                    )
            settings = record.settings  # They may have changed while the capture was diagnosed.
        self._on_diagnosis(receipt.diagnosis)
        # On a machine, a point's tags also depend on its neighbours.
        return receipt.replace(point=self._fleet.point(identifier)) if settings.machine else receipt

    def _store(self, record: PointRecord, seen: Measurement, *, any_time: bool) -> Receipt:
        before, connection, at = record.status, record.connection, seen.measured_at
        is_newest = (at, seen.digest) == (before.measured_at, before.digest)
        if is_newest or history.has_measurement(
            connection, record.slot, None if any_time else at, seen.digest
        ):
            diagnosis = observe(before.replace(digest=""), record.settings, seen).diagnosis
            return Receipt(outcome="duplicate", diagnosis=diagnosis, point=tags_of(record.point()))

        # A change is dated by its capture, unless that would put it before the previous change.
        is_news = before.measured_at is None or at > (record.point().changed_at or at)
        outcome = observe(before, record.settings, seen)
        diagnosis, values = outcome.diagnosis, values_of(outcome)
        record.latest = latest = _arrived(record.latest, before, outcome, values)
        changed_state = record.move_to(
            outcome.status, now() if outcome.is_late else at, latest.captures
        )

        key = {"slot": record.slot, "serial": latest.captures, "measured_at": at}
        trend = values | {"condition": diagnosis.condition, "quality": outcome.quality}
        tags = json.dumps(trend, separators=(",", ":"))
        history.add_trend(
            connection, **key, digest=seen.digest, received_at=latest.received_at, tags=tags
        )
        capture = replace(seen.assessment.analysis.capture, rpm=values.get("rpm"))
        history.add_capture(
            connection,
            **key,
            **capture_columns(capture),
            changed_state=changed_state,
            diagnosis=diagnosis.model_dump_json(),
        )
        thin_trend(record, self._retention)
        thin_waveforms(record, self._retention)
        point = record.save(self._retention.events, at if is_news else None)
        return Receipt(
            outcome="late" if outcome.is_late else "stored", diagnosis=diagnosis, point=point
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
