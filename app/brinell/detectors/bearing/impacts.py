"""Strong repeating impacts, whatever causes them: their features, rate and usual causes."""

import math
from typing import NamedTuple

import numpy as np

from brinell.analysis.combs import comb_height, height_near, lines_from_mains
from brinell.analysis.envelope import OVERSAMPLING, Envelopes
from brinell.analysis.impacts import FASTEST_ORDER, SLOWEST_ORDER, strongest_train
from brinell.analysis.speed import Shaft
from brinell.detectors.bearing.hypotheses import SLOWEST_DEFECT, log_kurtosis
from brinell.dsp.arrays import Array
from brinell.dsp.jit import inner, kernel
from brinell.mechanics.sources import Rate, classify_rate

_OF_A_KIND = ("mean_comb", "best_comb", "log_depth", "kurtosis", "sustained_kurtosis")
FEATURES = (
    *(f"{kind}_{name}" for kind in ("whitened", "plain") for name in _OF_A_KIND),
    "is_slow",
    "log_strikes",
    "log_turns",
    "lines_from_mains",
)
_WIDTH, _KIND_WIDTH = len(FEATURES), len(_OF_A_KIND)
_AUDIBLE_KURTOSIS = 3.0
"""Of some band as it is, where noise has 2. Below it, an envelope's lines are tones that beat, or
spikes from a drive that carry no energy, and sound machines have both."""
_STEADY_HEIGHT = 1.7
"""Of the strongest comb, in nats. Irregular impacts leave none so high."""
_TALL_LINE, _DEEP, _DEEP_WHITENED = 3.5, -2.3, -4.0
"""In nats: over the floor in the mean of all bands, and a modulation of a third in one. Tones that
beat are as deep, but not once they are whitened."""
_CAGE_ORDERS = (0.34, 0.47)
"""Of rolling elements from a third to a sixteenth of the pitch diameter."""
_CAGE_HEIGHT = 1.5
_CAUSES: dict[Rate, str] = {
    "slow": "a belt, a loose part, or a slower machine nearby",
    "once": "looseness, a rub, or a damaged tooth or coupling",
    "twice": "looseness, a coupling, or a piston",
    "whole": "vanes or teeth, looseness, or a bearing defect that strikes close to a whole order",
    "mains": "a drive or the mains, in the machine or in the sensor's cable",
    "other": "a bearing defect, if the bearing or the speed is not as assumed, or another shaft",
}


class Impacts(NamedTuple):
    """What one piece of one channel shows."""

    features: Array
    frequency_hz: float
    """0 where they have no steady rate."""
    level: float
    """The amplitude of the envelope's strongest band, in the signal's unit."""
    cage_hz: float
    """The rate of a cage whose lines are all that is steady about them, or 0."""
    tall_line_hz: float
    """A fast line that is taller and deeper than any sound machine's, or 0."""

    @property
    def kurtosis(self) -> float:
        return math.exp(self.features[FEATURES.index("plain_sustained_kurtosis")])

    @property
    def is_audible(self) -> bool:
        return self.kurtosis > _AUDIBLE_KURTOSIS


def describe_impacts(spectra: Envelopes, shaft: Shaft) -> Impacts:
    turns = (hz / spectra.line_hz for hz in (shaft.low_hz, shaft.middle_hz, shaft.high_hz))
    impacts = Impacts(*_describe(spectra, *turns))
    return impacts if shaft.hz else impacts._replace(cage_hz=0)


def rate_and_cause(hz: float, shaft: Shaft) -> str:
    if not hz:
        return "at no steady rate, as from a loose part, dirt, cavitation or a damaged ball"
    if not shaft.hz:
        return f"at {hz:.4g} Hz, as from a bearing defect or, at the shaft's rate, from looseness"
    cause = _CAUSES[classify_rate(hz, shaft.hz, shaft.high_hz / shaft.hz - 1)]
    return f"at {hz:.4g} Hz ({hz / shaft.hz:.2f}x), as from {cause}"


@kernel
def _describe(
    spectra: Envelopes, low: float, turn: float, high: float
) -> tuple[Array, float, float, float, float]:
    train = strongest_train(spectra, SLOWEST_ORDER * low, FASTEST_ORDER * high)
    features, bands, level = np.zeros(_WIDTH), len(spectra.bands_hz), 0.0
    for kind in range(2):
        own, columns = features[kind * _KIND_WIDTH :], slice(kind * bands, (kind + 1) * bands)
        own[0], own[2] = comb_height(spectra.means[kind], train.position), -9.0
        for column in range(kind * bands, (kind + 1) * bands):
            power = 1e-9
            for harmonic in (1, 2, 3):
                line = min(int(harmonic * train.position + 0.5), len(spectra.log_power) - 1)
                power += np.exp(spectra.log_power[line, column])
            own[1] = max(own[1], comb_height(spectra.prominence[:, column], train.position))
            own[2] = max(own[2], np.log(power))
            level = max(
                level, kind * spectra.mean_level[column] * np.sqrt(spectra.kurtosis[column])
            )
        own[3] = log_kurtosis(spectra.kurtosis[columns])
        own[4] = log_kurtosis(spectra.sustained_kurtosis[columns])
    # No defect strikes so slowly, while any machine's noise swells once or twice a turn.
    features[-4] = train.position < SLOWEST_DEFECT * turn
    features[-3] = np.log(train.position / OVERSAMPLING)
    features[-2] = np.log(turn / OVERSAMPLING)
    features[-1] = min(lines_from_mains(train.position, spectra.line_hz), 2.0)

    cage, tallest = 0.0, _CAGE_HEIGHT
    for line in range(int(_CAGE_ORDERS[0] * turn), int(_CAGE_ORDERS[1] * turn) + 1):
        height = (
            height_near(spectra.average, line, 0.0) + height_near(spectra.average, 2 * line, 1.0)
        ) / 2
        if height > tallest:
            cage, tallest = line, height
    steady = train.height > _STEADY_HEIGHT
    of_the_cage = not steady or min(abs(train.position - cage), abs(train.position - 2 * cage)) < 2
    line_hz = spectra.line_hz
    tall = _tall_line(spectra, SLOWEST_DEFECT * turn)
    return (
        features,
        steady * train.position * line_hz,
        level,
        of_the_cage * cage * line_hz,
        tall * line_hz,
    )


@inner
def _tall_line(spectra: Envelopes, slowest: float) -> int:
    """The first such. Strikes so fast that their ringing overlaps leave little else."""
    bands = len(spectra.bands_hz)
    for line in range(int(slowest), len(spectra.average) - 1):
        if spectra.average[line] > max(_TALL_LINE, spectra.average[line + 1]):
            for band in range(bands):
                whitened, plain = (
                    spectra.log_power[line, band],
                    spectra.log_power[line, bands + band],
                )
                if whitened > _DEEP_WHITENED and plain > _DEEP:
                    return line
    return 0
