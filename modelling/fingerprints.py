"""The shipped fingerprint models, and the trials that their cards report."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from brinell.detectors.fingerprint.examples import Examples
from brinell.detectors.fingerprint.model import Model
from brinell.detectors.fingerprint.plan import Outline, TrainingOptions, plan_training
from brinell.detectors.fingerprint.recipes import DEFAULT_RECIPE, RECIPES
from brinell.detectors.fingerprint.training import assemble, fit_classifier, predict
from brinell.mechanics.simulator import CONDITIONS, Machine, simulate
from brinell.recordings.capture import Acquisition, Recording
from brinell.service.training.steps import train_speeds

from modelling.corpus import recordings

SEVERITIES = (1.5, 2.0, 2.5, 3.0)


def simulated_recordings(seconds: float = 2.5) -> list[Recording]:
    """Paper 1's set-up: 10 s of each of five classes at two speeds, here in four severities."""
    cases = [(r, c, s) for r in (1800, 2200) for c in CONDITIONS for s in SEVERITIES]
    found = []
    for seed, (rpm, condition, severity) in enumerate(cases, start=1000):
        signal = simulate(
            condition, rpm=rpm, seconds=seconds, severity=severity, machine=Machine(), seed=seed
        )
        found.append(
            Recording(Acquisition(sample_rate_hz=12800, rpm=rpm).capture(signal), condition)
        )
    return found


def train(data: Sequence[Recording], **options) -> Model:
    plan = plan_training([Outline.of(each) for each in data], TrainingOptions(**options))
    return assemble(plan, train_speeds(data, plan, threads=2))


def of_rig(model: Model, rig: str, *, simulated: bool = False) -> Model:
    speeds = (replace(speed, rig=rig, simulated=simulated) for speed in model.speeds)
    return replace(model, speeds=tuple(speeds))


def build() -> dict[str, Model]:
    return {
        "cwru": of_rig(train(recordings("cwru/drive_end.csv")), "the CWRU test motor"),
        "mfs": of_rig(train(recordings("mfs/all.csv")), "Analog Devices' SpectraQuest MFS"),
        "simulated": of_rig(train(simulated_recordings(10)), "an ER-12K", simulated=True),
    }


def left_out(data: Sequence[Recording], held: Sequence[bool], rate_hz: float):
    """Train each speed without some recordings; give those windows' true and given labels.

    An unfamiliar window's label is empty.
    """
    truth, given, recipe = [], [], RECIPES[DEFAULT_RECIPE]
    for rpm in sorted({each.capture.rpm for each in data}):
        at_speed = [
            (each, out) for each, out in zip(data, held, strict=True) if each.capture.rpm == rpm
        ]
        known = Examples.cut([each for each, out in at_speed if not out], rate_hz)
        unseen = Examples.cut([each for each, out in at_speed if out], rate_hz)
        labels, familiar = predict(fit_classifier(known, recipe, seed=0)[0], unseen)
        truth.append(unseen.labels)
        given.append(np.where(familiar, labels, ""))
    return np.concatenate(truth), np.concatenate(given)
