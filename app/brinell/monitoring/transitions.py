"""How one capture moves a measuring point's status on.

Any usable capture may raise a cause. Only a good one may clear it, and only one that passes
may teach the baseline.
"""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from brinell.diagnosis.assessment import Assessment
from brinell.diagnosis.results import Diagnosis
from brinell.findings.kinds import KINDS
from brinell.findings.report import Finding, Report
from brinell.monitoring import causes, change, doubts, running
from brinell.monitoring.baseline import Baseline
from brinell.monitoring.causes import Evidence, Level
from brinell.monitoring.doubts import QUESTIONS, Doubt
from brinell.monitoring.point import DataQuality, PointSettings, State, Status
from brinell.monitoring.profile import Profile
from brinell.monitoring.running import Standstill

_LATE_RUN = 4
"""So many captures in a row from before the newest, or a repair, show a clock that is wrong."""
_LARGE_FALL_DB = 12.0
"""No bearing runs in by as much: the sensor is loose, or its scale is wrong."""
_STOPPED = "The machine is stopped, so there is nothing to diagnose until it runs."
_DISPUTED = "The signal and the stated speed differ on whether it runs; check both sensors."
_UNHEARD = "This sensor hears nothing while the machine's other points hear it run; check it."
_FROZEN = "The samples repeat the previous capture's, so the sensor or its gateway is frozen."
_FALLEN = "The level is far below the baseline; check the sensor, its mounting and the scale."


@dataclass(frozen=True)
class Measurement:
    """A capture, with all the work done that needs no history."""

    measured_at: datetime
    told_running: bool | None
    """By the capture's own speed, if it states one."""
    digest: str
    """Of the samples alone."""
    profile: Profile
    assessment: Assessment
    machine_ran_at: datetime | None = None
    """When another point of its machine last heard it run."""


class _Judgement(NamedTuple):
    assessment: Assessment
    diagnosis: Diagnosis
    quality: DataQuality
    is_sound: bool = False
    """Whether the capture's levels are the machine's."""
    doubt: Doubt | None = None
    standstill: Standstill | None = None


class Outcome(NamedTuple):
    status: Status
    diagnosis: Diagnosis
    quality: DataQuality
    """Of this capture."""
    reports: tuple[Report, ...]
    is_late: bool
    is_current: bool
    """Whether it speaks for the present: it is not late, or the clock cannot be trusted."""


def observe(status: Status, settings: PointSettings, seen: Measurement) -> Outcome:
    is_late = status.measured_at is not None and seen.measured_at < status.measured_at
    counts = status.repaired_at is None or seen.measured_at > status.repaired_at
    late_run = status.late_run + 1 if is_late or not counts else 0
    is_current = not is_late or late_run >= _LATE_RUN
    baseline = status.baseline.fitted_to(seen.profile) if is_current else status.baseline
    judged = _judge(status, baseline, settings, seen)
    assessment, diagnosis, quality = judged.assessment, judged.diagnosis, judged.quality

    status = status.replace(late_run=late_run)
    if is_current:
        shown = "clock_fault" if late_run >= _LATE_RUN else quality
        status = status.replace(
            quality=shown, digest=seen.digest, doubt=judged.doubt, standstill=judged.standstill
        )
    if not is_late:
        status = status.replace(measured_at=seen.measured_at)
    if assessment.reports:
        trusted = quality == "good" and counts and not is_late
        evidence = Evidence(
            diagnosis, assessment.reports, seen.profile.rpm, is_current and counts, trusted
        )
        status = status.replace(causes=causes.advance(status.causes, evidence))
    if judged.is_sound and counts:
        if is_current and diagnosis.baseline:
            baseline = baseline.replace(newest_ratio=diagnosis.baseline.level_ratio)
        status = _learn(status.replace(baseline=baseline), settings, seen, judged)
    return Outcome(
        settle(status, settings), diagnosis, quality, assessment.reports, is_late, is_current
    )


