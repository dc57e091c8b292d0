"""Traffic while PostgreSQL's disk is full, first for its tables and then for its log too."""

import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress

import psycopg

from benchmarks.figures import duration, publish, share
from benchmarks.resilience.traffic import Traffic
from tests.harness import ROOT, Service, SmallDisk, free_port, listens, until

HEADINGS = [
    "No room for",
    "Acknowledged",
    "Lost",
    "Answers of 500",
    "Refusals",
    "Unready meanwhile",
    "Back after",
]
CAUSES = {507: "disk is full", 503: "database cannot be reached"}
FULL_S = 10


def row(folder, log_is_full):
    with ExitStack() as stack:
        home, port = stack.enter_context(tempfile.TemporaryDirectory()), free_port()
        url, refusals = f"postgresql://postgres@127.0.0.1:{port}/postgres", []

        def postgres(action):
            subprocess.run(["bash", ROOT / ".ci/postgres", action, home, str(port)], check=True)

        def end_log_segment():
            """The next write then needs a new file of 16 MiB."""
            with suppress(psycopg.Error), psycopg.connect(url, autocommit=True) as connection:
                connection.execute("SELECT pg_switch_wal()")

        def note(response):
            if response.is_error and response.request.method == "POST":
                refusals.append((response.status_code, response.read().decode()))

        def is_ready():
            return own.http.get("/health/ready").is_success

        def await_captures(count):
            wanted = len(traffic.captures) + count
            until(lambda: len(traffic.captures) >= wanted and is_ready())

        disk = stack.enter_context(SmallDisk(home, 2**28))
        postgres("start")
        stack.callback(lambda: listens(port) and postgres("stop"))
        own = stack.enter_context(Service(folder, database_url=url))
        own.http.event_hooks["response"] = [note]
        with Traffic(own) as traffic:
            end_log_segment()
            await_captures(100)
            disk.fill()
            if log_is_full:
                end_log_segment()
            until(lambda: refusals and not is_ready())
            unready = [time.sleep(0.1) or not is_ready() for _ in range(10 * FULL_S)]
            assert listens(port) != log_is_full
            disk.free()
            if log_is_full:  # PostgreSQL has shut itself down.
                postgres("start")
            started = time.perf_counter()
            await_captures(1)
            back = time.perf_counter() - started
            await_captures(100)
        assert all(status in CAUSES and CAUSES[status] in text for status, text in refusals), {
            *refusals
        }
        statuses = Counter(status for status, _ in refusals)
        return [
            "The write-ahead log" if log_is_full else "The tables",
            *traffic.audit(),
            ", ".join(f"{count} x {status}" for status, count in sorted(statuses.items())),
            share(unready),
            duration(back),
        ]


def rows(folder):
    return [row(f"{folder}/tables", log_is_full=False), row(f"{folder}/log", log_is_full=True)]


def main():
    with tempfile.TemporaryDirectory() as folder:
        publish("resilience", "full-postgres", HEADINGS, rows(folder))
