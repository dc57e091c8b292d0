"""Machines: what their points inherit."""

from pydantic import Field

from brinell.diagnosis.setup import MachineFacts, RunningRpm
from brinell.schema import Text

SPEEDS = ("rpm", "rpm_min", "rpm_max")


class MachineSettings(MachineFacts):
    """A point inherits all but the area and the description, unless it sets its own."""

    area: Text | None = None
    description: Text | None = None
    rpm: RunningRpm | None = Field(default=None, title="Speed (rpm)")
