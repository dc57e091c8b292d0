"""The Case Western Reserve University recordings: fetching them, and listing them rightly.

The files have traps. The healthy records are at 48 kHz and the faulty ones at 12 kHz; 99.mat also
holds record 98; and 3001 to 3008 use other records' variable names and state no speed.
"""

import csv
from pathlib import Path
from typing import Any, NamedTuple

import pooch

from brinell.errors import InvalidInputError, UnavailableError
from brinell.recordings.table import write_rows

URL = "https://engineering.case.edu/sites/default/files/"
_RPM_AT_LOAD = (1797, 1772, 1750, 1730)
_BORROWED_NAMES = dict(zip(range(3001, 3009), (56, 57, 58, 59, 48, 49, 50, 51), strict=True))
_CLIPPED = (236, 237)


class Record(NamedTuple):
    record: int
    damaged_end: str
    """DE or FE, and empty for the healthy records."""
    label: str
    mil: str
    clock: str
    """Where an outer race defect lies, as on a clock's face."""
    load_hp: int
    sha256: str

    @property
    def name(self) -> str:
        return f"{self.record}.mat"

    def row(self, end: str) -> dict[str, Any]:
        variable = f"X{_BORROWED_NAMES.get(self.record, self.record):03d}_{{}}_time"
        other_maker = self.record in _BORROWED_NAMES
        return {
            "file": self.name,
            "channel": variable.format(end),
            "sample_rate_hz": 12000 if self.damaged_end else 48000,
            "rpm": _RPM_AT_LOAD[self.load_hp],
            "unit": "g",
            "label": self.label,
            "bearing_id": "_".join(filter(None, ["cwru", end.lower(), self.label, self.mil])),
            "bearing": "6205" if end == "DE" else "6203",
            "load_hp": self.load_hp,
            "fault_mil": self.mil,
            "position": self.clock,
            "other_channels": "" if other_maker or end == "FE" else variable.format("FE"),
            "note": "another maker's bearing" * other_maker + "clipped" * (self.record in _CLIPPED),
        }


def records() -> list[Record]:
    with Path(__file__).with_name("cwru_records.csv").open() as file:
        rows = list(csv.DictReader(file))
    numbers = ("record", "load_hp")
    return [
        Record._make(int(row[n]) if n in numbers else row[n] for n in Record._fields)
        for row in rows
    ]


def retrieve(record: Record, folder: Path, url: str) -> None:
    """A file that is there already is checked, and never replaced: it may be the user's own."""
    path = folder / record.name
    if path.exists():
        if pooch.file_hash(str(path)) != record.sha256:
            raise InvalidInputError(f"{path} is not the official file; move it away and try again")
        return
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(f"{url.rstrip('/')}/{record.name}", record.sha256, record.name, folder)
    except ValueError:
        raise InvalidInputError(f"the download of {record.name} has the wrong checksum") from None
    except OSError as error:
        raise UnavailableError(
            f"cannot download {record.name} ({str(error)[:200]}); run again to continue"
        ) from None


def write_manifests(found: list[Record], folder: Path) -> list[Path]:
    if not found:
        raise InvalidInputError(f"{folder} holds none of the CWRU files, such as 105.mat")
    drive_end = [record for record in found if record.damaged_end != "FE"]
    tables = {
        "drive_end": [record.row("DE") for record in drive_end],
        "ten_class": [r.row("DE") for r in drive_end if r.mil != "28" and r.clock in ("", "6")],
        "fan_end": [record.row("FE") for record in found if record.damaged_end != "DE"],
    }
    for name, rows in tables.items():
        if rows:
            (folder / f"{name}.csv").write_text(
                write_rows([rows[0], *(row.values() for row in rows)]), newline=""
            )
    return [folder / f"{name}.csv" for name, rows in tables.items() if rows]
