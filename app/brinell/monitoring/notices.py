"""Which changes need a person, and what that person is told."""

from datetime import datetime, timedelta
from typing import Literal

from brinell.findings.kinds import KINDS
from brinell.monitoring.causes import reason
from brinell.monitoring.doubts import QUESTIONS
from brinell.monitoring.events import Event
from brinell.monitoring.point import JUDGED, DataQuality, Point
from brinell.schema import Schema

Urgency = Literal["alarm", "warning", "cannot be judged"]
REPEAT_AFTER, LASTING = timedelta(hours=1), timedelta(minutes=10)
"""A loose wire comes and goes with every capture. Within the first, it is told of again only
once it has lasted for the second."""
_BLINDNESS: dict[DataQuality, tuple[str, str]] = {
    "no_data": ("no capture has arrived", "Check the gateway."),
    "stale": ("captures have stopped arriving", "Check the gateway and its network."),
    "sensor_fault": ("the sensor is at fault", "Check the sensor, its mounting and its scale."),
    "clock_fault": ("captures carry old times", "Set the gateway's clock."),
}


class Notice(Schema):
    point: str
    description: str | None
    machine: str | None
    area: str | None
    at: datetime
    urgency: Urgency
    finding: str
    advice: str


def notice_of(event: Event, point: Point) -> Notice | None:
    """For a new or worse finding, a loss of sight, and the end of a shelving that hid either."""
    unshelved = event.kind == "shelve" and point.needs_attention
    standing = point.status.standing().values()
    urgency: Urgency
    if point.shelved_until:
        return None
    if standing and (event.raised or event.worsened or unshelved):
        urgency = "alarm" if point.status.state == "alarm" else "warning"
        finding = reason(standing)
        advice = " ".join(dict.fromkeys(KINDS[cause.kind].advice for cause in standing))
    elif (event.quality or unshelved) and point.quality not in JUDGED:
        urgency = "cannot be judged"
        if point.quality == "unconfirmed" and point.status.doubt:
            finding, advice = "a person must confirm it", QUESTIONS[point.status.doubt]
        else:
            finding, advice = _BLINDNESS[point.quality]
    else:
        return None
    return Notice(
        point=point.id,
        description=point.settings.description,
        machine=point.settings.machine,
        area=point.area,
        at=event.at,
        urgency=urgency,
        finding=finding,
        advice=advice,
    )
