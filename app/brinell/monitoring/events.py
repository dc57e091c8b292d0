"""What happens to a measuring point, as typed records."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal

from brinell.monitoring.causes import reason
from brinell.monitoring.doubts import QUESTIONS
from brinell.monitoring.point import DataQuality, State, Status
from brinell.schema import Schema

EventKind = Literal["state", "quality", "repair", "accept", "acknowledge", "shelve", "settings"]


class Change(Schema):
    old: Any
    new: Any


class Event(Schema):
    at: datetime
    kind: EventKind
    state: State
    """The state after it; for what a person did, the state in which they found the point."""
    message: str
    """The same in words, for people only."""
    previous_state: State | None = None
    quality: DataQuality | None = None
    previous_quality: DataQuality | None = None
    raised: list[str] = []
    """The findings that began to stand, by kind or label."""
    worsened: list[str] = []
    """Those that became an alarm."""
    cleared: list[str] = []
    changes: dict[str, Change] = {}
    """By the name of a setting."""
    note: str | None = None
    actor: str | None = None
    """Who did it: the name that they gave, and that of their key."""
    until: datetime | None = None
    """The end of a shelving."""
    capture: int | None = None
    """The capture behind it, for as long as that is stored."""


def of_transition(old: Status, new: Status, at: datetime, capture: int | None) -> Iterator[Event]:
    before, after = old.standing(), new.standing()
    common = {"at": at, "state": new.state, "capture": capture}
    if old.state != new.state or reason(before.values()) != reason(after.values()):
        change = f"{old.state} to {new.state}" if old.state != new.state else new.state
        yield Event(
            kind="state",
            message=f"{change}: {reason(after.values())}" if after else change,
            previous_state=old.state,
            raised=[name for name in after if name not in before],
            worsened=[
                name
                for name, cause in after.items()
                if cause.alarm and not (name in before and before[name].alarm)
            ],
            cleared=[name for name in before if name not in after],
            **common,
        )
    was, now = ("stale" if each.stale else each.quality for each in (old, new))
    if was != now:
        question = f". {QUESTIONS[new.doubt]}" if new.doubt and now == "unconfirmed" else ""
        yield Event(
            kind="quality",
            message=f"data quality: {was} to {now}{question}",
            quality=now,
            previous_quality=was,
            **common,
        )


def changes_of(old: Schema, new: Schema) -> dict[str, Change]:
    before, after = old.model_dump(mode="json"), new.model_dump(mode="json")
    return {k: Change(old=before[k], new=value) for k, value in after.items() if before[k] != value}
