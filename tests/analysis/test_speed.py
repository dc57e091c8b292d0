from functools import partial

import brinell
import numpy as np
import pytest
from brinell.mechanics.simulator import Machine

from modelling.corpus import records
from tests.signals import diagnose

ask = partial(diagnose, rpm=None)


@pytest.mark.parametrize("condition", ["normal", "outer_race", "inner_race"])
@pytest.mark.parametrize("rpm", [740, 1480, 3550])
def test_an_ordinary_speed_is_found_with_nothing_given(condition, rpm):
    speed = ask(brinell.simulate(condition, rpm=rpm)).speed
    assert (speed.rpm, speed.source) == (pytest.approx(rpm, rel=0.005), "measured")


def test_a_range_finds_what_is_not_ordinary():
    signal = brinell.simulate("inner_race", rpm=240, seconds=8, machine=Machine(shaft_g=0.3))
    result = ask(signal, rpm_min=150, rpm_max=400, bearing="ER-12K")
    assert (result.speed.rpm, result.faults) == (pytest.approx(240, rel=0.005), ["inner_race"])


@pytest.mark.parametrize(
    ("stated", "used", "source"),
    [
        (1800, 1800, "stated"),
        (1500, 1797, "measured"),
        (17970, 1797, "measured"),
        (29.95, 1797, "measured"),
    ],
)
def test_a_stated_speed_is_checked(stated, used, source):
    result = ask(brinell.simulate("inner_race", rpm=1797), rpm=stated, bearing="ER-12K")
    assert (result.speed.rpm, result.speed.source) == (pytest.approx(used, rel=0.002), source)
    assert result.faults == ["inner_race"]
    assert (f"not the stated {stated}" in result.summary) == (source == "measured")


@pytest.mark.parametrize("seed", range(5))
def test_no_speed_is_found_in_noise(seed):
    noise = np.random.default_rng(seed).normal(0, 0.05, 25600)
    blind, typo = ask(noise), ask(noise, rpm=17970, bearing="6205")
    assert (blind.speed, blind.kinematic.rpm) == (None, None)
    assert "No speed was found" in blind.summary
    assert (typo.speed.source, typo.speed.confirmed, typo.kinematic.rpm) == ("stated", False, 17970)


def test_noise_confirms_no_stated_speed():
    noises = np.random.default_rng(0).normal(0, 0.05, (60, 12800))
    assert not any(ask(noise, rpm=1800).speed.confirmed for noise in noises)
    assert "does not confirm the stated speed" in ask(noises[0], rpm=1800).summary


def test_a_typo_on_a_real_recording(data):
    (capture,) = (
        r.recording.capture for r in records("cwru/ten_class.csv") if r.notes["file"] == "105.mat"
    )
    result = ask(capture.samples, sample_rate_hz=12000, rpm=17970, bearing="6205")
    assert (result.speed.rpm, result.faults) == (pytest.approx(1797, rel=0.003), ["inner_race"])


@pytest.mark.parametrize("condition", ["outer_race", "inner_race"])
@pytest.mark.parametrize(("ramp", "seconds"), [(0.1, 2), (-0.3, 2), (0.2, 12)])
def test_a_speed_that_moves_is_tracked(condition, ramp, seconds):
    signal = brinell.simulate(condition, seconds=seconds, machine=Machine(ramp=ramp, wander=0.004))
    result = ask(signal, rpm=1800, bearing="ER-12K")
    assert (result.faults, result.speed.source) == ([condition], "tracked")
    assert np.ptp(result.speed.range_rpm) == pytest.approx(1800 * abs(ramp), rel=0.25)


@pytest.mark.parametrize("condition", ["normal", "outer_race", "inner_race", "ball"])
def test_a_steady_capture_is_left_alone(condition):
    for seed in range(10):
        assert ask(brinell.simulate(condition, seed=seed), rpm=1800).speed.source == "stated"
