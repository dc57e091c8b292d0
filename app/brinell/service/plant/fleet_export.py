"""A fleet's settings as CSV, piece by piece."""

import json
from collections.abc import Iterator
from typing import Any

from brinell.mechanics.bearings import bearing_text
from brinell.monitoring.rollups import machine_modbus_place
from brinell.monitoring.tags import modbus_place
from brinell.recordings.table import write_rows
from brinell.service.plant.fleet_columns import (
    COLUMNS,
    MACHINE_PLACES,
    NUMBERS,
    OF_A_MACHINE,
    PLACES,
)
from brinell.service.plant.point_record import parse_settings
from brinell.store import machines, points
from brinell.store.database import Database

_ROWS_AT_ONCE = 2000


def export_table(database: Database) -> Iterator[bytes]:
    """A machine with no points has a row with no id. No connection waits for a slow reader."""
    with database.read() as connection:
        known = {machine.id: machine for machine in machines.every(connection)}

    def cells(row: dict[str, Any]) -> list[Any]:
        if machine := known.get(row["machine"]):
            settings = json.loads(machine.settings)
            row |= {column: settings.get(name) for column, name in OF_A_MACHINE.items()}
            row |= zip(MACHINE_PLACES, machine_modbus_place(machine.slot), strict=True)
        row["bearing"] = row.get("bearing") and bearing_text(row["bearing"])
        for name in NUMBERS:  # 1.797 could be taken for 1797, and 1.7970 cannot
            if row.get(name) is not None and len(str(row[name]).partition(".")[2]) == 3:
                row[name] = f"{row[name]}0"
        return [row.get(column) for column in COLUMNS]

    def pieces() -> Iterator[bytes]:
        yield write_rows([COLUMNS]).encode("utf-8-sig")
        unlisted, after = set(known), 0
        while True:
            with database.read() as connection:
                if not (stored := points.settings_after(connection, after, _ROWS_AT_ONCE)):
                    break
            rows = [
                {"id": row.id}
                | parse_settings(row.settings).model_dump(mode="json")
                | dict(zip(PLACES, modbus_place(row.slot), strict=True))
                for row in stored
            ]
            unlisted, after = unlisted - {row["machine"] for row in rows}, stored[-1].slot
            yield write_rows(map(cells, rows)).encode()
        yield write_rows(cells({"machine": name}) for name in sorted(unlisted)).encode()

    return pieces()
