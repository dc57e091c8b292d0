"""Real signals in the shapes that the benchmarks need."""

import numpy as np
import soxr

from modelling.corpus import DATA, recordings


def at_rate(capture, rate):
    if capture.sample_rate_hz == rate:
        return capture.samples
    return np.array([soxr.resample(row, capture.sample_rate_hz, rate) for row in capture.samples])


def labelled_windows(manifest, rate, each, *, other_channels=False, rpm=None, label="label"):
    """The first windows of each recording, unconditioned: (n, 2048), or (n, channels, 2048)."""
    windows, labels = [], []
    for recording in recordings(manifest, other_channels=other_channels):
        if rpm in (None, recording.capture.rpm):
            signals = at_rate(recording.capture, rate)
            count = min(each, signals.shape[1] // 2048)
            windows += np.split(signals[:, : count * 2048], count, axis=1)
            labels += [getattr(recording, label)] * count
    return np.array(windows) if other_channels else np.array(windows)[:, 0], np.array(labels)


def ims_signal(seconds, rate):
    """Late snapshots of the failing IMS bearing, end to end. No kernel was tuned on these."""
    signal = np.load(DATA / "ims/bearing_1.npz")["captures"][230:320].ravel().astype("f4") / 1000
    return soxr.resample(signal, 20480, rate)[: round(seconds * rate)]
