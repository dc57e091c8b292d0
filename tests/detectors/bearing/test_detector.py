import itertools
from functools import partial

import brinell
import numpy as np
import pytest
from brinell.mechanics.bearings import PARTS
from brinell.mechanics.simulator import Machine

from modelling.corpus import records
from tests.signals import diagnose

ask = partial(diagnose, bearing="6205")


@pytest.mark.parametrize("condition", ["normal", *PARTS])
@pytest.mark.parametrize(
    ("rate", "rpm", "seconds"),
    [(5000, 6000, 1), (12800, 300, 6), (100_000, 1480, 1), (25600, 2970, 12)],
)
def test_names_the_part_across_rates_speeds_and_units(condition, rate, rpm, seconds):
    machine = Machine((0.2 * rate, 0.3 * rate), damping=0.12, shaft_g=0.02 * (1800 / rpm) ** 2)
    signal = brinell.simulate(
        condition, rpm=rpm, bearing="6205", sample_rate_hz=rate, seconds=seconds, machine=machine
    )
    result = ask(signal * 1e-9, sample_rate_hz=rate, rpm=rpm, unit="unknown")
    assert (result.faults or [result.condition]) == [condition.replace("normal", "no_fault_found")]


@pytest.mark.parametrize("error", [-0.075, -0.03, 0.03, 0.08])
def test_recovers_the_speed_and_shows_the_lines(error):
    opinion = ask(brinell.simulate("inner_race", bearing="6205"), rpm=1800 * (1 + error)).kinematic
    first = opinion.evidence["inner_race"].lines[0]
    assert opinion.faults == ["inner_race"]
    assert opinion.rpm == pytest.approx(1800, rel=0.003)
    assert first.expected_hz == pytest.approx(5.4152 * 30 * (1 + error), abs=0.01)
    assert first.found_hz == pytest.approx(5.4152 * 30, abs=0.5)
    assert first.prominence_db > 15


@pytest.mark.parametrize("knocks", [1, 3, 4, 5])
def test_knocks_that_are_locked_to_the_shaft_are_no_defect(knocks):
    signal = brinell.simulate(machine=Machine(knock_g=0.08, knocks_a_turn=knocks), seed=knocks)
    assert ask(signal, bearing="ER-12K").faults == ask(signal, bearing=None).faults == []


@pytest.mark.parametrize("bearing", ["ER-12K", None])
def test_a_hammering_machine_is_abnormal(bearing):
    result = ask(brinell.simulate(machine=Machine(knock_g=0.15)), bearing=bearing)
    (finding,) = result.findings
    assert (result.condition, finding.kind) == ("abnormal", "impacts")
    assert (finding.frequency_hz, finding.order) == pytest.approx((30, 1), rel=0.01)
    assert "looseness" in result.summary


def test_one_knock_is_no_finding_and_a_rattle_is():
    knocked = brinell.simulate()
    knocked[9000:9010] += 3 * np.sin(np.arange(10.0))
    assert ask(knocked).condition == "no_fault_found"
    assert "no steady rate" in ask(brinell.simulate(machine=Machine(rattle_g=0.15))).summary


def struck(hz, size_g, seconds=2, slip=0.0):
    """Ringing strikes that owe nothing to the simulator, on a healthy machine at 1800 rpm."""
    gaps = 1 + slip * np.random.default_rng(0).standard_normal(int(hz * seconds) - 1)
    force = np.bincount((np.cumsum(gaps) / hz * 12800).astype(int), minlength=12800 * seconds)
    time = np.arange(80) / 12800
    ringing = np.convolve(force, np.exp(-900 * time) * np.sin(2 * np.pi * 3500 * time))
    return size_g * ringing[: 12800 * seconds] + brinell.simulate(seconds=seconds)


@pytest.mark.parametrize(("hz", "seconds"), [(0.5, 10), (2, 4), (3, 2), (6, 2), (8, 2)])
def test_slow_hammering_has_its_own_rate_and_names_nothing(hz, seconds):
    result = ask(struck(hz, 10, seconds), bearing=None)
    assert (result.condition, result.findings[0].frequency_hz) == (
        "abnormal",
        pytest.approx(hz, rel=0.01),
    )


@pytest.mark.parametrize("hz", [310, 350, 400])
def test_fast_strikes_are_not_clean(hz):
    assert ask(struck(hz, 1, slip=0.003)).condition in ("abnormal", "fault")


def test_a_fault_in_a_part_of_a_long_capture_is_found_and_moves_no_speed():
    signal = np.hstack([struck(30 * 3.585, 3, 8, slip=0.005), brinell.simulate(seconds=22)])
    result = ask(signal)
    assert (result.faults, result.speed.source) == (["outer_race"], "stated")


def test_an_outer_race_that_strikes_at_3x_is_not_called_clean():
    exact, machine = "bpfo=3 bpfi=5 bsf=1.9 ftf=0.375", Machine(unbalance=0.4)
    signal = brinell.simulate("outer_race", rpm=1200, bearing=exact, severity=5, machine=machine)
    (finding,) = ask(signal, rpm=1200, bearing="ER-12K").findings
    assert finding.kind in ("outer_race", "bearing", "impacts")
    assert finding.order == pytest.approx(3, abs=0.02)


