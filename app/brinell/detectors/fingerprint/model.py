"""A trained fingerprint model: one classifier for each motor speed."""

from dataclasses import dataclass
from typing import NamedTuple

from brinell.detectors.fingerprint.familiarity import Familiarity, band_levels
from brinell.detectors.fingerprint.recipes import Recipe
from brinell.detectors.fingerprint.report import SpeedReport
from brinell.detectors.fingerprint.speeds import serving
from brinell.dsp.arrays import Array
from brinell.learning.svm import Svm


class Prediction(NamedTuple):
    """What a classifier makes of each window."""

    probabilities: Array
    labels: Array
    familiar: Array


@dataclass(frozen=True, eq=False)
class Classifier:
    recipe: Recipe
    labels: tuple[str, ...]
    calibrated: bool
    """Whether every training recording had a known unit, so that levels can be compared."""
    svm: Svm
    familiarity: Familiarity

    def read(
        self, spectra: Array, *, calibrated: bool, features: Array | None = None
    ) -> Prediction:
        """Classify windows, whose features may be at hand already."""
        features = self.recipe.extract(spectra) if features is None else features
        probabilities = self.svm.probabilities(features)
        labels = probabilities.argmax(axis=1)
        check_level = calibrated and self.calibrated
        familiar = self.familiarity.accepts(band_levels(spectra), labels, check_level=check_level)
        return Prediction(probabilities, labels, familiar)


@dataclass(frozen=True, eq=False)
class SpeedModel:
    rpm: float
    classifier: Classifier
    healthy_labels: tuple[str, ...]
    trained_on: tuple[str, ...]
    """The digests of the recordings."""
    report: SpeedReport
    rig: str | None = None
    """The machine that was recorded, in words."""
    simulated: bool = False
    bearing: str | None = None
    """That machine's."""


@dataclass(frozen=True, eq=False)
class Model:
    sample_rate_hz: float
    channels: int
    speeds: tuple[SpeedModel, ...]

    @property
    def rig(self) -> str | None:
        """Only if every speed is from it."""
        first, *others = {speed.rig for speed in self.speeds}
        return None if others else first

    @property
    def bearing(self) -> str | None:
        """Likewise."""
        first, *others = {speed.bearing for speed in self.speeds}
        return None if others else first

    @property
    def simulated(self) -> bool:
        return all(speed.simulated for speed in self.speeds)

    def nearest(self, rpm: float) -> SpeedModel | None:
        """The trained speed that serves this one."""
        by_rpm = {speed.rpm: speed for speed in self.speeds}
        return by_rpm.get(serving(by_rpm, rpm) or 0)


class NamedVersion(NamedTuple):
    name: str
    version: int
    model: Model
