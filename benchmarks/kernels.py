"""The kernels beside their peers, on one core."""

from functools import partial

import brinell
import EntropyHub
import numpy as np
from brinell.diagnosis.setup import Knowledge, Setup
from brinell.dsp.cosine import cosine_spectrum, into_signals
from brinell.dsp.sweeps import solve
from brinell.dsp.vmd import MAX_SWEEPS, TOLERANCE

from benchmarks import peers
from benchmarks.figures import cores, duration, on_cores, publish, race
from benchmarks.windows import ims_signal, labelled_windows
from modelling.corpus import recordings


def each(function, items):
    return lambda: [function(item) for item in items]


def beside(name, count, peer, ours):
    return [name, duration(peer / count), duration(ours / count), f"{peer / ours:.0f}"]


def window_rows(manifest, rate, per_recording):
    single, _ = labelled_windows(manifest, rate, per_recording)
    double, transformer = single.astype(float), brinell.VmdArcmde()
    vmd, pipeline, lent, vmd32, vmd64, batch32, batch64, alone = race(
        each(lambda window: peers.mvmd(window[None]), double),
        each(peers.features, double),
        each(lambda window: peers.features(window, peers.moving_sum_means), double),
        each(brinell.vmd, single),
        each(brinell.vmd, double),
        lambda: transformer.transform(single),
        lambda: transformer.transform(double),
        each(lambda window: transformer.transform(window[None]), single),
    )
    difference = abs(transformer.transform(double[:20]) - [peers.features(w) for w in double[:20]])
    assert np.median(difference) < 0.01, "the two pipelines must compute the same thing"
    rows = [
        ("`vmd`, float32", vmd, vmd32),
        ("`vmd`, float64", vmd, vmd64),
        ("VMD and ARCMDE, float32", pipeline, batch32),
        ("VMD and ARCMDE, float64", pipeline, batch64),
        ("VMD and ARCMDE, float32, one window a call", pipeline, alone),
        ("VMD and ARCMDE, float32, against a peer with moving sums", lent, batch32),
    ]
    return [beside(name, len(single), *rest) for name, *rest in rows]


def other_rows():
    rows = []
    for manifest, rate, name in (
        ("cwru/ten_class.csv", 12000, "2 CWRU"),
        ("mfs/bearing_faults.csv", 12800, "3 MFS"),
    ):
        windows, _ = labelled_windows(manifest, rate, 1, other_channels=True)
        times = race(each(peers.mvmd, windows.astype(float)), each(brinell.mvmd, windows))
        rows.append(beside(f"`mvmd` of {name} channels, float32", len(windows), *times))

    long = ims_signal(50, 20480)[: 10**6]
    times = race(
        partial(peers.mvmd, long[None].astype(float)), partial(brinell.vmd, long), rounds=2
    )
    rows.append(beside("`vmd` of a million IMS samples, float32", 1, *times))

    def oracle(x):
        return EntropyHub.FuzzEn(x, m=2, r=((0.15 * x.std(ddof=1)) ** 2, 2))[0][-1]

    modes = brinell.vmd(windows[0, 0].astype(float)).modes
    rows.append(
        beside(
            "`fuzzy_entropy`, float64",
            4,
            *race(each(oracle, modes), each(brinell.fuzzy_entropy, modes), rounds=2),
        )
    )
    for seconds, rate in ((2, 12800), (6, 51200), (60, 51200)):
        signal = ims_signal(seconds, rate)
        peer, ours, blind = race(
            lambda s=signal, r=rate: peers.envelope_spectra(s.astype(float), r),
            partial(diagnose, signal, Setup(sample_rate_hz=rate, rpm=2000, bearing="6205")),
            partial(diagnose, signal, Setup(sample_rate_hz=rate)),
            rounds=30 if seconds == 2 else 2,
        )
        for given, time in (("speed and geometry", ours), ("neither", blind)):
            name = f"A diagnosis with {given}, {seconds} s at {rate / 1000:g} kHz"
            rows.append([name, duration(peer), duration(time), f"{peer / time:.1f}"])
    return rows


def diagnose(signal, setup):
    """With no fingerprint, and from raw samples to the finished answer."""
    return setup.assess(setup.capture(signal), Knowledge()).conclude()


def error_rows():
    rows = []
    for manifest, rate in (("cwru/ten_class.csv", 12000), ("mfs/all.csv", 12800)):
        spectra = cosine_spectrum(labelled_windows(manifest, rate, 8)[0][:, None].astype(float))
        problem = (2048, 4, 2000.0, TOLERANCE, MAX_SWEEPS)
        full = solve(spectra, *problem, fineness=2048)[0].reshape(len(spectra), -1)
        for precision in ("float32", "float64"):
            found = solve(spectra.astype(precision), *problem)[0].reshape(full.shape)
            errors = np.linalg.norm(found - full, axis=1) / np.linalg.norm(full, axis=1)
            name = f"{len(errors)} {manifest.split('/')[0].upper()} windows, {precision}"
            rows.append(error_row(name, errors))
    signals = [each.capture.samples[:1, :40_000] for each in recordings("mfs/all.csv")]
    errors = []
    for signal in signals:
        spectra = cosine_spectrum(signal[None].astype(float))
        full = into_signals(solve(spectra, signal.shape[1], *problem[1:], fineness=2048)[0])[0]
        errors.append(np.linalg.norm(brinell.mvmd(signal).modes - full) / np.linalg.norm(full))
    rows.append(error_row(f"{len(errors)} MFS captures of 2 s, in blocks, float32", errors))
    return rows


def error_row(name, errors):
    return [name, *(f"{each:.0e}" for each in np.quantile(errors, [0.5, 0.99, 1]))]


def main():
    headings = ["", "Peer", "Brinell", "Times faster"]
    with on_cores(cores()[0]):
        publish(
            "speed",
            "cwru-kernels",
            ["CWRU, a window", *headings[1:]],
            window_rows("cwru/ten_class.csv", 12000, 3),
        )
        publish(
            "speed",
            "mfs-kernels",
            ["MFS, a window", *headings[1:]],
            window_rows("mfs/all.csv", 12800, 1),
        )
        publish("speed", "other-kernels", headings, other_rows())
        publish(
            "speed",
            "errors",
            ["Relative error of the modes", "Median", "99th percentile", "Worst"],
            error_rows(),
        )
