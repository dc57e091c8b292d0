import brinell
import EntropyHub
import neurokit2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import naive


def series(length, seed):
    """From white to very smooth, so that every way of counting patterns is used."""
    random = np.random.default_rng(seed)
    noise = random.normal(size=length + 40)
    return np.convolve(noise, random.normal(size=1 + seed % 40), "valid")[:length] + seed % 3


@given(st.integers(99, 2400), st.integers(0, 999))
def test_rcmde_agrees_with_the_definition(length, seed):
    x = series(length, seed)
    assert brinell.rcmde(x) == pytest.approx(naive.rcmde(x), abs=1e-8)


@pytest.mark.parametrize(
    "options",
    [
        {"dimension": 2, "classes": 3, "delay": 1},
        {"dimension": 3, "classes": 2, "delay": 7},
        {"dimension": 1, "classes": 5, "delay": 1},
        {"dimension": 1, "classes": 4, "delay": 1},
        {"dimension": 2, "classes": 6, "delay": 3},
        {"dimension": 6, "classes": 4, "delay": 1},
        {"dimension": 7, "classes": 4, "delay": 2},
    ],
)
@pytest.mark.parametrize("length", [1001, 4096, 4200])
def test_other_parameters_agree_with_the_definition(options, length):
    x = series(length, 7)
    assert brinell.rcmde(x, 12, **options) == pytest.approx(naive.rcmde(x, 12, **options), abs=1e-8)


def test_float32_agrees_on_vmd_modes():
    for mode in brinell.vmd(brinell.simulate("ball")[:2048]).modes:
        assert brinell.rcmde(mode) == pytest.approx(naive.rcmde(mode.astype(float)), abs=5e-3)


def test_scale_one_agrees_with_neurokit():
    x = series(2048, 5)
    bits_over_ln_patterns, _ = neurokit2.entropy_dispersion(x, dimension=4, c=6)
    wanted = bits_over_ln_patterns * np.log(6**4) * np.log(2)
    assert brinell.dispersion_entropy(x) == pytest.approx(wanted, abs=1e-8)


def test_arcmde_is_the_running_mean():
    x = series(2048, 3)
    wanted = [naive.rcmde(x)[:scale].mean() for scale in (1, 7, 20)]
    assert brinell.arcmde(x)[[0, 6, 19]] == pytest.approx(wanted)


@pytest.mark.parametrize("value", [0.0, 0.1, -7e30])
def test_a_constant_has_no_entropy(value):
    assert not brinell.rcmde(np.full(777, value)).any()
    assert brinell.fuzzy_entropy(np.full(777, value)) == pytest.approx(0, abs=1e-9)


@given(st.integers(30, 300), st.integers(0, 999), st.integers(1, 3))
def test_fuzzy_entropy_agrees_with_the_definition(length, seed, dimension):
    x = series(length, seed)
    wanted = naive.fuzzy_entropy(x, dimension)
    assert brinell.fuzzy_entropy(x, dimension=dimension) == pytest.approx(wanted, abs=1e-7)
    assert brinell.fuzzy_entropy(x.astype("f4"), dimension=dimension) == pytest.approx(
        wanted, abs=1e-3
    )


def test_fuzzy_entropy_agrees_with_entropyhub():
    x = series(1000, 9)
    wanted = EntropyHub.FuzzEn(x, m=2, r=((0.15 * x.std(ddof=1)) ** 2, 2))[0][-1]
    assert brinell.fuzzy_entropy(x) == pytest.approx(wanted, abs=1e-8)
