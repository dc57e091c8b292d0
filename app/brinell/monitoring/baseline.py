"""A point's baseline: how loud it is when healthy, at each speed. Only rises over it count.

It judges from its first capture on, with wide margins that tighten as it learns.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from brinell.dsp.arrays import Array
from brinell.monitoring.profile import ABOVE_ROTOR, BANDS, FEATURES, OVERALL, Profile
from brinell.schema import Schema

WARNING_DB, ALARM_DB = 6.0, 12.0
"""Over the healthy levels' 90th percentile: twice and four times."""
_DEVIATIONS = 1.3
"""The 90th percentile of a normal distribution."""
_FIRST_MARGIN_DB = 4.0
"""After one capture; it shrinks with their number. Five times the level is a rise even then."""
_ANCHOR_CAPTURES, _MOST_OVER_ANCHOR_DB = 3, 4.0
"""A limit stays near the first captures at its speed, so that slow damage cannot drag it along."""
_SPEED_RATIO = 1.1
"""From one learnt speed to the next; each serves 5% to either side."""
_SPEED_POWER = 2
"""Levels grow with the speed as imbalance does, at most, and may not fall with it at all."""
_UNKNOWN_SPEED_DB = 5.0
"""A drive's range, where the first captures showed no speed."""
_TONE_SHARE_AN_OCTAVE = 4.0
"""At another speed a tone may have crossed into the next band: the surer, the further it moved."""
_SAME_RATE = 0.05
_SAME_LEVEL_DB = 3.0
MAX_SPEEDS = 64
MOST_DB = 600.0
"""Past any capture, and within what a float holds as a power, whatever scale is typed."""
Table = list[list[float]]


class Levels(Schema):
    """The healthy captures near one speed. A table has a row of ``FEATURES`` for each channel."""

    rpm: float | None
    sample_rate_hz: float
    first_at: float
    last_at: float
    """Seconds since 1970."""
    counts: list[list[int]] = []
    means_db: Table = []
    variances: Table = []
    anchors_db: Table = []

    def tables(self, channels: int) -> Array:
        """The four, with at least so many rows."""
        tables = np.zeros((4, max(channels, len(self.counts)), len(FEATURES)))
        if self.counts:
            tables[:, : len(self.counts)] = (
                self.counts,
                self.means_db,
                self.variances,
                self.anchors_db,
            )
        return tables

    def with_tables(self, tables: Array) -> Self:
        means, variances, anchors = tables[1:].clip(-MOST_DB, MOST_DB).round(2).tolist()
        counts = tables[0].astype(int).tolist()
        return self.replace(counts=counts, means_db=means, variances=variances, anchors_db=anchors)

    def comparable(self, levels_db: Array, sample_rate_hz: float) -> Array:
        if abs(sample_rate_hz / self.sample_rate_hz - 1) <= _SAME_RATE:
            return levels_db
        return np.where(np.arange(len(FEATURES)) < BANDS, levels_db, np.nan)

    def steps_to(self, rpm: float | None) -> float:
        if rpm is None or self.rpm is None:
            return 0 if rpm == self.rpm else math.inf
        return abs(math.log(rpm / self.rpm, _SPEED_RATIO))


class Comparison(NamedTuple):
    rise_db: float
    """The greatest, over the limit of health and its margin."""
    channel: int
    feature: int
    level_db: float
    """Of the whole capture, over its healthy mean."""
    fall_db: float
    """How far the whole capture lies below the least that its speed explains."""
    bare_rise_db: float
    """The greatest above the rotor's bands, with no allowance for speed."""


class Needs(NamedTuple):
    """What it takes to have learnt."""

    captures: int
    hours: float

    def progress(self, count: float, first_at: float, last_at: float) -> float:
        by_time = (last_at - first_at) / 3600 / self.hours if self.hours else 1
        return min(count / self.captures, by_time, 1)


