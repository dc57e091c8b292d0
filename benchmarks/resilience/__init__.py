"""The service under too much load, repeated kills and a database restart. All on loopback."""

import tempfile

from benchmarks.figures import publish
from benchmarks.resilience.kills import kill_row, restart_row
from benchmarks.resilience.limits import rows as limit_rows
from benchmarks.resilience.overload import rows as overload_rows


def main():
    with tempfile.TemporaryDirectory() as folder:
        publish(
            "resilience",
            "past-limits",
            ["Input", "Status", "After"],
            limit_rows(f"{folder}/limits"),
        )
        headings = [
            "Offered for a minute",
            "Answers",
            "A 503 takes (median)",
            "Slowest health check",
            "Peak memory in each half",
        ]
        publish("resilience", "overload", headings, overload_rows(f"{folder}/overload"))
        rows = [kill_row(f"{folder}/kills"), restart_row(f"{folder}/restarts")]
        publish(
            "resilience",
            "faults",
            ["Fault", "Acknowledged", "Lost", "Answers of 500", "Back after"],
            rows,
        )
