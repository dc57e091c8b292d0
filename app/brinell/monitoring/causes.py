"""The causes of a warning or an alarm: how the evidence of captures raises and clears them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from brinell.diagnosis.results import Diagnosis
from brinell.findings.kinds import KINDS, title_of
from brinell.findings.report import CLEAR_BELOW, Finding, Reading, Report
from brinell.monitoring.baseline import speed_gain_db
from brinell.schema import Schema

_WINDOW, _TO_WARN, _TO_ALARM = 8, 3, 2
"""Of the last captures, so many must show it. One knock is no alarm, and every third capture is."""
_TO_CLEAR = 6
"""Captures in a row that are well inside its limit."""
_PLAIN = 0.95
"""A fault that is named with this score needs no confirming."""
_FAINT = 0.01
"""A score that noise does not reach."""
GROWTH_DB = 6.0
_GROWN_LEVEL_RATIO = 2.0
"""A named fault that has doubled the whole capture's level is severe."""


class Level(Schema):
    """How strong a finding is."""

    db: float
    rpm: float | None

    @classmethod
    def of(cls, amplitude: float | None, rpm: float | None) -> Self | None:
        return cls(db=round(20 * math.log10(amplitude), 1), rpm=rpm) if amplitude else None

    def has_outgrown(self, earlier: Level) -> bool:
        """By more than a higher speed explains."""
        faster_db = speed_gain_db(self.rpm, earlier.rpm) if self.rpm and earlier.rpm else 0
        return self.db >= earlier.db + GROWTH_DB + max(faster_db, 0)


class Line(Schema):
    hz: float
    amplitude: float


class Cause(Schema):
    """A finding that stands at a point, or is on its way there."""

    kind: str
    label: str | None = None
    detector: str
    against_limit: bool = False
    """Whether it exceeds a limit of the machine, so that it cannot be accepted."""
    velocity_mm_s: float | None = None
    """With which it last did."""
    on: bool = False
    alarm: bool = False
    acknowledged: bool = False
    seen: int = 0
    severe: int = 0
    """A bit for each of the last captures, the newest lowest."""
    absent: int = 0
    first: Level | None = None
    """When it was raised."""
    level: Level | None = None
    line: Line | None = None

    @property
    def needs_repair(self) -> bool:
        """Damage does not heal, whereas a level may really fall again."""
        return self.alarm and KINDS[self.kind].is_fault and not self.against_limit

    def released(self) -> Self | None:
        """Without what has gone and may be let go."""
        if self.alarm and (self.needs_repair or not self.acknowledged):
            return self
        if self.absent >= _TO_CLEAR or not (self.on or self.seen):
            return None
        return self.replace(alarm=False) if self.alarm and not self.severe % 2**_TO_CLEAR else self


class Evidence(NamedTuple):
    """One capture, and how far it is trusted."""

    diagnosis: Diagnosis
    reports: Sequence[Report]
    rpm: float | None
    may_raise: bool
    may_clear: bool


def advance(causes: Mapping[str, Cause], evidence: Evidence) -> dict[str, Cause]:
    found = {each.name: each for each in evidence.diagnosis.findings if not each.accepted}
    moved: dict[str, Cause | None] = dict(causes)
    if evidence.may_clear:
        moved |= {
            name: _missed(name, each, evidence).released()
            for name, each in causes.items()
            if name not in found
        }
    for name, finding in found.items():
        cause = causes.get(name) or Cause(kind=finding.kind, detector=finding.detector)
        moved[name] = _shown(cause, finding, evidence)
    return {name: cause for name, cause in moved.items() if cause}


def _shifted(bits: int, newest: bool) -> int:
    return (2 * bits + newest) % 2**_WINDOW


def _shown(cause: Cause, finding: Finding, evidence: Evidence) -> Cause | None:
    level, baseline = Level.of(finding.level, evidence.rpm), evidence.diagnosis.baseline
    is_fault, against_limit = KINDS[finding.kind].is_fault, finding.limit is not None
    grown = bool(level and cause.first and level.has_outgrown(cause.first))
    grown |= bool(baseline and baseline.level_ratio >= _GROWN_LEVEL_RATIO)
    seen = _shifted(cause.seen, True)
    severe = _shifted(cause.severe, finding.severe or (grown and is_fault and not against_limit))
    plain = is_fault and finding.score >= _PLAIN and not finding.disputed
    on = cause.on or (evidence.may_raise and (plain or seen.bit_count() >= _TO_WARN))
    alarm = cause.alarm or (on and evidence.may_raise and severe.bit_count() >= _TO_ALARM)
    cause = cause.replace(
        **finding.model_dump(include={"label", "detector"}),
        against_limit=against_limit,
        velocity_mm_s=evidence.diagnosis.indicators.velocity_rms_mm_s if against_limit else None,
        on=on,
        alarm=alarm,
        acknowledged=cause.acknowledged and alarm == cause.alarm,
        seen=seen,
        severe=severe,
        absent=0,
        first=cause.first or (level if on else None),
        level=level,
        line=_line_of(finding, evidence.reports),
    )
    return cause.released() if evidence.may_clear else cause


def _line_of(finding: Finding, reports: Sequence[Report]) -> Line | None:
    """Its own; or, for a rise, the defect line that the capture comes nearest to naming."""
    readings = [
        each for report in reports for each in report.readings.values() if each.score > _FAINT
    ]
    for _, level, hz in [
        Reading(1, finding.level, finding.frequency_hz),
        *sorted(readings, key=lambda r: -r.score),
    ]:
        if level and hz:
            return Line(hz=round(hz, 2), amplitude=level)
    return None


def _missed(name: str, cause: Cause, evidence: Evidence) -> Cause:
    """Only the detector that found a cause can clear it: a fault may outgrow a fingerprint."""
    own = (
        report.readings.get(name)
        for report in evidence.reports
        if report.detector == cause.detector
    )
    reading, absent = next(own, None), cause.absent
    if reading:
        absent = absent + 1 if reading.score < CLEAR_BELOW else 0
    elif evidence.diagnosis.condition == "normal":
        absent += 1
    return cause.replace(
        seen=_shifted(cause.seen, False),
        severe=_shifted(cause.severe, False),
        absent=absent * cause.on,
    )


def reason(causes: Iterable[Cause]) -> str:
    standing = sorted((each for each in causes if each.on), key=lambda cause: not cause.alarm)
    return "; ".join(
        title_of(each.kind, each.label) + " (severe)" * each.alarm for each in standing
    )
