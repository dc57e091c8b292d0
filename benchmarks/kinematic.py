"""Diagnosis with no fingerprint, with each laboratory left out in turn, as facts go wrong or missing."""

from typing import NamedTuple

import numpy as np
import soxr
from brinell.detectors.fingerprint.windows import window_spectra
from brinell.diagnosis.setup import Knowledge, Setup
from brinell.mechanics.bearings import PARTS
from brinell.service.models.registry import ShippedRegistry
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from scipy.ndimage import median_filter
from scipy.special import logit
from sklearn.metrics import roc_auc_score, roc_curve

from benchmarks import peers
from benchmarks.figures import plot_path, publish, share
from benchmarks.windows import at_rate
from modelling import kinematic
from modelling.corpus import LABORATORIES, Case, cases, with_samples

RACES = {"outer_race", "inner_race"}
DAMAGE = {*PARTS, "bearing"}
OTHER_BEARINGS = ("6203", "6205", "ER-12K", "ZA-2115")
PLAIN_FALSE_SHARE = 0.01


class Answer(NamedTuple):
    case: Case
    condition: str
    faults: frozenset
    margins: tuple
    """For each part."""
    rpm: float | None = None
    heard: bool = False
    """Whether the bearing detector found anything."""


def right(case, random):
    return case.capture.samples, {"rpm": case.capture.rpm, "bearing": case.bearing}


def changed(**changes):
    """A way of stating a case. Each change is a value, or a function of the case and a generator."""

    def state(case, random):
        samples, fields = right(case, random)
        fields |= {k: v(case, random) if callable(v) else v for k, v in changes.items()}
        if low := fields.get("rpm_min"):
            fields["rpm_max"] = 2 * low
        return fields.pop("samples", samples), fields

    return state


def off_by(error):
    return lambda case, random: case.capture.rpm * (1 + random.choice([-error, error]))


def another_bearing(case, random):
    own = case.orders.bpfo
    others = [
        name
        for name in OTHER_BEARINGS
        if abs(case._replace(bearing=name).orders.bpfo / own - 1) > 0.01
    ]
    return str(random.choice(others))


def ramped(case, random):
    """Resampled as if the speed moved by 10 to 20%, with a sway of 0.5 to 2% on top."""
    signal = case.capture.samples[0]
    time = np.linspace(0, 1, len(signal))
    speed = 1 + random.choice([-1, 1]) * random.uniform(0.1, 0.2) * (time - 0.5)
    speed += random.uniform(0.005, 0.02) * np.sin(
        2 * np.pi * (random.uniform(0.5, 2) * time + random.random())
    )
    turned, fine = np.cumsum(speed), soxr.resample(signal, 1, 8)
    return np.interp(
        (turned - turned[0]) / np.ptp(turned) * (len(fine) - 8), np.arange(len(fine)), fine
    )


def noisy(snr_db):
    def add(case, random):
        samples = case.capture.samples
        return samples + random.normal(0, samples.std() * 10 ** (-snr_db / 20), samples.shape)

    return changed(samples=add)


def window(case, random):
    return at_rate(case.capture, 12800)[:, 5000:7048]


GIVEN = {
    "Speed and geometry": right,
    "Speed only": changed(bearing=None),
    "Geometry, and a speed range of 2 to 1": changed(
        rpm=None, rpm_min=lambda case, random: case.capture.rpm / 2 ** random.uniform(0.05, 0.95)
    ),
    "Geometry, and a speed 20% off": changed(rpm=off_by(0.2)),
    "Geometry, and a ramp of 10 to 20% with a sway": changed(samples=ramped),
    "Speed and the wrong geometry": changed(bearing=another_bearing),
    "Neither": changed(rpm=None, bearing=None),
}
HARDER = {
    "Speed 8% off": changed(rpm=off_by(0.08)),
    "Single windows": changed(samples=window, sample_rate_hz=12800),
    **{f"Noise at {snr} dB": noisy(snr) for snr in (10, 4, 0, -4)},
}


def answers(chosen, state, models):
    found = []
    for number, case in enumerate(chosen):
        samples, fields = state(case, np.random.default_rng(number))
        unit = "g" if case.capture.calibrated else "unknown"
        setup = Setup(**({"sample_rate_hz": case.capture.sample_rate_hz, "unit": unit} | fields))
        knowledge = Knowledge(
            speed=models[case.laboratory].speed, kinematic=models[case.laboratory].bearing
        )
        result = setup.assess(setup.capture(samples), knowledge).conclude()
        scores = [result.kinematic.scores[part] if result.kinematic else 0 for part in PARTS]
        rpm = result.speed.rpm if result.speed and result.speed.confirmed else None
        found.append(
            Answer(
                case,
                result.condition,
                frozenset(result.faults),
                tuple(logit(scores).clip(-50, 50)),
                rpm,
                any(f.detector == "kinematic" for f in result.findings),
            )
        )
    return found


def is_race_named(answer):
    return bool(answer.case.parts & RACES & answer.faults)


