"""Whether a machine is running, from the capture itself."""

import math
from datetime import datetime
from typing import Literal, Self

from brinell.analysis.shared import Analysis
from brinell.monitoring.profile import Profile
from brinell.schema import Schema

Motion = Literal["running", "stopped", "disputed"]
_SILENT_G, _NOISE_G = 0.002, 0.01
"""No motor is as quiet as the first. A sensor's own noise is featureless, and below the second."""
_BELIED_RUN = 3
"""A machine may start and stop between two captures, but hardly so many times in a row."""


class Standstill(Schema):
    """A run of captures that show no running machine."""

    since: datetime
    """Its start, or when a person last vouched for it."""
    belied: int = 0
    """How many times in a row the machine's other points heard it run in between."""

    def continued(self, *, machine_ran: bool) -> Self:
        return self.replace(belied=self.belied + 1 if machine_ran else 0)

    @property
    def is_belied(self) -> bool:
        return self.belied >= _BELIED_RUN


def motion_of(
    analysis: Analysis, profile: Profile, *, told_running: bool | None, has_fallen: bool | None
) -> Motion:
    """Of a capture with no finding. It is disputed where its own speed says otherwise.

    ``has_fallen`` is far below the baseline, if there is one. Alone it only doubts the sensor.
    """
    turning, calibrated = analysis.shaft.found, analysis.capture.calibrated
    rms = max(rms for rms, _, _ in analysis.capture.moments)
    if told_running is False:
        if turning and not has_fallen:
            return "running"
        return "disputed" if has_fallen is None and not profile.is_faint else "stopped"
    if turning or rms == 0:
        return "running"
    rms_g = rms if calibrated else math.inf
    only_noise = analysis.quality.usable and profile.is_featureless()
    if rms_g < _SILENT_G or (only_noise and (has_fallen or rms_g < _NOISE_G)):
        return "disputed" if told_running else "stopped"
    return "running"
