"""Comparing recipes and optimisers under named protocols."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from brinell.detectors.fingerprint.choice import choose
from brinell.detectors.fingerprint.examples import Examples
from brinell.detectors.fingerprint.plan import Outline, TrainingOptions, plan_training
from brinell.detectors.fingerprint.report import Scores
from brinell.detectors.fingerprint.training import fit_classifier, keys_of, predict
from brinell.detectors.fingerprint.windows import LINES
from brinell.learning.tuning import stretches
from brinell.recordings.capture import Recording
from brinell.schema import Schema

METRICS = ("acc", "ari", "f", "nmi", "familiar", "wrong")
Splits = Iterator[tuple[Examples, Examples]]


class Setting(NamedTuple):
    """What a protocol splits: one speed's windows, in one run."""

    examples: Examples
    neighbor: Examples | None
    """The nearest other speed."""
    seed: int
    snr_db: float


def _random(setting: Setting) -> Splits:
    examples = setting.examples
    order = np.random.default_rng(setting.seed).permutation(len(examples))
    held = np.empty(len(examples), bool)
    held[order] = stretches(examples.labels[order], 61) >= 40  # paper 1 trains on 40 of 61
    yield replace(examples[~held], shuffle_seed=setting.seed), examples[held]


def _later(setting: Setting) -> Splits:
    late = setting.examples.last_third()
    yield setting.examples[~late], setting.examples[late]


def _other_speed(setting: Setting) -> Splits:
    if setting.neighbor:
        yield setting.neighbor, setting.examples


def _unseen_bearing(setting: Setting) -> Splits:
    for held in setting.examples.bearing_rounds():
        yield setting.examples[~held], setting.examples[held]


def _noisy(setting: Setting) -> Splits:
    """The transform is orthonormal, so white noise on its lines is white noise on the window."""
    for known, scored in _later(setting):
        spectra = scored.spectra.copy()
        level = spectra.std(axis=2, keepdims=True) * 10 ** (-setting.snr_db / 20)
        band = spectra[..., 1:LINES]
        band += level * np.random.default_rng(setting.seed).standard_normal(band.shape)
        yield known, scored.detached(spectra=spectra)


class Protocol(NamedTuple):
    split: Callable[[Setting], Splits]
    leak: str | None
    """Why its scores overstate what a new bearing would get."""
    needs: str = ""


_SAME_BEARINGS = "the same bearings are on both sides"
PROTOCOLS = {
    "random": Protocol(_random, "neighbouring windows of one recording are on both sides"),
    "time": Protocol(_later, _SAME_BEARINGS),
    "speed": Protocol(_other_speed, _SAME_BEARINGS, "two speeds"),
    "bearing": Protocol(_unseen_bearing, None, "a label with two values of bearing_id"),
    "noise": Protocol(_noisy, _SAME_BEARINGS),
}


class Spread(Schema):
    mean: float
    std: float
    min: float
    max: float


class Result(Schema):
    protocol: str
    leak: str | None
    recipe: str
    optimizer: str
    runs: int
    windows: int
    """Scored in each run, at all speeds together."""
    metrics: dict[str, Spread]
    accuracy_by_rpm: dict[float, float]


def by_speed(data: Sequence[Recording], options: TrainingOptions) -> dict[float, Examples]:
    plan = plan_training([Outline.of(recording) for recording in data], options)
    return {
        task.rpm: Examples.cut([data[member] for member in task.members], plan.sample_rate_hz)
        for task in plan.speeds
    }


def run_once(
    speeds: dict[float, Examples], protocol: str, options: TrainingOptions, snr_db: float
) -> dict[float, Scores]:
    """Each speed's scores, for the speeds that the protocol can split."""
    scores = {}
    for rpm, examples in speeds.items():
        others = sorted((abs(other - rpm), other) for other in speeds if other != rpm)
        setting = Setting(examples, speeds[others[0][1]] if others else None, options.seed, snr_db)
        outcomes = []
        for known, scored in PROTOCOLS[protocol].split(setting):
            classifier, _ = fit_classifier(known, choose(known, options).recipe, options.seed)
            predicted, familiar = predict(classifier, scored)
            outcomes.append((keys_of(scored.labels), keys_of(predicted), familiar))
        if outcomes:
            scores[rpm] = Scores.of(*map(np.concatenate, zip(*outcomes, strict=True)))
    return scores


def summarize(
    protocol: str, options: TrainingOptions, runs: Sequence[dict[float, Scores]]
) -> Result:
    """Average over speeds within each run; the spread is that between runs."""
    metrics = {}
    for name in METRICS:
        values = np.array([np.mean([getattr(s, name) for s in run.values()]) for run in runs])
        metrics[name] = Spread(
            mean=values.mean(), std=values.std(), min=values.min(), max=values.max()
        )
    return Result(
        protocol=protocol,
        leak=PROTOCOLS[protocol].leak,
        recipe=options.recipe,
        optimizer=options.base_recipe().optimizer,
        runs=len(runs),
        windows=sum(scores.windows for scores in runs[0].values()),
        metrics=metrics,
        accuracy_by_rpm={rpm: np.mean([run[rpm].acc for run in runs]) for rpm in runs[0]},
    )


def evaluate(
    speeds: dict[float, Examples],
    protocol: str,
    options: TrainingOptions,
    *,
    runs: int,
    snr_db: float = 0,
    mapper: Callable[..., Iterator[dict[float, Scores]]] = map,
) -> Result | None:
    """None if the data does not allow the protocol. ``mapper`` may spread the runs over threads."""
    seeded = [options.replace(seed=options.seed + run) for run in range(runs)]
    done = list(mapper(lambda each: run_once(speeds, protocol, each, snr_db), seeded))
    return summarize(protocol, options, done) if done[0] else None
