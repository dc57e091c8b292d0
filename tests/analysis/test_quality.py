import brinell
import numpy as np
import pytest
import scipy.signal
import scipy.stats
from brinell.analysis.quality import check_quality

from modelling.corpus import LABORATORIES, cut, recordings
from tests.signals import diagnose

SIGNAL = brinell.simulate("outer_race").astype(float)
TIME = np.arange(len(SIGNAL)) / 12800


@pytest.mark.parametrize("length", [2048, 25600])
@pytest.mark.parametrize(
    ("samples", "flags"),
    [
        (SIGNAL + 1, []),
        (np.rint(SIGNAL / 0.05), []),
        (np.full(len(SIGNAL), 0.98), ["flat"]),
        (np.rint(SIGNAL * 1.4), ["flat"]),
        (SIGNAL.clip(-0.2, 0.2), ["clipped"]),
        (np.where((TIME > 0.05) & (TIME < 0.06), 0, SIGNAL), ["dropouts"]),
        (np.where(TIME > 0.05, 0, SIGNAL), []),
        (np.where(TIME > 0.05, 0.01, SIGNAL), ["dropouts"]),
        (np.where((TIME > 0.05) & (TIME < 0.06), 0, SIGNAL + 1), ["dropouts"]),
        (SIGNAL + 8 * np.exp(-TIME / 0.7), ["ski_slope"]),
        (
            scipy.signal.sosfilt(scipy.signal.butter(12, 400, fs=12800, output="sos"), SIGNAL),
            ["low_bandwidth"],
        ),
    ],
)
def test_flags(samples, flags, length):
    result = diagnose(samples[:length])
    assert result.quality.flags == flags
    assert result.quality.usable == (flags in ([], ["clipped"], ["low_bandwidth"]))
    assert (result.condition == "unusable") != result.quality.usable


def test_a_low_sample_rate_has_too_little_bandwidth():
    assert diagnose(SIGNAL, sample_rate_hz=1000).quality.flags == ["low_bandwidth"]


def test_a_phone_is_told_that_its_rate_is_the_problem():
    result = diagnose(np.rint(SIGNAL[:1000]), sample_rate_hz=100)
    assert result.condition == "unusable"
    assert result.summary.startswith("The sample rate of 100 Hz is too low")


@pytest.mark.parametrize("offset", [0, 1])
def test_zeros_at_the_ends_are_padding(offset):
    plain, padded = (
        diagnose(np.pad(SIGNAL + offset, n), bearing="ER-12K") for n in (0, (900, 7000))
    )
    assert (padded.inputs.padding_samples, padded.faults) == (7900, ["outer_race"])
    assert (padded.summary, padded.indicators) == (plain.summary, plain.indicators)


@pytest.mark.parametrize("dead", [0 * SIGNAL, np.where(TIME > 0.2, 0, SIGNAL), SIGNAL + 90 * TIME])
def test_a_dead_axis_does_not_blind_the_others(dead):
    result = diagnose([dead, SIGNAL], bearing="ER-12K", channel_names=["axial", "radial"])
    assert (result.faults, result.findings[0].channel_name) == (["outer_race"], "radial")
    assert (result.quality.unusable_channels, result.indicators.channel) == ([1], 2)
    assert "Channel axial" in result.summary


def test_every_real_recording_is_usable_whole_and_in_windows(data):
    for manifest in (name for names in LABORATORIES.values() for name in names):
        for capture in (each.capture for each in recordings(manifest)):
            parts = [capture, *cut(capture, 2048 / capture.sample_rate_hz)[::5]]
            assert all(check_quality(part).usable for part in parts)


def test_indicators_follow_their_definitions():
    found = diagnose(SIGNAL + 1).indicators
    peak = abs(SIGNAL - SIGNAL.mean()).max()
    assert found.acceleration_rms_g == pytest.approx(SIGNAL.std())
    assert found.acceleration_peak_g == pytest.approx(peak)
    assert found.crest_factor == pytest.approx(peak / SIGNAL.std())
    assert found.kurtosis == pytest.approx(scipy.stats.kurtosis(SIGNAL, fisher=False))


@pytest.mark.parametrize(("hz", "counts"), [(29.7, 1), (313.3, 1), (3.0, 0), (1500.0, 0)])
def test_velocity_is_acceleration_over_angular_frequency_within_its_band(hz, counts):
    found = diagnose(0.1 * np.sin(2 * np.pi * hz * TIME)).indicators.velocity_rms_mm_s
    whole = 1000 * 0.1 * 9.80665 / (2 * np.pi * hz) / np.sqrt(2)
    assert found == pytest.approx(counts * whole, abs=0.01 * whole)


def test_indicators_describe_the_worst_channel_and_need_a_unit():
    both = diagnose([0.1 * SIGNAL, SIGNAL]).indicators
    assert (both.channel, both.acceleration_rms_g) == (2, pytest.approx(SIGNAL.std()))
    unknown = diagnose(SIGNAL, unit="unknown").indicators
    assert (unknown.acceleration_rms_g, unknown.velocity_rms_mm_s) == (None, None)
    assert unknown.kurtosis == pytest.approx(both.kurtosis)
