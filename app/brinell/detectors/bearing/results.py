"""What the bearing detector adds to an answer."""

from collections.abc import Collection
from typing import Self

from brinell.findings.report import Section
from brinell.mechanics.bearings import Orders, ResolvedBearing
from brinell.schema import Schema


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


class Kinematic(Section):
    """Which part is being struck."""

    scores: dict[str, float]
    """From 0 to 1 for each part; a part is named from 0.5."""
    faults: list[str]
    accepted: list[str] = []
    """Parts whose lines are in an accepted baseline and have not grown; they are not faults."""
    conclusive: bool
    """Whether the capture is long enough for the absence of a fault to mean something."""
    needed_seconds: float
    rpm: float | None
    """The speed that a named part's lines imply, or else that of the answer."""
    orders: Orders | None
    """Of the bearing with a named part, or else of the first; null where none is given."""
    bearings: list[ResolvedBearing] = []
    """Each that was given or remembered, with its source and whether it is estimated."""
    evidence: dict[str, Evidence]

    def accepting(self, names: Collection[str]) -> Self:
        accepted = [part for part in self.faults if part in names]
        return self.replace(faults=[p for p in self.faults if p not in names], accepted=accepted)
