"""Candidates for the shaft's speed, and what speaks for each.

Positions are in lines of the spectra; a shaft's is its ``turn``. Features speak of prominence and
of ratios, never of Hz or of g, so that one model serves any machine.
"""

import math
from typing import NamedTuple

import numpy as np

from brinell.analysis.combs import (
    NOISE_HEIGHT,
    height_at,
    height_between,
    height_near,
    lines_from_mains,
    mean_height,
    tallest_comb,
)
from brinell.analysis.envelope import OVERSAMPLING, Envelopes
from brinell.analysis.impacts import FASTEST_ORDER, Train, strongest_train
from brinell.dsp.arrays import Array
from brinell.dsp.jit import inner, kernel
from brinell.dsp.ranks import place_of_max
from brinell.mechanics.sources import MAINS_HZ

NAMEPLATE = 0.09
"""How far a stated speed that is not wrong may be off: a nameplate's 8%, and a little."""
SLIP = 0.02
"""How far a defect may strike from the rate that its geometry gives."""
_HARMONICS = 6
_WEIGHTS = np.arange(1, _HARMONICS + 1) ** -0.7
"""Even weights would favour half the speed, and steeper ones any lone tone."""
_AVERAGE_NOISE = 0.7
"""As ``NOISE_HEIGHT``, for the mean of all bands."""
_MAINS_SHOWN = 1.5
_PEAKS = 6
_APART = 0.025
"""Nearer peaks are one candidate."""
_TALL = 8.0
"""Heights stop here: beyond it, a taller line is no more evidence."""
_OF_A_SPECTRUM = ("1x", "2x", "3x", "4x_to_8x", "halves", "thirds")
FEATURES = (
    *(
        f"{spectrum}_{name}"
        for spectrum in ("direct", "whitened", "plain")
        for name in _OF_A_SPECTRUM
    ),
    "fit",
    "fit_below_the_best",
    "velocity_share_1x",
    "velocity_share_2x",
    "power_of_1x",
    "lines_from_mains",
    "log_turns",
    "train_height",
    "train_log_order",
    "train_from_whole_order",
    "train_sidebands",
    "has_geometry",
    "outer_comb",
    "inner_comb",
    "train_fits_outer",
    "train_fits_inner",
    "is_stated",
    "from_stated",
    "log_range",
)
_WIDTH = len(FEATURES)


class Search(NamedTuple):
    low: float
    high: float
    stated: float
    """0 where no speed is stated."""
    races: Array
    """The order of each known race, and whether it turns with the shaft."""


@inner
def shaft_fit(shown: Array, turn: float, avoided: float) -> float:
    """How well a speed's harmonics show, less what lies midway between them.

    Harmonics beside those of the comb at ``avoided`` are left out, or the speed would lock on to a
    defect: on an 8-ball bearing the defect orders lie within 2% of 3, 4 and 5.
    """
    fit = 0.0
    for index in range(_HARMONICS):
        position = (index + 1) * turn
        if (
            index < 2
            or abs(position - max(round(position / avoided), 1) * avoided) > _APART * position
        ):
            fit += _WEIGHTS[index] * (
                height_between(shown, position) - height_between(shown, position - turn / 2) / 2
            )
    return fit


@kernel
def shown_lines(spectra: Envelopes, fastest_turn: float) -> Array:
    """How far lines stand over the noise, in the signal and its envelope together."""
    shown = np.empty(min(int(_HARMONICS * fastest_turn) + 3, len(spectra.direct)), np.float32)
    for line in range(len(shown)):
        shown[line] = max(spectra.direct[line] - NOISE_HEIGHT, 0) + max(
            spectra.average[line] - _AVERAGE_NOISE, 0
        )
    # Twice the mains frequency hums in every motor, right beside its 2x or its 4x.
    for hz in MAINS_HZ:
        for harmonic in range(1, int(len(shown) * spectra.line_hz / (2 * hz)) + 1):
            centre = int(2 * hz * harmonic / spectra.line_hz + 0.5)
            for line in range(
                max(centre - OVERSAMPLING, 0), min(centre + OVERSAMPLING + 1, len(shown))
            ):
                shown[line] = min(shown[line], _MAINS_SHOWN)
    return shown


