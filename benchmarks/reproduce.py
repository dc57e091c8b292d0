"""Both papers' tables beside measured ones: docs/reproduction.md."""

import json
import subprocess
import time
from dataclasses import replace

import brinell
import numpy as np
from brinell.detectors.fingerprint.evaluation import by_speed, evaluate
from brinell.detectors.fingerprint.plan import TrainingOptions

from benchmarks.figures import duration, publish
from benchmarks.functions import FUNCTIONS, problem
from benchmarks.tuning import MEALPY
from modelling.corpus import recordings, records
from modelling.fingerprints import simulated_recordings

RUNS = 10
PEERS = ("PSO", "SCA", "WOA", "MFO", "DE")
WOLVES = {"GWO": "gwo", "Printed": "lcpgwo-printed", "`lcpgwo`": "lcpgwo"}
# The means of paper 1's Table 3: PSO, SCA, WOA, MFO, DE, GWO and LCPGWO.
TABLE_3 = {
    "F1": (0.117, 433, 3.12e-6, 1140, 34.6, 3.62e-10, 3.04e-182),
    "F2": (0.968, 1.42, 4.85e-5, 29.9, 1.75, 9.95e-7, 7.58e-84),
    "F3": (348, 1.7e4, 35.1, 2.5e4, 4.28e4, 1.63, 2.42e-181),
    "F4": (2.1, 52.7, 0.337, 65, 37.9, 0.018, 5.05e-97),
    "F5": (186, 2.86e6, 27.5, 5.73e5, 6520, 27.6, 16.7),
    "F6": (1.77, 55.4, 1.17e-6, 696, 4.72, 7.16e-11, 6.08e-189),
    "F7": (7970, 1.09e5, 4.09e-3, 2.93e7, 6.39e4, 5.56e-7, 1.49e-166),
    "F8": (1.12, 13.4, 6.07, 15, 3.38, 3.36e-6, 6.57e-15),
    "F9": (0.0194, 1.13, 9.18e-3, 1.29, 0.871, 0.0108, 0),
    "F10": (94.1, 65.6, 20.9, 176, 132, 16, 0),
    "F11": (1.55, 4.85, 0.515, 9.4, 7.99, 3.58e-3, 2.54e-3),
    "F12": (-696, -529, -824, -1050, -1060, -639, -1060),
}
# Paper 1's Table 7 at 1800 and at 2200 rpm: ACC, ARI, F and NMI.
TABLE_7 = {
    ("fe", "gwo"): ((0.8905, 0.7697, 0.8885, 0.8142), (0.8733, 0.7216, 0.8725, 0.7573)),
    ("fe", "lcpgwo"): ((0.9029, 0.7919, 0.9004, 0.8360), (0.8781, 0.7327, 0.8761, 0.7640)),
    ("de", "gwo"): ((0.9476, 0.8748, 0.9473, 0.8845), (0.9419, 0.8604, 0.9417, 0.8732)),
    ("de", "lcpgwo"): ((0.9495, 0.8791, 0.9490, 0.8906), (0.9438, 0.8652, 0.9439, 0.8815)),
    ("rcmde", "gwo"): ((0.9667, 0.9202, 0.9658, 0.9298), (0.9676, 0.9220, 0.9675, 0.9330)),
    ("rcmde", "lcpgwo"): ((0.9771, 0.9439, 0.9769, 0.9488), (0.9686, 0.9242, 0.9684, 0.9337)),
    ("arcmde", "gwo"): ((0.9781, 0.9458, 0.9780, 0.9500), (0.9695, 0.9271, 0.9693, 0.9385)),
    ("arcmde", "lcpgwo"): ((0.9838, 0.9597, 0.9838, 0.9627), (0.9714, 0.9303, 0.9712, 0.9381)),
}
PAPER_2 = {
    1797: "K = 3, 3.04 s",
    1772: "K = 6, 17.2 s",
    1750: "K = 6, 23.15 s",
    1730: "K = 5, 17.77 s",
}


def score(speeds, rpm=None, protocol="random", runs=RUNS, **options):
    chosen = {rpm: speeds[rpm]} if rpm else speeds
    return evaluate(chosen, protocol, TrainingOptions(healthy_labels=[], **options), runs=runs)


