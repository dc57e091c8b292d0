"""What a diagnosis consists of."""

from typing import Literal

from brinell.analysis.indicators import Indicators
from brinell.analysis.quality import Quality
from brinell.analysis.speed import Speed
from brinell.detectors.bearing.results import Kinematic
from brinell.detectors.fingerprint.results import Fingerprint
from brinell.detectors.rotor import Rotor
from brinell.findings.report import Finding, Section
from brinell.mechanics.bearings import Bearing
from brinell.schema import Schema

Condition = Literal["unusable", "abnormal", "fault", "normal", "no_fault_found", "undetermined"]


class Baseline(Section):
    """Whether anything has risen since the measuring point was healthy."""

    changed: bool
    deviation: float
    """The greatest rise, on a scale on which above 5 is a change and above 10 severe."""
    feature: str
    """What rose most."""
    rose: bool
    level_ratio: float
    """The RMS over the baseline's."""
    rise_db: float | None = None
    """Over the limit of health; above 6 is a change."""


class Curve(Schema):
    """Evenly spaced values. Where there are many, each is the extreme of a stretch."""

    start: float
    step: float
    values: list[float]
    at: list[float] | None = None
    """The exact place of each such extreme."""


class Mark(Schema):
    """Where a damaged part would strike."""

    kind: str
    line: str
    hz: float
    is_named: bool


class Mode(Schema):
    center_hz: float
    waveform: Curve
    rcmde: list[float]
    arcmde: list[float]


class Details(Schema):
    """Curves for an analyst. Time is in seconds and frequency in Hz."""

    channel: int
    unit: str
    waveform: Curve
    spectrum: Curve
    envelope_spectrum: Curve
    envelope_band_hz: tuple[float, float]
    marks: list[Mark]
    modes: list[Mode]
    """Of the first 2048 points."""


class Inputs(Schema):
    """What the diagnosis took the samples to be."""

    sample_rate_hz: float
    unit: str
    scale: float
    bearing: Bearing | None
    settings: dict[str, float | str] = {}
    """The speed, the model and the facts of the machine that were given."""
    channels: list[str]
    """As the file or the request names them, or else their numbers."""
    seconds: float
    padding_samples: int
    """The zeros at the two ends, which were left out."""
    notes: list[str] = []
    """What of a file could not be read, was not stated, or was overruled by the request."""


class Diagnosis(Schema):
    """An answer that release 0.1.0 stored lacks the fields that have a default."""

    condition: Condition
    faults: list[str]
    summary: str
    """What was found, why, and what to do next."""
    findings: list[Finding] = []
    """Worst first."""
    needs: dict[str, str] = {}
    """For each detector that could not judge all that it can, what that would take."""
    inputs: Inputs | None = None
    speed: Speed | None = None
    """Null where none was stated or found."""
    fingerprint: Fingerprint | None = None
    kinematic: Kinematic | None = None
    rotor: Rotor | None = None
    baseline: Baseline | None = None
    quality: Quality
    indicators: Indicators
    details: Details | None = None
