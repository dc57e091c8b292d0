"""Simulated signals, and their diagnosis at the simulator's rate and speed."""

import brinell
import numpy as np
from brinell.mechanics.simulator import Machine

QUIET = Machine(shaft_g=0.001, noise_g=0.02)


def shaking(mm_s, hz, *, rpm=1800, seconds=2, condition="normal"):
    tone_g = mm_s * np.sqrt(2) * 2 * np.pi * hz / 9806.65
    time = np.arange(round(12800 * seconds)) / 12800
    noise = brinell.simulate(condition, rpm=rpm, seconds=seconds, machine=QUIET)
    return noise + tone_g * np.sin(2 * np.pi * hz * time)


def diagnose(samples, **fields):
    return brinell.diagnose(samples, **({"sample_rate_hz": 12800, "rpm": 1800} | fields))
