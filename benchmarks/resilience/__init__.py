"""The service under too much load, bad input, kills, restarts and a full disk. All on loopback."""

import tempfile
from concurrent.futures import ThreadPoolExecutor

from benchmarks.figures import publish
from benchmarks.resilience import (
    full_backup,
    full_postgres,
    full_training,
    kills,
    limits,
    mqtt,
    overload,
)


def main():
    with tempfile.TemporaryDirectory() as folder:

        def measure(name, case):
            publish("resilience", name, case.HEADINGS, case.rows(f"{folder}/{name}"))

        # These only count, and wait much of the time, so they run side by side.
        with ThreadPoolExecutor(1) as beside:
            killed = beside.submit(kills.kill_row, f"{folder}/kills")
            measure("full-training", full_training)
            measure("full-backup", full_backup)
            measure("mqtt", mqtt)
        # These are timed, and run alone.
        rows = [killed.result(), kills.restart_row(f"{folder}/restarts")]
        publish("resilience", "faults", kills.HEADINGS, rows)
        measure("full-postgres", full_postgres)
        measure("past-limits", limits)
        measure("overload", overload)
