"""What a fleet costs, and what that implies for larger ones."""

import json
import math
import os
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count

import brinell
from brinell.settings import Settings

from benchmarks.figures import duration, publish, race
from benchmarks.load import cpu_seconds, megabytes
from tests.harness import Service, postgres_database

POINTS = 2000
SIGNALS = [brinell.simulate(seconds=1, seed=seed) for seed in range(71)]


def add_points(service, first, last):
    table = "id,sample_rate_hz,rpm,bearing,power_kw,mounting\n"
    service.call(
        "POST",
        "/v1/fleet",
        content=table
        + "".join(f"p{n},12800,1800,ER-12K,55,flexible\n" for n in range(first, last)),
    )


def send(service, number, **fields):
    service.post_samples(
        f"/v1/points/p{number % POINTS}/captures", SIGNALS[number % len(SIGNALS)], **fields
    )


def age_points(service):
    """Give every point a baseline that is still learning, and so is rewritten at each capture."""
    for step in range(70):
        send(
            service,
            step * POINTS,
            measured_at=(datetime.now(UTC) - timedelta(minutes=70 - step)).isoformat(),
        )
    with sqlite3.connect(service.folder / "data/brinell.sqlite") as database:
        database.execute(
            "UPDATE points SET baselines = (SELECT baselines FROM points WHERE id = 'p0')"
        )


def saturated(service, seconds=8):
    numbers, deadline = count(1), time.monotonic() + seconds

    def keep_sending(_):
        while time.monotonic() < deadline:
            send(service, next(numbers))

    with ThreadPoolExecutor(6) as clients:
        list(clients.map(keep_sending, range(6)))
    return next(numbers) / seconds


def bytes_a_row(service, table):
    with sqlite3.connect(service.folder / "data/brinell.sqlite") as database:
        query = "SELECT sum(pgsize) FROM dbstat WHERE name IN (SELECT name FROM sqlite_master WHERE tbl_name = ?)"
        return (
            database.execute(query, [table]).fetchone()[0]
            / database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
        )


def main():
    with tempfile.TemporaryDirectory() as folder:
        with Service(f"{folder}/sqlite") as own:
            add_points(own, 0, POINTS)
            age_points(own)
            started, used = time.monotonic(), cpu_seconds(own)
            for number in range(POINTS):
                time.sleep(max(0, started + 60 * number / POINTS - time.monotonic()))
                send(own, number)
            cores = (cpu_seconds(own) - used) / (time.monotonic() - started)
            rows = own.call("GET", "/v1/points")
            view, dump = race(
                lambda: own.http.get("/v1/points"), lambda: json.dumps(rows), rounds=10
            )
            memory, most = megabytes(own), {"SQLite": saturated(own)}
            defaults = Settings.load()
            disk = bytes_a_row(own, "trends") * defaults.trend_rows + bytes_a_row(own, "points")
            disk += bytes_a_row(own, "captures") * (
                defaults.recent_captures + defaults.event_captures + defaults.aged_captures + 1
            )
            before = megabytes(own)
            add_points(own, POINTS, 10 * POINTS)
            (large_view,) = race(lambda: own.http.get("/v1/points"), rounds=2)
            per_point = (megabytes(own) - before) / (9 * POINTS)
        if admin_url := os.environ.get("BRINELL_TEST_POSTGRES"):
            with (
                postgres_database(admin_url) as url,
                Service(f"{folder}/postgres", database_url=url) as own,
            ):
                add_points(own, 0, POINTS)
                most["PostgreSQL"] = saturated(own)
    measured = [
        ["Processor, server and worker together", f"{cores:.2f} of a core"],
        ["Memory", f"{memory:.0f} MB"],
        [
            "`GET /v1/points`",
            f"{duration(view)}, or {view / dump:.1f} times `json.dumps` of its rows",
        ],
        ["The same with 20,000 points", duration(large_view)],
        *(
            [
                f"The most captures a second on {name}, with clients and database on the same cores",
                f"{rate:.0f}",
            ]
            for name, rate in most.items()
        ),
    ]
    publish("speed", "fleet", ["2000 points on SQLite", "Measured"], measured)
    sizing = [
        [
            f"{points:,}" + ("" if points == POINTS else " (extrapolated)"),
            f"{points / 60:.0f}",
            f"{cores * points / POINTS:.2f}",
            f"{memory + per_point * (points - POINTS):.0f} MB",
            f"{disk * points / 1e9:.0f} GB",
            "SQLite"
            if points / 60 < most["SQLite"] / 2
            else f"PostgreSQL, and {max(2, math.ceil(cores * points / POINTS))} replicas",
        ]
        for points in (200, POINTS, 10_000, 100_000)
    ]
    publish(
        "deployment",
        "sizing",
        ["Points", "Captures a second", "Cores", "Memory of each replica", "Disk, at most", "Use"],
        sizing,
    )
