"""How well a model did on windows that it had not seen."""

from typing import Self

from pydantic import Field

from brinell.dsp.arrays import Array
from brinell.schema import Schema


class Scores(Schema):
    windows: int
    acc: float
    """Accuracy, before the familiarity check."""
    ari: float
    """Adjusted Rand index."""
    f: float
    """Macro F-measure."""
    nmi: float
    """Mutual information, normalised by the geometric mean."""
    familiar: float
    """The share of windows that the familiarity check keeps."""
    wrong: float
    """The share of windows that are kept with a wrong label."""

    @classmethod
    def of(cls, truth: Array, predicted: Array, familiar: Array) -> Self:
        from sklearn import metrics  # Slow to import, and serving has no use for it.

        return cls(
            windows=len(truth),
            acc=(truth == predicted).mean(),
            ari=metrics.adjusted_rand_score(truth, predicted),
            f=metrics.f1_score(truth, predicted, labels=sorted(set(truth)), average="macro"),
            nmi=metrics.normalized_mutual_info_score(truth, predicted, average_method="geometric"),
            familiar=familiar.mean(),
            wrong=(familiar & (truth != predicted)).mean(),
        )


class UnseenBearings(Schema):
    note: str
    scores: Scores | None = None


class Comparison(Schema):
    """This training beside the version that was active, on the same windows."""

    note: str
    version: int | None = None
    """The one that it was compared with."""
    new: Scores | None = None
    active: Scores | None = None


class SpeedReport(Schema):
    """The first two thirds of each recording tuned and trained a trial; the rest scored it."""

    rpm: float
    retrained: bool | None = None
    """False for a speed that was carried over; null in a model of format 1."""
    carried_from: int | None = None
    """The version in which such a speed was trained, and to which its scores belong."""
    notes: list[str] = []
    """Of a retune: what it replaced, and what it no longer knows."""
    recipe: str
    modes: int
    optimizer: str
    seed: int
    c: float
    gamma: float
    convergence: list[float]
    """The best cross-validated accuracy after each iteration."""
    labels: list[str]
    confusion_matrix: list[list[int]]
    """A row for each true label and a column for each predicted one."""
    held_out: Scores
    unseen_bearings: UnseenBearings
    comparison: Comparison | None = None
    center_frequencies: dict[int, list[float]] = Field(default_factory=dict)
    """Where K was chosen by observation: the centres in Hz for each K that was tried."""
    candidates: dict[str, float] = Field(default_factory=dict)
    """For the recipe ``auto``: each candidate's cross-validated accuracy."""
