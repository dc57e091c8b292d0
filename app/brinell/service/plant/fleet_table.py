"""A fleet's settings as a table, in and out."""

import json
from typing import Any

from brinell.errors import InvalidInputError, quote
from brinell.mechanics.bearings import bearing_text
from brinell.monitoring.machines import MachineSettings
from brinell.monitoring.point import PointSettings
from brinell.monitoring.rollups import machine_modbus_place
from brinell.monitoring.tags import modbus_place
from brinell.recordings.manifest import ACQUISITION_NUMBERS
from brinell.recordings.table import at_line, read_table, refuse_near_misses, write_table
from brinell.schema import Name, Schema
from brinell.service.plant.machines import Machines
from brinell.service.plant.point_record import parse_machine, parse_settings
from brinell.service.plant.points import Points, create
from brinell.store import machines, points
from brinell.store.database import Database

_OF_A_MACHINE = {
    name if name == "area" else f"machine_{name}": name for name in MachineSettings.model_fields
}
"""The columns that describe a row's machine, and the settings that they hold."""
_NUMBERS = ACQUISITION_NUMBERS | {
    "rpm_min": ACQUISITION_NUMBERS["rpm"],
    "rpm_max": ACQUISITION_NUMBERS["rpm"],
    "speed_ratio": (1e-4, 100),
    "power_kw": (0.01, 100_000),
    "velocity_warning_mm_s": (0.01, 200),
    "velocity_alarm_mm_s": (0.01, 200),
    "stale_after_s": (30, 1e9),
    "stopped_days": (0.01, 36500),
    "baseline_captures": (5, 100_000),
    "baseline_hours": (0, 10_000),
}
_NUMBERS |= {column: _NUMBERS[name] for column, name in _OF_A_MACHINE.items() if name in _NUMBERS}
_OF_A_POINT = {name: name for name in PointSettings.model_fields}
_PLACES = ("modbus_unit", "modbus_address")
_MACHINE_PLACES = tuple(f"machine_{name}" for name in _PLACES)
"""Exported for whoever maps the registers. An import cannot move them."""
Cells = dict[str, Any]


class Imported(Schema):
    created: int
    updated: int
    ignored_columns: list[str]


class _Named(Schema):
    id: Name


def _overlaid(stored: str | None, cells: Cells, columns: set[str], names: dict[str, str]) -> Cells:
    """Stored settings under a row's. A column that the table lacks leaves its setting as it is."""
    listed = {names[column] for column in columns & names.keys()}
    fields = {
        name: value for name, value in json.loads(stored or "{}").items() if name not in listed
    }
    fields |= {name: cells[column] for column, name in names.items() if column in cells}
    return fields | ({"mounting": fields["mounting"].lower()} if fields.get("mounting") else {})


def _add_machine(
    described: dict[str, tuple[int, Cells]], name: str | None, line: int, cells: Cells
) -> None:
    """A machine may be described in any of its rows, and in several if they agree."""
    own = {column: cells[column] for column in _OF_A_MACHINE if column in cells}
    if name is None:
        if own:
            raise InvalidInputError(f"{next(iter(own))} is a machine's, and this row names none")
        return
    first, known = described.setdefault(name, (line, {}))
    for column, value in own.items():
        if known.setdefault(column, value) != value:
            raise InvalidInputError(
                f"machine {quote(name)} has another {column} in a row from line {first} on"
            )


def _partly_listed(stored: dict[str, str], fleet: dict[str, PointSettings]) -> set[str | None]:
    """Machines of which a table leaves out points, or only adds some: a blank clears nothing."""
    machine_of = {name: parse_settings(settings).machine for name, settings in stored.items()}
    only_new = {each.machine for each in fleet.values()} - set(machine_of.values())
    return only_new | {machine for name, machine in machine_of.items() if name not in fleet}


def import_table(
    database: Database, service: Points, plant: Machines, data: bytes, key: str | None
) -> Imported:
    """Create or change every point and machine in a table, or none. The rest stays as it is."""
    columns, rows = read_table(data, {"id", "sample_rate_hz"}, _NUMBERS)
    ignored = sorted(columns - {"id", *_OF_A_POINT, *_OF_A_MACHINE, *_PLACES, *_MACHINE_PLACES})
    refuse_near_misses(
        ignored, {"rpm", "unit", "scale", "bearing", "power_kw", "mounting"} - columns
    )
    with database.write(everything=True) as connection:
        stored = {row.id: row.settings for row in points.all_settings(connection)}
        fleet: dict[str, PointSettings] = {}
        described: dict[str, tuple[int, Cells]] = {}
        for line, cells in rows:
            with at_line(line):
                if "machine" in cells and cells.keys().isdisjoint({"id", "sample_rate_hz"}):
                    _add_machine(described, _Named.parse({"id": cells["machine"]}).id, line, cells)
                    continue
                identifier = _Named.parse({"id": cells.get("id")}).id
                if identifier in fleet:
                    raise InvalidInputError(f"the id {quote(identifier)} occurs twice")
                fields = _overlaid(stored.get(identifier), cells, columns, _OF_A_POINT)
                fleet[identifier] = service.check(PointSettings.parse(fields))
                _add_machine(described, fleet[identifier].machine, line, cells)
        known = {row.id: row.settings for row in machines.every(connection)}
        partial = _partly_listed(stored, fleet)
        for name, (line, cells) in described.items():
            listed = set(cells) if name in partial else columns
            with at_line(line):
                machine = MachineSettings.parse(
                    _overlaid(known.get(name), cells, listed, _OF_A_MACHINE)
                )
            if machine != parse_machine(known.get(name)):
                plant.change(connection, name, machine, key)
        new = {name: settings for name, settings in fleet.items() if name not in stored}
        for name in fleet.keys() - new.keys():
            if fleet[name] != parse_settings(stored[name]):
                service.change(connection, name, fleet[name], key)
        if new:
            create(connection, new)
    return Imported(created=len(new), updated=len(fleet) - len(new), ignored_columns=ignored[:64])


def export_table(database: Database) -> str:
    """A machine with no points has a row with no id."""
    with database.snapshot() as connection:
        stored = points.all_settings(connection)
        known = {machine.id: machine for machine in machines.every(connection)}
    rows = [
        {"id": row.id}
        | parse_settings(row.settings).model_dump(mode="json")
        | dict(zip(_PLACES, modbus_place(row.slot), strict=True))
        for row in stored
    ]
    rows += [{"machine": name} for name in sorted(known.keys() - {row["machine"] for row in rows})]
    columns = ["id", *_OF_A_POINT, *_OF_A_MACHINE, *_PLACES, *_MACHINE_PLACES]
    for row in rows:
        if machine := known.get(row["machine"]):
            settings = json.loads(machine.settings)
            row |= {column: settings.get(name) for column, name in _OF_A_MACHINE.items()}
            row |= zip(_MACHINE_PLACES, machine_modbus_place(machine.slot), strict=True)
        row |= dict.fromkeys(columns - row.keys())
        row["bearing"] = row["bearing"] and bearing_text(row["bearing"])
        for name in _NUMBERS:  # 1.797 could be taken for 1797, and 1.7970 cannot
            if row[name] is not None and len(str(row[name]).partition(".")[2]) == 3:
                row[name] = f"{row[name]}0"
    return write_table(columns, rows)