@kernel
def speed_candidates(spectra: Envelopes, search: Search) -> tuple[Array, Array]:
    """Their positions, and a row of ``FEATURES`` for each."""
    train = strongest_train(spectra, search.low, FASTEST_ORDER * search.high)
    steps = math.ceil((search.high + 1 / _HARMONICS - search.low) / (1 / _HARMONICS))
    turns, fits, left = np.empty(steps), np.empty(steps), np.empty(steps)
    lines_shown = shown_lines(spectra, search.high)
    for step in range(steps):
        turns[step] = search.low + step * (1 / _HARMONICS)
        fits[step] = left[step] = shaft_fit(lines_shown, turns[step], train.position)
    chosen, count = np.empty(_PEAKS + len(search.races) + 2, np.int64), 0
    for number in range(len(chosen)):
        first, last = _window(turns, number - _PEAKS, search, train)
        best = place_of_max(left, first, last)
        # What is left of a window beside a candidate that has been taken is only its flank.
        if (
            first < last
            and left[best] > -np.inf
            and (number < _PEAKS or fits[best] >= fits[place_of_max(fits, first, last)])
        ):
            chosen[count], count = best, count + 1
            first, last = _span(turns, turns[best], _APART + 1.5 / turns[best])
            left[first:last] = -np.inf

    velocity = np.zeros(len(spectra.direct), np.float32)
    _velocity_shares(spectra.log_power, max(int(0.7 * search.low), 2 * OVERSAMPLING), velocity)
    positions, features = np.empty(count), np.empty((count, _WIDTH))
    best_fit = fits[place_of_max(fits, 0, steps)]
    for row in range(count):
        step = chosen[row]
        turn = turns[step]
        shown = (
            _harmonics(spectra.direct, turn)
            + _harmonics(spectra.means[0], turn)
            + _harmonics(spectra.means[1], turn)
        )
        of_the_shaft = (
            min(fits[step], 3 * _TALL),
            max(fits[step] - best_fit, -2 * _TALL),
            np.log(height_near(velocity, turn, 1.0) + 1e-4),
            np.log(height_near(velocity, 2 * turn, 1.0) + 1e-4),
            max(np.float64(spectra.log_power[min(int(turn + 0.5), len(velocity) - 1), -1]), -10.0),
            min(lines_from_mains(turn, spectra.line_hz), 2.0),
            np.log(turn / OVERSAMPLING),
        )
        of_the_request = (
            1.0 * (search.stated > 0),
            min(abs(np.log(turn / search.stated)), 4 * NAMEPLATE) if search.stated else 0.0,
            np.log(search.high / search.low),
        )
        described = (
            shown
            + of_the_shaft
            + _of_the_bearing(spectra, train, search.races, turn)
            + of_the_request
        )
        for column, value in enumerate(described):
            features[row, column] = value
        positions[row] = _refined(spectra, turn)
    return positions, features


@inner
def _window(turns: Array, number: int, search: Search, train: Train) -> tuple[int, int]:
    """Below 0, all speeds; then those that each race, the statement and the modulation suggest."""
    if number < 0:
        return 0, len(turns)
    if number < len(search.races):
        return _span(turns, train.position / search.races[number, 0], SLIP)
    if number == len(search.races):
        return _span(turns, search.stated, NAMEPLATE)
    return _span(turns, train.modulation, SLIP)


@inner
def _velocity_shares(log_power: Array, first: int, shares: Array) -> None:
    """Of the signal's own lines, from the first that counts."""
    summed = np.float32(1e-37)
    for line in range(first, len(shares)):
        shares[line] = np.exp(log_power[line, -1]) / (np.float32(line) * np.float32(line))
        summed += shares[line]
    for line in range(len(shares)):
        shares[line] /= summed


@inner
def _refined(spectra: Envelopes, turn: float) -> float:
    """From the peaks of 1x and 2x, each placed between its lines by a parabola."""
    summed, weights = 1e-6 * turn, 1e-6
    for harmonic in (1, 2):
        for spectrum, noise in ((spectra.direct, NOISE_HEIGHT), (spectra.average, _AVERAGE_NOISE)):
            line = int(harmonic * turn + 0.5)
            below, at, above = (
                height_at(spectrum, line - 1),
                height_at(spectrum, line),
                height_at(spectrum, line + 1),
            )
            if at > noise and abs(above - below) < 2 * (2 * at - below - above):
                weight = (harmonic * (at - noise)) ** 2
                summed += (
                    weight * (line + (above - below) / (2 * (2 * at - below - above))) / harmonic
                )
                weights += weight
    return summed / weights


@inner
def _span(turns: Array, centre: float, width: float) -> tuple[int, int]:
    first = int((centre * (1 - width) - turns[0]) * _HARMONICS + 1)
    last = int((centre * (1 + width) - turns[0]) * _HARMONICS + 1)
    return min(max(first, 0), len(turns)), min(max(last, 0), len(turns))


@inner
def _harmonics(spectrum: Array, turn: float) -> tuple[float, ...]:
    """The features in ``_OF_A_SPECTRUM``."""
    return (
        min(np.float64(height_at(spectrum, turn)), _TALL),
        min(np.float64(height_at(spectrum, 2 * turn)), _TALL),
        min(np.float64(height_at(spectrum, 3 * turn)), _TALL),
        mean_height(spectrum, 4 * turn, turn, 5),
        mean_height(spectrum, turn / 2, turn, 3),
        (mean_height(spectrum, turn / 3, turn, 2) + mean_height(spectrum, 2 * turn / 3, turn, 2))
        / 2,
    )


@inner
def _of_the_bearing(
    spectra: Envelopes, train: Train, races: Array, turn: float
) -> tuple[float, ...]:
    order, width = train.position / turn, 0.5 + 0.004 * turn
    sidebands = 0.0
    for position in (train.position, 2 * train.position):
        for side in (-turn, turn):
            sidebands += height_near(spectra.average, position + side, width) / 4
    outer_comb = inner_comb = fits_outer = fits_inner = 0.0
    for race in range(len(races)):
        expected = races[race, 0] * turn
        fit = max(1 - abs(train.position / expected - 1) / (2 * SLIP), 0)
        comb = tallest_comb(spectra.average, expected * (1 - SLIP / 2), expected * (1 + SLIP / 2))[
            1
        ]
        if races[race, 1]:
            inner_comb, fits_inner = max(inner_comb, comb), max(fits_inner, fit)
        else:
            outer_comb, fits_outer = max(outer_comb, comb), max(fits_outer, fit)
    return (
        np.float64(train.height),
        np.log(order),
        min(abs(order - max(round(order), 1)) / 0.1, 1.0),
        sidebands,
        1.0 * (len(races) > 0),
        outer_comb,
        inner_comb,
        fits_outer,
        fits_inner,
    )