def rates(found):
    races = [a for a in found if a.case.parts & RACES]
    faulty, healthy = [a for a in found if a.case.parts], [a for a in found if not a.case.parts]
    balls = [a for a in found if "ball" in a.case.parts and a.case.clear]
    false = share([bool(a.faults & DAMAGE) for a in healthy])
    return [
        share([is_race_named(a) for a in races]),
        share([is_race_named(a) or "bearing" in a.faults for a in races]),
        share([bool(a.faults & set(PARTS) - a.case.parts) for a in faulty]),
        f"{false}; {len({a.case.bearing_id for a in healthy})}",
        share([a.heard for a in balls]),
    ]


RATES = [
    "Race: its part",
    "Race: its part or `bearing`",
    "Wrong part",
    "Healthy with a bearing fault; bearings",
    "Clear ball: named, or impacts",
]


def of(found, laboratory):
    return [answer for answer in found if answer.case.laboratory == laboratory]


def truths_and_margins(found):
    return np.array([[p in a.case.parts for p in PARTS] for a in found]), np.array(
        [a.margins for a in found]
    )


def aurocs(found):
    areas = []
    for laboratory in LABORATORIES:
        pairs = zip(*(each.T for each in truths_and_margins(of(found, laboratory))), strict=True)
        areas.append(
            np.mean([roc_auc_score(truth, margins) for truth, margins in pairs if truth.any()])
        )
    return " / ".join(f"{area:.3f}" for area in areas)


def by_threshold(chosen):
    """The tallest of the three fundamentals within 2%, over a running median, in any of seven envelopes."""
    heights = []
    for case in chosen:
        hz, spectra = peers.envelope_spectra(
            case.capture.samples[0].astype(float), case.capture.sample_rate_hz
        )
        hz, spectra = hz[:1500], spectra[:, :1500]
        over = 20 * np.log10(spectra / median_filter(spectra, (1, 101)) + 1e-9).max(axis=0)
        lines = [defect.order * case.capture.rpm / 60 for defect in case.orders.defects().values()]
        heights.append([over[abs(hz - line) <= max(0.02 * line, 0.5)].max() for line in lines])
    heights, limits = np.array(heights), {}
    for laboratory in LABORATORIES:
        healthy = [not case.parts and case.laboratory != laboratory for case in chosen]
        limits[laboratory] = np.quantile(heights[healthy].max(axis=1), 1 - PLAIN_FALSE_SHARE)
    found = []
    for case, row in zip(chosen, heights, strict=True):
        faults = frozenset([PARTS[row.argmax()]] if row.max() > limits[case.laboratory] else [])
        found.append(Answer(case, "fault" if faults else "", faults, tuple(row)))
    return found


def by_fingerprint(chosen, *, checked):
    """Another laboratory's shipped model, at its nearest speed however far that is."""
    found = []
    for case in chosen:
        model = ShippedRegistry().active("mfs" if case.laboratory == "CWRU" else "cwru").model
        classifier = min(model.speeds, key=lambda each: abs(each.rpm - case.capture.rpm)).classifier
        read = classifier.read(
            window_spectra(case.capture, model.sample_rate_hz), calibrated=case.capture.calibrated
        )
        odds = dict(zip(classifier.labels, read.probabilities.mean(axis=0), strict=True))
        faults = frozenset(
            {max(odds, key=odds.get)} & set(PARTS)
            if read.familiar.mean() >= 0.5 or not checked
            else ()
        )
        found.append(
            Answer(case, "fault" if faults else "", faults, tuple(odds[part] for part in PARTS))
        )
    return found


def sums(chosen):
    """Clear faults of two parts, from one rig at one speed, added at equal levels."""
    random = np.random.default_rng(2)
    clear = [case for case in chosen if case.parts and (case.clear or case.laboratory == "HIT")]
    for first in clear:
        key = (first.laboratory, first.capture.rpm, first.bearing)
        others = [
            c
            for c in clear
            if (c.laboratory, c.capture.rpm, c.bearing) == key and c.parts != first.parts
        ]
        second = others[random.integers(len(others))]
        samples = sum(c.capture.samples / c.capture.samples.std() for c in (first, second))
        yield first._replace(
            capture=with_samples(first.capture, samples), parts=first.parts | second.parts
        )


