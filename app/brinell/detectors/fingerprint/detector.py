"""The fingerprint detector: which known condition is this?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brinell.analysis.shared import Analysis
from brinell.analysis.speed import Speed
from brinell.analysis.speed_search import NAMEPLATE
from brinell.detectors.fingerprint.model import Model, NamedVersion, Prediction, SpeedModel
from brinell.detectors.fingerprint.results import Fingerprint
from brinell.detectors.fingerprint.speeds import SPEED_TOLERANCE
from brinell.detectors.fingerprint.windows import (
    WINDOW,
    lowest_rate_hz,
    window_count,
    window_spectra,
)
from brinell.findings.kinds import kind_for_label, name_of, title_of
from brinell.findings.report import FOUND_FROM, Finding, Reading, Report
from brinell.mechanics.bearings import PARTS

NAME = "fingerprint"
_LEAST_PROBABILITY = 0.6
"""Below this, a familiar capture lies between two conditions, and nothing is named."""
_DAMAGE = (*PARTS, "bearing")
_AGREED = {"mixed": Reading(0), "disagreement": Reading(0)}
# Calling a machine healthy takes more of its windows than naming a fault does.
_FAMILIAR_FOR_FAULT, _FAMILIAR_FOR_HEALTH = 1 / 2, 2 / 3
# A mix is a good part of the windows, or a few that are beyond doubt.
_MIXED_SHARE, _MIXED_SURE_SHARE, _SURE = 0.25, 0.05, 0.95


def detect(analysis: Analysis, *, models: Sequence[NamedVersion], named: bool) -> Report:
    """Ask the first model to which the capture is familiar.

    Models that the user has not ``named`` are only tried, and are worth no words if they fail.
    """
    capture, first, needs = analysis.capture, None, []
    for candidate in models:
        speed = _speed_for(analysis, candidate)
        if isinstance(speed, str):
            needs.append(speed)
            continue
        spectra = window_spectra(capture, candidate.model.sample_rate_hz)
        prediction = speed.classifier.read(spectra, calibrated=capture.calibrated)
        result = _sum_up(prediction, speed, candidate)
        if result.familiar:
            return _report(result, speed)
        first = first or result
    if first:
        remark = f"It is unlike anything known to {_source(first)}."
        return Report(NAME, remark=remark, optional=not named, section=first)
    need = needs[0] if named and needs else "it needs a model trained on this machine"
    return Report(NAME, need=f"There is no fingerprint: {need}.", optional=not named)


def remembered_bearing(
    report: Report, models: Sequence[NamedVersion], *, named: bool
) -> str | None:
    """That of the model's machine, if the user or the capture says that this is that machine."""
    found = report.section
    if isinstance(found, Fingerprint) and (named or found.familiar):
        speed = next(each for each in models if each.name == found.model).model.nearest(found.rpm)
        return speed.bearing if speed else None
    return models[0].model.bearing if named and models else None


def is_alike_throughout(report: Report) -> bool:
    """Whether one known condition holds in all but too few windows to make a mix."""
    found = report.section
    if not isinstance(found, Fingerprint) or not found.familiar:
        return False
    return max(found.windows_by_label.values()) > (1 - _MIXED_SURE_SHARE) * found.windows


def _source(result: Fingerprint) -> str:
    rig = f" ({result.rig})" if result.rig else ""
    return f"{'simulated ' * result.simulated}model '{result.model}'{rig} at {result.rpm:g} rpm"


def _report(result: Fingerprint, speed: SpeedModel) -> Report:
    """Of a familiar capture."""
    source, odds = _source(result), result.probabilities or {}
    label, *others = sorted(odds, key=odds.__getitem__, reverse=True)
    kinds = {each: kind_for_label(each) for each in odds}
    titles = {each: title_of(kind, each) for each, kind in kinds.items()}
    if result.mixed:
        counts = " and ".join(f"{n} {titles[each]}" for each, n in result.windows_by_label.items())
        evidence = f"The {source} finds {counts} windows."
        mixed = Finding(kind="mixed", detector=NAME, score=FOUND_FROM, evidence=evidence)
        return Report(NAME, [mixed], denies=_DAMAGE, section=result)

    faulty = [each for each in odds if each not in speed.healthy_labels]
    readings = {name_of(kinds[each], each): Reading(odds[each]) for each in faulty}
    report = Report(NAME, readings=readings | _AGREED, section=result)
    if odds[label] < _LEAST_PROBABILITY:
        between = f"{titles[label]} and {titles[others[0]]}"
        return replace(report, remark=f"It lies between {between} in {source}.")
    evidence = f"It matches {titles[label]} ({min(odds[label], 0.99):.0%}) in {source}."
    if result.healthy:  # which speaks of the bearing alone: such recordings may hold imbalance
        return replace(report, assurance="normal", denies=_DAMAGE, remark=evidence)
    finding = Finding(
        kind=kinds[label], label=label, detector=NAME, score=odds[label], evidence=evidence
    )
    denies = set(PARTS) - {finding.kind} if finding.kind in PARTS else ()
    return replace(report, findings=[finding], denies=denies)