class Baseline(Schema):
    speeds: list[Levels] = []
    names: tuple[str, ...] = ()
    """Of the channels, where they have any."""
    taught: int = 0
    is_learnt: bool = False
    may_be_background: bool = False
    """Whether all that taught it was faint, and showed no turning shaft."""
    rescaled_db: float = 0
    """By how much an edit has changed the scale since the last capture."""
    newest_ratio: float = 1
    """That capture's level over the healthy one."""

    def progress(self, needs: Needs) -> float:
        if self.is_learnt or not self.speeds:
            return float(self.is_learnt)
        first, last = min(s.first_at for s in self.speeds), max(s.last_at for s in self.speeds)
        return needs.progress(self.taught, first, last)

    def settled(self, needs: Needs) -> Self:
        return self.replace(is_learnt=self.progress(needs) >= 1)

    def _rows(self, profile: Profile) -> list[int]:
        """Each channel's row: by its name if all are known, and else by its place."""
        if profile.names and set(profile.names) <= set(self.names):
            return [self.names.index(name) for name in profile.names]
        return list(range(len(profile.levels_db)))

    def compare(self, profile: Profile) -> Comparison | None:
        """With the nearest speed; a capture of no known speed may be like any that was learnt."""
        if not self.speeds:
            return None
        nearest = [min(self.speeds, key=lambda each: each.steps_to(profile.rpm))]
        found = [self._against(each, profile) for each in (nearest if profile.rpm else self.speeds)]
        rises, *overall = (np.fmin.reduce(each) for each in zip(*found, strict=True))
        if np.isnan(rises).all():
            return None
        channel, feature = divmod(int(np.nanargmax(rises)), len(FEATURES))
        return Comparison(float(rises[channel, feature]), channel, feature, *map(float, overall))

    def _against(self, known: Levels, profile: Profile) -> tuple[Array, float, float, float]:
        rows = self._rows(profile)
        counts, means, variances, anchors = known.tables(max(rows) + 1)[:, rows]
        levels = np.where(
            counts > 0, known.comparable(profile.levels_db, profile.sample_rate_hz), np.nan
        )
        healthy = np.minimum(
            means + _DEVIATIONS * np.sqrt(variances),
            np.minimum(means, anchors) + _MOST_OVER_ANCHOR_DB,
        )
        margins = _FIRST_MARGIN_DB / np.maximum(counts, 1)
        faster_db = 0.0
        if profile.rpm and known.rpm:
            octaves = math.log2(profile.rpm / known.rpm)
            healthy = _with_moved_tones(np.where(counts > 0, healthy, -np.inf), octaves)
            faster_db = speed_gain_db(profile.rpm, known.rpm)
        elif profile.rpm and not self.is_learnt:
            margins, levels[:, 0] = np.maximum(margins, _UNKNOWN_SPEED_DB), np.nan

        # The overall level where it can be compared, and else the bands that both have.
        shared = ~np.isnan(levels)
        shared[:, BANDS:OVERALL] = False
        shared[shared[:, OVERALL], :BANDS] = False
        now, before = (np.sum(10 ** (each[shared] / 10)) for each in (levels, means))
        level_db = 10 * math.log10(now / before) if shared.any() else math.nan
        explained_db, bare = max(faster_db, 0), levels - healthy
        return (
            bare - margins - explained_db,
            level_db - explained_db,
            min(faster_db, 0) - level_db,
            np.fmax.reduce(bare[:, ABOVE_ROTOR], axis=None) if explained_db else math.nan,
        )

    def taught_by(self, profile: Profile, at: float, needs: Needs) -> Self:
        """Each level at each speed is learnt once and then stays, so that it cannot drift."""
        near = (each for each in self.speeds if each.steps_to(profile.rpm) <= 0.5)
        known = min(near, key=lambda each: each.steps_to(profile.rpm), default=None)
        others = [each for each in self.speeds if each is not known]
        if len(others) >= MAX_SPEEDS:
            return self
        known = known or Levels(
            rpm=profile.rpm, sample_rate_hz=profile.sample_rate_hz, first_at=at, last_at=at
        )
        rows = self._rows(profile)
        tables = known.tables(max(rows) + 1)
        counts, means, variances, anchors = tables[:, rows]
        levels = known.comparable(profile.levels_db, profile.sample_rate_hz)
        spans = needs.progress(needs.captures, known.first_at, known.last_at) >= 1
        learning = ~np.isnan(levels) & ~((counts >= needs.captures) & spans)
        if learning.any():
            counts, step = counts + learning, np.where(learning, levels - means, 0)
            share = learning / np.maximum(counts, 1)
            means, variances = means + share * step, (1 - share) * (variances + share * step**2)
            first = means.copy()
            first[:, OVERALL] = np.minimum(first[:, OVERALL], _explained_db(others, known, rows))
            anchors = np.where(counts <= _ANCHOR_CAPTURES, first, anchors)
            tables[:, rows] = (counts, means, variances, anchors)
            known = known.with_tables(tables).replace(
                first_at=min(known.first_at, at), last_at=max(known.last_at, at)
            )
        so_far = self.may_be_background or not self.speeds
        return self.replace(
            speeds=[*others, known],
            names=self.names if self.speeds else profile.names,
            taught=self.taught + 1,
            may_be_background=so_far and profile.is_faint and not profile.turns,
        ).settled(needs)

    def rescaled(self, by_db: float) -> Self:
        """Learn again after an edit of the unit or the scale, and stand guard meanwhile."""
        speeds = [
            each.replace(
                counts=np.minimum(each.counts, _ANCHOR_CAPTURES).tolist(), first_at=each.last_at
            )
            for each in self.speeds
        ]
        return self.replace(
            speeds=speeds, taught=0, is_learnt=False, rescaled_db=self.rescaled_db + by_db
        )

    def fitted_to(self, profile: Profile) -> Self:
        """An edit of the scale either corrected it or followed a change of the sensor.

        The next capture tells which, by its step from the last: so a rise that stands is not
        taken for a new sensor. Where it matches neither, the stricter one holds.
        """
        if not self.rescaled_db or not (found := self.compare(profile)):
            return self
        low, high = sorted((0.0, self.rescaled_db))
        step_db = found.level_db - 20 * math.log10(self.newest_ratio or 1)
        matches = abs(step_db - high) < min(_SAME_LEVEL_DB, abs(step_db - low))
        shift = np.array([0, 1, 0, 1])[:, None, None] * (high if matches else low)
        speeds = [each.with_tables(each.tables(0) + shift) for each in self.speeds]
        return self.replace(speeds=speeds, rescaled_db=0)


