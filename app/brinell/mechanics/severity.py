"""Velocity zones after ISO 20816-3. The limits are second-hand, and claim no conformity."""

from bisect import bisect_left
from typing import Literal

Mounting = Literal["rigid", "flexible"]
ZONES = "ABCD"
MIN_POWER_KW = 15
_LARGE_KW = 300
_LIMITS_MM_S = [(1.4, 2.8, 4.5), (2.3, 4.5, 7.1), (3.5, 7.1, 11.0)]


def zone_of(velocity_rms_mm_s: float, power_kw: float, mounting: Mounting) -> str | None:
    """A to D, or None for a machine that is too small for the table."""
    if power_kw < MIN_POWER_KW:
        return None
    limits = _LIMITS_MM_S[(power_kw > _LARGE_KW) + (mounting == "flexible")]
    return ZONES[bisect_left(limits, velocity_rms_mm_s)]
