"""The shaft's speed: found within a range, or checked against the one that is stated."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from brinell.analysis.envelope import OVERSAMPLING, Envelopes
from brinell.analysis.speed_search import FEATURES, NAMEPLATE, Search, speed_candidates
from brinell.dsp.arrays import Array
from brinell.errors import InvalidInputError
from brinell.learning.model_file import pack, shipped_file, unpack
from brinell.learning.network import Network
from brinell.mechanics.bearings import Defect
from brinell.schema import Schema

ORDINARY_RPM = (500.0, 3700.0)
"""From twelve poles, or four on a drive at a third of their speed, to two poles at 60 Hz."""
USUAL_ORDER = 6.0
"""Stands in for the fastest defect of an unknown bearing: a usual ball bearing's inner race."""
_STATED_REACH = 2.2
"""A wrong speed is a drive's at another setting, or a motor's with twice or half the poles."""
_TYPING_SLIPS = (10, 0.1, 60)
"""A digit too many or too few, or Hz for rpm."""
_FEWEST_TURNS, _FEWEST_TURNS_TO_CHECK = 4, 10
"""A stated speed is better than what so few turns resolve."""
_AGREES, _SAME = 0.03, 0.01
"""A load moves a motor's speed by the first. Within the second, the stated figure is kept."""
_TO_CONFIRM, _TO_FIND, _TO_OVERRULE = 0.0, 1.5, 3.0
"""Log odds: even, four to one, and twenty to one."""
_SIGNS = [
    FEATURES.index(n)
    for n in ("direct_1x", "fit", "train_height", "train_fits_outer", "train_fits_inner")
]
_TALL_LINE = 4.0
_LEAST_SIGN = 2.0
"""Of its own lines or a race's, twice what noise shows. A stated speed is likely without any."""
_DRIFT = 0.012
"""Within a capture that is too steady to be tracked."""


class Speed(Schema):
    rpm: float
    """As used. Where it moves, its mean."""
    source: Literal["stated", "measured", "tracked"]
    stated_rpm: float | None
    confirmed: bool
    """Whether the signal shows this speed."""
    range_rpm: tuple[float, float] | None = None
    """The lowest and the highest within the capture, where it was tracked and confirmed."""


class Prior(NamedTuple):
    """What is known before the signal is read."""

    rpm: float | None
    range_rpm: tuple[float, float] = ORDINARY_RPM
    defects: Sequence[Defect] = ()

    @property
    def likely_hz(self) -> float:
        return (self.rpm or math.sqrt(math.prod(self.range_rpm))) / 60

    @property
    def fastest_order(self) -> float:
        return max([USUAL_ORDER, *(defect.high for defect in self.defects)])


class Shaft(NamedTuple):
    """The speed as detectors use it."""

    hz: float | None
    low_hz: float
    high_hz: float
    """It lies between these."""
    found: bool
    doubted: bool = False
    """Whether it is stated, and was sought in the signal in vain."""

    @property
    def middle_hz(self) -> float:
        return self.hz or math.sqrt(self.low_hz * self.high_hz)

    @classmethod
    def before_reading(cls, prior: Prior) -> Shaft:
        if prior.rpm is None:
            return cls(
                None,
                prior.range_rpm[0] / 60,
                max(prior.range_rpm[1], prior.range_rpm[0] * (1 + _DRIFT)) / 60,
                False,
            )
        return cls.around(prior.rpm / 60, found=False)

    @classmethod
    def around(cls, hz: float, *, found: bool) -> Shaft:
        doubt = _DRIFT if found else NAMEPLATE
        return cls(hz, hz * (1 - doubt), hz * (1 + doubt), found)


class _Vote(NamedTuple):
    odds: float
    hz: float
    height: float = 0
    """Of its own line in the signal."""

    def bears_out(self, hz: float) -> bool:
        """A tall line just where a speed is expected needs no model."""
        off = abs(self.hz / hz - 1)
        return (off <= _SAME and (self.odds > _TO_CONFIRM or self.height > _TALL_LINE)) or (
            off <= _AGREES and self.odds > _TO_FIND
        )


