"""What a training will do, decided and checked from the recordings' descriptions alone."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, Field

from brinell.analysis.quality import WIDEBAND_RATE_HZ
from brinell.detectors.fingerprint.model import Model
from brinell.detectors.fingerprint.recipes import DEFAULT_RECIPE, RECIPES, Recipe
from brinell.detectors.fingerprint.speeds import SPEED_TOLERANCE, grouped, serving
from brinell.detectors.fingerprint.windows import (
    HIGHEST_RATE_HZ,
    MAX_RATE_HZ,
    WINDOW,
    lowest_rate_hz,
    window_count,
)
from brinell.errors import InvalidInputError, quote
from brinell.findings.labels import ALWAYS_HEALTHY, label_key
from brinell.learning.tuning import Optimizer
from brinell.mechanics.bearings import Bearing, bearing_text
from brinell.recordings.capture import Recording, Rpm
from brinell.schema import Schema, Text

MIN_WINDOWS = 8
"""Of each label at each speed: five folds to tune on, and three windows to score."""
MAX_LABELS = 64
MAX_SPEEDS = 64


def _known_recipe(name: str) -> str:
    if name.lower() not in RECIPES:
        raise ValueError(f"must be one of {', '.join(RECIPES)}")
    return name.lower()


class TrainingOptions(Schema):
    rpm: Rpm | None = Field(default=None, title="Only this speed (rpm)")
    """Retune this speed alone, and keep the others."""
    recipe: Annotated[str, AfterValidator(_known_recipe)] = DEFAULT_RECIPE
    optimizer: Optimizer | None = None
    """By default, the recipe's own."""
    modes: Annotated[int, Field(ge=1, le=12)] | Literal["auto"] | None = Field(
        default=None, title="Modes (K)"
    )
    """K. With ``auto`` it is chosen by watching the centre frequencies."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    healthy_labels: list[Text] = Field(default=list(ALWAYS_HEALTHY), max_length=MAX_LABELS)
    """`normal` and `healthy` always are. An empty list allows data with no healthy class."""
    sample_rate_hz: float | None = Field(
        default=None, ge=WIDEBAND_RATE_HZ, le=HIGHEST_RATE_HZ, title="Sample rate (Hz)"
    )
    """The model's rate. By default, that of most recordings, and at most 12,800 Hz."""
    bearing: Bearing | None = None
    """The machine's, for the bearing detector. By default, the one that the recordings state."""

    def base_recipe(self) -> Recipe:
        recipe = RECIPES[self.recipe]
        modes = self.modes if isinstance(self.modes, int) else recipe.modes
        changes = {"modes": modes, "optimizer": self.optimizer or recipe.optimizer}
        return recipe.replace(**changes)

    def is_healthy(self, label: str) -> bool:
        return label_key(label) in map(label_key, (*self.healthy_labels, *ALWAYS_HEALTHY))


class Outline(NamedTuple):
    """A recording without its samples."""

    label: str
    rpm: float
    sample_rate_hz: float
    channels: int
    length: int
    bearing: str | None = None

    @classmethod
    def of(cls, recording: Recording) -> Outline:
        capture = recording.capture
        channels, length = capture.samples.shape
        return cls(
            recording.label,
            recording.rpm,
            capture.sample_rate_hz,
            channels,
            length,
            recording.bearing,
        )


class SpeedTask(Schema):
    rpm: float
    members: list[int]
    """Positions in the list of recordings."""


class Plan(Schema):
    options: TrainingOptions
    sample_rate_hz: float
    channels: int
    speeds: list[SpeedTask]
    bearing: str | None = None
    spellings: dict[str, str] = {}
    """By each label's key, so that all speeds spell it alike."""


def plan_training(
    outlines: Sequence[Outline], options: TrainingOptions, base: Model | None = None
) -> Plan:
    """Group recordings by speed, or say why they cannot train a model.

    A retune of one speed keeps the others of ``base``.
    """
    if not outlines:
        raise InvalidInputError("there are no recordings to train on")
    kept = base if options.rpm is not None else None
    speeds = _tasks(outlines, options, kept)
    if (
        len({each.rpm for each in speeds} | {each.rpm for each in (kept.speeds if kept else ())})
        > MAX_SPEEDS
    ):
        raise InvalidInputError(
            f"a model may have {MAX_SPEEDS} speeds; give each recording its nominal speed"
        )

    used = [outlines[member] for speed in speeds for member in speed.members]
    rate = options.sample_rate_hz or (kept.sample_rate_hz if kept else _common_rate(used))
    slowest = min(outline.sample_rate_hz for outline in used)
    if slowest < (needed := max(WIDEBAND_RATE_HZ, lowest_rate_hz(rate))):
        raise InvalidInputError(
            f"the sample rate of {slowest:g} Hz is too low; this model needs {needed:.0f} Hz"
        )
    counts = sorted({outline.channels for outline in used})
    if len(counts) > 1:
        raise InvalidInputError(f"the recordings differ in their number of channels: {counts}")
    if kept and (kept.sample_rate_hz, kept.channels) != (rate, counts[0]):
        raise InvalidInputError(
            f"the model's other speeds take {kept.channels} channel(s) at {kept.sample_rate_hz:g} "
            "Hz; to change that, train all speeds"
        )
    for speed in speeds:
        _check_classes([outlines[member] for member in speed.members], speed.rpm, rate, options)

    stated = {outline.bearing for outline in used if outline.bearing}
    agreed = min(stated) if len({each.casefold() for each in stated}) == 1 else None
    labels = [label for speed in (kept.speeds if kept else ()) for label in speed.classifier.labels]
    labels += [outline.label for outline in used]
    return Plan(
        options=options,
        sample_rate_hz=rate,
        channels=counts[0],
        speeds=speeds,
        bearing=bearing_text(options.bearing) if options.bearing else agreed,
        spellings={label_key(label): label for label in reversed(labels)},
    )


