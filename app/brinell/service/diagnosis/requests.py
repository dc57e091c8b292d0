"""Diagnosing one capture that belongs to no measuring point."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from brinell.diagnosis.details import details_of
from brinell.diagnosis.results import Diagnosis
from brinell.diagnosis.setup import Knowledge, Setup
from brinell.recordings.capture import ChannelNames
from brinell.service.models.registry import LABORATORY, Registry


class DiagnosisRequest(Setup):
    """With neither a model nor a bearing, the laboratory models are tried."""

    channel_names: ChannelNames | None = None
    """What the answer calls the channels; by default, what the file does."""
    details: bool = False
    """Add the spectra and the modes."""


def diagnose_samples(
    samples: ArrayLike,
    request: DiagnosisRequest,
    registry: Registry,
    names: Sequence[str] = (),
    notes: Sequence[str] = (),
) -> Diagnosis:
    """``names`` and ``notes`` come from a file."""
    # A request that gives a bearing describes its own machine, which no laboratory's model knows.
    wanted = [request.model] if request.model else [] if request.bearing else LABORATORY
    models = [registry.active(name) for name in wanted]
    models.sort(key=lambda each: abs(each.model.sample_rate_hz - request.sample_rate_hz))
    capture = request.capture(samples, request.channel_names or names, notes)
    diagnosis = request.assess(capture, Knowledge(models, registry.bearings())).conclude()
    return (
        diagnosis.replace(details=details_of(capture, diagnosis)) if request.details else diagnosis
    )