def candidates(spectra: Envelopes, prior: Prior) -> tuple[Array, Array]:
    """Speeds in Hz, and a row of features for each. There are none in too short a capture."""
    low, high = prior.range_rpm[0] * (1 - _AGREES), prior.range_rpm[1] * (1 + _AGREES)
    if prior.rpm:
        low, high = prior.rpm / _STATED_REACH, prior.rpm * _STATED_REACH
    line_rpm = 60 * spectra.line_hz
    low = max(low / line_rpm, _FEWEST_TURNS * OVERSAMPLING)
    high = min(high / line_rpm, len(spectra.direct) / 2)
    stated = (prior.rpm or 0) / line_rpm
    if high <= low or 0 < stated < _FEWEST_TURNS_TO_CHECK * OVERSAMPLING:
        return np.empty(0), np.empty((0, len(FEATURES)))
    exact = [each for each in prior.defects if each.low == each.high and each.modulator != "cage"]
    races = np.array([(each.order, each.modulator == "shaft") for each in exact], float)
    search = Search(float(low), high, stated, races.reshape(-1, 2))
    turns, features = speed_candidates(spectra, search)
    return turns * spectra.line_hz, features


def _votes(spectra: Sequence[Envelopes], prior: Prior, model: Network) -> list[_Vote]:
    votes: list[_Vote] = []
    for channel in spectra:
        speeds, features = candidates(channel, prior)
        own, fit, height, *fits = features[:, _SIGNS].T
        odds, shown = (
            model.logits(features)[:, 0],
            np.maximum(fit, height * np.maximum(*fits)) >= _LEAST_SIGN,
        )
        votes += map(
            _Vote, odds[shown].tolist(), speeds[shown].tolist(), own[shown].tolist(), strict=True
        )
    return votes


def _likeliest(votes: Sequence[_Vote]) -> _Vote:
    """With its odds against the next best, and against none."""
    odds, hz, _ = max(votes, default=_Vote(-math.inf, 1))
    rival = max([0, *(each.odds for each in votes if abs(each.hz / hz - 1) > _AGREES)])
    return _Vote(odds - rival, hz)


def find_shaft(
    spectra_at: Callable[[float], Sequence[Envelopes]], seconds: float, prior: Prior, model: Network
) -> Shaft:
    """``spectra_at`` gives each channel's spectra, laid out for a speed in Hz."""
    too_short = prior.rpm and seconds * prior.likely_hz < _FEWEST_TURNS_TO_CHECK
    votes = _votes(() if too_short else spectra_at(prior.likely_hz), prior, model)
    best, as_given = _likeliest(votes), Shaft.before_reading(prior)
    if prior.rpm is None:
        return Shaft.around(best.hz, found=True) if best.odds > _TO_FIND else as_given

    low, high = ORDINARY_RPM
    meant = [prior.rpm * slip for slip in _TYPING_SLIPS if low <= prior.rpm * slip <= high]
    if meant and not low <= prior.rpm <= high:
        unstated = Prior(None, ORDINARY_RPM, prior.defects)
        others = _votes(spectra_at(unstated.likely_hz), unstated, model)
        if slips := [each for each in others for rpm in meant if each.bears_out(rpm / 60)]:
            slip = max(slips)
            # A slow shaft's own line outweighs a motor's that turns ten times as fast.
            own = prior.rpm < low and any(each.bears_out(prior.likely_hz) for each in votes)
            if slip == max(others) and not own:
                return Shaft.around(slip.hz, found=True)
    if best.odds > _TO_OVERRULE:
        return Shaft.around(best.hz, found=True)
    if near := [each for each in votes if each.bears_out(prior.likely_hz)]:
        return Shaft.around(max(near).hz, found=True)
    shows = any(
        abs(each.hz / prior.likely_hz - 1) <= _AGREES and each.odds > _TO_CONFIRM for each in votes
    )
    return as_given._replace(doubted=not (too_short or shows))


def speed_of(
    shaft: Shaft, stated_rpm: float | None, moved: tuple[float, float] | None
) -> Speed | None:
    """``moved`` is the lowest and the highest speed over the mean, where that was tracked."""
    if not shaft.hz:
        return None
    as_stated = stated_rpm and abs(60 * shaft.hz / stated_rpm - 1) <= _SAME
    rpm = stated_rpm if stated_rpm and as_stated else round(60 * shaft.hz, 1)
    return Speed(
        rpm=rpm,
        source="tracked" if moved else "stated" if as_stated else "measured",
        stated_rpm=stated_rpm,
        confirmed=shaft.found,
        range_rpm=(round(rpm * moved[0], 1), round(rpm * moved[1], 1))
        if moved and shaft.found
        else None,
    )


class _Manifest(Schema):
    kind: Literal["speed"] = "speed"
    features: tuple[str, ...] = FEATURES


def dump_speed_model(model: Network) -> bytes:
    return pack(_Manifest(), model.tensors("speed"))


@cache
def shipped_speed_model() -> Network:
    manifest, tensors = unpack(shipped_file("speed"), _Manifest)
    if manifest.features != FEATURES:
        raise InvalidInputError("the speed model was built for other features")
    return Network.load(tensors, "speed", len(FEATURES), 2)
