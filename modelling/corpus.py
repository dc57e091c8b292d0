"""The public recordings that models are built from and measured on."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

from brinell.mechanics.bearings import Orders, orders_of
from brinell.recordings.capture import Capture, Recording
from brinell.recordings.manifest import read_manifest

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("BRINELL_RECORDINGS") or ROOT.parent / "shared" / "data")
LABORATORIES = {
    "CWRU": ("cwru/drive_end.csv", "cwru/fan_end.csv"),
    "MFS": ("mfs/all.csv",),
    "HIT": ("hit/all.csv",),
}


class Record(NamedTuple):
    recording: Recording
    notes: dict[str, str]
    """The manifest's cells."""

    @property
    def orders(self) -> Orders:
        return orders_of(self.notes["bearing"])


@cache
def records(manifest: str, *, other_channels: bool = False) -> list[Record]:
    if not (DATA / manifest).exists():
        raise SystemExit(f"{manifest} is missing; set BRINELL_RECORDINGS (see docs/development.md)")
    entries = read_manifest(DATA / manifest)
    return [Record(each.recording(other_channels=other_channels), each.cells) for each in entries]


def recordings(manifest: str, *, other_channels: bool = False) -> list[Recording]:
    return [record.recording for record in records(manifest, other_channels=other_channels)]


def with_samples(capture: Capture, samples, **changes) -> Capture:
    fields = {"sample_rate_hz": capture.sample_rate_hz, "rpm": capture.rpm} | changes
    return Capture(samples.astype("f4", order="C"), calibrated=capture.calibrated, **fields)


def cut(capture: Capture, seconds: float) -> list[Capture]:
    """Successive captures of this length; a remainder is dropped."""
    length = round(seconds * capture.sample_rate_hz)
    starts = range(0, capture.samples.shape[1] - length + 1, length)
    return [with_samples(capture, capture.samples[:, start : start + length]) for start in starts]
