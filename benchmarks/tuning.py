"""Tuning and training, beside mealpy's GWO with cross_val_score."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import brinell
import numpy as np
from brinell.learning import tuning

from benchmarks import peers
from benchmarks.figures import cores, duration, publish, race
from benchmarks.windows import labelled_windows
from modelling.corpus import DATA, ROOT
from tests.harness import Service

MEALPY = [sys.executable, ROOT / "benchmarks/peer_mealpy.py"]


def peer_tuning(iterations, **arrays):
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "features.npz", **arrays)
        return json.loads(subprocess.check_output([*MEALPY, "tune", path, str(iterations)]))


def tuning_row(name, manifest, rate, rpm, each, label):
    """The first two thirds of each recording make about 200 windows."""
    windows, labels = labelled_windows(manifest, rate, each, rpm=rpm, label=label)
    features = brinell.VmdArcmde().transform(windows).astype(float)
    late = tuning.stretches(np.arange(len(labels)) // each, 3) == 2
    peer = peer_tuning(
        100, train=features[~late], labels=labels[~late], test=features[late], truth=labels[late]
    )
    model = brinell.WolfSVC(random_state=0)
    (ours,) = race(lambda: model.fit(features[~late], labels[~late]), rounds=2)
    with patch.object(tuning, "fit_one_vs_one", wraps=tuning.fit_one_vs_one) as fits:
        model.fit(features[~late], labels[~late])
    accuracy = f"{model.score(features[late], labels[late]):.1%} against {peer['accuracy']:.1%}"
    return [
        f"Tuning, {(~late).sum()} {name} windows",
        duration(peer["seconds"]),
        duration(ours),
        f"{peer['seconds'] / ours:.0f}",
        f"{fits.call_count:,} against {peer['fits']:,}",
        accuracy,
    ]


def training_row():
    """The peer is timed on one speed for a tenth of its iterations, and scaled up."""
    windows, labels = labelled_windows("cwru/ten_class.csv", 12000, 999, rpm=1772)
    started = time.perf_counter()
    features = np.array([peers.features(window) for window in windows])
    extraction = time.perf_counter() - started
    search = peer_tuning(10, train=features, labels=labels, test=features, truth=labels)["seconds"]
    peer = 4 * (extraction + search * 101 / 11)
    with tempfile.TemporaryDirectory() as folder:
        shell = Service(folder)
        (ours,) = race(
            lambda: shell.run("train", DATA / "cwru/ten_class.csv", "--model", "m"), rounds=1
        )
    name = "`brinell train` on all of `cwru/ten_class.csv`, with its start and its report"
    return [name, f"{duration(peer)} (extrapolated)", duration(ours), f"{peer / ours:.0f}", "", ""]


def main():
    rows = [
        tuning_row("CWRU", "cwru/ten_class.csv", 12000, 1772, 30, "bearing_id"),
        tuning_row("MFS", "mfs/all.csv", 12800, 1800, 12, "label"),
        training_row(),
    ]
    publish(
        "speed",
        "tuning",
        [
            f"On {len(cores())} cores",
            "Peer",
            "Brinell",
            "Times faster",
            "SVMs fitted",
            "Held-out accuracy",
        ],
        rows,
    )
