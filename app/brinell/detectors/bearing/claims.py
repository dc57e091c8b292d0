"""From the odds of each hypothesis in each channel to the parts that may be named."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from brinell.analysis.shared import Analysis
from brinell.analysis.speed_search import SLIP
from brinell.detectors.bearing.hypotheses import MODULATORS, Hypotheses
from brinell.detectors.bearing.model import KinematicModel
from brinell.mechanics.bearings import PARTS, Defect, ResolvedBearing

_SAME_COMB = 0.015


class Sighting(NamedTuple):
    """A hypothesis in one channel: its mean odds, and the piece that shows it best."""

    damage: float
    """Over its threshold."""
    parts: list[float]
    channel: int
    piece: Hypotheses
    row: int

    @property
    def frequency_hz(self) -> float:
        return float(self.piece.positions[self.row]) * self.piece.spectra.line_hz


class Claim(NamedTuple):
    margin: float
    """Above zero for a claim that stands."""
    sighting: Sighting
    defect: Defect
    bearing: ResolvedBearing | None

    @property
    def rpm(self) -> float:
        """The speed at which its lines fit best."""
        piece = self.sighting.piece
        return 60 * float(piece.turns[self.sighting.row]) * piece.spectra.line_hz

    def withdrawn(self) -> Claim:
        return self._replace(margin=-abs(self.margin))


def stated_hz(analysis: Analysis) -> float:
    return analysis.capture.rpm / 60 if analysis.capture.rpm else analysis.shaft.middle_hz


def best_claims(
    analysis: Analysis,
    channels: Sequence[Sequence[Sighting]],
    stated: Sequence[tuple[Defect, ResolvedBearing]],
    model: KinematicModel,
    *,
    may_guess: bool,
) -> dict[str, Claim]:
    """The best claim for each part, and for damage of no known part.

    With ``may_guess``, a part may be named although no bearing is stated.
    """
    thresholds, claims = model.report.thresholds, []
    for sightings in channels:
        for sighting, (defect, bearing) in zip(sightings, stated, strict=False):
            sure = sighting.parts[MODULATORS.index(defect.modulator)] - thresholds.part_in_window
            claims.append(Claim(min(sighting.damage, sure), sighting, defect, bearing))
    for free in (sightings[-1] for sightings in channels):
        unknown = Defect(
            "bearing", "defect", free.frequency_hz / stated_hz(analysis), None, 0, 0, math.inf
        )
        claims.append(Claim(free.damage, free, unknown, None))
        # Lines that miss a stated bearing name no part. With none stated the sidebands may, where
        # the speed is certain enough to say that there are none.
        for sure, part in zip(free.parts, () if stated else PARTS, strict=False):
            margin = min(free.damage, sure - thresholds.part_elsewhere)
            claim = Claim(margin, free, unknown._replace(part=part), None)
            claims.append(claim if may_guess and analysis.shaft.found else claim.withdrawn())

    # A ball shows in too many ways to be ruled out, so its very rate is given to no other part.
    spins = [
        defect.order * stated_hz(analysis) for defect, _ in stated if defect.modulator == "cage"
    ]
    claims = [
        claim.withdrawn()
        if claim.defect.part in PARTS
        and not fits_as_stated(analysis, claim)
        and any(abs(claim.sighting.frequency_hz / hz - 1) < SLIP for hz in spins)
        else claim
        for claim in claims
    ]
    return _best_of(claims)


def fits_as_stated(analysis: Analysis, claim: Claim) -> bool:
    """Whether a claim needs no other bearing, and no other speed, than the answer gives."""
    shaft = analysis.shaft
    return bool(claim.bearing) and int(60 * shaft.low_hz) <= claim.rpm <= 60 * shaft.high_hz + 1


def _best_of(claims: Sequence[Claim]) -> dict[str, Claim]:
    best: dict[str, Claim] = {}
    named: list[Claim] = []
    for claim in sorted(
        claims, key=lambda c: (c.defect.part not in PARTS, c.margin <= 0, not c.bearing, -c.margin)
    ):
        if claim.defect.part in best:
            continue
        hz = claim.sighting.frequency_hz
        # One comb is one part; and beside a named part, a comb that fits nothing is its sideband.
        if any(
            not claim.bearing or abs(each.sighting.frequency_hz / hz - 1) < _SAME_COMB
            for each in named
        ):
            claim = claim.withdrawn()
        named += [claim] * (claim.margin > 0)
        best[claim.defect.part] = claim
    return {kind: best[kind] for kind in (*PARTS, "bearing")}
