"""The networks that read hypotheses and impacts: their thresholds, their fitting and their file."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from brinell.detectors.bearing import hypotheses, impacts
from brinell.detectors.bearing.hypotheses import ANY, MODULATORS
from brinell.detectors.bearing.impacts import Impacts
from brinell.dsp.arrays import Array
from brinell.errors import InvalidInputError
from brinell.learning.model_file import pack, shipped_file, unpack
from brinell.learning.network import Network, Rows
from brinell.schema import Schema

_FALSE_REAL, _FALSE_SIMULATED = 0.01, 0.015
"""The share of held-out healthy captures that may pass a threshold. Simulated machines are made to
deceive, but they are many, while a few real rigs set a threshold only roughly. Both must hold."""
_INAUDIBLE = -2.0
"""A margin at which a finding clears."""
_WRONG_IN_ITS_WINDOW, _WRONG_ELSEWHERE = 0.02, 0.02
"""The share of held-out damage, of that which is given a part, that may be given a wrong one."""


class Thresholds(Schema):
    """All are log odds."""

    damage: tuple[float, float, float, float]
    """For each kind of hypothesis."""
    part_in_window: float
    part_elsewhere: float
    """Where no geometry speaks for the part."""
    impacts: float


class KinematicReport(Schema):
    kind: Literal["kinematic"] = "kinematic"
    features: tuple[str, ...] = hypotheses.FEATURES + impacts.FEATURES
    sources: list[str]
    hypotheses: int
    thresholds: Thresholds


class Odds(NamedTuple):
    """Log odds, with a row for each hypothesis."""

    damage: Array
    """That the comb is a defect's."""
    parts: Array
    """That, if so, it is of each kind of part."""

    @classmethod
    def of(cls, logits: Array) -> Odds:
        others = np.logaddexp(logits[:, [1, 0, 0]], logits[:, [2, 2, 1]])
        return cls(np.logaddexp(logits[:, 0], others[:, 0]), logits - others)


@dataclass(frozen=True, eq=False)
class KinematicModel:
    defects: Network
    impacts: Network
    report: KinematicReport

    def impact_margin(self, seen: Impacts) -> float:
        """Above zero for impacts that are strong."""
        odds = float(self.impacts.logits(seen.features[None])[0, 0])
        margin = odds - self.report.thresholds.impacts
        return margin if seen.is_audible else min(margin, _INAUDIBLE)


def fit_kinematic(defect_rows: Rows, impact_rows: Rows, sources: list[str]) -> KinematicModel:
    """Every threshold is set on rows that the member which scored them had not seen."""
    defects, logits = Network.fit(defect_rows)
    odds, kinds = Odds.of(logits), defect_rows.features[:, -ANY - 1 :].argmax(axis=1)
    damage = [_threshold(odds.damage, defect_rows, kinds == kind) for kind in range(ANY + 1)]
    found = (odds.damage > np.take(damage, kinds)) & (defect_rows.labels > 0)
    claimed = np.where(kinds == ANY, odds.parts.argmax(axis=1), kinds)
    sureness, wrong = odds.parts[np.arange(len(kinds)), claimed], claimed + 1 != defect_rows.labels
    parts = [
        _least_sure(sureness[found & rows], wrong[found & rows], share)
        for rows, share in ((kinds < ANY, _WRONG_IN_ITS_WINDOW), (kinds == ANY, _WRONG_ELSEWHERE))
    ]
    strong, logits = Network.fit(impact_rows)
    thresholds = Thresholds(
        damage=damage,
        part_in_window=parts[0],
        part_elsewhere=parts[1],
        impacts=_threshold(logits[:, 0], impact_rows, impact_rows.healthy > 0),
    )
    report = KinematicReport(sources=sources, hypotheses=len(kinds), thresholds=thresholds)
    return KinematicModel(defects, strong, report)


def _threshold(odds: Array, rows: Rows, chosen: Array) -> float:
    def passed_by(share: float, source: Array) -> float:
        weights = rows.healthy * (chosen & source)
        return float(np.quantile(odds, 1 - share, weights=weights, method="inverted_cdf"))

    return max(passed_by(_FALSE_REAL, rows.real), passed_by(_FALSE_SIMULATED, ~rows.real))


def _least_sure(sureness: Array, wrong: Array, share: float) -> float:
    """The lowest odds above which the wrong names stay within a share."""
    order = np.argsort(-sureness)
    within = np.cumsum(wrong[order]) <= share * np.arange(1, len(order) + 1)
    return float(sureness[order][np.flatnonzero(within)[-1]])


def dump_kinematic(model: KinematicModel) -> bytes:
    return pack(model.report, model.defects.tensors("defects") | model.impacts.tensors("impacts"))


@cache
def shipped_model() -> KinematicModel:
    report, tensors = unpack(shipped_file("kinematic"), KinematicReport)
    if report.features != hypotheses.FEATURES + impacts.FEATURES:
        raise InvalidInputError("the kinematic model was built for other features")
    return KinematicModel(
        Network.load(tensors, "defects", len(hypotheses.FEATURES), len(MODULATORS) + 1),
        Network.load(tensors, "impacts", len(impacts.FEATURES), 2),
        report,
    )
