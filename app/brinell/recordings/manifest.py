"""Manifests: tables that list labelled recordings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brinell.errors import InvalidInputError, quote
from brinell.recordings.capture import Acquisition, Annotation, Recording
from brinell.recordings.files import Signal, read_bytes, read_signal
from brinell.recordings.table import at_line, read_table, refuse_near_misses

ACQUISITION_NUMBERS = {"sample_rate_hz": (1000, 200_000), "rpm": (30, 30_000), "scale": (0, 1e9)}
"""The numeric columns, with the ranges that settle whether 1.797 means 1797."""
_OPTIONAL = {"unit", "scale", "sample_rate_hz", "channel"}


@dataclass(frozen=True)
class Entry:
    """One row of a manifest. Columns that Brinell does not know stay in ``cells`` as notes."""

    line: int
    path: Path
    cells: dict[str, Any]
    annotation: Annotation

    def signal(self, *, other_channels: bool = False) -> Signal:
        others = self.cells.get("other_channels") if other_channels else None
        names = [self.cells.get("channel"), others]
        given = {name: self.cells.get(name) for name in Acquisition.model_fields}
        with at_line(self.line):
            return read_signal(read_bytes(self.path), "|".join(filter(None, names)), given)

    def recording(self, *, other_channels: bool = False) -> Recording:
        samples, fields, _ = self.signal(other_channels=other_channels)
        with at_line(self.line):
            capture = Acquisition.parse(fields).capture(samples)
        return Recording(capture, self.annotation.label, self.annotation.bearing_id, self.bearing)

    @property
    def bearing(self) -> str | None:
        return self.cells.get("bearing")


def read_manifest(path: Path) -> list[Entry]:
    entries = []
    columns, rows = read_table(read_bytes(path), {"file", "rpm", "label"}, ACQUISITION_NUMBERS)
    refuse_near_misses(columns - _OPTIONAL - {"other_channels"}, _OPTIONAL - columns)
    for line, cells in rows:
        with at_line(line):
            if missing := sorted({"file", "rpm", "label"} - cells.keys()):
                raise InvalidInputError(f"there is no {' and no '.join(missing)}")
            annotation = Annotation.parse(
                {name: cells.get(name) for name in Annotation.model_fields}
            )
        entries.append(
            Entry(line, path.parent / cells["file"].replace("\\", "/"), cells, annotation)
        )
    if not entries:
        raise InvalidInputError(f"{quote(path, 200)} lists no recordings")
    return entries