def cut(data):
    return by_speed(data, TrainingOptions(healthy_labels=[]))


def table_7(claims):
    mfs, simulated = cut(recordings("mfs/bearing_faults.csv")), cut(simulated_recordings())
    cwru = cut([replace(r, label=r.bearing_id) for r in recordings("cwru/ten_class.csv")])
    sets = {
        "slow": {
            "MFS, 1800 rpm": (mfs, 1800),
            "Simulated, 1800 rpm": (simulated, 1800),
            "CWRU, ten classes, 1797 rpm": (cwru, 1797),
        },
        "fast": {
            "MFS, 2400 rpm": (mfs, 2400),
            "Simulated, 2200 rpm": (simulated, 2200),
            "CWRU, ten classes, 1730 rpm": (cwru, 1730),
        },
    }
    accuracy = {}
    for side, (name, columns) in enumerate(sets.items()):
        rows = []
        for (feature, optimizer), published in TABLE_7.items():
            cells = []
            for title, (speeds, rpm) in columns.items():
                metrics = score(speeds, rpm, recipe=f"vmd-{feature}", optimizer=optimizer).metrics
                accuracy[feature, optimizer, title] = metrics["acc"].mean
                others = ", ".join(f"{metrics[m].mean:.3f}" for m in ("ari", "f", "nmi"))
                cells.append(
                    f"**{metrics['acc'].mean:.1%}** ±{100 * metrics['acc'].std:.1f}; {others}"
                )
            first, *rest = published[side]
            rows.append(
                [
                    f"{feature.upper()}, {optimizer.upper()}",
                    f"**{first:.1%}**; {', '.join(f'{v:.3f}' for v in rest)}",
                    *cells,
                ]
            )
        publish(
            "reproduction",
            f"table-7-{name}",
            ["VMD with", f"Published, {(1800, 2200)[side]} rpm", *columns],
            rows,
        )

    titles = [title for columns in sets.values() for title in columns]
    gains = [accuracy["arcmde", "lcpgwo", t] - accuracy["rcmde", "lcpgwo", t] for t in titles]
    claims.append(["ARCMDE beats RCMDE", verdict(gains, "data sets")])
    gains = [
        accuracy["rcmde", "lcpgwo", t] - max(accuracy[f, "lcpgwo", t] for f in ("fe", "de"))
        for t in titles
    ]
    claims.append(
        ["Multiscale entropy beats fuzzy and plain dispersion entropy", verdict(gains, "data sets")]
    )
    gains = [accuracy[f, "lcpgwo", t] - accuracy[f, "gwo", t] for f, _, t in accuracy if _ == "gwo"]
    claims.append(["LCPGWO tunes a better SVM than GWO", verdict(gains, "pairs")])

    axes = cut(recordings("mfs/bearing_faults.csv", other_channels=True))
    rows = [
        [
            name,
            published,
            *(
                f"{score(s, recipe=recipe, **how).metrics['acc'].mean:.2%}"
                for s, recipe in ((mfs, "vmd-arcmde"), (mfs, "auto"), (axes, "auto"))
            ),
        ]
        for name, published, how in (
            ("The paper's protocol, 1800 rpm", "98.38%", {"rpm": 1800}),
            ("The paper's protocol, 2400 rpm", "97.14% at 2200", {"rpm": 2400}),
            ("The last third, mean of five speeds", "", {"protocol": "time", "runs": 3}),
        )
    ]
    publish(
        "reproduction",
        "auto",
        ["MFS", "Published", "`vmd-arcmde`", "`auto`, one axis", "`auto`, three axes"],
        rows,
    )


def verdict(gains, of):
    """A gain counts from half a point of accuracy, which is about the noise of ten runs."""
    wins, mean = sum(gain > 0.005 for gain in gains), round(100 * np.mean(gains), 1) + 0
    holds = "Holds" if 2 * wins > len(gains) else "**Does not hold**"
    return f"{holds}: ahead by over half a point in {wins} of {len(gains)} {of}, and by {mean:+.1f} points on average"


