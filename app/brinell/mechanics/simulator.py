"""A physical model of a motor's vibration, with and without bearing damage.

A defect strikes at its kinematic rate, with random slip. The load zone modulates the strikes: at
the shaft's rate for the inner race, and at the cage's for a ball. Each strike rings the housing's
resonances. Shaft and mains harmonics and noise are there in every condition.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.fft

from brinell.dsp.arrays import Array, check_count, check_positive
from brinell.errors import InvalidInputError, quote
from brinell.mechanics.bearings import PARTS, Orders, orders_of


CONDITIONS = ("normal", *PARTS, "combination")
MAX_SAMPLES = 2**24


@dataclass(frozen=True)
class Machine:
    """What a machine sounds like, apart from damage. Levels are RMS, in g."""

    resonances_hz: tuple[float, ...] = (1450.0, 2900.0, 4300.0)
    damping: float = 0.04
    noise_g: float = 0.05
    shaft_g: float = 0.02
    """At 1800 rpm; the harmonics grow with the square of the speed."""
    mains_hz: float = 50.0
    mains_g: float = 0.008
    shaft_modulation: float = 0.1
    """How deeply the shaft's turning modulates the noise, as a rub or a coupling does."""
    slip: float = 0.005
    """The random deviation of the time between strikes, as a share of it."""
    wander: float = 0.0003
    """The deviation of the shaft speed within a capture, as a share of it."""


def simulate(
    condition: str = "normal",
    *,
    rpm: float = 1800,
    bearing: Any = "ER-12K",
    sample_rate_hz: float = 12800,
    seconds: float = 2,
    severity: float = 1,
    machine: Machine | None = None,
    seed: int | None = 0,
) -> Array:
    """Simulate an accelerometer on a bearing housing.

    Parameters
    ----------
    condition : str
        ``normal``, ``outer_race``, ``inner_race``, ``ball`` or ``combination`` (all three).
    rpm, bearing, sample_rate_hz, seconds
        The shaft speed, the bearing (a name, a geometry or orders), and the capture's size.
    severity : float
        The RMS of each defect's strikes over that of the noise.
    machine : Machine
        The resonances and the background.
    seed : int
        The same seed gives the same signal.

    Returns
    -------
    ndarray of float32
        Acceleration in g.
    """
    if condition not in CONDITIONS:
        raise InvalidInputError(
            f"condition must be one of {', '.join(CONDITIONS)}, not {quote(condition)}"
        )
    machine, orders = machine or Machine(), orders_of(bearing)
    rate = check_positive(sample_rate_hz, name="sample_rate_hz")
    shaft_hz = check_positive(rpm, name="rpm") / 60
    if shaft_hz * orders.bpfi > rate / 2:
        raise InvalidInputError(f"{rate:g} Hz is too low a rate for this bearing at {rpm:g} rpm")
    length = round(check_positive(seconds, name="seconds") * rate)
    check_count(length, name="seconds times sample_rate_hz", least=16, most=MAX_SAMPLES)
    random = np.random.default_rng(seed)

    time = np.arange(length) / rate
    sway = np.sqrt(2) * machine.wander * np.sin(2 * np.pi * (0.4 * time + random.random()))
    turns = random.random() + np.cumsum(1 + sway) * (shaft_hz / rate)
    response = _response(machine, length, rate)

    noise = _ring(random.standard_normal(length), 0.3 + response)
    noise *= 1 + machine.shaft_modulation * np.cos(2 * np.pi * turns)
    signal = machine.noise_g * noise
    shaft_g = machine.shaft_g * (shaft_hz / 30) ** 2
    signal += _harmonics(turns, shaft_g, min(6, int(rate / 2 / shaft_hz)), random)
    mains = 2 * machine.mains_hz
    signal += _harmonics(mains * time, machine.mains_g, min(3, int(rate / 2 / mains)), random)
    for part in PARTS:
        if condition in (part, "combination"):
            strikes = _strikes(part, orders, turns, machine.slip, random)
            level = check_positive(severity, name="severity") * machine.noise_g
            signal += level * _ring(strikes, response)
    return signal.astype(np.float32)


def _response(machine: Machine, length: int, rate: float) -> Array:
    """The housing's accelerance: a sum of damped modes, each with a peak of one."""
    frequency = scipy.fft.rfftfreq(length, 1 / rate)
    response = np.zeros(len(frequency), complex)
    for resonance in machine.resonances_hz:
        ratio = frequency / resonance
        response += 2 * machine.damping * ratio**2 / (1 - ratio**2 + 2j * machine.damping * ratio)
    return response


def _ring(force: Array, response: Array) -> Array:
    """Pass a force through the housing, and bring the result to an RMS of one."""
    motion = scipy.fft.irfft(scipy.fft.rfft(force) * response, len(force))
    return motion / (motion.std() or 1)


def _harmonics(cycles: Array, level: float, count: int, random: np.random.Generator) -> Array:
    angle = (2 * np.pi * (cycles % 1)).astype(np.float32)
    waves = np.zeros(len(cycles))
    for order in range(1, count + 1):
        waves += np.cos(order * angle + np.float32(random.uniform(0, 2 * np.pi))) / order
    return waves * level / np.sqrt(sum(0.5 / order**2 for order in range(1, count + 1)) or 1)


def _strikes(
    part: str, orders: Orders, turns: Array, slip: float, random: np.random.Generator
) -> Array:
    """One defect's impacts, as a train of impulses."""
    order, zone_order = {
        "outer_race": (orders.bpfo, 0.0),
        "inner_race": (orders.bpfi, 1.0),
        "ball": (2 * orders.bsf, orders.ftf),
    }[part]
    count = int((turns[-1] - turns[0]) * order * 1.1) + 2
    gaps = (1 + slip * random.standard_normal(count)) / order
    at = turns[0] + np.cumsum(gaps) - random.random() / order
    strength = np.exp(0.2 * random.standard_normal(count))
    if zone_order:  # Stribeck's load distribution, over a little more than half the circle
        load = 1 - (1 - np.cos(2 * np.pi * (zone_order * at + random.random()))) / 1.4
        strength *= 0.15 + np.maximum(load, 0) ** 1.5
    if part == "ball":  # every other strike is on the inner race, further from the sensor
        strength[::2] *= 0.6
    inside = (at > turns[0]) & (at < turns[-1])
    return np.bincount(np.searchsorted(turns, at[inside]), strength[inside], len(turns))
