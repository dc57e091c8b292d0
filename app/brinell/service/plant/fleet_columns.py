"""The columns of a fleet table."""

from brinell.monitoring.machines import MachineSettings
from brinell.monitoring.point import PointSettings
from brinell.recordings.manifest import ACQUISITION_NUMBERS, RPM
from brinell.recordings.numbers import Quantity
from brinell.recordings.table import column_name
from brinell.recordings.units import SECONDS

OF_A_POINT = {name: name for name in PointSettings.model_fields}
OF_A_MACHINE = {
    name if name == "area" else f"machine_{name}": name for name in MachineSettings.model_fields
}
"""The columns that describe a row's machine, and the settings that they hold."""
PLACES = ("modbus_unit", "modbus_address")
MACHINE_PLACES = tuple(f"machine_{name}" for name in PLACES)
"""Exported for whoever maps the registers. An import cannot move them."""
COLUMNS = ("id", *OF_A_POINT, *OF_A_MACHINE, *PLACES, *MACHINE_PLACES)

_VELOCITY = Quantity(0.01, 200, {"mm/s": 1})
NUMBERS = ACQUISITION_NUMBERS | {
    "rpm_min": RPM,
    "rpm_max": RPM,
    "speed_ratio": Quantity(1e-4, 100),
    "power_kw": Quantity(0.01, 100_000, {"kw": 1, "w": 1e-3, "mw": 1e3, "hp": 0.7457}),
    "velocity_warning_mm_s": _VELOCITY,
    "velocity_alarm_mm_s": _VELOCITY,
    "stale_after_s": Quantity(30, 1e9, SECONDS),
    "stopped_days": Quantity(0.01, 36500, {"d": 1, "days": 1}),
    "baseline_captures": Quantity(5, 100_000),
    "baseline_hours": Quantity(0, 10_000, {"h": 1, "hours": 1}),
}
NUMBERS |= {column: NUMBERS[name] for column, name in OF_A_MACHINE.items() if name in NUMBERS}

ALIASES = {
    column_name(field.title): name
    for name, field in PointSettings.model_fields.items()
    if field.title
}
"""The console's labels."""
ALIASES |= {
    f"machine_{alias}": f"machine_{name}"
    for alias, name in ALIASES.items()
    if f"machine_{name}" in OF_A_MACHINE
}
ALIASES |= {"name": "id", "point": "id"}
