"""The state machine of a measuring point. Each function returns a new status."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from brinell.diagnosis.baseline import Profile
from brinell.diagnosis.opinions import Opinions
from brinell.diagnosis.results import Diagnosis, Kinematic
from brinell.errors import ConflictError
from brinell.monitoring import learning
from brinell.monitoring.causes import ALARMS, FAULTS, GROWTH_DB, WARNINGS, advance, signs
from brinell.monitoring.point import Band, DataQuality, Latch, PointSettings, Sample, State, Status

_STOPPED = "the machine is stopped"
_FROZEN = "the samples repeat the previous capture's, so the sensor or its gateway is frozen"


@dataclass(frozen=True)
class Measurement:
    """A capture, reduced to what the state machine needs."""

    measured_at: datetime
    rpm: float
    signature: learning.Signature
    digest: str
    profile: Profile
    opinions: Opinions


def observe(
    status: Status, settings: PointSettings, seen: Measurement
) -> tuple[Status, Diagnosis, DataQuality]:
    """Take in one capture. A late one may teach the baseline, and changes nothing else."""
    late = status.measured_at is not None and seen.measured_at <= status.measured_at
    quality = _quality(status, seen)
    if not late:
        status = _changed(status, quality=quality, measured_at=seen.measured_at, digest=seen.digest)
    if quality != "good":
        cause = _STOPPED if quality == "stopped" else _FROZEN * seen.opinions.quality.usable
        silent = Opinions(seen.opinions.quality, seen.opinions.indicators, baseline=cause)
        return status, silent.conclude(), quality

    before_repair = status.repaired_at is not None and seen.measured_at <= status.repaired_at
    if not late and not before_repair:
        status = _forget_silence(status, seen)
    band = learning.find_band(status.bands, seen.rpm, seen.signature)
    diagnosis = _with_history(seen, band, status).conclude()
    if before_repair:
        return status, diagnosis, quality

    previous = status
    if not late:
        status = _advance(status, signs(diagnosis, status, band, settings))
    status = _learn(status, previous, settings, seen, diagnosis, band)
    return _settle(status, settings, None if late else seen), diagnosis, quality


def accept(status: Status, settings: PointSettings) -> Status:
    """Take the machine as it is now for its normal. Velocity zones still apply."""
    if status.state == "alarm":
        raise ConflictError("an alarm cannot be accepted; it clears when a repair is recorded")
    standing = [fault for fault in FAULTS if status.is_on(fault)]
    if not standing and not status.is_on("change"):
        raise ConflictError("there is no standing fault or change to accept")
    # Frozen baselines describe the machine as it was, so those are learnt again.
    bands = [b.model_copy(update={"named_at_db": {}}) for b in status.bands if not b.reference]
    latches = {"zone_c": status.latches["zone_c"]}
    accepted = sorted({*status.accepted, *standing})
    return _settle(_changed(status, bands=bands, latches=latches, accepted=accepted), settings)


def repair(status: Status, at: datetime | None) -> Status:
    """Clear everything and start a new baseline, from captures measured after ``at``."""
    kept = status.model_dump(include={"quality", "measured_at", "digest"})
    return Status(**kept, repaired_at=at)


def reconfigure(status: Status, old: PointSettings, new: PointSettings) -> Status:
    """Levels in another unit or scale, or lines of another bearing, cannot be compared."""
    if (old.unit, old.scale) != (new.unit, new.scale):
        status = _changed(status, bands=[])
    elif old.bearing != new.bearing:
        bands = [b.model_copy(update={"lines_db": {}, "named_at_db": {}}) for b in status.bands]
        status = _changed(status, bands=bands, accepted=[])
    return _settle(status, new)


def _changed(status: Status, **changes: Any) -> Status:
    return status.model_copy(update=changes)


def _quality(status: Status, seen: Measurement) -> DataQuality:
    if seen.rpm < 1:
        return "stopped"
    if seen.profile.rms == 0:
        return "sensor_fault"
    if learning.is_stopped(status.bands, seen.profile, seen.rpm, seen.signature):
        return "stopped"
    usable = seen.opinions.quality.usable and seen.digest != status.digest
    return "good" if usable else "sensor_fault"


def _forget_silence(status: Status, seen: Measurement) -> Status:
    """Drop what was learnt while the machine was off, once it has plainly started."""
    dwarfed = [band for band in status.bands if learning.dwarfs(seen.profile, band)]
    band = learning.find_band(status.bands, seen.rpm, seen.signature)
    streak = status.loud_streak + 1 if band in dwarfed else 0
    if streak < learning.CONFIRMATIONS:
        return _changed(status, loud_streak=streak)
    calm = {
        cause: latch
        for cause, latch in status.latches.items()
        if latch.on or cause not in ("change", "level")
    }
    bands = [each for each in status.bands if each is not band]
    return _changed(status, bands=bands, latches=calm, loud_streak=0)


def _with_history(seen: Measurement, band: Band | None, status: Status) -> Opinions:
    kinematic = seen.opinions.kinematic
    if isinstance(kinematic, Kinematic) and status.accepted:
        known = band.lines_db if band else {}
        accepted = [
            part
            for part in kinematic.faults
            if part in status.accepted
            and kinematic.evidence[part].level_db < known.get(part, float("inf")) + GROWTH_DB
        ]
        faults = [part for part in kinematic.faults if part not in accepted]
        kinematic = kinematic.model_copy(update={"faults": faults, "accepted": accepted})
    if band and band.reference:
        baseline = band.reference.compare(seen.profile, seen.signature[0])
        return replace(seen.opinions, kinematic=kinematic, baseline=baseline)
    need = "the baseline for this speed is not learnt yet"
    return replace(seen.opinions, kinematic=kinematic, baseline=need)


def _advance(status: Status, found: dict[str, Any]) -> Status:
    latches = {}
    for cause, sign in found.items():
        latch = status.latches.get(cause, Latch())
        # In alarm nothing clears, so that the alarm keeps its explanation until the repair.
        latches[cause] = latch if latch.on and status.state == "alarm" else advance(latch, sign)
    return _changed(status, latches=latches)


def _learn(
    status: Status,
    previous: Status,
    settings: PointSettings,
    seen: Measurement,
    diagnosis: Diagnosis,
    band: Band | None,
) -> Status:
    others = [each for each in status.bands if each is not band]
    if band is None:
        troubled = _state(status) in ("warning", "alarm")
        if len(others) >= learning.MAX_BANDS or (troubled and others):
            return status
        band = learning.new_band(settings, seen.rpm, seen.signature)
    kinematic = diagnosis.kinematic
    lines_db = {part: e.level_db for part, e in kinematic.evidence.items()} if kinematic else {}
    if not band.reference and not status.loud_streak:
        sample = Sample(at=seen.measured_at.timestamp(), profile=seen.profile, lines_db=lines_db)
        band = learning.learn(band, sample)

    # Growth counts from the strongest of the captures that raised the fault.
    named_at_db = {}
    for part in lines_db:
        latch, level = status.latches.get(part, Latch()), band.named_at_db.get(part)
        if kinematic and part in kinematic.faults and (level is None or not previous.is_on(part)):
            level = lines_db[part] if level is None else max(level, lines_db[part])
        if level is not None and (latch.on or latch.streak):
            named_at_db[part] = level
    bands = [*others, band.model_copy(update={"named_at_db": named_at_db})]
    if any(status.is_on(fault) != previous.is_on(fault) for fault in FAULTS):
        bands = [learning.restarted(each) for each in bands]
    return _changed(status, bands=bands)


def _state(status: Status) -> State:
    if any(map(status.is_on, ALARMS)):
        return "alarm"
    if any(map(status.is_on, WARNINGS)):
        return "warning"
    return "ok" if any(band.reference for band in status.bands) else "learning"


def _settle(status: Status, settings: PointSettings, seen: Measurement | None = None) -> Status:
    """Freeze what is ready, unless a fault stands or is being confirmed, and derive the state."""
    latches = [status.latches.get(cause, Latch()) for cause in (*FAULTS, *ALARMS, "change")]
    if not any(latch.on or latch.streak for latch in latches) and not status.loud_streak:
        bands = [
            learning.frozen(band)
            if band.samples and learning.progress(band, settings) == 1
            else band
            for band in status.bands
        ]
        status = _changed(status, bands=bands)
    current = seen and learning.find_band(status.bands, seen.rpm, seen.signature)
    bands = [current] if current else [] if seen else status.bands
    return _changed(
        status,
        state=_state(status),
        reason="; ".join(
            text for cause, text in (ALARMS | WARNINGS).items() if status.is_on(cause)
        ),
        progress=max((learning.progress(band, settings) for band in bands), default=0.0),
    )
