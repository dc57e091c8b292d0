"""What Brinell is timed against: the fastest public parts, assembled plainly."""

import modewise
import numpy as np
import scipy.signal
from scipy.special import ndtr


def mvmd(channels):
    options = {"init": "uniform", "tolerance": 2e-7, "tau": 0.0, "max_iterations": 499}
    return np.asarray(modewise.mvmd(channels, 1.0, 4, 2000.0, **options).modes)


def stacked_means(x, scale, blocks):
    return np.stack(
        [x[k : k + blocks * scale].reshape(blocks, scale).mean(axis=1) for k in range(scale)]
    )


def moving_sum_means(x, scale, blocks):
    """Brinell's own first trick, lent to NumPy."""
    sums = np.concatenate([[0], np.cumsum(x)])
    return ((sums[scale:] - sums[:-scale])[: blocks * scale] / scale).reshape(blocks, scale).T


def arcmde(x, coarsen=stacked_means):
    """All offsets of a scale are stacked, and counted by one bincount."""
    x, entropies = (x - x.mean()) / x.std(ddof=1), np.empty(20)
    for scale in range(1, 21):
        ranks = np.minimum(
            (6 * ndtr(coarsen(x, scale, (len(x) - scale + 1) // scale))).astype(int), 5
        )
        counts = np.bincount(
            (216 * ranks[:, :-3] + 36 * ranks[:, 1:-2] + 6 * ranks[:, 2:-1] + ranks[:, 3:]).ravel()
        )
        shares = counts[counts > 0] / counts.sum()
        entropies[scale - 1] = -(shares * np.log(shares)).sum()
    return entropies.cumsum() / np.arange(1, 21)


def features(window, coarsen=stacked_means):
    modes = mvmd(np.asarray(window, float)[None]).reshape(4, -1)
    return np.concatenate([arcmde(mode, coarsen) for mode in modes])


def envelope_spectra(signal, rate):
    """Four bands as they are, and three after cepstral pre-whitening."""
    spectrum = np.fft.rfft(signal)
    whitened = np.fft.irfft(spectrum / (abs(spectrum) + 1e-30), len(signal))
    bands = [(signal, b) for b in ((0.08, 0.25), (0.25, 0.5), (0.5, 0.75), (0.75, 0.95))]
    bands += [(whitened, b) for b in ((0.08, 0.95), (0.08, 0.5), (0.5, 0.95))]
    spectra = []
    for source, band in bands:
        passed = scipy.signal.sosfiltfilt(
            scipy.signal.butter(4, band, "bandpass", output="sos"), source
        )
        envelope = abs(scipy.signal.hilbert(passed))
        spectra.append(abs(np.fft.rfft(envelope - envelope.mean())))
    return np.fft.rfftfreq(len(signal), 1 / rate), np.array(spectra)
