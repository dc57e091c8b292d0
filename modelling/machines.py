"""Random simulated machines, above all healthy ones that look guilty."""

from typing import NamedTuple

import numpy as np
import scipy.fft
from brinell.analysis.envelope import MAX_TURNS
from brinell.detectors.bearing.detector import MIN_TURNS
from brinell.dsp.arrays import Array
from brinell.mechanics.bearings import PARTS, Geometry, Orders
from brinell.mechanics.simulator import Machine, simulate

_RATES_HZ = (5120, 10240, 12000, 12800, 20000, 25600, 51200)
_MAX_SAMPLES = 80_000
_LEAST_SEVERITY = {"outer_race": 0.45, "inner_race": 1.0, "ball": 0.7}
"""Below these, the lines are no taller than those of real sound bearings."""
_WAVY_SHARE = 0.15
"""Of sound bearings, those whose inner ring is wavy enough to show faint lines."""
_FAINT, _STRONG = 0.45, 0.9


class Run(NamedTuple):
    signal: Array
    sample_rate_hz: float
    rpm: float
    orders: Orders
    """As a catalogue would give them, which is never quite how the bearing runs."""
    faults: dict[str, float]
    """The order at which each damaged part really strikes."""
    impacts: bool | None
    """Whether it has strong impacts of any kind; None where one could argue."""


def spread(random: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def random_geometry(random: np.random.Generator) -> Geometry:
    if random.random() < 0.3:  # the kind whose orders lie beside 3, 4 and 5
        balls, size = 8, random.uniform(0.225, 0.25)
    else:
        size = random.uniform(0.09, 0.29)
        balls = max(6, round(random.uniform(1.65, 2.3) / size))
    angle = random.choice([0, 0, 0, 15, 40])
    return Geometry(balls=balls, ball_diameter=size, pitch_diameter=1, contact_angle_deg=angle)


def random_machine(random: np.random.Generator, rate_hz: float, rpm: float) -> Machine:
    def maybe(chance: float, low: float, high: float) -> float:
        return spread(random, low, high) if random.random() < chance else 0.0

    steadiness = 0.02 if random.random() < 0.3 else 1  # Whitening all but erases a steady defect.
    from_a_drive = rpm / 60 * random.integers(1, 4) * random.uniform(1.005, 1.04)
    belt, chatter_g = random.random() < 0.4, maybe(0.06, 0.3, 3)
    shaft_g = maybe(0.9, 0.02, 6) * (1800 / rpm) ** random.uniform(1, 2)
    return Machine(
        resonances_hz=tuple(
            spread(random, 700, 0.42 * rate_hz) for _ in range(random.choice([1, 1, 2, 3, 4]))
        ),
        damping=spread(random, 0.015, 0.1),
        noise_g=1,
        shaft_g=chatter_g * spread(random, 0.5, 6) * (1800 / rpm) ** 2 or shaft_g,
        shaft_harmonics=int(random.integers(1, 9)),
        harmonic_scatter=0.3 if chatter_g else random.uniform(0, 1.5),
        neighbor_g=maybe(0.3, 0.02, 0.6),
        neighbor_order=spread(random, 0.1, 0.4) if belt else spread(random, 0.4, 3),
        neighbor_harmonics=int(random.integers(8, 16) if belt else random.integers(1, 7)),
        mains_hz=random.choice([50, 60, from_a_drive, 25, 30], p=[0.35, 0.35, 0.24, 0.03, 0.03]),
        mains_g=maybe(0.5, 0.02, 0.5),
        shaft_modulation=maybe(0.5, 0.05, 0.7),
        cage_modulation=maybe(0.25, 0.03, 0.35),
        slip=steadiness * spread(random, 0.0002, 0.015),
        wander=steadiness * spread(random, 5e-5, 0.003),
        scatter=steadiness * random.uniform(0.05, 0.4),
        mains_modulation=maybe(0.25, 0.05, 0.6),
        buzz_g=maybe(0.2, 0.15, 2),
        knock_g=maybe(0.4, 0.15, 3),
        knocks_a_turn=int(random.choice([1, 1, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8])),
        chatter_g=chatter_g,
        rattle_g=maybe(0.25, 0.1, 2),
        whine_g=maybe(0.5, 0.3, 5),
        whine_hz=spread(random, 500, 0.4 * rate_hz),
        hum_g=maybe(0.3, 0.5, 4),
        unbalance=maybe(0.5, 0.1, 2),
        hiss=spread(random, 0.1, 3),
        load_zone=spread(random, 0.35, 4),
        ball_spread=maybe(0.6, 0.05, 0.7),
        roughness=maybe(0.6, 0.1, 0.45),
        inner_strike=min(random.uniform(0.4, 1.3), 1),
        tumbling=steadiness * random.random(),
    )


def random_run(seed: int) -> Run:
    random = np.random.default_rng(seed)
    rate, geometry = float(random.choice(_RATES_HZ)), random_geometry(random)
    rpm = spread(random, *((500, 3600) if random.random() < 0.75 else (250, 8000)))
    rpm = min(rpm, rate / 6 / geometry.orders().bpfi * 60)
    machine = random_machine(random, rate, rpm)
    short = random.random() < 0.3
    turns = spread(random, MIN_TURNS, MAX_TURNS) if short else random.uniform(15, MAX_TURNS)
    length = scipy.fft.next_fast_len(
        int(np.clip(turns * 60 / rpm * rate, 1024, _MAX_SAMPLES)), True
    )
    error = random.normal(0, 0.04 if random.random() < 0.25 else 0.012)
    running = geometry.model_copy(update={"ball_diameter": geometry.ball_diameter * (1 + error)})
    count = random.choice([0, 1, 2], p=[0.45, 0.49, 0.06])
    faults = random.choice(PARTS, count, replace=False, p=[0.4, 0.35, 0.25]).tolist()
    severities = {
        condition: spread(random, _LEAST_SEVERITY.get(condition, 1), 8)
        for condition in faults or ["normal"]
    }
    if not faults and random.random() < _WAVY_SHARE:
        severities = {"inner_race": spread(random, 0.3, 0.8)}
    signals = [
        simulate(
            condition,
            rpm=rpm,
            bearing=running,
            sample_rate_hz=rate,
            seconds=length / rate,
            severity=severity,
            machine=machine,
            seed=int(random.integers(2**31)),
        )
        for condition, severity in severities.items()
    ]
    # Over the noise. Spikes from a drive are everywhere, and mean less than a knock of their size.
    sources = [machine.knock_g, machine.chatter_g, machine.rattle_g, machine.buzz_g / 1.5]
    strongest = max(sources + [severities[part] for part in faults])
    impacts = True if strongest > _STRONG else False if strongest < _FAINT else None
    defects = running.orders().defects()
    strikes = {part: defects[part].order for part in faults}
    return Run(np.sum(signals, axis=0), rate, rpm, geometry.orders(), strikes, impacts)
