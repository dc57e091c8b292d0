"""The fingerprint on later windows, on bearings that it has not seen, and on strangers."""

from dataclasses import replace

import numpy as np
from brinell.detectors.fingerprint.examples import Examples
from brinell.detectors.fingerprint.training import predict
from brinell.recordings.capture import Capture, Recording
from brinell.service.models.registry import ShippedRegistry

from benchmarks.figures import publish, share
from benchmarks.windows import ims_signal
from modelling.corpus import recordings, with_samples
from modelling.fingerprints import left_out, train


def later_rows():
    ten = recordings("cwru/ten_class.csv")
    cases = [
        ("`cwru/ten_class.csv`, four classes", ten),
        (
            "`cwru/ten_class.csv`, ten classes",
            [replace(r, label=r.bearing_id) for r in ten],
        ),
        ("`mfs/all.csv`", recordings("mfs/all.csv")),
    ]
    for name, data in cases:
        reports = [speed.report for speed in train(data, healthy_labels=[]).speeds]
        held = [report.held_out for report in reports]
        unseen = [r.unseen_bearings.scores for r in reports if r.unseen_bearings.scores]

        def pooled(scores, field):
            return (
                f"{np.average([getattr(s, field) for s in scores], weights=[s.windows for s in scores]):.2%}"
                if scores
                else "-"
            )

        yield [
            name,
            sum(s.windows for s in held),
            pooled(held, "acc"),
            pooled(held, "familiar"),
            pooled(unseen, "acc"),
        ]


def labelled(name, strangers):
    """Whether each window gets a label, at each of a shipped model's speeds."""
    model = ShippedRegistry().active(name).model
    kept = []
    for calibrated in (True, False):
        group = [
            Recording(capture, "stranger")
            for capture in strangers
            if capture.calibrated == calibrated
        ]
        if group:
            examples = Examples.cut(group, model.sample_rate_hz)
            kept += [predict(speed.classifier, examples)[1] for speed in model.speeds]
    return np.concatenate(kept)


def stranger_rows():
    ten = recordings("cwru/ten_class.csv")
    outcomes = [
        left_out(ten, [r.bearing_id.endswith(f"_{mil}") for r in ten], 12000) for mil in (7, 14, 21)
    ]
    truth, given = map(np.concatenate, zip(*outcomes, strict=True))
    yield [
        "CWRU with each fault size left out in turn: a wrong label",
        share((given != "") & (given != truth)),
    ]

    mfs = recordings("mfs/all.csv")
    faulty = sorted({each.bearing_id for each in mfs if each.label != "normal"})
    trials = (left_out(mfs, [each.bearing_id == name for each in mfs], 12800) for name in faulty)
    wrong = [(given != "") & (given != truth) for truth, given in trials]
    yield [
        "MFS with each faulty bearing left out in turn: a wrong label",
        share(np.concatenate(wrong)),
    ]
    yield ["The worst of those six bearings", share(max(wrong, key=np.mean))]

    def captures(*manifests):
        return [each.capture for manifest in manifests for each in recordings(manifest)]

    random = np.random.default_rng(0)
    noise = [
        Capture(random.normal(0, g, (1, 204800)).astype("f4"), 12800, 1800, True)
        for g in (0.03, 0.1, 0.3, 1)
    ]
    ims = Capture(ims_signal(80, 20480)[None], 20480, 2000, True)
    for name, own, other in (
        ("cwru", "cwru/drive_end.csv", "mfs/all.csv"),
        ("mfs", "mfs/all.csv", "cwru/drive_end.csv"),
    ):
        loud = [
            with_samples(r.capture, 20 * r.capture.samples)
            for r in recordings(own)
            if r.label == "normal"
        ]
        for what, strangers in (
            ("other rigs", [*captures(other, "hit/all.csv"), ims]),
            ("white noise", noise),
            ("its healthy signals at 20 times their level", loud),
        ):
            yield [f"`{name}` on {what}: any label", share(labelled(name, strangers))]


def main():
    publish(
        "accuracy",
        "later",
        ["Data", "Windows", "Right", "Kept as familiar", "Right on unseen bearings"],
        later_rows(),
    )
    publish("accuracy", "strangers", ["Windows", "Measured"], stranger_rows())