def speed_gain_db(rpm: float, than_rpm: float) -> float:
    """The most that another speed explains."""
    return _SPEED_POWER * 20 * math.log10(rpm / than_rpm)


def _explained_db(others: list[Levels], new: Levels, rows: list[int]) -> Array | float:
    """The overall level that an earlier speed explains, so that damage cannot climb by steps."""
    earlier = (each for each in others if each.first_at <= new.first_at)
    nearest = min(earlier, key=lambda each: each.steps_to(new.rpm), default=None)
    if not (nearest and nearest.rpm and new.rpm):
        return math.inf
    counts, _, _, anchors = nearest.tables(max(rows) + 1)[:, rows]
    anchors = nearest.comparable(np.where(counts > 0, anchors, np.nan), new.sample_rate_hz)
    return np.nan_to_num(anchors[:, OVERALL], nan=math.inf) + max(
        speed_gain_db(new.rpm, nearest.rpm), 0
    )


def _with_moved_tones(levels_db: Array, octaves: float) -> Array:
    powers = 10 ** (levels_db / 10)
    bands, share = powers[:, :BANDS].copy(), min(abs(octaves) * _TONE_SHARE_AN_OCTAVE, 1)
    if octaves > 0:
        powers[:, 1:BANDS] += share * bands[:, :-1]
    else:
        powers[:, : BANDS - 1] += share * bands[:, 1:]
    return 10 * np.log10(powers + 1e-300)
