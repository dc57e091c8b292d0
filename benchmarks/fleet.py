"""What a fleet costs."""

import json
import os
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count

import brinell
import numpy as np
from brinell.settings import Settings
from brinell.store.database import Database

from benchmarks.figures import duration, publish, race
from benchmarks.load import cpu_seconds, megabytes
from tests.harness import Service, postgres_database

POINTS, MANY = 2000, 10_000
CLIENTS = (6, 32)
FIELDS = {
    "sample_rate_hz": 12800,
    "rpm": 1800,
    "bearing": "ER-12K",
    "power_kw": 55,
    "mounting": "flexible",
}
SIGNALS = [brinell.simulate(seconds=1, seed=seed) for seed in range(71)]


def add_points(service, first, last):
    row = ",".join(map(str, FIELDS.values()))
    table = [",".join(["id", *FIELDS]), *(f"p{n},{row}" for n in range(first, last))]
    service.call("POST", "/v1/fleet", content="\n".join(table))


def send(service, number, points=POINTS, **fields):
    service.post_samples(
        f"/v1/points/p{number % points}/captures", SIGNALS[number % len(SIGNALS)], **fields
    )


def age_points(service):
    """Give every point a baseline that is still learning, and so is rewritten at each capture."""
    for step in range(70):
        at = datetime.now(UTC) - timedelta(minutes=70 - step)
        send(service, step * POINTS, measured_at=at.isoformat())
    copy_baseline(service)


def copy_baseline(service):
    url = service.env.get("BRINELL_DATABASE_URL")
    settings = Settings.load(data_dir=service.folder / "data", database_url=url)
    with closing(Database.open(settings)) as database, database.write() as connection:
        connection.exec_driver_sql(
            "UPDATE points SET baselines = (SELECT baselines FROM points WHERE id = 'p0')"
        )


def diagnose(service, number):
    service.post_samples("/v1/diagnose", SIGNALS[number % len(SIGNALS)], **FIELDS)


def a_minute(service, points):
    """The cores that one capture from each point takes, and the seconds until all are stored."""
    started, used = time.monotonic(), cpu_seconds(service)

    def send_in_time(number):
        time.sleep(max(0, started + 60 * number / points - time.monotonic()))
        send(service, number, points)

    with ThreadPoolExecutor(6) as clients:
        list(clients.map(send_in_time, range(points)))
    return (cpu_seconds(service) - used) / 60, time.monotonic() - started


def saturated(service, send, clients, numbers):
    started = time.monotonic()

    def keep_sending(_):
        sent = 0
        while time.monotonic() < started + 3:
            send(service, next(numbers))
            sent += 1
        return sent

    with ThreadPoolExecutor(clients) as pool:
        return sum(pool.map(keep_sending, range(clients))) / (time.monotonic() - started)


def ceilings(service):
    """Stored captures a second, and their share of bare diagnosis: the median of five turns."""
    numbers, cells = count(1), []
    for clients in CLIENTS:
        turns = np.array(
            [
                [saturated(service, each, clients, numbers) for each in (send, diagnose)]
                for _ in range(5)
            ]
        )
        cells.append(f"{np.median(turns[:, 0]):.0f}, or {np.median(turns[:, 0] / turns[:, 1]):.0%}")
    return cells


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
            cores, seconds = a_minute(own, POINTS)
            rows = own.call("GET", "/v1/points")
            view, dump = race(
                lambda: own.http.get("/v1/points"), lambda: json.dumps(rows), rounds=10
            )
            memory, most = megabytes(own), [["SQLite", *ceilings(own)]]
            defaults = Settings.load()
            disk = bytes_a_row(own, "trends") * defaults.trend_rows + bytes_a_row(own, "points")
            disk += bytes_a_row(own, "captures") * (
                defaults.recent_captures + defaults.event_captures + defaults.aged_captures + 1
            )
            add_points(own, POINTS, MANY)
            copy_baseline(own)
            many_cores, many_seconds = a_minute(own, MANY)
            (large_view,) = race(lambda: own.http.get("/v1/points"), rounds=2)
            many_memory = megabytes(own)
        if admin_url := os.environ.get("BRINELL_TEST_POSTGRES"):
            with (
                postgres_database(admin_url) as url,
                Service(f"{folder}/postgres", database_url=url) as own,
            ):
                add_points(own, 0, POINTS)
                age_points(own)
                for number in range(1, POINTS):
                    send(own, number)
                most.append(["PostgreSQL", *ceilings(own)])
    measured = [
        [
            "`GET /v1/points`",
            f"{duration(view)}, or {view / dump:.1f} times `json.dumps` of its rows",
        ],
        ["The same with 10,000 points", duration(large_view)],
    ]
    publish("speed", "fleet", ["2000 points on SQLite", "Measured"], measured)
    headings = ["The most captures a second", *(f"{each} clients" for each in CLIENTS)]
    publish("speed", "ingest", headings, most)
    sizing = [
        [
            f"{points:,}",
            f"{took:.0f} s",
            f"{used:.2f}",
            f"{held:.0f} MB",
            f"{disk * points / 1e9:.0f} GB",
        ]
        for points, took, used, held in (
            (POINTS, seconds, cores, memory),
            (MANY, many_seconds, many_cores, many_memory),
        )
    ]
    headings = ["Points, on SQLite", "A minute's captures take", "Cores", "Memory", "Disk, at most"]
    publish("deployment", "sizing", headings, sizing)
