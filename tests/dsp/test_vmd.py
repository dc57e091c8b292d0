import brinell
import modewise
import numpy as np
import pytest
from brinell.dsp.blocks import in_blocks
from brinell.dsp.cosine import cosine_spectrum, into_signals
from brinell.dsp.sweeps import solve
from hypothesis import given, settings
from hypothesis import strategies as st

from modelling.corpus import recordings
from tests import naive


def tones(length, channels=1, seed=0):
    random, time = np.random.default_rng(seed), np.arange(length)
    waves = np.cos(2 * np.pi * np.outer([0.03, 0.14, 0.26, 0.39], time))
    return random.uniform(0.5, 2, (channels, 4)) @ waves + random.normal(
        0.3, 0.1, (channels, length)
    )


def error(found, wanted):
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


@given(st.integers(16, 700), st.integers(1, 3), st.integers(1, 6), st.integers(0, 999))
def test_agrees_with_the_definition(length, channels, modes, seed):
    signals = tones(length, channels, seed)
    wanted, centers = naive.mvmd(signals, modes, max_sweeps=40)
    spectra = cosine_spectrum(signals[None])
    full, found_centers, _ = solve(spectra, length, modes, 2000.0, 1e-7, 40, fineness=10**9)
    assert error(into_signals(full)[0], wanted) < 1e-7
    assert found_centers[0] == pytest.approx(centers, abs=1e-8)
    assert error(brinell.mvmd(signals, modes, max_sweeps=40).modes, wanted) < 0.01


@given(
    st.integers(600, 6000),
    st.sampled_from([0.5, 20, 300, 2000, 30_000, 1e6]),
    st.integers(1, 8),
    st.sampled_from([1e-7, 1e-4, 0.1]),
    st.sampled_from(["f4", "f8"]),
)
def test_nodes_give_what_every_line_gives(length, alpha, modes, noise, precision):
    """Also under one tone that dwarfs the rest, for which the usual nodes are too coarse."""
    random = np.random.default_rng(length)
    signal = np.sin(random.uniform(0, 3) * np.arange(length)) * np.hanning(length)
    spectra = cosine_spectrum((signal + random.normal(0, noise, length)).astype(precision))
    problem = (spectra[None, None], length, modes, alpha, 1e-30, 12)
    found, wanted = solve(*problem)[0], solve(*problem, fineness=10**9)[0]
    assert error(found, wanted) < 0.01


@settings(max_examples=25)
@given(
    st.one_of(st.integers(16_385, 60_000), st.sampled_from([21_504, 21_505, 21_503])),
    st.integers(1, 3),
    st.sampled_from([20, 2000, 7000]),
    st.sampled_from([1e-25, 1, 1e25]),
    st.sampled_from(["f4", "f8"]),
)
def test_blocks_give_what_the_whole_length_gives(length, channels, alpha, unit, precision):
    signals = tones(length, channels, seed=length)
    spectra = cosine_spectrum(signals[None])
    wanted, centers, _ = solve(spectra, length, 4, alpha, 1e-30, 20, fineness=64)
    found = in_blocks((signals * unit).astype(precision), 4, float(alpha), 1e-30, 20)
    assert error(found[0] / unit, into_signals(wanted)[0]) < 1e-3
    assert found[1] == pytest.approx(centers[0], abs=1e-5)


@pytest.mark.parametrize("alpha", [2000, 1e6])
def test_a_long_signal_that_blocks_cannot_serve_is_solved_whole(alpha):
    drift = np.random.default_rng(0).normal(size=(1, 200_000)).cumsum(axis=1)
    wanted = solve(cosine_spectrum(drift[None]), 200_000, 4, float(alpha), 1e-7, 500, fineness=64)
    assert error(brinell.mvmd(drift, alpha=alpha).modes, into_signals(wanted[0])[0]) < 1e-2


def test_the_modes_of_a_long_signal_survive_a_huge_offset():
    signal = tones(20_000) + 1e6
    wanted = solve(cosine_spectrum(signal[None]), 20_000, 6, 7000.0, 1e-7, 500, fineness=64)[0]
    assert (
        max(map(error, brinell.mvmd(signal, 6, 7000).modes, into_signals(wanted)[0], strict=True))
        < 1e-3
    )


