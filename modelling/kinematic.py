"""Training the speed and bearing models, on real recordings and simulated machines.

Each run is shown as users would state it: with facts that are right, roughly right, wrong or missing.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from brinell.analysis import speed
from brinell.analysis.envelope import MAX_TURNS
from brinell.analysis.shared import Spectra, analyse
from brinell.analysis.speed import Prior
from brinell.detectors.bearing.detector import MIN_TURNS
from brinell.detectors.bearing.hypotheses import ANY, FEATURES, MODULATORS, examine, windows_of
from brinell.detectors.bearing.impacts import describe_impacts
from brinell.detectors.bearing.model import KinematicModel, fit_kinematic
from brinell.learning.network import MEMBERS, Network, Rows
from brinell.mechanics.bearings import Defect
from brinell.recordings.capture import Capture
from joblib import Parallel, delayed

from modelling.corpus import LABORATORIES, cases
from modelling.machines import Run, random_geometry, random_run, spread

SIMULATED_RUNS = 24_000
SPEED_RUNS = 10_000
"""The first so many teach the speed. The bearing's rows take theirs from a model of those alone."""
_BATCH = 500
_DRAWS = {"CWRU": (12, 2), "MFS": (8, 8), "HIT": (40, 10), "IMS": (1, 2)}
"""From each healthy and each faulty capture, so that the laboratories weigh about alike."""
_REAL_WEIGHT = 2.0
_EASY_KEPT = 0.15
_PLAINLY_STRONG = 5.5
"""A sustained kurtosis. Rare impacts reach it with little energy."""
_FITS = (0.015, 0.04)
"""How near a line must lie to be a simulated run's; a real one's nominal speed is less sure."""


class Models(NamedTuple):
    speed: Network
    bearing: KinematicModel


def _real_runs(laboratory: str) -> Iterator[Run]:
    """Of any channel, and some cut short or noisy."""
    random = np.random.default_rng(zlib.crc32(laboratory.encode()))
    for case in cases(laboratory, other_channels=laboratory == "MFS"):
        rate, rpm = case.capture.sample_rate_hz, case.capture.rpm
        strikes = {part: case.orders.defects()[part].order for part in case.parts}
        for _ in range(_DRAWS[laboratory][bool(case.parts)]):
            signal = case.capture.samples[random.integers(len(case.capture.samples))]
            length = min(len(signal), int(MAX_TURNS * 60 / rpm * rate))
            if random.random() < 0.3:
                length = int(spread(random, (MIN_TURNS + 0.3) * 60 / rpm * rate, length))
            signal = signal[random.integers(len(signal) - length + 1) :][:length]
            if random.random() < 0.25:
                noise = random.normal(0, signal.std() * spread(random, 0.3, 1.6), length)
                signal = signal + noise.astype("f4")
            quiet = not case.parts and case.other_fault != "imbalance"
            yield Run(signal, rate, rpm, case.orders, strikes, False if quiet else None)


def _stated_defects(run: Run, random: np.random.Generator) -> list[Defect]:
    how = random.choice(["right", "none", "wrong", "estimated"], p=[0.47, 0.25, 0.13, 0.15])
    orders = random_geometry(random).orders() if how == "wrong" else run.orders
    if how == "none" or 5 * orders.fastest_order() * run.rpm / 60 > run.sample_rate_hz:
        return []
    width = spread(random, 0.03, 0.18) * (how == "estimated")
    defects = []
    for defect in orders.defects().values():
        order = defect.order * (1 + width * random.uniform(-1, 1))
        defects.append(
            defect._replace(order=order, low=order * (1 - width), high=order * (1 + width))
        )
    return defects


def _prior(run: Run, random: np.random.Generator) -> Prior:
    defects = _stated_defects(run, random)
    how = random.choice(["stated", "wrong", "range", "none"], p=[0.52, 0.16, 0.16, 0.16])
    if how == "stated":
        error = random.uniform(-1, 1) * random.choice([0.005, 0.03, 0.08], p=[0.4, 0.4, 0.2])
        return Prior(run.rpm * (1 + error), defects=defects)
    if how == "wrong":
        return Prior(
            run.rpm * np.exp(random.choice([-1, 1]) * spread(random, 0.1, 0.7)), defects=defects
        )
    if how == "none":
        return Prior(None, defects=defects)
    width = spread(random, 1.3, 4)
    low = run.rpm / width ** random.uniform(-0.03, 1.03)
    return Prior(None, (low, low * width), defects)


def _capture(run: Run, prior: Prior) -> Capture:
    return Capture((run.signal - run.signal.mean())[None], run.sample_rate_hz, prior.rpm, False)


def _speed_rows(run: Run, prior: Prior, real: bool) -> Iterator[tuple]:
    spectra = Spectra(_capture(run, prior), prior.fastest_order).middle(0, prior.likely_hz)
    for hz, features in zip(*speed.candidates(spectra, prior), strict=True):
        yield "speed", features, int(abs(60 * hz / run.rpm - 1) < _FITS[real]), 1.0, False


