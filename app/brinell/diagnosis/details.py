"""The curves behind a diagnosis, small enough to send and to plot."""

import numpy as np

from brinell.analysis.speed import USUAL_ORDER
from brinell.detectors.fingerprint.windows import WINDOW
from brinell.diagnosis.curves import Series, View, envelope_view, series_of
from brinell.diagnosis.results import Curve, Details, Diagnosis, Mark, Mode
from brinell.dsp.dispersion import rcmde_of_rows, running_mean
from brinell.dsp.vmd import vmd
from brinell.recordings.capture import Capture

MAX_VALUES = 4096


def curve(series: Series) -> Curve:
    """Keep each stretch's lowest and highest value, each in its place, so that no peak is lost."""
    (values, step), at = series, None
    if len(values) > MAX_VALUES:
        width = -(-2 * len(values) // MAX_VALUES)
        stretches = np.pad(values, (0, -len(values) % width), "edge").reshape(-1, width)
        places = np.sort([stretches.argmin(axis=1), stretches.argmax(axis=1)], axis=0)
        places = (places + np.arange(0, len(values), width)).T.ravel()
        at = (places * step).round(3 - int(np.log10(step))).tolist()
        values, step = values[places], step * width / 2
    largest = float(abs(values).max()) or 1
    digits = 5 - int(np.ceil(np.log10(largest)))
    return Curve(start=0, step=step, values=values.astype(float).round(digits).tolist(), at=at)


def _envelope_view(capture: Capture, diagnosis: Diagnosis) -> View:
    """The channel of the worst finding, and the band of a named part; or else the strongest."""
    rpm, kinematic = diagnosis.speed.rpm if diagnosis.speed else capture.rpm, diagnosis.kinematic
    order = kinematic.orders.fastest_order() if kinematic and kinematic.orders else USUAL_ORDER
    channels = [*(each.channel for each in diagnosis.findings), diagnosis.indicators.channel]
    view = envelope_view(capture, rpm, order).replace(of_channel=next(filter(None, channels)))
    if not (kinematic and (named := kinematic.evidence.keys() & set(kinematic.faults))):
        return view
    best = kinematic.evidence[max(sorted(named), key=lambda k: kinematic.scores.get(k, 1))]
    return view.replace(of_channel=best.channel, low_hz=best.band_hz[0], high_hz=best.band_hz[1])


def _marks(diagnosis: Diagnosis) -> list[Mark]:
    if not ((found := diagnosis.kinematic) and found.orders and found.rpm):
        return []
    return [
        Mark(
            kind=part, line=each.line, hz=each.order * found.rpm / 60, is_named=part in found.faults
        )
        for part, each in found.orders.defects().items()
    ]


def details_of(capture: Capture, diagnosis: Diagnosis) -> Details:
    view, rate = _envelope_view(capture, diagnosis), capture.sample_rate_hz
    modes, centers = vmd(capture.samples[view.of_channel - 1, :WINDOW])
    entropies = rcmde_of_rows(np.ascontiguousarray(modes)).astype(float)
    return Details(
        channel=view.of_channel,
        unit="g" if capture.calibrated else "unknown unit",
        waveform=curve(series_of(capture, "waveform", view)),
        spectrum=curve(series_of(capture, "acceleration", view)),
        envelope_spectrum=curve(series_of(capture, "envelope", view)),
        envelope_band_hz=(view.low_hz, view.high_hz),
        marks=_marks(diagnosis),
        modes=[
            Mode(
                center_hz=round(center * rate, 1),
                waveform=curve(Series(mode, 1 / rate)),
                rcmde=entropy.round(4).tolist(),
                arcmde=running_mean(entropy).round(4).tolist(),
            )
            for mode, center, entropy in zip(modes, centers, entropies, strict=True)
        ],
    )
