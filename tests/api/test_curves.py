import brinell
import numpy as np
import pytest
from brinell.diagnosis.curves import Series
from brinell.diagnosis.details import MAX_VALUES, curve
from hypothesis import given
from hypothesis import strategies as st

from tests.harness import RAW
from tests.points import POINT

TONE = (0.5 * np.sin(2 * np.pi * 20 * np.arange(64000) / 12800)).astype("<f4")
TONE += np.random.default_rng(0).normal(0, 0.01, len(TONE)).astype("<f4")


def peak_of(response):
    values = np.frombuffer(response.content, "<f4")
    return values.argmax() * float(response.headers["X-Step"]), values.max()


@pytest.mark.parametrize(("kind", "level"), [("acceleration", 0.5), ("velocity", 39.02)])
def test_a_tone_has_its_place_and_its_level(service, kind, level):
    sent = {"content": TONE.tobytes(), "headers": RAW, "params": {"sample_rate_hz": 12800}}
    service.call("PUT", f"/v1/points/tone-{kind}", json=POINT)
    service.call("POST", f"/v1/points/tone-{kind}/captures", **sent)
    for response in (
        service.http.post(f"/v1/curves/{kind}", **sent),
        service.http.get(f"/v1/points/tone-{kind}/captures/1/curves/{kind}"),
    ):
        assert peak_of(response) == pytest.approx((20, level), rel=0.005)


@pytest.mark.parametrize(
    ("kind", "view", "cause"),
    [
        ("waveform", {"of_channel": 2}, "no channel 2"),
        ("velocity", {"unit": "unknown"}, "needs the unit"),
        ("envelope", {"low_hz": 900, "high_hz": 800}, "must end above"),
        ("envelope", {"high_hz": 7000}, "end by 6400 Hz"),
        ("envelope", {"low_hz": 6399}, "Hz wide"),
    ],
)
def test_a_curve_that_cannot_be_is_refused(service, kind, view, cause):
    params = {"sample_rate_hz": 12800} | view
    answer = service.http.post(
        f"/v1/curves/{kind}", content=TONE.tobytes(), headers=RAW, params=params
    )
    assert (answer.status_code, cause in answer.json()["detail"]) == (422, True)


def test_the_details_keep_a_line_in_its_place():
    spectrum = brinell.diagnose(TONE, sample_rate_hz=12800, details=True).details.spectrum
    assert spectrum.at[np.argmax(spectrum.values)] == 20


@given(st.integers(MAX_VALUES + 1, 50_000))
def test_a_shortened_curve_holds_only_true_points_and_both_extremes(length):
    values = np.random.default_rng(length).normal(size=length)
    short = curve(Series(values, 0.25))
    places = np.rint(np.multiply(short.at, 4)).astype(int)
    assert len(places) <= MAX_VALUES
    assert (np.diff(places) >= 0).all()
    assert {values.argmin(), values.argmax()} <= set(places)
    assert abs(values[places] - short.values).max() < 1e-3


def test_the_details_are_of_the_channel_that_the_finding_is_about():
    shaking = brinell.simulate(seconds=5) + 0.3 * np.sin(2 * np.pi * 30 * np.arange(64000) / 12800)
    samples = [9 * brinell.simulate(seconds=5, seed=3), shaking]
    found = brinell.diagnose(samples, sample_rate_hz=12800, rpm=1800, bearing="6205", details=True)
    assert found.details.channel == found.findings[0].channel == 2


def test_an_envelope_spectrum_ends_at_the_width_of_its_band(service):
    params = {"sample_rate_hz": 12800, "low_hz": 2000, "high_hz": 2200, "top_hz": 900}
    answer = service.http.post(
        "/v1/curves/envelope", content=TONE.tobytes(), headers=RAW, params=params
    )
    assert len(answer.content) / 4 * float(answer.headers["X-Step"]) == pytest.approx(200, abs=1)
