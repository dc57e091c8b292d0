"""The bearing detector, which answers call ``kinematic``: is something being struck, and what?"""

import math
from collections.abc import Sequence

from brinell.analysis.quality import WIDEBAND_RATE_HZ
from brinell.analysis.shared import Analysis
from brinell.analysis.speed import USUAL_ORDER
from brinell.detectors.bearing.channel import Knocking, look
from brinell.detectors.bearing.claims import Claim, best_claims, fits_as_stated, stated_hz
from brinell.detectors.bearing.evidence import evidence_of, level_of
from brinell.detectors.bearing.impacts import rate_and_cause
from brinell.detectors.bearing.model import KinematicModel
from brinell.detectors.bearing.results import Evidence, Kinematic
from brinell.findings.kinds import title_of
from brinell.findings.report import Finding, Reading, Report, located
from brinell.mechanics.bearings import PARTS, Defect, ResolvedBearing, ball_counts

NAME = "kinematic"
MIN_TURNS = 3
CONCLUSIVE_TURNS = 16
"""In fewer, the lines of most real defects are too broad to stand out."""
_SAMPLES_A_STRIKE = 5
"""The sample rate must be this many times the fastest defect frequency."""


def is_conclusive(analysis: Analysis) -> bool:
    shaft = analysis.shaft
    return analysis.capture.seconds * (shaft.hz or shaft.low_hz) >= CONCLUSIVE_TURNS


def detect(
    analysis: Analysis,
    *,
    bearings: Sequence[ResolvedBearing],
    model: KinematicModel,
    recognised: bool,
    remembered: bool,
    is_alike: bool,
) -> Report:
    """Where a model has ``recognised`` the capture, lines with no geometry cannot know better.

    Where the capture ``is_alike`` throughout, one piece speaks for all. The bearings are
    ``remembered`` where they are a model's, and the user stated none.
    """
    stated = [(defect, each) for each in bearings for defect in each.defects().values()]
    defects, shaft = [defect for defect, _ in stated], analysis.shaft
    slowest_hz = shaft.hz or shaft.low_hz
    needed_seconds = math.ceil(100 * CONCLUSIVE_TURNS / slowest_hz) / 100
    conclusive = is_conclusive(analysis)
    if need := _need(
        analysis, defects, needed_seconds, too_short=recognised and not (bearings or conclusive)
    ):
        # Whoever sends windows to a model has not asked for the bearing to be judged by its lines.
        optional = not bearings and bool(analysis.quality.wideband_indices())
        return Report(NAME, need=f"The bearing was not judged: {need}.", optional=optional)

    looks = [
        look(analysis, n, defects, model, 1 if is_alike else None)
        for n in analysis.quality.wideband_indices()
    ]
    claims = best_claims(
        analysis, [sightings for sightings, _ in looks], stated, model, may_guess=not recognised
    )
    evidence = {
        kind: evidence_of(
            c.sighting.piece, c.sighting.row, c.sighting.channel, c.defect, stated_hz(analysis)
        )
        for kind, c in claims.items()
        if c.bearing or c.margin > 0
    }
    readings = {
        kind: Reading(
            _score(claim.margin),
            level_of(claim.sighting.piece, claim.sighting.row),
            claim.sighting.frequency_hz,
        )
        for kind, claim in claims.items()
    }
    named = sorted((k for k in claims if claims[k].margin > 0), key=lambda k: -claims[k].margin)
    findings = [
        _damage(analysis, kind, claims[kind], readings[kind], bearings, remembered=remembered)
        for kind in named
    ]
    knocking = max((knocking for _, knocking in looks), key=lambda each: each.margin)
    kind = "cage_lines" if knocking.of_the_cage else "impacts"
    readings |= dict.fromkeys(("impacts", "cage_lines"), Reading(0, knocking.level))
    if not named:
        readings[kind] = Reading(_score(knocking.margin), knocking.level)
        findings += [_impacts(analysis, kind, knocking, readings[kind])] * (knocking.margin > 0)

    section = Kinematic(
        scores={part: readings[part].score for part in PARTS},
        faults=named,
        conclusive=conclusive,
        needed_seconds=needed_seconds,
        rpm=_implied_rpm(analysis, [(claims[kind], evidence[kind]) for kind in named]),
        orders=next(
            (each.orders for each in [*(claims[k].bearing for k in named), *bearings] if each), None
        ),
        bearings=list(bearings),
        evidence=evidence,
    )
    if not conclusive:
        need = f"It is too short to rule out a defect, which takes {needed_seconds:g} s."
        return Report(
            NAME, findings, need="" if findings else need, optional=not bearings, section=section
        )
    remark = "No defect frequency stands out."
    return Report(NAME, findings, readings, "no_fault_found", remark=remark, section=section)


