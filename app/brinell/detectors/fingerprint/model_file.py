"""A fingerprint model as a file."""

from typing import Literal, Self

from pydantic import Field, model_validator

from brinell.analysis.quality import WIDEBAND_RATE_HZ
from brinell.detectors.fingerprint.familiarity import BANDS, Familiarity
from brinell.detectors.fingerprint.model import Classifier, Model, SpeedModel
from brinell.detectors.fingerprint.plan import MAX_LABELS, MAX_SPEEDS
from brinell.detectors.fingerprint.recipes import Recipe
from brinell.detectors.fingerprint.report import SpeedReport
from brinell.detectors.fingerprint.windows import HIGHEST_RATE_HZ
from brinell.dsp.arrays import Array
from brinell.findings.labels import ALWAYS_HEALTHY, label_key
from brinell.learning.model_file import Tensors, pack, svm_tensors, unpack
from brinell.recordings.capture import MAX_CHANNELS
from brinell.schema import Schema, Text


class _Speed(Schema):
    rpm: float = Field(gt=0)
    recipe: Recipe
    labels: tuple[Text, ...] = Field(min_length=2, max_length=MAX_LABELS)
    healthy_labels: tuple[Text, ...]
    calibrated: bool
    trained_on: tuple[Text, ...]
    report: SpeedReport
    rig: Text | None = None
    simulated: bool = False
    bearing: str | None = Field(default=None, max_length=2000)

    @model_validator(mode="after")
    def _labels_agree(self) -> Self:
        if len(set(self.labels)) < len(self.labels) or set(self.healthy_labels) - set(self.labels):
            raise ValueError("labels must be distinct and include the healthy ones")
        return self


class _Fingerprint(Schema):
    kind: Literal["fingerprint"] = "fingerprint"
    sample_rate_hz: float = Field(ge=WIDEBAND_RATE_HZ, le=HIGHEST_RATE_HZ)
    channels: int = Field(ge=1, le=MAX_CHANNELS)
    rig: Text | None = None
    simulated: bool = False
    """Format 1 has these two for all speeds at once."""
    speeds: list[_Speed] = Field(min_length=1, max_length=MAX_SPEEDS + 1)


def dump_model(model: Model) -> bytes:
    tensors: dict[str, Array] = {}
    speeds = []
    for index, speed in enumerate(model.speeds):
        classifier, check = speed.classifier, speed.classifier.familiarity
        tensors |= svm_tensors(f"{index}.svm", classifier.svm)
        arrays = vars(check.scaler) | {k: v for k, v in vars(check).items() if k != "scaler"}
        tensors |= {f"{index}.familiarity.{name}": array for name, array in arrays.items()}
        speeds.append(
            _Speed(
                rpm=speed.rpm,
                recipe=classifier.recipe,
                labels=classifier.labels,
                healthy_labels=speed.healthy_labels,
                calibrated=classifier.calibrated,
                trained_on=speed.trained_on,
                report=speed.report,
                rig=speed.rig,
                simulated=speed.simulated,
                bearing=speed.bearing,
            )
        )
    return pack(_Fingerprint(**(vars(model) | {"speeds": speeds})), tensors)


def load_model(data: bytes) -> Model:
    manifest, tensors = unpack(data, _Fingerprint)
    speeds = []
    for index, speed in enumerate(manifest.speeds):
        classes, channels = len(speed.labels), manifest.channels
        classifier = Classifier(
            recipe=speed.recipe,
            labels=speed.labels,
            calibrated=speed.calibrated,
            svm=tensors.svm(f"{index}.svm", speed.recipe.width(channels), classes),
            familiarity=_familiarity(tensors, f"{index}.familiarity", BANDS * channels, classes),
        )
        normal = (label for label in speed.labels if label_key(label) in ALWAYS_HEALTHY)
        speeds.append(
            SpeedModel(
                rpm=speed.rpm,
                classifier=classifier,
                healthy_labels=tuple(sorted({*speed.healthy_labels, *normal})),
                trained_on=speed.trained_on,
                report=speed.report,
                rig=speed.rig or manifest.rig,
                simulated=speed.simulated or manifest.simulated,
                bearing=speed.bearing,
            )
        )
    return Model(manifest.sample_rate_hz, manifest.channels, tuple(speeds))


def _familiarity(tensors: Tensors, prefix: str, width: int, classes: int) -> Familiarity:
    starts = tensors.starts(prefix, classes)
    return Familiarity(
        scaler=tensors.scaler(prefix, width),
        known=tensors.take(f"{prefix}.known", "f4", width, int(starts[-1])),
        starts=starts,
        limits=tensors.take(f"{prefix}.limits", "f8", classes),
        levels=tensors.take(f"{prefix}.levels", "f8", classes, 2),
    )
