"""The service under too much load, repeated kills and a database restart. All on loopback."""

import http.client
import io
import json
import random
import socket
import subprocess
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from itertools import count

import brinell
import httpx
import numpy as np

from benchmarks.figures import duration, publish
from benchmarks.load import hammer, megabytes
from modelling.corpus import ROOT
from tests.harness import RAW, Service, free_port, until

PATH = "/v1/diagnose?sample_rate_hz=12800&rpm=1800&model=simulated&bearing=ER-12K"
SECONDS = 60


def post(service, body, path=PATH, kind=RAW, drip=None):
    """Announce the body first, as curl does, so that a refusal is seen when it is made."""
    started = time.perf_counter()
    with socket.create_connection(("127.0.0.1", service.port), timeout=120) as connection:
        head = (
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {kind['Content-Type']}\r\n"
        )
        connection.sendall(
            f"{head}Content-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n".encode()
        )
        if connection.recv(12, socket.MSG_PEEK).endswith(b"100"):
            with suppress(OSError):
                for start in range(0, len(body), drip or len(body)):
                    connection.sendall(memoryview(body)[start : start + (drip or len(body))])
                    time.sleep(1 if drip else 0)
        response = http.client.HTTPResponse(connection)
        try:
            response.begin()
        except OSError:
            return "closed", time.perf_counter() - started
        return response.status, time.perf_counter() - started


def overload(service, name, request, rate):
    """Offer requests at a fixed rate, whatever becomes of them, and watch the health check."""
    health, memory, started = [], [], time.monotonic()
    with ThreadPoolExecutor(600) as clients:
        offers = []
        while (elapsed := time.monotonic() - started) < SECONDS:
            offers += [clients.submit(request) for _ in range(int(elapsed * rate) - len(offers))]
            if len(health) < 4 * elapsed:
                health.append(
                    service.http.get("/health/ready").raise_for_status().elapsed.total_seconds()
                )
                memory.append(megabytes(service))
            time.sleep(0.005)
    times = defaultdict(list)
    for status, seconds in (offer.result() for offer in offers):
        times[status].append(seconds)
    answers = ", ".join(
        f"{len(each)} x {status}" for status, each in sorted(times.items(), key=str)
    )
    refusal = duration(np.median(times[503])) if times[503] else "-"
    halves = " then ".join(f"{max(half):.0f}" for half in np.array_split(memory, 2))
    return [name, answers, refusal, duration(max(health)), f"{halves} MB"]


def overload_rows(folder):
    usual, largest = (
        brinell.simulate(seconds=20).tobytes(),
        np.resize(brinell.simulate(seconds=20), 2**24).tobytes(),
    )
    with Service(folder, start_worker=False, log_level="warning") as own:
        for name, body in (
            ("20 s captures", usual),
            ("The largest captures, 64 MiB each", largest),
        ):
            capacity = hammer(
                own.url + PATH, [body], kind=RAW["Content-Type"], connections=2, seconds=6
            )["rate"]
            time.sleep(3)
            yield overload(
                own,
                f"{name}, {4 * capacity:.0f} a second",
                lambda body=body: post(own, body),
                4 * capacity,
            )
        yield overload(
            own,
            "Bodies that arrive at 1 KiB a second, 10 new ones a second",
            lambda: post(own, usual[: 2**16], drip=2**10),
            10,
        )


def limit_rows(folder):
    """Under a cap on the address space, so that an attempt to hold any of these would fail."""
    cap = 3 * 2**30
    text = {"Content-Type": "application/json"}
    fields = b'{"sample_rate_hz": 12800, "rpm": 1800, "samples": '
    cases = {
        "A raw body of 257 MiB": (bytes(257 * 2**20), PATH, RAW),
        "A raw body of one sample too many": (np.ones(2**24 + 1, "f4").tobytes(), PATH, RAW),
        "JSON of 65 MiB": (bytes(65 * 2**20), PATH, text),
        "JSON of 30 million zeros": (fields + b"[" + b"0," * 30_000_000 + b"0]}", PATH, text),
        "JSON nested a million deep": (fields + b"[" * 10**6 + b"]" * 10**6 + b"}", PATH, text),
        "A million channels": (fields + b"[" + b"[1]," * 10**6 + b"[1]]}", PATH, text),
        "A batch of 1001": (
            json.dumps({"captures": [{}] * 1001}).encode(),
            "/v1/diagnose/batch",
            text,
        ),
        "A model file of 129 MiB": (bytes(129 * 2**20), "/v1/models/m/versions", RAW),
        "A fleet of 200,001 rows": (
            b"id,rpm,sample_rate_hz\n" + b",,\n" * 200_001,
            "/v1/fleet",
            RAW,
        ),
    }
    np.savez_compressed(archive := io.BytesIO(), zeros=np.zeros(2**26))
    cases["An archive that expands to 512 MiB"] = (archive.getvalue(), "/v1/channels", RAW)
    with Service(folder, prefix=["prlimit", f"--as={cap}"], start_worker=False) as own:
        for name, case in cases.items():
            status, seconds = post(own, *case)
            yield [name, status, duration(seconds)]
        assert post(own, brinell.simulate().tobytes())[0] == 200


