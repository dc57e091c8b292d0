"""Manifests: tables that list labelled recordings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brinell.errors import InvalidInputError, quote
from brinell.recordings.acquisition import Signal
from brinell.recordings.capture import Acquisition, Annotation, Recording
from brinell.recordings.files import read_bytes, read_signal
from brinell.recordings.numbers import Quantity
from brinell.recordings.table import Problems, at_line, read_table, refuse_near_misses
from brinell.recordings.units import HERTZ

RPM = Quantity(30, 30_000, dict.fromkeys(("rpm", "/min", " 1/min", "r/min", "min-1"), 1))
ACQUISITION_NUMBERS = {
    "sample_rate_hz": Quantity(1000, 200_000, HERTZ),
    "rpm": RPM,
    "scale": Quantity(0, 1e9),
}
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
        samples, fields, _, notes = self.signal(other_channels=other_channels)
        with at_line(self.line):
            capture = Acquisition.parse(fields).capture(samples, notes=notes)
        return Recording(capture, self.annotation.label, self.annotation.bearing_id, self.bearing)

    @property
    def bearing(self) -> str | None:
        return self.cells.get("bearing")


def read_manifest(path: Path) -> list[Entry]:
    entries, problems, required = [], Problems(), {"file", "rpm", "label"}
    aliases = {"speed_rpm": "rpm"}
    columns, rows = read_table(read_bytes(path), required, ACQUISITION_NUMBERS, problems, aliases)
    refuse_near_misses(columns - _OPTIONAL - {"other_channels"}, _OPTIONAL - columns)
    for line, cells in rows:
        with problems.at(line):
            if missing := sorted(required - cells.keys()):
                raise InvalidInputError(f"there is no {' and no '.join(missing)}")
            annotation = Annotation.parse(
                {name: cells.get(name) for name in Annotation.model_fields}
            )
            file = path.parent / cells["file"].replace("\\", "/")
            entries.append(Entry(line, file, cells, annotation))
    problems.check()
    if not entries:
        raise InvalidInputError(f"{quote(path, 200)} lists no recordings")
    return entries
