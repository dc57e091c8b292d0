"""Creating and changing points and machines from a table: all of them, or none."""

from collections.abc import Iterator
from itertools import batched
from typing import Any

import sqlalchemy as sa

from brinell.errors import InvalidInputError, quote
from brinell.monitoring.machines import MachineSettings
from brinell.monitoring.point import PointSettings
from brinell.recordings.table import Problems, Row, read_table, refuse_near_misses
from brinell.schema import Name, Schema
from brinell.service.plant.fleet_columns import ALIASES, COLUMNS, NUMBERS, OF_A_MACHINE, OF_A_POINT
from brinell.service.plant.machines import Machines
from brinell.service.plant.point_record import parse_machine, parse_settings
from brinell.service.plant.points import Points, create
from brinell.store import machines, points
from brinell.store.database import Database

Cells = dict[str, Any]
_ROWS_AT_ONCE = 1000
_LISTED = 1000


class Imported(Schema):
    created: int
    updated: int
    """Points whose own settings changed."""
    unchanged: int
    machines: int
    """Created or changed."""
    erased: list[str]
    """The settings that an empty cell has cleared, up to 1000."""
    relearning: list[str]
    """The points whose unit or scale changed, and that learn their baselines again; up to 1000."""
    ignored_columns: list[str]


class _Named(Schema):
    id: Name


def import_table(
    database: Database,
    service: Points,
    plant: Machines,
    data: bytes,
    key: str | None,
    *,
    trial: bool = False,
) -> Imported:
    """What the table does not list stays as it is. A ``trial`` only says what would change."""
    problems = Problems()
    columns, rows = read_table(data, {"id", "sample_rate_hz"}, NUMBERS, problems, ALIASES)
    ignored = sorted(columns - set(COLUMNS))
    refuse_near_misses(
        ignored, {"rpm", "unit", "scale", "bearing", "power_kw", "mounting"} - columns
    )
    with database.write(everything=True) as connection:
        table = _Table(connection, service, columns, problems)
        for batch in batched(rows, _ROWS_AT_ONCE, strict=False):
            table.read(batch)
        described = dict(table.changed_machines())
        problems.check()
        if not trial:
            for name, machine in described.items():
                plant.change(connection, name, machine, key)
            for name, settings in table.changed.items():
                service.change(connection, name, parse_settings(settings), key)
            for names in batched(table.new, _ROWS_AT_ONCE, strict=False):
                create(connection, {name: parse_settings(table.new[name]) for name in names})
    return Imported(
        created=len(table.new),
        updated=len(table.changed),
        unchanged=len(table.listed) - len(table.new) - len(table.changed),
        machines=len(described),
        erased=table.erased,
        relearning=table.relearning[:_LISTED],
        ignored_columns=ignored[:64],
    )


class _Table:
    """What a table would change. Settings are kept as short JSON, since there may be very many."""

    def __init__(
        self, connection: sa.Connection, service: Points, columns: set[str], problems: Problems
    ) -> None:
        self._connection, self._service = connection, service
        self._columns, self._problems = columns, problems
        self._machines: dict[str, Row] = {}
        self._with_points: set[str | None] = set()
        self.listed: set[str] = set()
        self.new: dict[str, str] = {}
        self.changed: dict[str, str] = {}
        self.erased: list[str] = []
        self.relearning: list[str] = []

    def read(self, rows: tuple[Row, ...]) -> None:
        stored = points.settings_by_id(self._connection, [row.cells.get("id") for row in rows])
        for line, cells in rows:
            with self._problems.at(line):
                if "machine" in cells and cells.keys().isdisjoint({"id", "sample_rate_hz"}):
                    self._describe(_Named.parse({"id": cells["machine"]}).id, line, cells)
                else:
                    self._read_point(line, cells, stored.get(cells.get("id", "")))

    def _read_point(self, line: int, cells: Cells, stored: str | None) -> None:
        identifier = _Named.parse({"id": cells.get("id")}).id
        if identifier in self.listed:
            raise InvalidInputError(f"the id {quote(identifier)} occurs twice")
        self.listed.add(identifier)
        old = parse_settings(stored) if stored else None
        settings = PointSettings.parse(
            self._overlaid(old, Row(line, cells), self._columns, OF_A_POINT, identifier)
        )
        self._describe(settings.machine, line, cells)
        self._with_points.add(settings.machine)
        if old and old.gain_db != settings.gain_db:
            self.relearning.append(identifier)
        if settings != old:
            text = self._service.check(settings).model_dump_json(exclude_defaults=True)
            (self.changed if old else self.new)[identifier] = text

    def _overlaid(
        self, old: Schema | None, row: Row, columns: set[str], names: dict[str, str], whose: str
    ) -> Cells:
        """Stored settings under a row's. A column that the table lacks leaves its setting."""
        fields = old.model_dump(mode="json", exclude_defaults=True) if old else {}
        for column, name in names.items():
            if column in row.cells:
                fields[name] = (
                    row.cells[column].lower() if name == "mounting" else row.cells[column]
                )
            elif column in columns and name in fields:
                was = quote(fields.pop(name))
                if len(self.erased) < _LISTED:
                    self.erased.append(f"line {row.line}: {column} of {whose}, which was {was}")
        return fields

    def _describe(self, machine: str | None, line: int, cells: Cells) -> None:
        """A machine may be described in any of its rows, and in several if they agree."""
        own = {column: cells[column] for column in OF_A_MACHINE if column in cells}
        if machine is None:
            if own:
                raise InvalidInputError(
                    f"{next(iter(own))} is a machine's, and this row names none"
                )
            return
        first, known = self._machines.setdefault(machine, Row(line, {}))
        for column, value in own.items():
            if known.setdefault(column, value) != value:
                raise InvalidInputError(
                    f"machine {quote(machine)} has another {column} in a row from line {first} on"
                )

    def changed_machines(self) -> Iterator[tuple[str, MachineSettings]]:
        """An empty cell clears a machine's setting only if all its present points are listed."""
        known = {row.id: row.settings for row in machines.every(self._connection)}
        for name, row in self._machines.items():
            members = points.of_machine(self._connection, name) if name in known else []
            is_whole = self.listed.issuperset(members) and (
                members or name not in self._with_points
            )
            old, machine = parse_machine(known.get(name)), None
            with self._problems.at(row.line):
                columns = self._columns if is_whole else set(row.cells)
                machine = MachineSettings.parse(
                    self._overlaid(old, row, columns, OF_A_MACHINE, name)
                )
            if machine and machine != old:
                yield name, machine