def _is_visible(features: np.ndarray) -> bool:
    """A defect that leaves no lines would teach the model to name faults on no evidence."""
    of = dict(zip(FEATURES, features, strict=True))
    tall = max(of["whitened_comb"], of["plain_comb"] - 2) > 2 or of["whitened_hump"] > 1.2
    # Where strikes come fast, their ringing overlaps and leaves only a harmonic or two.
    few = max(of["whitened_first"], of["whitened_second"]) > 2.8
    few &= max(of["plain_first"], of["plain_second"]) > 4.5
    deep = min(of["plain_first"], of["plain_second"]) > 3.5 and of["plain_depth"] > -4.5
    return tall or few or deep


def _bearing_rows(
    run: Run, prior: Prior, real: bool, speed_model: Network, random
) -> Iterator[tuple]:
    analysis = analyse(_capture(run, prior), prior, speed_model)
    spectra = analysis.spectra.middle(0, analysis.shaft.middle_hz)
    windows = windows_of(prior.defects)
    found, truths = examine(spectra, analysis.shaft, windows), run.orders.defects()
    seen = False
    for features, position, kind in zip(
        found.features, found.positions, windows[:, 3], strict=True
    ):
        order, label = position * spectra.line_hz * 60 / run.rpm, 0
        for part, strikes in run.faults.items():
            modulator = truths[part].modulator
            harmonic = 2 if kind == ANY and order > 1.5 * strikes else 1
            if abs(order / harmonic / strikes - 1) < max(
                _FITS[real] * (1 + (modulator == "cage")), 1.5 / position
            ):
                label = 1 + MODULATORS.index(modulator)
        visible = _is_visible(features)
        seen |= visible and label > 0
        if label and not visible:  # and a cage's lines alone must not name a ball
            weight, label = float(label == 1 + MODULATORS.index("cage")), 0
        elif run.faults and not label and kind == ANY:
            weight = 0.0  # It may be a sideband of the defect.
        else:  # Most untrue hypotheses are plainly so, and would only crowd out the others.
            hard = label or visible or features[0] > 1.5
            weight = float(bool(hard) or random.random() < _EASY_KEPT)
        yield "defects", features, label, weight, not run.faults
    impacts, strong = describe_impacts(spectra, analysis.shaft), run.impacts
    if (seen and strong is None and real) or (
        impacts.kurtosis > _PLAINLY_STRONG and (run.faults or not real)
    ):
        strong = True
    label = int(bool(strong and impacts.is_audible))
    yield "impacts", impacts.features, label, float(strong is not None), strong is False


def _rows(source: str, first: int, speed_model: Network | None) -> dict[str, list[tuple]]:
    """The speed's rows, or with a speed model the bearing's."""
    real = source in LABORATORIES
    runs = _real_runs(source) if real else map(random_run, range(first, first + _BATCH))
    rows = defaultdict(list)
    share = 1 / _DRAWS[source][0] if real else 1.0
    for number, run in enumerate(runs, start=first):
        random = np.random.default_rng([number, zlib.crc32(source.encode()), speed_model is None])
        for prior in (_prior(run, random), _prior(run, random)):
            found = (
                _bearing_rows(run, prior, real, speed_model, random)
                if speed_model
                else _speed_rows(run, prior, real)
            )
            fold = list(LABORATORIES).index(source) if real else number
            for name, features, label, weight, healthy in found:
                weight *= _REAL_WEIGHT if real else 1
                rows[name].append((features, label, weight, fold % MEMBERS, healthy * share, real))
    return {name: Rows(*map(np.array, zip(*each, strict=True))) for name, each in rows.items()}


def _joined(parts: list[Rows]) -> Rows:
    return Rows(*map(np.concatenate, zip(*parts, strict=True)))


def _gathered(seeds: range, speed_model: Network | None) -> dict[str, dict[str, Rows]]:
    sources = [(name, 0) for name in LABORATORIES] + [("simulated", n) for n in seeds[::_BATCH]]
    done = Parallel(-1)(delayed(_rows)(*source, speed_model) for source in sources)
    parts = defaultdict(lambda: defaultdict(list))
    for (source, _), rows in zip(sources, done, strict=True):
        for name, each in rows.items():
            parts[name][source].append(each)
    return {name: {s: _joined(each) for s, each in by.items()} for name, by in parts.items()}


def training_rows() -> dict[str, dict[str, Rows]]:
    """For each network, by source."""
    rows = _gathered(range(SPEED_RUNS), None)
    simulated_only, _ = Network.fit(rows["speed"]["simulated"])
    return rows | _gathered(range(SPEED_RUNS, SIMULATED_RUNS), simulated_only)


def fit(rows: dict[str, dict[str, Rows]], without: str | None = None) -> Models:
    sources = [source for source in rows["speed"] if source != without]
    joined = {name: _joined([by[source] for source in sources]) for name, by in rows.items()}
    return Models(
        Network.fit(joined["speed"])[0],
        fit_kinematic(joined["defects"], joined["impacts"], sources),
    )