def _need(
    analysis: Analysis, defects: Sequence[Defect], needed_seconds: float, *, too_short: bool
) -> str | None:
    capture, shaft_hz = analysis.capture, analysis.shaft.middle_hz
    fastest_hz = max([defect.order for defect in defects] or [USUAL_ORDER]) * shaft_hz
    needed_rate, rate = (
        max(_SAMPLES_A_STRIKE * fastest_hz, WIDEBAND_RATE_HZ),
        capture.sample_rate_hz,
    )
    if rate < needed_rate:
        return f"that takes a sample rate of {needed_rate:.0f} Hz or more, not {rate:g} Hz"
    if not analysis.quality.wideband_indices():
        return "the signal holds nothing above 1 kHz"
    if too_short or capture.seconds * shaft_hz < MIN_TURNS:
        return f"that takes a longer capture, of {needed_seconds:g} s"
    return None


def _score(margin: float) -> float:
    return 1 / (1 + math.exp(min(-margin, 50)))


def _implied_rpm(analysis: Analysis, named: Sequence[tuple[Claim, Evidence]]) -> float | None:
    exact = (evidence.rpm for claim, evidence in named if claim.defect.low == claim.defect.high)
    return next(exact, analysis.speed.rpm if analysis.speed else None)


def _damage(
    analysis: Analysis,
    kind: str,
    claim: Claim,
    reading: Reading,
    bearings: Sequence[ResolvedBearing],
    *,
    remembered: bool,
) -> Finding:
    hz, channel, shaft_hz = claim.sighting.frequency_hz, claim.sighting.channel, analysis.shaft.hz
    seen = f"The envelope{analysis.where(channel)} shows impacts at {hz:.4g} Hz"
    seen += f" ({hz / shaft_hz:.2f}x)" if shaft_hz else ""
    counts = None
    if claim.bearing:
        whose = f" of the {claim.bearing.name}" * bool(len(bearings) > 1 and claim.bearing.name)
        rate = "within the estimated range" if claim.bearing.estimated else "the rate"
        certain = shaft_hz and fits_as_stated(analysis, claim)
        speed = "" if certain else f" at about {claim.rpm:.0f} rpm"
        evidence = f"{seen}, {rate} of the {title_of(kind)}{whose}{speed}."
    else:
        sign = "only a bearing defect" if kind not in PARTS else f"a damaged {title_of(kind)}"
        evidence = f"{seen}, in a way that {sign} explains."
        known = "bearing that the model remembers" if remembered else "stated bearing"
        evidence += f" It is not how a part of the {known} would strike." * bool(bearings)
        counts = ball_counts(hz / shaft_hz) if shaft_hz else None
    return _finding(analysis, kind, reading, evidence, channel, hz).replace(ball_counts=counts)


def _impacts(analysis: Analysis, kind: str, knocking: Knocking, reading: Reading) -> Finding:
    hz, where = knocking.frequency_hz, analysis.where(knocking.channel)
    if knocking.of_the_cage:
        evidence = (
            f"Impacts{where} come and go at a cage's rate, {hz:.3g} Hz, as with a damaged ball or "
            "cage, but also in some sound bearings."
        )
    else:
        evidence = f"There are repeating impacts{where} {rate_and_cause(hz, analysis.shaft)}."
    return _finding(analysis, kind, reading, evidence, knocking.channel, hz)


def _finding(
    analysis: Analysis, kind: str, reading: Reading, evidence: str, channel: int, hz: float
) -> Finding:
    return Finding(
        kind=kind,
        detector=NAME,
        score=reading.score,
        level=reading.level,
        level_unit="g" if analysis.capture.calibrated else None,
        evidence=evidence,
        **located(analysis, channel, hz or None),
    )
