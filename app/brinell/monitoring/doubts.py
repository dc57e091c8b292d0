"""Captures that the signal cannot settle. They teach nothing, and a person decides."""

from datetime import datetime, timedelta
from typing import Literal

from brinell.monitoring.baseline import ALARM_DB, WARNING_DB, Baseline, Comparison
from brinell.monitoring.profile import Profile

Doubt = Literal["faster", "started", "silent"]
QUESTIONS: dict[Doubt, str] = {
    "faster": "It is far louder than at any learnt speed, which may be the speed or damage. "
    "Check the machine, and accept this if it is healthy.",
    "started": "It is louder than its baseline, in which no shaft was seen to turn. "
    "Accept this if the machine has only now been started.",
    "silent": "It has read as stopped for longer than stopped_days, as a dead sensor would. "
    "Accept this if the machine really stands.",
}


def of_rise(baseline: Baseline, found: Comparison, profile: Profile) -> Doubt | None:
    """Of a running machine's capture in which no other detector has found anything."""
    if found.rise_db > WARNING_DB:
        return "started" if baseline.may_be_background and profile.turns else None
    return "faster" if found.bare_rise_db > ALARM_DB else None


def of_silence(since: datetime, at: datetime, days: float) -> Doubt | None:
    return "silent" if at - since > timedelta(days=days) else None