def _speed_for(analysis: Analysis, candidate: NamedVersion) -> SpeedModel | str:
    """The classifier that serves the capture; or, in words, what one would need."""
    capture = analysis.capture
    model, rate = candidate.model, candidate.model.sample_rate_hz
    title = f"{'the simulated model' if model.simulated else 'model'} '{candidate.name}'"
    channels, length = capture.samples.shape
    if channels != model.channels:
        return f"{title} needs {model.channels} channel{'s' * (model.channels > 1)}, not {channels}"
    if capture.sample_rate_hz < lowest_rate_hz(rate):
        return f"{title} needs a sample rate of at least {lowest_rate_hz(rate):.0f} Hz"
    if (speed := _nearest(model, analysis.speed)) is None:
        speeds = ", ".join(f"{speed.rpm:g}" for speed in model.speeds)
        return f"{title} needs a speed within {SPEED_TOLERANCE:.0%} of {speeds} rpm"
    if len(analysis.quality.wideband_indices()) < channels:
        return f"{title} needs a sound signal above 1 kHz in every channel"
    if not window_count(length, capture.sample_rate_hz, rate):
        needed = int(np.ceil(WINDOW * capture.sample_rate_hz / rate))
        return f"{title} needs at least {needed} samples at this rate"
    return speed


def _nearest(model: Model, speed: Speed | None) -> SpeedModel | None:
    """Models are kept under stated speeds, which may be a nameplate's error from measured ones."""
    if not speed:
        return None
    nominal = (
        speed.stated_rpm if abs((speed.stated_rpm or 0) / speed.rpm - 1) <= NAMEPLATE else None
    )
    return model.nearest(speed.rpm) or (model.nearest(nominal) if nominal else None)


def _sum_up(prediction: Prediction, speed: SpeedModel, candidate: NamedVersion) -> Fingerprint:
    """One answer from all the windows."""
    names, windows = speed.classifier.labels, len(prediction.labels)
    probabilities, labels = (
        prediction.probabilities[prediction.familiar],
        prediction.labels[prediction.familiar],
    )
    counts = np.bincount(labels, minlength=len(names)).tolist()
    answer: dict[str, object] = {"familiar": False}
    if len(labels) >= _FAMILIAR_FOR_FAULT * windows:
        mean = (probabilities.sum(axis=0) / len(labels)).tolist()
        label = names[mean.index(max(mean))]
        healthy, mixed = label in speed.healthy_labels, False
        if max(counts) < len(labels):
            is_healthy = np.array([name in speed.healthy_labels for name in names])
            other_side = is_healthy[labels] != healthy
            sure = probabilities[:, is_healthy != healthy].sum(axis=1) >= _SURE
            mixed = bool(other_side.mean() >= _MIXED_SHARE or sure.mean() >= _MIXED_SURE_SHARE)
        if mixed or not healthy or len(labels) >= _FAMILIAR_FOR_HEALTH * windows:
            answer = {
                "familiar": True,
                "label": label,
                "probabilities": dict(zip(names, mean, strict=True)),
                "healthy": healthy,
                "mixed": mixed,
            }
    return Fingerprint.model_validate(
        {
            "model": candidate.name,
            "version": candidate.version,
            "rpm": speed.rpm,
            "rig": speed.rig,
            "simulated": speed.simulated,
            "windows": windows,
            "windows_by_label": {name: n for name, n in zip(names, counts, strict=True) if n},
            **answer,
        }
    )
