from dataclasses import replace

import numpy as np
import pytest
from brinell.detectors.fingerprint import training
from brinell.detectors.fingerprint.choice import watch_centers
from brinell.detectors.fingerprint.evaluation import PROTOCOLS, Setting, by_speed
from brinell.detectors.fingerprint.examples import Examples
from brinell.detectors.fingerprint.model import NamedVersion
from brinell.detectors.fingerprint.model_file import dump_model, load_model
from brinell.detectors.fingerprint.plan import Outline, TrainingOptions, plan_training
from brinell.detectors.fingerprint.recipes import RECIPES
from brinell.detectors.fingerprint.speeds import grouped, serving
from brinell.detectors.fingerprint.windows import window_count, window_spectra
from brinell.errors import InvalidInputError
from brinell.mechanics.simulator import Machine, simulate
from brinell.recordings.capture import Acquisition, Recording
from brinell.service.models.registry import ShippedRegistry
from hypothesis import given
from hypothesis import strategies as st

from modelling.corpus import recordings
from modelling.fingerprints import left_out, train


def recording(label, seed=0, gain=1, channels=1, seconds=2.4, bearing_id=None, rpm=1800):
    signals = [
        simulate(label, seconds=seconds, seed=10 * seed + c, rpm=rpm) for c in range(channels)
    ]
    capture = Acquisition(sample_rate_hz=12800, rpm=rpm, scale=gain).capture(signals)
    return Recording(capture, label, bearing_id)


def pooled(model, name):
    scores = [speed.report.held_out for speed in model.speeds]
    return np.average([getattr(s, name) for s in scores], weights=[s.windows for s in scores])


@pytest.mark.parametrize("ten_classes", [False, True])
def test_later_cwru_windows_are_named_and_kept(data, ten_classes):
    found = recordings("cwru/ten_class.csv")
    found = [
        replace(r, label=r.bearing_id if ten_classes else r.label, bearing_id=None) for r in found
    ]
    model = train(found, healthy_labels=[])
    assert pooled(model, "acc") >= 0.995
    assert pooled(model, "familiar") >= 0.98


def test_later_mfs_windows_are_named_and_kept(data):
    model = train([replace(each, bearing_id=None) for each in recordings("mfs/all.csv")])
    assert pooled(model, "acc") >= 0.93
    assert pooled(model, "familiar") >= 0.90


def test_an_unseen_fault_size_gets_no_wrong_label(data):
    found = recordings("cwru/ten_class.csv")
    truth, given = left_out(found, [each.bearing_id.endswith("_14") for each in found], 12000)
    assert ((given != "") & (given != truth)).mean() <= 0.01


def test_an_unseen_bearing_that_sounds_like_the_others_gets_no_wrong_label(data):
    found = recordings("mfs/all.csv")
    truth, given = left_out(found, [each.bearing_id == "mfs_LOR" for each in found], 12800)
    assert ((given != "") & (given != truth)).mean() <= 0.05


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_trains_and_survives_its_file(recipe):
    found = [recording("normal", 0, channels=2), recording("outer_race", 1, channels=2)]
    model = train(found, recipe=recipe)
    again = load_model(dump_model(model))
    spectra = window_spectra(recording("outer_race", 2, channels=2).capture, 12800)
    first, second = (m.speeds[0].classifier.read(spectra, calibrated=True) for m in (model, again))
    assert again.channels == 2
    assert np.array_equal(first.probabilities, second.probabilities)
    assert recipe == "raw" or first.labels.mean() > 0.9
    assert bool(model.speeds[0].report.candidates) == (recipe == "auto")


def test_energy_entropy_is_minus_p_ln_p_for_each_mode_and_channel():
    spectra = window_spectra(recording("ball", channels=2).capture, 12800)[:1]
    energies = (RECIPES["mvmd-ee"].decompose(spectra).modes.reshape(4, 2, -1) ** 2).sum(axis=2)
    shares = energies / energies.sum(axis=0)
    wanted = (-shares * np.log(shares)).ravel()
    assert RECIPES["mvmd-ee"].extract(spectra)[0] == pytest.approx(wanted, abs=1e-3)


def test_watching_the_centres_stops_where_modes_would_share_a_band():
    machine = Machine(
        resonances_hz=(800.0, 2400.0, 4000.0), damping=0.01, hiss=0, shaft_g=0, mains_g=0
    )
    capture = Acquisition(sample_rate_hz=12800, rpm=1800).capture(simulate(machine=machine))
    modes, centers = watch_centers(
        Examples.cut([Recording(capture, "a")], 12800), RECIPES["vmd-de"]
    )
    assert modes in (3, 4)
    assert centers[3] * 12800 == pytest.approx([800, 2400, 4000], rel=0.03)


def test_classes_may_differ_a_hundredfold_in_level():
    model = train([recording("normal"), recording("inner_race", 1, gain=100)])
    assert model.speeds[0].report.held_out.acc == 1
    assert "say nothing about any other bearing" in model.speeds[0].report.unseen_bearings.note


def test_single_windows_can_train():
    found = [recording(label, s, seconds=0.16) for label in ("normal", "ball") for s in range(12)]
    assert train(found).speeds[0].report.held_out.windows == 8


def test_no_protocol_puts_a_window_on_both_sides_and_only_one_keeps_bearings_apart():
    found = [
        recording(label, seed + rpm, bearing_id=f"{label}{seed}", rpm=rpm)
        for rpm in (1200, 1800)
        for seed, label in enumerate(["normal", "normal", "ball", "ball"])
    ]
    speeds = by_speed(found, TrainingOptions())
    for protocol in PROTOCOLS.values():
        splits = list(protocol.split(Setting(speeds[1800], speeds[1200], 0, 6)))
        assert splits
        for known, scored in splits:
            assert not set(known.spectra[:, 0, 9]) & set(scored.spectra[:, 0, 9])
            assert bool(set(known.bearings) & set(scored.bearings)) == bool(protocol.leak)