def _tasks(
    outlines: Sequence[Outline], options: TrainingOptions, kept: Model | None
) -> list[SpeedTask]:
    rpms = [outline.rpm for outline in outlines]
    rate = options.sample_rate_hz or min(MAX_RATE_HZ, *(each.sample_rate_hz for each in outlines))

    def classes(group: list[int]) -> set[str]:
        windows = _windows([outlines[member] for member in group], rate)
        return {label for label, count in windows.items() if count >= MIN_WINDOWS}

    if options.rpm is None:
        return [SpeedTask(rpm=rpm, members=each) for rpm, each in grouped(rpms, classes).items()]
    if kept:  # It learns from just the recordings that it will serve.
        trained, rpm = {speed.rpm for speed in kept.speeds}, options.rpm
        replaced = serving(trained, rpm)
        others = trained - {replaced or 0}
        members = [n for n, each in enumerate(rpms) if serving(others | {rpm}, each) == rpm]
        if replaced and all(serving(trained, rpms[member]) == replaced for member in members):
            rpm = replaced
    else:
        groups = grouped(rpms, classes)
        members = groups.get(rpm := serving(groups, options.rpm) or options.rpm, [])
    if not members:
        known = ", ".join(f"{each:g}" for each in sorted(set(rpms))[:MAX_SPEEDS])
        raise InvalidInputError(
            f"no recordings are within {SPEED_TOLERANCE:.0%} of {rpm:g} rpm, and nearer to it than "
            f"to the model's other speeds; they are only at {known} rpm"
        )
    return [SpeedTask(rpm=rpm, members=members)]


def _common_rate(outlines: Sequence[Outline]) -> float:
    """That of most recordings, provided that the rest hold its whole band."""
    rates = sorted(min(outline.sample_rate_hz, MAX_RATE_HZ) for outline in outlines)
    if slow := [rate for rate in rates if rate < lowest_rate_hz(rates[-1])]:
        raise InvalidInputError(
            f"the sample rate of {len(slow)} of {len(rates)} recordings, from {rates[0]:g} Hz, is "
            f"too low beside the others; remove those, or give sample_rate_hz {rates[0]:g} "
            "(--sample-rate) to train the whole model at that rate"
        )
    return rates[(len(rates) - 1) // 2]


def _windows(outlines: Sequence[Outline], rate: float) -> Counter[str]:
    windows: Counter[str] = Counter()
    for outline in outlines:
        windows[label_key(outline.label)] += window_count(
            outline.length, outline.sample_rate_hz, rate
        )
    return windows


def _check_classes(
    outlines: list[Outline], rpm: float, rate: float, options: TrainingOptions
) -> None:
    windows = _windows(outlines, rate)
    if len(windows) < 2:
        raise InvalidInputError(
            f"at {rpm:g} rpm there is only one class, {quote(outlines[0].label)}; training needs "
            f"at least two labels at each speed, within {SPEED_TOLERANCE:.0%}"
        )
    if len(windows) > MAX_LABELS:
        raise InvalidInputError(f"at {rpm:g} rpm there are over {MAX_LABELS} labels")
    label, fewest = windows.most_common()[-1]
    if fewest < MIN_WINDOWS:
        raise InvalidInputError(
            f"at {rpm:g} rpm, {quote(label)} has too few windows: {fewest}, where each label needs "
            f"{MIN_WINDOWS} of {WINDOW} points at {rate:g} Hz ({MIN_WINDOWS * WINDOW / rate:.2f} s)"
        )
    if options.healthy_labels and not any(map(options.is_healthy, windows)):
        raise InvalidInputError(
            f"at {rpm:g} rpm no label is a healthy one ({', '.join(options.healthy_labels)}); name "
            "the healthy class in healthy_labels (--healthy-labels), or give none if there is none"
        )