def silences(given, chosen, models):
    """Is a clean answer earned?"""
    named = [a.case for a in given["Speed and geometry"] if is_race_named(a)]
    wrongly = {
        "the speed 20% low": changed(rpm=lambda case, _: 0.8 * case.capture.rpm),
        "the speed 20% high": changed(rpm=lambda case, _: 1.2 * case.capture.rpm),
        "another bearing": changed(bearing=another_bearing),
    }
    rows = [
        [
            f"Named race faults that are called clean with {how}",
            share(
                [a.condition in ("normal", "no_fault_found") for a in answers(named, state, models)]
            ),
        ]
        for how, state in wrongly.items()
    ]
    for name in ("Speed and geometry", "Speed only", "Neither"):
        sound = [a for a in given[name] if not a.case.parts and not a.case.other_fault]
        rows.append(
            [
                f"Healthy captures that are `abnormal` or `fault`: {name.lower()}",
                share([a.condition in ("abnormal", "fault") for a in sound]),
            ]
        )
    for channels, found in (
        ("one channel", of(given["Speed and geometry"], "MFS")),
        ("three channels", answers(cases("MFS", other_channels=True), right, models)),
    ):
        others = [a for a in found if a.case.other_fault]
        shaken = [
            a
            for a in found
            if a.case.other_fault == "imbalance" and once_a_turn_mm_s(a.case.capture) > 7.1
        ]
        rows += [
            [
                f"Imbalanced, misaligned and bent-shaft runs with a bearing fault, {channels}",
                share([bool(a.faults & DAMAGE) for a in others]),
            ],
            [
                f"Imbalanced runs above 7.1 mm/s at 1x that are named `imbalance`, {channels}",
                share(["imbalance" in a.faults for a in shaken]),
            ],
            [
                f"Other MFS runs that are named `imbalance`, {channels}",
                share(
                    ["imbalance" in a.faults for a in found if a.case.other_fault != "imbalance"]
                ),
            ],
        ]
    return rows


def once_a_turn_mm_s(capture):
    """By NumPy alone, so that the rotor detector does not choose what it is scored on."""
    window = np.hanning(capture.samples.shape[1])
    hz = np.fft.rfftfreq(len(window), 1 / capture.sample_rate_hz)
    near = abs(hz - capture.rpm / 60) <= 0.03 * capture.rpm / 60 + 1
    lines = np.fft.rfft(capture.samples * window)[:, near] * 9806.65 / (2 * np.pi * hz[near])
    return np.sqrt(2 * (abs(lines) ** 2).sum(axis=1).max() / len(window) / (window**2).sum())


def speeds(given):
    rows = []
    for name in (
        "Speed and geometry",
        "Geometry, and a speed 20% off",
        "Geometry, and a speed range of 2 to 1",
        "Neither",
    ):
        cells = []
        for laboratory in LABORATORIES:
            errors = [
                abs(a.rpm / a.case.capture.rpm - 1) if a.rpm else np.nan
                for a in of(given[name], laboratory)
            ]
            cells.append(
                f"{np.mean(np.less(errors, 0.04)):.0%} / {np.mean(np.greater(errors, 0.04)):.0%}"
            )
        rows.append([name, *cells])
    return rows


def plot(methods):
    figure = Figure(figsize=(13, 3.6), layout="constrained")
    for axes, laboratory in zip(figure.subplots(1, len(LABORATORIES)), LABORATORIES, strict=True):
        for (name, found), style in zip(methods.items(), ("k-", "C0--", "C1:"), strict=False):
            truths, margins = truths_and_margins(of(found, laboratory))
            axes.plot(*roc_curve(truths.ravel(), margins.ravel())[:2], style, label=name)
        axes.set(
            title=f"{laboratory}, all parts together",
            xlabel="Untrue parts named",
            ylabel="True parts named",
        )
    axes.legend(loc="lower right")
    figure.savefig(plot_path("kinematic.png"), dpi=80)


def report(models):
    chosen = [case for laboratory in LABORATORIES for case in cases(laboratory)]
    given = {name: answers(chosen, state, models) for name, state in GIVEN.items()}
    ours = given["Speed and geometry"]
    publish(
        "accuracy",
        "given",
        ["Given", *RATES],
        [[name, *rates(found)] for name, found in given.items()],
    )
    publish(
        "accuracy",
        "laboratories",
        ["Left out", *RATES],
        [[name, *rates(of(ours, name))] for name in LABORATORIES],
    )
    publish("accuracy", "silences", ["", "Measured"], silences(given, chosen, models))
    publish("accuracy", "speeds", ["Given", *LABORATORIES], speeds(given))
    methods = {
        "Brinell": ours,
        "A plain envelope threshold": by_threshold(chosen),
        "The fingerprint, unchecked": by_fingerprint(chosen, checked=False),
        "The fingerprint, checked": by_fingerprint(chosen, checked=True),
    }
    rows = [
        [name, aurocs(found), *(rates(found)[n] for n in (0, 2, 3))]
        for name, found in methods.items()
    ]
    publish(
        "accuracy",
        "methods",
        ["", f"Macro AUROC: {' / '.join(LABORATORIES)}", *(RATES[n] for n in (0, 2, 3))],
        rows,
    )
    plot(methods)

    harder = {name: answers(chosen, state, models) for name, state in HARDER.items()}
    every = [case for name in ("CWRU", "MFS") for case in cases(name, other_channels=True)]
    harder["All channels of CWRU and MFS"] = answers(every, right, models)
    harder["Sums of two faults"] = answers(list(sums(chosen)), right, models)
    publish(
        "accuracy",
        "conditions",
        ["", *RATES],
        [[name, *rates(found)] for name, found in harder.items()],
    )


def main():
    rows = kinematic.training_rows()
    fitted = Parallel(-1)(delayed(kinematic.fit)(rows, without=name) for name in LABORATORIES)
    report(dict(zip(LABORATORIES, fitted, strict=True)))
