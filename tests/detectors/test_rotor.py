import pytest
import soxr

from modelling.corpus import records
from tests.signals import diagnose, shaking


@pytest.mark.parametrize(("rpm", "seconds"), [(200, 2), (200, 8), (590, 1), (600, 2), (2970, 0.16)])
def test_imbalance_is_measured_and_named_at_any_speed(rpm, seconds):
    result = diagnose(shaking(20, rpm / 60, rpm=rpm, seconds=seconds), rpm=rpm)
    assert result.faults == ["imbalance"]
    assert result.rotor.channels[0].velocity_1x_mm_s == pytest.approx(20, rel=0.04)
    assert result.indicators.velocity_rms_mm_s == pytest.approx(20, rel=0.04)
    assert "balanced" in result.summary
    assert "inspection of the bearing" not in result.summary


@pytest.mark.parametrize(
    ("hz", "cause"),
    [
        (60, "misalignment"),
        (150, "looseness"),
        (100, "electrical"),
        (14, "belt"),
        (41, "resonance"),
    ],
)
def test_high_velocity_elsewhere_is_described_and_not_named(hz, cause):
    result = diagnose(shaking(12, hz), bearing="ER-12K")
    assert (result.condition, result.faults) == ("abnormal", [])
    (finding,) = result.findings
    assert (finding.kind, finding.frequency_hz) == ("high_velocity", pytest.approx(hz, abs=0.1))
    assert cause in result.summary


@pytest.mark.parametrize(
    ("machine", "faults", "zone"),
    [({}, [], None), ({"power_kw": 400}, [], "A"), ({"power_kw": 7.5}, ["imbalance"], "C")],
)
def test_the_limit_is_the_most_lenient_that_fits_the_machine(machine, faults, zone):
    result = diagnose(shaking(3, 30), bearing="ER-12K", **machine)
    assert (result.faults, result.rotor.zone) == (faults, zone)


@pytest.mark.parametrize(("hz", "rpm"), [(3.33, None), (7, None), (1.5, 90)])
def test_a_slow_machine_that_shakes_is_not_clean(hz, rpm):
    assert diagnose(shaking(25, hz, rpm=60 * hz, seconds=20), rpm=rpm).condition in (
        "abnormal",
        "fault",
    )


def test_each_channel_has_its_own_1x_and_2x():
    channels = diagnose([shaking(2, 30), shaking(5, 60)], channel_names=["h", "v"]).rotor.channels
    found = [(c.name, round(c.velocity_1x_mm_s), round(c.velocity_2x_mm_s)) for c in channels]
    assert found == [("h", 2, 0), ("v", 0, 5)]


def test_huge_imbalance_leaves_the_bearing_audible():
    result = diagnose(
        shaking(400, 50, rpm=3000, condition="outer_race"), rpm=3000, bearing="ER-12K"
    )
    assert (result.quality.flags, sorted(result.faults)) == ([], ["imbalance", "outer_race"])


@pytest.mark.parametrize("rate", [1000, 2500])
def test_a_low_rate_gives_the_rotor_and_says_that_the_bearing_was_not_judged(rate):
    for mm_s, condition in ((20, "fault"), (1, "undetermined")):
        samples = soxr.resample(shaking(mm_s, 30), 12800, rate)
        result = diagnose(samples, sample_rate_hz=rate, bearing="ER-12K")
        assert result.condition == condition
        assert result.indicators.velocity_rms_mm_s == pytest.approx(mm_s, rel=0.1)
        assert "bearing was not judged" in result.summary


def test_an_unknown_unit_is_said_to_leave_the_rotor_unjudged():
    result = diagnose(shaking(20, 30), unit="unknown", bearing="ER-12K")
    assert (result.rotor, result.faults) == (None, [])
    assert "not judged: the unit is unknown" in result.summary


def test_a_healthy_fingerprint_does_not_hide_real_imbalance(data):
    name = "3000_GoB_GS_VHIL_WA_00lb.npz"
    (capture,) = (r.recording.capture for r in records("mfs/all.csv") if r.notes["file"] == name)
    result = diagnose(capture.samples, sample_rate_hz=20000, rpm=3000)
    assert (result.fingerprint.label, result.faults) == ("normal", ["imbalance"])
