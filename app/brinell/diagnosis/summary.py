"""A verdict in short sentences: the finding, its evidence, the advice, what was not judged."""

from collections.abc import Iterator, Sequence

from brinell.analysis.quality import LOWEST_RATE_HZ, WIDEBAND_RATE_HZ, Flag
from brinell.analysis.shared import Analysis
from brinell.diagnosis.results import Condition
from brinell.diagnosis.verdict import Verdict
from brinell.findings.kinds import KINDS
from brinell.findings.report import Report

_TOLD_FINDINGS = 3
_FLAWS: dict[Flag, str] = {
    "flat": "is flat",
    "dropouts": "has dropouts",
    "ski_slope": "is mostly drift below the shaft speed (a ski slope)",
}
_WITHOUT_FINDINGS: dict[Condition, tuple[str, str]] = {
    "normal": ("Normal.", "No action is needed."),
    "no_fault_found": (
        "No fault found.",
        "Keep measuring: without a healthy reference, this is not proof of health.",
    ),
    "undetermined": ("Undetermined.", "Do not take this as healthy."),
}


def summarize(verdict: Verdict, analysis: Analysis, reports: Sequence[Report]) -> str:
    standing = [finding for finding in verdict.findings if not finding.accepted]
    # What the user has not set up is mentioned only where nothing else could speak.
    told = [each for each in reports if not each.optional or verdict.condition == "undetermined"]
    needs = [report.need for report in told]
    if standing:
        named = [each for each in standing if each.name in verdict.faults]
        titles = " and ".join(each.title for each in named or standing[:1])
        heading = f"{'Fault found' if named else 'Abnormal'} ({titles})."
        first = [each for each in standing[:_TOLD_FINDINGS] if not each.disputed]
        reasons = [finding.evidence for finding in standing[:_TOLD_FINDINGS]]
        closing = [*(KINDS[finding.kind].advice for finding in first), *needs]
    else:
        heading, advice = _WITHOUT_FINDINGS[verdict.condition]
        reasons = [
            f"The accepted finding ({each.title}) has not grown." for each in verdict.findings
        ]
        reasons += [report.remark for report in told if not report.findings]
        closing = [*needs, advice] if verdict.condition == "undetermined" else [advice, *needs]
    sentences = [heading, *reasons, _of_the_speed(analysis), *closing, *_flaws(analysis)]
    return " ".join(dict.fromkeys(filter(None, sentences)))


def why_unusable(analysis: Analysis) -> str:
    if "low_rate" in analysis.quality.flags:
        return (
            f"The sample rate of {analysis.capture.sample_rate_hz:g} Hz is too low to judge "
            f"anything. Velocity and imbalance take {LOWEST_RATE_HZ:g} Hz or more, and a bearing "
            f"{WIDEBAND_RATE_HZ:g} Hz."
        )
    advice = "Check the sensor, its cable and the acquisition settings, and measure again."
    return " ".join(["The signal is unusable.", *_flaws(analysis), advice])


def _of_the_speed(analysis: Analysis) -> str:
    speed, shaft = analysis.speed, analysis.shaft
    if not speed:
        low, high = 60 * shaft.low_hz, 60 * shaft.high_hz
        return f"No speed was found in the shaft's own lines, between {low:.0f} and {high:.0f} rpm."
    if speed.range_rpm:
        return "The speed moved between {:.0f} and {:.0f} rpm, and was tracked.".format(
            *speed.range_rpm
        )
    if speed.source != "measured":
        moved = "The speed moved, and was tracked. " * (speed.source == "tracked")
        return f"{moved}{'The signal does not confirm the stated speed.' * shaft.doubted}".strip()
    instead = f", not the stated {speed.stated_rpm:g}" if speed.stated_rpm else ""
    return f"The signal shows a speed of {speed.rpm:.0f} rpm{instead}."


def _flaws(analysis: Analysis) -> Iterator[str]:
    quality, name_of = analysis.quality, analysis.capture.name_of
    for flag, flaw in _FLAWS.items():
        if spoilt := [n for n, flags in enumerate(quality.channel_flags) if flag in flags]:
            several = len(quality.channel_flags) > 1 or analysis.capture.names
            subject = f"Channel {', '.join(map(name_of, spoilt))}" if several else "It"
            yield f"{subject} {flaw}{', and was not judged; check its sensor' * quality.usable}."
    if quality.usable and "clipped" in quality.flags:
        yield "The signal is clipped, so its levels read low."
    yield from analysis.capture.notes