@pytest.mark.parametrize(("part", "order"), [("outer_race", 3.585), ("inner_race", 5.415)])
@pytest.mark.parametrize("rpm", [1480, None])
def test_damage_is_found_with_no_geometry(part, order, rpm):
    result = ask(brinell.simulate(part, rpm=1480, bearing="6205"), rpm=rpm, bearing=None)
    assert result.faults in (["bearing"], [part])
    assert result.findings[0].order == pytest.approx(order, rel=0.005)
    assert 9 in result.findings[0].ball_counts[part]


@pytest.mark.parametrize("part", PARTS[:2])
@pytest.mark.parametrize("stated", ["6203", "NU 310", "bpfo=2.3 bpfi=3.585"])
def test_a_wrong_geometry_gives_no_wrong_part(part, stated):
    result = ask(brinell.simulate(part, bearing="6205"), bearing=stated)
    assert result.faults in (["bearing"], [part])


def test_lines_that_fit_nothing_stated_are_bearing_damage_with_their_order():
    result = ask(brinell.simulate("outer_race", bearing="6205"), bearing="6203")
    assert result.faults == ["bearing"]
    assert "(3.59x)" in result.summary or "(3.58x)" in result.summary


@pytest.mark.parametrize("part", PARTS[:2])
@pytest.mark.parametrize(
    ("real", "stated"),
    [
        ("bpfo=3.04 bpfi=4.96", "6309"),
        ("6205", "6203 + 6205"),
        ("6205 outer ring turns", "6205 outer ring turns"),
    ],
)
def test_an_estimate_a_second_bearing_and_a_turning_outer_ring(part, real, stated):
    assert ask(brinell.simulate(part, bearing=real), bearing=stated).faults == [part]


def real(manifest, name, channels=slice(1), **fields):
    found = records(manifest, other_channels=True)
    ((recording, notes),) = (each for each in found if each.notes["file"] == name)
    capture = recording.capture
    stated = {
        "sample_rate_hz": capture.sample_rate_hz,
        "rpm": capture.rpm,
        "bearing": notes["bearing"],
    }
    unit = "g" if capture.calibrated else "unknown"
    return ask(capture.samples[channels], unit=unit, **(stated | fields))


@pytest.mark.parametrize("rpm", [1620, 2000])
def test_a_wrong_speed_neither_hides_nor_renames_a_real_fault(data, rpm):
    result = real("mfs/all.csv", "1800_HOR_GS_BaLo_WA_00lb.npz", rpm=rpm)
    assert (result.faults, result.speed.source) == (["outer_race"], "measured")


def test_real_recordings_that_once_got_a_wrong_name(data):
    """The shipped model was trained on them, so this guards the path and measures nothing."""
    for rpm, load in itertools.product((600, 1200, 1800, 2400, 3000), ("00", "11")):
        result = real("mfs/all.csv", f"{rpm:04}_HIR_GS_BaLo_WA_{load}lb.npz", rpm=1.15 * rpm)
        assert result.faults in (["inner_race"], ["bearing"])
    assert real("hit_own/all.csv", "OR5_600.npz").faults == ["outer_race"]
    assert real("mfs/all.csv", "1800_GoB_GS_VHIL_WA_00lb.npz", slice(3)).faults == ["imbalance"]
    for signal in np.load(data / "ims/bearing_3.npz")["captures"][:160]:
        assert (
            ask(signal, sample_rate_hz=20480, rpm=2000, scale=0.001, bearing="ZA-2115").faults == []
        )


def test_two_parts_can_be_named_each_on_its_own_axis():
    axes = [
        brinell.simulate(c, bearing="6205", seed=s) for s, c in enumerate(["normal", *PARTS[:2]])
    ]
    apart, summed = ask(axes).kinematic, ask(np.sum(axes, axis=0)).kinematic
    assert sorted(apart.faults) == sorted(summed.faults) == ["inner_race", "outer_race"]
    assert [apart.evidence[part].channel for part in PARTS[:2]] == [2, 3]


@pytest.mark.parametrize(("rpm", "seconds"), [(1800, "0.54 s"), (600, "1.6 s")])
def test_a_short_capture_says_how_long_one_must_be(rpm, seconds):
    result = ask(brinell.simulate(rpm=rpm)[:2048], rpm=rpm)
    assert result.condition == "undetermined"
    assert seconds in result.summary


def test_the_shipped_model_reads_the_clear_cwru_records(data):
    """It was trained on them, so this guards the path and measures nothing."""
    for recording, notes in records("cwru/ten_class.csv"):
        if notes.get("grade", "Y1") == "Y1":
            capture = recording.capture
            result = ask(capture.samples, sample_rate_hz=capture.sample_rate_hz, rpm=capture.rpm)
            assert (result.faults or ["normal"]) == [recording.label]


def test_details_keep_a_single_peak_of_a_long_capture():
    signal = brinell.simulate(seconds=60)
    signal[345_678], signal[700_001] = 9, -7
    details = ask(signal, details=True).details
    values = details.waveform.values
    assert len(values) <= 4096
    assert (max(values), min(values)) == pytest.approx((9, -7), abs=0.01)
    assert np.argmax(values) * details.waveform.step == pytest.approx(345_678 / 12800, abs=0.04)
    assert [len(mode.arcmde) for mode in details.modes] == [20] * 4
