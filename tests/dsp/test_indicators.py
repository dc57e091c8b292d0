import numpy as np
from brinell.dsp.indicators import moving_mean
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import uniform_filter1d


@given(st.integers(1, 300), st.integers(1, 700))
def test_a_moving_mean_is_scipy_s(length, size):
    values = np.random.default_rng(length).normal(size=length).astype("f4")
    assert np.allclose(moving_mean(values, size), uniform_filter1d(values, size), atol=1e-6)
