import numpy as np
import pytest
import scipy.fft
from brinell.dsp.cosine import cosine_spectrum, into_signals


@pytest.mark.parametrize("length", [256, 511, 512, 1024, 2048, 4096, 8192, 16384])
@pytest.mark.parametrize(("precision", "error"), [("f4", 5e-6), ("f8", 1e-13)])
def test_agrees_with_scipy_both_ways(length, precision, error):
    signals = np.random.default_rng(length).normal(size=(3, 2, length)).astype(precision)
    spectra = cosine_spectrum(signals.swapaxes(0, 1))
    assert spectra.dtype == signals.dtype
    assert abs(spectra - scipy.fft.dct(signals, norm="ortho").swapaxes(0, 1)).max() < error
    assert abs(into_signals(signals.copy()) - scipy.fft.idct(signals, norm="ortho")).max() < error
