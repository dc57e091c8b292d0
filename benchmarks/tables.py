"""The time and the memory of a very large fleet table, in and out."""

import tempfile
import time
from pathlib import Path

from benchmarks.figures import duration, publish
from tests.harness import Service

ROWS = 200_000


def peak_megabytes(service):
    status = Path(f"/proc/{service.process.pid}/status").read_text()
    return f"{int(status.partition('VmHWM:')[2].split()[0]) / 1e3:.0f} MB"


def main():
    table = "id,description,sample_rate_hz,rpm,bearing,power_kw\n"
    table += "".join(f"p{n},Pump {n},12800,{1400 + n % 99},6205,55\n" for n in range(ROWS))
    with tempfile.TemporaryDirectory() as folder, Service(folder, start_worker=False) as own:
        rows = [["At the start", "", peak_megabytes(own)]]
        for name, request in {
            "Import": lambda: own.call("POST", "/v1/fleet", content=table, timeout=600),
            "Until every point's tags are in memory": lambda: own.call(
                "GET", "/v1/points/p0", timeout=600
            ),
            "Export": lambda: own.http.get("/v1/fleet").raise_for_status(),
        }.items():
            started = time.monotonic()
            request()
            rows.append([name, duration(time.monotonic() - started), peak_megabytes(own)])
    publish(
        "speed", "tables", [f"{ROWS:,} points, in turn", "Time", "The server's peak so far"], rows
    )