def _judge(
    status: Status, baseline: Baseline, settings: PointSettings, seen: Measurement
) -> _Judgement:
    analysis, found = seen.assessment.analysis, baseline.compare(seen.profile)
    has_fallen = bool(found and found.fall_db > _LARGE_FALL_DB)

    def is_accepted(finding: Finding) -> bool:
        if finding.limit is not None:
            return False
        if finding.name not in status.accepted:
            return KINDS[finding.kind].counts_once_grown and not baseline.speeds
        level, accepted = Level.of(finding.level, seen.profile.rpm), status.accepted[finding.name]
        return not level or bool(accepted and not level.has_outgrown(accepted))

    reports = [report.accepting(is_accepted) for report in seen.assessment.reports]
    is_clear = all(each.accepted for report in reports for each in report.findings)
    doubt = doubts.of_rise(baseline, found, seen.profile) if found and is_clear else None
    history = change.report(found, analysis, is_learnt=baseline.is_learnt)
    if doubt:
        history = Report(change.NAME, need=QUESTIONS[doubt], section=history.section)
    elif has_fallen:
        history = replace(history, assurance=None, remark="", need=_FALLEN)
    usable = analysis.quality.usable
    assessment = replace(seen.assessment, reports=(*reports, history) if usable else ())
    diagnosis = assessment.conclude()
    motion = running.motion_of(
        analysis,
        seen.profile,
        told_running=seen.told_running,
        has_fallen=has_fallen if found else None,
    )
    if not diagnosis.findings and motion != "running":
        return _judge_idle(status, settings, seen, motion)
    if seen.digest == status.digest and usable:
        return _unjudged(seen, "sensor_fault", _FROZEN)
    deaf = settings.bearing and not analysis.quality.wideband_indices()
    quality: DataQuality = "unconfirmed" if doubt else "good"
    if analysis.quality.unusable_channels or has_fallen or deaf:
        quality = "sensor_fault"
    return _Judgement(assessment, diagnosis, quality, usable and not has_fallen, doubt)


def _unjudged(seen: Measurement, quality: DataQuality, why: str) -> _Judgement:
    assessment = replace(seen.assessment, reports=())
    return _Judgement(assessment, assessment.conclude().replace(summary=why, speed=None), quality)


def _judge_idle(
    status: Status, settings: PointSettings, seen: Measurement, motion: running.Motion
) -> _Judgement:
    """A dead sensor sounds like a stopped machine, so other witnesses and time must tell."""
    if motion == "disputed":
        return _unjudged(seen, "sensor_fault", _DISPUTED)
    if seen.told_running is False:
        return _unjudged(seen, "stopped", _STOPPED)
    standstill = Standstill(since=seen.measured_at)
    if status.standstill and status.measured_at:
        ran = seen.machine_ran_at is not None and seen.machine_ran_at >= status.measured_at
        standstill = status.standstill.continued(machine_ran=ran)
    if standstill.is_belied:
        judged = _unjudged(seen, "sensor_fault", _UNHEARD)
    elif doubt := doubts.of_silence(standstill.since, seen.measured_at, settings.stopped_days):
        judged = _unjudged(seen, "unconfirmed", QUESTIONS[doubt])._replace(doubt=doubt)
    else:
        judged = _unjudged(seen, "stopped", _STOPPED)
    return judged._replace(standstill=standstill)


def _learn(
    status: Status, settings: PointSettings, seen: Measurement, judged: _Judgement
) -> Status:
    at, profile = seen.measured_at.timestamp(), seen.profile
    # What stands again has outgrown its acceptance.
    accepted = {name: level for name, level in status.accepted.items() if not status.is_on(name)}
    troubled = status.standing() or any(not each.accepted for each in judged.diagnosis.findings)
    if troubled or judged.doubt:
        # A new speed leaves the slower ones as true as they were.
        kept = status.baseline if judged.doubt == "faster" and not troubled else Baseline()
        return status.replace(
            accepted=accepted, successor=kept.taught_by(profile, at, settings.needs)
        )
    for report in judged.assessment.reports:
        for name, reading in report.readings.items():
            if name in KINDS and KINDS[name].counts_once_grown and reading.level:
                accepted.setdefault(name, Level.of(reading.level, profile.rpm))
    baseline = status.baseline.taught_by(profile, at, settings.needs)
    return status.replace(accepted=accepted, baseline=baseline, successor=None)


def settle(status: Status, settings: PointSettings) -> Status:
    """Derive the state."""
    baseline = status.baseline.settled(settings.needs)
    state: State = "ok" if baseline.is_learnt else "learning"
    if standing := status.standing().values():
        state = "alarm" if any(cause.alarm for cause in standing) else "warning"
    return status.replace(
        state=state,
        since=status.since if state == status.state else status.measured_at,
        baseline=baseline,
        progress=baseline.progress(settings.needs),
    )