class Traffic:
    """Captures, uploads and trainings from several clients, with a record of what was acknowledged."""

    def __init__(self, service):
        self.service, self.numbers, self.stopping = service, count(), threading.Event()
        self.captures, self.recordings, self.trainings, self.statuses = set(), set(), [], Counter()
        self.signals = [brinell.simulate(seconds=1, seed=seed) for seed in range(7)]
        service.upload_simulated("fixed", speeds=(1200, 1800), seconds=6)
        for point in range(8):
            service.call(
                "PUT",
                f"/v1/points/p{point}",
                json={"sample_rate_hz": 12800, "rpm": 1800, "bearing": "ER-12K"},
            )

    def step(self):
        number, post = next(self.numbers), self.service.http.post
        signal = self.signals[number % len(self.signals)]
        if number % 150 == 0:
            response = post("/v1/trainings", json={"model": "m", "dataset": "fixed"})
            if response.is_success:
                self.trainings.append(response.json()["id"])
        elif number % 10 == 0:
            fields = {"sample_rate_hz": 12800, "rpm": 1000 + number, "label": "normal"}
            response = post(
                "/v1/datasets/growing/recordings",
                content=signal.tobytes(),
                params=fields,
                headers=RAW,
            )
            if response.is_success:
                self.recordings.add(response.json()["id"])
        else:
            at, point = (
                datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=number),
                f"p{number % 8}",
            )
            response = post(
                f"/v1/points/{point}/captures",
                content=signal.tobytes(),
                params={"measured_at": at.isoformat()},
                headers=RAW,
            )
            if response.is_success:
                self.captures.add((point, at))
        self.statuses[response.status_code] += 1

    def run(self):
        while not self.stopping.wait(0.03):
            try:
                self.step()
            except httpx.TransportError:
                time.sleep(0.2)

    def __enter__(self):
        self.clients = [threading.Thread(target=self.run) for _ in range(3)]
        for client in self.clients:
            client.start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        for client in self.clients:
            client.join()

    def audit(self):
        service = self.service
        trends = {
            f"p{n}": service.call("GET", f"/v1/points/p{n}/trend?limit=50000")["measured_at"]
            for n in range(8)
        }
        stored = {
            (point, datetime.fromisoformat(at)) for point, times in trends.items() for at in times
        }
        assert all(
            service.call("GET", f"/v1/points/{p}")["captures"] == len(times)
            for p, times in trends.items()
        )
        lost = len(self.captures - stored) + len(
            self.recordings
            - {r["id"] for r in service.call("GET", "/v1/datasets/growing/recordings")}
        )
        versions = [
            service.finished(training, timeout=900)["version"] for training in self.trainings
        ]
        return [
            f"{len(self.captures)} captures, {len(self.recordings)} recordings, {len(self.trainings)} trainings",
            lost + versions.count(None),
            self.statuses[500],
        ]


def kill_row(folder):
    chance = random.Random(0)
    with Service(folder) as own:
        with Traffic(own) as traffic:
            for _ in range(50):
                time.sleep(chance.uniform(0.1, 4))
                if chance.random() < 0.3 and own.children():
                    own.children()[0].kill()
                else:
                    own.kill()
                    own.start()
        return ["50 rounds of `kill -9` on the server or its worker, SQLite", *traffic.audit(), ""]


def restart_row(folder):
    with ExitStack() as stack:
        home, port = stack.enter_context(tempfile.TemporaryDirectory()), free_port()

        def postgres(action):
            subprocess.run(["bash", ROOT / ".ci/postgres", action, home, str(port)], check=True)

        postgres("start")
        stack.callback(postgres, "stop")
        own, recoveries = (
            stack.enter_context(
                Service(folder, database_url=f"postgresql://postgres@127.0.0.1:{port}/postgres")
            ),
            [],
        )
        with Traffic(own) as traffic:
            for _ in range(3):
                time.sleep(6)
                postgres("stop")
                time.sleep(3)
                postgres("start")
                started, seen = time.perf_counter(), len(traffic.captures)
                until(
                    lambda seen=seen: (
                        len(traffic.captures) > seen and own.http.get("/health/ready").is_success
                    )
                )
                recoveries.append(time.perf_counter() - started)
        return ["3 restarts of PostgreSQL", *traffic.audit(), duration(max(recoveries))]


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
