"""What a person does to a measuring point's status."""

from datetime import datetime

from brinell.errors import ConflictError
from brinell.monitoring import change
from brinell.monitoring.baseline import MOST_DB
from brinell.monitoring.causes import Cause
from brinell.monitoring.point import PointSettings, Status
from brinell.monitoring.running import Standstill
from brinell.monitoring.transitions import settle


def acknowledge(status: Status, settings: PointSettings) -> Status:
    """An alarm on a level may then clear, at once if it has gone already."""
    if not status.standing():
        raise ConflictError("there is no warning or alarm to acknowledge")
    causes = {
        name: cause.replace(acknowledged=cause.on).released()
        for name, cause in status.causes.items()
    }
    return settle(
        status.replace(causes={k: cause for k, cause in causes.items() if cause}), settings
    )


def accept(status: Status, settings: PointSettings) -> Status:
    """Take the machine as it is now for its normal. Its velocity limits still apply."""
    if status.doubt == "silent" and status.measured_at:
        vouched = Standstill(since=status.measured_at)
        return status.replace(quality="stopped", doubt=None, standstill=vouched)
    if status.state == "alarm":
        raise ConflictError("an alarm cannot be accepted; acknowledge it, or record a repair")
    taken = {name: cause for name, cause in status.standing().items() if not cause.against_limit}
    if not (taken or status.doubt):
        raise ConflictError(
            "there is no standing fault or change to accept; a velocity has its own limits"
        )
    levels = {name: cause.level for name, cause in taken.items() if cause.detector != change.NAME}
    calm = status.replace(
        causes={name: cause for name, cause in status.causes.items() if cause.against_limit},
        accepted=status.accepted | levels,
        baseline=status.successor or Status().baseline,
        successor=None,
        doubt=None,
        quality="good" if status.quality == "unconfirmed" else status.quality,
    )
    return settle(calm, settings)


def repair(status: Status, at: datetime | None) -> Status:
    """Clear everything and start a new baseline, from captures measured after ``at``."""
    if at and status.since and status.state in ("warning", "alarm") and at < status.since:
        raise ConflictError(f"the {status.state} was raised after repaired_at, at {status.since}")
    kept = status.model_dump(include={"quality", "stale", "measured_at", "digest", "late_run"})
    if status.quality == "unconfirmed":  # What was in doubt has gone with the baseline.
        kept["quality"] = "stopped" if status.standstill else "good"
    return Status(**kept, repaired_at=at)


def reconfigure(status: Status, old: PointSettings, new: PointSettings) -> Status:
    """An edit clears only a velocity that no longer exceeds its limit."""
    gain_db = min(max(new.gain_db - old.gain_db, -MOST_DB), MOST_DB)
    if gain_db:
        baseline = status.baseline.rescaled(gain_db)
        status = status.replace(baseline=baseline, successor=None, accepted={})
    if gain_db or old.limits() != new.limits():
        causes = {name: _corrected(cause, gain_db, new) for name, cause in status.causes.items()}
        status = status.replace(causes={name: cause for name, cause in causes.items() if cause})
    return settle(status, new)


def _corrected(cause: Cause, gain_db: float, new: PointSettings) -> Cause | None:
    if gain_db:
        cause = cause.replace(first=None)
    if cause.velocity_mm_s is None:
        return cause
    velocity, limits = cause.velocity_mm_s * 10 ** (gain_db / 20), new.limits()
    if velocity <= limits.warning_mm_s or new.unit == "unknown":
        return None
    cause = cause.replace(velocity_mm_s=min(velocity, 10 ** (MOST_DB / 20)))
    return cause if velocity > limits.alarm_mm_s else cause.replace(alarm=False, severe=0)
