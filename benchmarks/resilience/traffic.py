"""Mixed work for a service, and the search for what it acknowledged."""

import threading
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import count

import brinell
import httpx

from tests.harness import RAW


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