def test_real_windows_are_within_the_stated_error_of_the_full_iteration(data):
    windows = [r.capture.samples[:1, :2048] for r in recordings("mfs/all.csv")]
    spectra = cosine_spectrum(np.array(windows))
    problem = (2048, 4, 2000.0, 1e-7, 500)
    full = solve(spectra.astype(float), *problem, fineness=10**9)[0]
    errors = list(map(error, solve(spectra, *problem)[0], full, strict=True))
    assert (np.quantile(errors, [0.5, 0.99]) < [1e-4, 1e-2]).all()


@pytest.mark.parametrize("precision", ["f4", "f8"])
@pytest.mark.parametrize("channels", [1, 2])
def test_agrees_with_modewise_on_real_windows(data, precision, channels):
    errors = []
    for recording in recordings("cwru/ten_class.csv", other_channels=True):
        window = recording.capture.samples[:channels, :2048].astype(float)
        oracle = modewise.mvmd(
            window, 1.0, 4, 2000.0, init="uniform", tolerance=2e-7, tau=0.0, max_iterations=499
        )
        wanted = np.asarray(oracle.modes).reshape(4, channels, 2048)
        errors.append(error(brinell.mvmd(window.astype(precision)).modes, wanted))
    assert np.median(errors) < 0.002
    assert np.quantile(errors, 0.9) < 0.01


def test_finds_the_tones_in_rising_order():
    found = brinell.vmd(tones(2047)[0] - 0.3)
    assert found.modes.shape == (4, 2047)
    assert found.center_frequencies == pytest.approx([0.03, 0.14, 0.26, 0.39], abs=0.002)


@pytest.mark.parametrize("factor", [1e-25, 1e-5, 1e25])
def test_the_unit_does_not_matter(factor):
    signal = tones(512)[0].astype("f4")
    assert error(brinell.vmd(signal * factor).modes / factor, brinell.vmd(signal).modes) < 1e-3


def test_silence_has_silent_modes():
    assert not brinell.vmd(np.zeros(100)).modes.any()


@pytest.mark.parametrize(
    "function", [lambda x: brinell.vmd(x).modes, brinell.rcmde, brinell.arcmde]
)
def test_takes_any_kind_of_array_in_its_own_precision(function):
    counts = np.rint(100 * tones(301)[0]).astype(np.int16)
    wanted = function(counts.astype(float))
    frozen = counts.astype(float)
    frozen.flags.writeable = False
    for form in (counts, counts.tolist(), frozen, np.repeat(frozen, 2)[::2], frozen.astype(">f8")):
        assert function(form).dtype == np.float64
        assert np.array_equal(function(form), wanted)
    assert function(counts.astype("f4")).dtype == np.float32


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: brinell.vmd([1.0, np.nan] * 50), "NaN at index 1"),
        (lambda: brinell.vmd([np.inf] * 50), "infinite"),
        (lambda: brinell.vmd(np.ones((2, 50))), "shape"),
        (lambda: brinell.mvmd(np.ones(50)), "shape"),
        (lambda: brinell.mvmd([[1, 2], [3]]), "differ in length"),
        (lambda: brinell.vmd(["a"] * 50), "real numbers"),
        (lambda: brinell.vmd([]), "empty"),
        (lambda: brinell.vmd([1, 2, 3]), "too short"),
        (lambda: brinell.vmd(np.ones(50), modes=0), "modes"),
        (lambda: brinell.vmd(np.ones(50), alpha=-1), "alpha"),
        (lambda: brinell.rcmde(np.ones(98)), "too short for scale 20"),
        (lambda: brinell.arcmde([np.nan] * 200), "NaN"),
        (lambda: brinell.fuzzy_entropy([1, 2]), "too short"),
    ],
)
def test_refuses_bad_input_by_name(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("length", [2048, 16_384, 21_504])
@pytest.mark.parametrize("precision", ["f4", "f8"])
def test_a_huge_signal_has_finite_modes_or_is_refused(length, precision):
    signal = np.sin(0.3 * np.arange(length)).astype(precision)
    largest = np.finfo(precision).max / (4 * length)
    assert np.isfinite(brinell.vmd(signal * largest).modes).all()
    with pytest.raises(ValueError, match="too large"):
        brinell.vmd(signal * largest * 2)
