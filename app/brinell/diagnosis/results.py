"""What a diagnosis consists of."""

from typing import Literal

from brinell.mechanics.bearings import Orders
from brinell.schema import Schema

Condition = Literal["unusable", "abnormal", "fault", "normal", "no_fault_found", "undetermined"]
Flag = Literal["flat", "clipped", "dropouts", "ski_slope", "low_bandwidth"]


class Quality(Schema):
    usable: bool
    flags: list[Flag]
    """Clipping alone leaves a capture usable, since a severe fault also clips."""
    unusable_channels: list[int] = []
    """Counted from 1."""


class Indicators(Schema):
    """Of the channel with the highest RMS. Levels are null when the unit is unknown."""

    channel: int
    acceleration_rms_g: float | None
    """Over the whole band, with the mean removed."""
    acceleration_peak_g: float | None
    crest_factor: float | None
    kurtosis: float | None
    """3 for Gaussian noise."""
    velocity_rms_mm_s: float | None
    """From 10 to 1000 Hz, in whichever channel has the most."""


class Fingerprint(Schema):
    """Which known condition the capture is."""

    model: str
    version: int
    rpm: float
    """The trained speed that served the request."""
    rig: str | None = None
    simulated: bool = False
    familiar: bool
    label: str | None = None
    probabilities: dict[str, float] | None = None
    healthy: bool | None = None
    """Whether the label is one of the model's healthy ones."""
    mixed: bool = False
    """Whether some windows are healthy and others faulty."""
    windows: int
    windows_by_label: dict[str, int] = {}
    """The familiar windows."""


class Line(Schema):
    name: str
    expected_hz: float
    """At the stated speed."""
    found_hz: float | None
    """Null when nothing stands out there."""
    prominence_db: float
    """Over the envelope spectrum's local floor."""


class Evidence(Schema):
    """Where one part's defect frequency shows best."""

    channel: int
    band_hz: tuple[float, float]
    rpm: float
    """The shaft speed that these lines imply."""
    level_db: float
    """The strength of the lines themselves, relative to one unit of the signal."""
    lines: list[Line]


class Kinematic(Schema):
    """Which part is being struck."""

    scores: dict[str, float]
    """From 0 to 1 for each part; a part is named from 0.5."""
    faults: list[str]
    accepted: list[str] = []
    """Parts whose lines are in an accepted baseline and have not grown; they are not faults."""
    conclusive: bool
    """Whether the capture is long enough for the absence of a fault to mean something."""
    needed_seconds: float
    rpm: float
    """The speed found: from a named fault's lines, or else from the shaft's own harmonics."""
    orders: Orders
    evidence: dict[str, Evidence]


class Baseline(Schema):
    """Whether anything has changed since the measuring point was healthy."""

    changed: bool
    deviation: float
    """The largest move in robust deviations, of which a fall counts half. Above 5 is a change."""
    feature: str
    """What moved most."""
    rose: bool
    level_ratio: float
    """The RMS over the baseline's."""


class Curve(Schema):
    """Evenly spaced values. Where there are many, each is the extreme of a stretch."""

    start: float
    step: float
    values: list[float]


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
    modes: list[Mode]
    """Of the first 2048 points."""


class Diagnosis(Schema):
    condition: Condition
    faults: list[str]
    summary: str
    """What was found, why, and what to do next."""
    fingerprint: Fingerprint | None
    kinematic: Kinematic | None
    baseline: Baseline | None
    quality: Quality
    indicators: Indicators
    details: Details | None = None
