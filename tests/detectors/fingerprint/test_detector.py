import re
from dataclasses import replace
from functools import partial

import brinell
import numpy as np
import pytest
import soxr
from brinell.detectors.fingerprint.model import NamedVersion
from brinell.detectors.fingerprint.windows import window_spectra
from brinell.diagnosis.setup import Knowledge, Setup
from brinell.mechanics.simulator import CONDITIONS, Machine
from brinell.service.models.registry import ShippedRegistry

from modelling.corpus import recordings
from tests.signals import diagnose

simulated = partial(diagnose, model="simulated")


@pytest.mark.parametrize("condition", CONDITIONS)
def test_the_simulated_model_names_each_class_and_says_that_it_is_simulated(condition):
    result = simulated(brinell.simulate(condition, rpm=2200, seed=5), rpm=2200)
    assert result.fingerprint.label == condition
    assert result.faults == ([] if condition == "normal" else [condition])
    assert result.fingerprint.simulated
    assert "simulated" in result.summary


def test_the_simulated_model_serves_only_when_named():
    assert not simulated(brinell.simulate("ball"), model=None).fingerprint.familiar


@pytest.mark.parametrize(
    ("manifest", "rate", "model"),
    [("cwru/drive_end.csv", 12000, "cwru"), ("mfs/all.csv", 12800, "mfs")],
)
def test_real_windows_find_their_laboratory_and_fault(data, manifest, rate, model):
    right = []
    for each in recordings(manifest):
        capture = each.capture
        window = soxr.resample(capture.samples[0], capture.sample_rate_hz, rate)[5000:7048]
        result = brinell.diagnose(window, sample_rate_hz=rate, rpm=capture.rpm)
        assert result.fingerprint.model == model
        assert result.condition != "normal" or result.fingerprint.rig in result.summary
        right.append(
            result.fingerprint.label == each.label and each.label in (*result.faults, "normal")
        )
    assert np.mean(right) > 0.95


def test_another_rig_and_noise_are_unfamiliar(data):
    strangers = [
        each.capture for each in recordings("hit/all.csv") + recordings("cwru/fan_end.csv")[::4]
    ]
    for capture in strangers:
        for name, rpm in (("mfs", 1200), ("cwru", 1750)):
            model = ShippedRegistry().active(name).model
            spectra = window_spectra(capture, model.sample_rate_hz)
            assert not model.nearest(rpm).classifier.read(spectra, calibrated=False).familiar.any()
    noise = simulated(np.random.default_rng(0).normal(size=8192), model="mfs").fingerprint
    assert (noise.familiar, noise.label, noise.probabilities) == (False, None, None)


def test_the_level_must_be_familiar_where_the_unit_is_known():
    healthy = brinell.simulate(seed=3)
    assert not simulated(20 * healthy).fingerprint.familiar
    assert simulated(20 * healthy, unit="unknown").condition == "normal"


@pytest.mark.parametrize(
    ("gain", "offset", "fields"),
    [
        (9.80665, 0, {"unit": "m/s²"}),
        (1000, 0, {"unit": "mg"}),
        (1, 1, {}),
        (1e6, 2**23, {"scale": 1e-6}),
    ],
)
def test_the_unit_and_an_offset_change_nothing(gain, offset, fields):
    signal = brinell.simulate("inner_race", seed=4).astype(float)
    plain = simulated(signal, bearing="ER-12K")
    other = simulated(gain * signal + offset, bearing="ER-12K", **fields)
    assert other.summary == plain.summary
    assert other.fingerprint.probabilities == pytest.approx(
        plain.fingerprint.probabilities, abs=1e-3
    )
    assert other.indicators.model_dump() == pytest.approx(plain.indicators.model_dump(), rel=1e-4)


def test_a_long_capture_at_another_rate_is_resampled_and_wholly_used():
    result = simulated(
        soxr.resample(brinell.simulate("ball", seconds=4), 12800, 51200), sample_rate_hz=51200
    )
    assert (result.fingerprint.label, result.fingerprint.windows) == ("ball", 25)


def test_hammering_in_part_of_a_known_capture_is_heard():
    hammered = brinell.simulate(seconds=3, machine=Machine(knock_g=0.15))
    result = simulated(np.hstack([brinell.simulate(seconds=9), hammered]))
    assert result.condition == "abnormal"


def test_a_capture_that_turns_faulty_at_its_end_is_abnormal():
    result = simulated(
        np.hstack([brinell.simulate(seconds=3.2), brinell.simulate("outer_race", seconds=0.48)])
    )
    assert (result.condition, result.faults) == ("abnormal", [])


@pytest.mark.parametrize(
    ("fields", "length", "need"),
    [
        ({"rpm": 1500, "model": "cwru"}, 4096, "1730, 1750, 1772, 1797 rpm"),
        ({}, 2000, "2048 samples"),
        ({"sample_rate_hz": 8000}, 4096, "sample rate"),
    ],
)
def test_without_a_fingerprint_the_summary_says_what_it_needs(fields, length, need):
    result = simulated(brinell.simulate()[:length], **fields)
    assert result.fingerprint is None
    assert need in result.summary


def test_the_summary_leaves_out_what_was_never_set_up():
    result = simulated(brinell.simulate(), model=None, bearing="6205")
    assert "a model trained on this machine" in result.needs["fingerprint"]
    assert not re.search("model|fingerprint|baseline", result.summary.lower())


@pytest.mark.parametrize("rpm", [None, 1800])
def test_the_classifier_is_chosen_by_the_speed_that_is_found(rpm):
    result = simulated(brinell.simulate("inner_race", rpm=2200, seed=5), rpm=rpm)
    assert (result.fingerprint.rpm, result.fingerprint.label) == (2200, "inner_race")


def test_the_nearest_speed_serves_and_the_channel_count_must_match():
    signal = brinell.simulate()
    assert simulated(brinell.simulate(rpm=1725), rpm=1725, model="cwru").fingerprint.rpm == 1730
    assert "needs 1 channel, not 2" in simulated([signal, signal]).summary


@pytest.mark.parametrize(
    ("stated", "words"),
    [(None, "the bearing that the model remembers"), ("ER-12K", "the stated bearing")],
)
def test_the_evidence_says_where_its_bearing_came_from(stated, words):
    name, version, model = ShippedRegistry().active("simulated")
    speeds = tuple(replace(speed, bearing="ER-12K") for speed in model.speeds)
    knowledge = Knowledge([NamedVersion(name, version, replace(model, speeds=speeds))])
    setup = Setup(sample_rate_hz=12800, rpm=1800, model=name, bearing=stated)
    capture = setup.capture(brinell.simulate("outer_race", bearing="ZA-2115", severity=4))
    summary = setup.assess(capture, knowledge).conclude().summary
    assert f"It is not how a part of {words} would strike." in summary
