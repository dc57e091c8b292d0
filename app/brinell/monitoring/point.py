"""What a measuring point is, and what is remembered about it."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple, Self

from pydantic import Field

from brinell.diagnosis.results import Condition
from brinell.diagnosis.setup import Setup
from brinell.monitoring.baseline import Baseline, Needs
from brinell.monitoring.causes import Cause, Level
from brinell.monitoring.doubts import Doubt
from brinell.monitoring.machines import SPEEDS, MachineSettings
from brinell.monitoring.running import Standstill
from brinell.recordings.capture import MIN_RPM
from brinell.schema import Name, Schema, Text

State = Literal["learning", "ok", "warning", "alarm"]
DataQuality = Literal[
    "good", "no_data", "stale", "stopped", "sensor_fault", "clock_fault", "unconfirmed"
]
JUDGED = ("good", "stopped")
KEPT_GAPS = 16
_MISSED_CAPTURES = 2.5
"""A point is stale after so many of its second longest recent gap: the longest may be an outage."""
_STALE_AFTER_S, _LEAST_STALE_S, _MOST_STALE_S = 7200, 300, 100 * 86400
"""Before a cadence is known, and the bounds of what one may give: a quarterly route still fits."""


class PointSettings(Setup):
    """The rate, speed, unit and scale apply to every capture that does not give its own.

    A point gets a fingerprint only if it names a model.
    """

    description: Text | None = None
    machine: Name | None = None
    speed_ratio: float = Field(default=1, ge=1e-4, le=1e3)
    """This point's shaft over its machine's speed, for a belt or gears."""
    stale_after_s: float | None = Field(default=None, gt=0, le=1e9, title="Stale after (s)")
    """By default it follows the point's own cadence."""
    stopped_days: float = Field(default=14, gt=0, le=36500, title="Stopped days")
    """After so long, a person must confirm that the machine stands and the sensor is not dead."""
    baseline_captures: int = Field(default=48, ge=5, le=100_000)
    baseline_hours: float = Field(default=24, ge=0, le=10_000)

    @property
    def needs(self) -> Needs:
        return Needs(self.baseline_captures, self.baseline_hours)

    def on(self, machine: MachineSettings | None) -> Self:
        """With what it inherits. A point that says anything of its speed inherits none."""
        if machine is None:
            return self
        given = machine.model_dump(exclude={"area", "description"}, exclude_none=True)
        speeds = {
            name: max(given.pop(name) * self.speed_ratio, MIN_RPM)
            for name in SPEEDS
            if name in given
        }
        given |= {} if any(getattr(self, name) for name in SPEEDS) else speeds
        return self.replace(
            **{name: value for name, value in given.items() if getattr(self, name) is None}
        )


class Status(Schema):
    state: State = "learning"
    since: datetime | None = None
    """When the state last changed."""
    causes: dict[str, Cause] = {}
    accepted: dict[str, Level | None] = {}
    """Findings that are this machine's normal, as strong as they were when they were accepted."""
    shelved_until: datetime | None = None
    progress: float = 0
    baseline: Baseline = Baseline()
    successor: Baseline | None = None
    """What an acceptance makes the baseline: one that the newest capture has taught."""

    quality: DataQuality = "no_data"
    """Of the newest capture."""
    doubt: Doubt | None = None
    """What a person must decide, where that is ``unconfirmed``."""
    standstill: Standstill | None = None
    stale: bool = False
    """Whether an event has told of the silence since."""
    measured_at: datetime | None = None
    repaired_at: datetime | None = None
    digest: str = ""
    """Of the newest capture, to notice a gateway that sends one buffer again and again."""
    late_run: int = 0
    """Captures in a row that were older than the newest, or than the repair."""

    def standing(self) -> dict[str, Cause]:
        return {name: cause for name, cause in self.causes.items() if cause.on}

    def is_on(self, name: str) -> bool:
        return name in self.causes and self.causes[name].on


class Latest(Schema):
    """What has arrived, and what the newest capture measured."""

    captures: int = 0
    received_at: datetime | None = None
    changed_at: datetime | None = None
    """Of the last capture or action."""
    remind_at: datetime | None = None
    """When a loss of sight that was not told of will have lasted."""
    gaps_s: list[float] = []
    """Between the last few captures."""
    condition: Condition | None = None
    values: dict[str, float] = {}
    """By the name of a tag."""
    trend_rows: int = 0
    """At least as many as are stored."""
    reference: int | None = None
    """The stored capture that shows the baseline."""


class Point(NamedTuple):
    """All that tags are derived from."""

    id: str
    slot: int
    settings: PointSettings
    """With what it inherits."""
    status: Status
    latest: Latest
    now: datetime
    area: str | None = None
    source: str | None = None
    """The point of its machine at which a line that they share is strongest."""

    @property
    def stale_at(self) -> datetime | None:
        seconds = self.settings.stale_after_s or _STALE_AFTER_S
        if self.latest.gaps_s and not self.settings.stale_after_s:
            gap_s = min(sorted(self.latest.gaps_s)[-2:])
            seconds = min(max(_MISSED_CAPTURES * gap_s, _LEAST_STALE_S), _MOST_STALE_S)
        received_at = self.latest.received_at
        return received_at and received_at + timedelta(seconds=seconds)

    @property
    def quality(self) -> DataQuality:
        stale_at = self.stale_at
        return "stale" if stale_at and stale_at < self.now else self.status.quality

    @property
    def shelved_until(self) -> datetime | None:
        until = self.status.shelved_until
        return until if until and until > self.now else None

    @property
    def needs_attention(self) -> bool:
        judged = self.quality in JUDGED
        return (self.status.state in ("warning", "alarm") or not judged) and not self.shelved_until

    @property
    def changed_at(self) -> datetime | None:
        """By a capture, a person or the clock."""
        passed = [at for at in (self.stale_at, self.status.shelved_until) if at and at <= self.now]
        return max(
            filter(None, [self.latest.changed_at or self.status.measured_at, *passed]), default=None
        )

    @property
    def reminder_is_due(self) -> bool:
        return self.latest.remind_at is not None and self.latest.remind_at <= self.now

    @property
    def expires_at(self) -> datetime | None:
        """When its tags will next change by the clock alone."""
        times = (self.stale_at, self.shelved_until, self.latest.remind_at)
        return min((time for time in times if time and time >= self.now), default=None)