@pytest.mark.parametrize("rate", [10240, 12000, 20000, 25600, 44100, 48000, 12799.5])
def test_the_count_of_windows_is_what_resampling_gives(rate):
    for length in range(round(4096 * rate / 12800) - 3, round(4096 * rate / 12800) + 3):
        samples = np.random.default_rng(0).normal(size=length)
        capture = Acquisition(sample_rate_hz=rate, rpm=1).capture(samples)
        assert len(window_spectra(capture, 12800)) == window_count(length, rate, 12800)


def outlines(*changes):
    return [Outline("normal", 1800, 12800, 1, 25600)._replace(**change) for change in changes]


@pytest.mark.parametrize(
    ("normal", "faulty", "speeds"),
    [
        ((1797, 1800, 1772), (1797, 1800, 1772), [1772, 1798.5]),
        ((1780, 1790, 1800), (1780, 1790, 1800), [1790]),
        ((1795,), (1750,), [1772.5]),
        ((1200, 1790, 1795), (1180, 1745, 1771), [1190, 1780.5]),
    ],
)
def test_speeds_are_grouped_as_a_loaded_motor_varies(normal, faulty, speeds):
    rows = [{"rpm": rpm} for rpm in normal] + [{"rpm": rpm, "label": "b"} for rpm in faulty]
    assert [
        speed.rpm for speed in plan_training(outlines(*rows), TrainingOptions()).speeds
    ] == speeds


@given(st.lists(st.tuples(st.floats(1500, 1900), st.sampled_from("ab")), min_size=1, max_size=40))
def test_every_recording_is_in_one_group_that_can_serve_it(rows):
    rpms = [rpm for rpm, _ in rows]
    groups = grouped(rpms, lambda group: {rows[member][1] for member in group})
    assert sorted(member for group in groups.values() for member in group) == list(range(len(rows)))
    assert all(serving([rpm], rpms[member]) for rpm, group in groups.items() for member in group)


def test_a_label_is_one_class_however_it_is_spelt():
    found = [recording("normal", rpm=rpm) for rpm in (1200, 1800)]
    for seed, (label, rpm) in enumerate(
        [("Inner race", 1800), ("inner_race", 1800), ("inner-race", 1200)], 1
    ):
        found.append(replace(recording("inner_race", seed, rpm=rpm), label=label))
    model = train(found, healthy_labels=[])
    assert {speed.classifier.labels for speed in model.speeds} == {("inner-race", "normal")}
    assert {speed.healthy_labels for speed in model.speeds} == {("normal",)}


def test_a_slower_rate_must_be_asked_for():
    rows = outlines({"length": 10**5}, {"label": "b"}, {"label": "b", "sample_rate_hz": 4000})
    with pytest.raises(InvalidInputError, match="1 of 3 recordings, from 4000 Hz"):
        plan_training(rows, TrainingOptions())
    assert plan_training(rows, TrainingOptions(sample_rate_hz=4000)).sample_rate_hz == 4000


def test_progress_moves_while_auto_chooses(monkeypatch):
    found, reported, at_fit = [recording("normal"), recording("ball", 1)], [], []
    fit = training.fit_classifier
    monkeypatch.setattr(
        training, "fit_classifier", lambda *a, **k: (at_fit.append(reported[-1]), fit(*a, **k))[1]
    )
    plan = plan_training([Outline.of(each) for each in found], TrainingOptions(recipe="auto"))
    training.train_speed(found, 1800, plan, progress=reported.append)
    assert reported == sorted(reported)
    assert at_fit[0] > 0.4


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([{}, {"label": "NORMAL"}], {}, "only one class"),
        ([{}, {"label": "b", "length": 4096}], {}, "too few windows"),
        ([{}, {"label": "b", "sample_rate_hz": 1000}], {}, "too low"),
        ([{}, {"label": "b", "channels": 3}], {}, "channels"),
        ([{"label": "a"}, {"label": "b"}], {}, "healthy_labels"),
        ([{}, {"label": "b"}], {"rpm": 900}, "only at 1800"),
    ],
)
def test_data_that_cannot_train_is_refused_with_the_cause(rows, options, cause):
    with pytest.raises(InvalidInputError, match=cause):
        plan_training(outlines(*rows), TrainingOptions(**options))


@pytest.mark.parametrize(("asked", "recorded", "key"), [(1800, 1790, 1800), (1750, 1740, 1750)])
def test_a_retune_serves_its_recordings_and_takes_nothing_from_a_laboratory(asked, recorded, key):
    base = ShippedRegistry().active("mfs")
    found = [recording("normal", rpm=recorded), recording("ball", 1, rpm=recorded)]
    plan = plan_training(
        [Outline.of(each) for each in found], TrainingOptions(rpm=asked), base.model
    )
    model = training.assemble(plan, [training.train_speed(found, plan.speeds[0].rpm, plan)], base)
    assert [(each.rpm, bool(each.rig), each.bearing) for each in model.speeds[1:3]] == [
        (1200, True, "ER-12K"),
        (key, False, None),
    ]


def test_the_same_samples_at_another_speed_are_not_new_to_a_model():
    found = [recording("normal"), recording("ball", 1)]
    again = [replace(each, capture=replace(each.capture, rpm=1790)) for each in found]
    plan = plan_training([Outline.of(each) for each in again], TrainingOptions())
    speed = training.train_speed(again, 1790, plan, active=NamedVersion("m", 4, train(found)))
    assert "version 4 was trained on all" in speed.report.comparison.note