def paper_2(claims):
    seven_mil = [
        r.recording
        for r in records("cwru/ten_class.csv", other_channels=True)
        if r.notes.get("fault_mil", "7") == "7"
    ]
    speeds, schemes, by_modes, best = cut(seven_mil), [], [], []
    for load, rpm in enumerate(PAPER_2):

        def accuracy(rpm=rpm, **options):
            return score(speeds, rpm, runs=5, **options).metrics["acc"].mean

        found, cells = [], []
        for modes in (3, 4, 5, 6):
            recipe, started = (
                TrainingOptions(recipe="mvmd-ee", modes=modes).base_recipe(),
                time.process_time(),
            )
            recipe.extract(speeds[rpm].spectra)
            seconds = time.process_time() - started
            found.append(accuracy(recipe="mvmd-ee", modes=modes))
            cells.append(f"{found[-1]:.2%}, {duration(seconds)}")
        best.append(max(found))
        by_modes.append([f"{load} hp", len(speeds[rpm]), f"100%, {PAPER_2[rpm]}", *cells])
        four = [
            accuracy(recipe=recipe, optimizer=optimizer)
            for recipe in ("raw", "mvmd-ee")
            for optimizer in ("none", "gwo")
        ]
        schemes.append(
            [f"{load} hp", *(f"{value:.2%}" for value in (*four, accuracy(recipe="auto")))]
        )
    publish(
        "reproduction",
        "paper-2-modes",
        ["Load", "Windows", "Published", *(f"K = {k}" for k in (3, 4, 5, 6))],
        by_modes,
    )
    publish(
        "reproduction",
        "paper-2-schemes",
        ["Load", "SVM", "GWO-SVM", "MVMD-EE-SVM", "MVMD-EE-GWO-SVM", "`auto`"],
        schemes,
    )
    perfect = sum(value == 1 for value in best)
    claims.append(
        [
            "MVMD-EE-GWO-SVM reaches 100% at each load, with its best K",
            f"{'Holds' if perfect == 4 else '**Does not hold**'}: at {perfect} of 4 loads",
        ]
    )


def wolves():
    return {
        f"{name} {function} {moved}": [
            brinell.minimize(*problem(function, moved), method, seed=seed).fun
            for seed in range(RUNS)
        ]
        for name, method in WOLVES.items()
        for function in FUNCTIONS
        for moved in (False, True)
    }


def table_3(results, claims):
    names = [*PEERS, *WOLVES]
    means = {
        moved: {f: {n: np.mean(results[f"{n} {f} {moved}"]) for n in names} for f in FUNCTIONS}
        for moved in (False, True)
    }
    rows = [
        [
            f,
            *(
                f"{means[False][f][n]:.2g}" + (f" ({p:.2g})" if p is not None else "")
                for n, p in zip(names, (*TABLE_3[f], None), strict=True)
            ),
        ]
        for f in FUNCTIONS
    ]
    publish("reproduction", "table-3", ["", *names], rows)
    publish(
        "reproduction",
        "table-3-moved",
        ["", *names],
        [[f, *(f"{means[True][f][n]:.2g}" for n in names)] for f in FUNCTIONS],
    )
    for moved, where in ((False, "as published"), (True, "with the optima moved")):
        wins = sum(
            row["Printed"] <= min(row[n] for n in (*PEERS, "GWO")) for row in means[moved].values()
        )
        claims.append(
            [
                f"The printed LCPGWO is best on all 12 functions, {where}",
                f"{'Holds' if wins == 12 else '**Does not hold**'}: on {wins}",
            ]
        )
    wins, sphere = (
        sum(row["`lcpgwo`"] < row["GWO"] for row in means[True].values()),
        means[True]["F1"],
    )
    claims.append(
        [
            "With the optima moved, `lcpgwo` beats GWO: on how many functions, and by how much on the sphere",
            f"On {wins}, and by {sphere['GWO'] / sphere['`lcpgwo`']:,.0f} times",
        ]
    )


def main():
    claims = []
    with subprocess.Popen([*MEALPY, "functions", str(RUNS)], stdout=subprocess.PIPE) as peers:
        table_7(claims)
        paper_2(claims)
        results = wolves() | json.load(peers.stdout)
    table_3(results, claims)
    publish("reproduction", "claims", ["Claim", "Measured"], claims)
