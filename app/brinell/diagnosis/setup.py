"""What a user tells Brinell about a measurement, and the detectors that follow from it."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from brinell.analysis.shared import Analysis, analyse
from brinell.analysis.speed import ORDINARY_RPM, Prior, shipped_speed_model
from brinell.detectors import rotor
from brinell.detectors.bearing import detector as bearing
from brinell.detectors.bearing.model import KinematicModel, shipped_model
from brinell.detectors.fingerprint import detector as fingerprint
from brinell.detectors.fingerprint.model import NamedVersion
from brinell.diagnosis.assessment import Assessment
from brinell.diagnosis.results import Inputs
from brinell.dsp.jit import interruptible
from brinell.errors import InvalidInputError
from brinell.findings.report import Report
from brinell.learning.network import Network
from brinell.mechanics.bearings import Bearing, CatalogueEntry, ResolvedBearing, resolve
from brinell.mechanics.severity import Limits, Mounting, PowerKw, Zones, zones_of
from brinell.recordings.capture import MIN_RPM, Acquisition, Capture, Rpm
from brinell.schema import Name, Schema

_OPEN_RANGE = 2
"""The least ratio of a range of which only one end is given."""
_WIDEST_RANGE = 100
RunningRpm = Annotated[Rpm, Field(ge=MIN_RPM)]
VelocityLimit = Annotated[float, Field(gt=0, le=1e4)]


class Knowledge(NamedTuple):
    """What the service brings to a diagnosis."""

    models: Sequence[NamedVersion] = ()
    bearings: Mapping[str, CatalogueEntry] = {}
    """The plant's own table."""
    speed: Network | None = None
    kinematic: KinematicModel | None = None
    """By default, the shipped ones."""


class MachineFacts(Schema):
    """What is known of a machine. What is not is taken most leniently."""

    rpm_min: RunningRpm | None = Field(default=None, title="Lowest speed (rpm)")
    rpm_max: RunningRpm | None = Field(default=None, title="Highest speed (rpm)")
    """The range to search where there is no `rpm`; by default, that of ordinary motors."""
    power_kw: PowerKw | None = Field(default=None, title="Power (kW)")
    mounting: Mounting | None = None
    """With the power, it selects the velocity zones."""
    velocity_warning_mm_s: VelocityLimit | None = Field(
        default=None, title="Velocity warning (mm/s)"
    )
    velocity_alarm_mm_s: VelocityLimit | None = Field(default=None, title="Velocity alarm (mm/s)")
    """Its own limits, in place of the beginnings of zones C and D."""

    @model_validator(mode="after")
    def _has_ranges(self) -> Self:
        if self.rpm_min and self.rpm_max and not 1 <= self.rpm_max / self.rpm_min <= _WIDEST_RANGE:
            raise ValueError(f"rpm_max must be from 1 to {_WIDEST_RANGE} times rpm_min")
        if (self.velocity_warning_mm_s or 0) > (self.velocity_alarm_mm_s or math.inf):
            raise ValueError("velocity_alarm_mm_s must not be below velocity_warning_mm_s")
        return self

    def zones(self) -> Zones:
        return zones_of(self.power_kw, self.mounting)

    def limits(self) -> Limits:
        return self.zones().limits(self.velocity_warning_mm_s, self.velocity_alarm_mm_s)


_RECORDED = ("rpm", "model", *MachineFacts.model_fields)


class Setup(MachineFacts, Acquisition):
    """How the samples were taken, and on what."""

    bearing: Bearing | None = None
    """A designation, a geometry or orders; or a list of them."""
    model: Name | None = None
    """A fingerprint model."""

    @field_validator("rpm")
    @classmethod
    def _turns(cls, rpm: float | None) -> float | None:
        if rpm is not None and rpm < MIN_RPM:
            raise ValueError(
                "must be the running speed, and at least 1; a stopped machine cannot be diagnosed"
            )
        return rpm

    def prior(self, bearings: Sequence[ResolvedBearing]) -> Prior:
        # One bound alone takes its other from ordinary motors, as far as that leaves a range.
        low = self.rpm_min or min(ORDINARY_RPM[0], (self.rpm_max or math.inf) / _OPEN_RANGE)
        high = self.rpm_max or max(ORDINARY_RPM[1], low * _OPEN_RANGE)
        defects = [defect for each in bearings for defect in each.defects().values()]
        rpm = self.rpm or (low if low == high else None)
        return Prior(rpm, (low, high), defects)

    @interruptible
    def assess(self, capture: Capture, knowledge: Knowledge) -> Assessment:
        bearings = resolve(self.bearing, knowledge.bearings) if self.bearing else ()
        analysis = analyse(capture, self.prior(bearings), knowledge.speed or shipped_speed_model())
        inputs = Inputs(
            sample_rate_hz=capture.sample_rate_hz,
            unit=self.unit,
            scale=self.scale,
            bearing=self.bearing,
            settings={name: value for name in _RECORDED if (value := getattr(self, name))},
            channels=[capture.name_of(n) for n in range(len(capture.samples))],
            seconds=capture.seconds,
            padding_samples=capture.padding,
            notes=list(capture.notes),
        )
        judged = analysis.quality.usable
        return Assessment(
            analysis, inputs, self._reports(analysis, bearings, knowledge) if judged else ()
        )

    def _reports(
        self, analysis: Analysis, bearings: Sequence[ResolvedBearing], knowledge: Knowledge
    ) -> tuple[Report, ...]:
        """Every detector that needs no history."""
        known = fingerprint.detect(analysis, models=knowledge.models, named=self.model is not None)
        is_alike = not bearings and fingerprint.is_alike_throughout(known)
        remembered = fingerprint.remembered_bearing(known, knowledge.models, named=bool(self.model))
        if remembered and not bearings and bearing.is_conclusive(analysis):
            with suppress(InvalidInputError):  # It may be from another plant's table.
                bearings = resolve(remembered, knowledge.bearings)
        return (
            known,
            bearing.detect(
                analysis,
                bearings=bearings,
                model=knowledge.kinematic or shipped_model(),
                recognised=bool(known.findings or known.assurance),
                remembered=not self.bearing,
                is_alike=is_alike,
            ),
            rotor.detect(
                analysis,
                zones=self.zones(),
                limits=self.limits(),
                described=self.power_kw is not None,
            ),
        )
