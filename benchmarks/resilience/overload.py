"""More requests than the service can take."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import brinell
import numpy as np

from benchmarks.figures import duration
from benchmarks.load import megabytes
from benchmarks.resilience.posting import post
from tests.harness import Service

HEADINGS = [
    "Offered for a minute",
    "Answers",
    "A 503 takes (median)",
    "Slowest health check",
    "Peak memory in each half",
]
SECONDS = 60


def capacity_for(service, body):
    """Answers a second to two clients. Each sees its last request out, which may take long."""

    def client(_):
        answers = 0
        while (elapsed := time.monotonic() - started) < 4:
            assert post(service, body)[0] == 200
            answers += 1
        return answers / elapsed

    started = time.monotonic()
    with ThreadPoolExecutor(2) as clients:
        return sum(clients.map(client, range(2)))


def overload(service, name, request, rate, statuses):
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
    assert set(times) == statuses, (name, set(times))
    answers = ", ".join(
        f"{len(each)} x {status}" for status, each in sorted(times.items(), key=str)
    )
    refusal = duration(np.median(times[503])) if times[503] else "-"
    halves = " then ".join(f"{max(half):.0f}" for half in np.array_split(memory, 2))
    return [name, answers, refusal, duration(max(health)), f"{halves} MB"]


def rows(folder):
    usual, largest = (
        brinell.simulate(seconds=20).tobytes(),
        np.resize(brinell.simulate(seconds=20), 2**24).tobytes(),
    )
    with Service(folder, start_worker=False, log_level="warning") as own:
        for name, body in (
            ("20 s captures", usual),
            ("The largest captures, 64 MiB each", largest),
        ):
            capacity = capacity_for(own, body)
            yield overload(
                own,
                f"{name}, {4 * capacity:.{0 if capacity > 2 else 1}f} a second",
                lambda body=body: post(own, body),
                4 * capacity,
                {200, 503},
            )
        yield overload(
            own,
            "Bodies that arrive at 1 KiB a second, 10 new ones a second",
            lambda: post(own, usual[: 2**16], drip=2**10),
            10,
            {408},
        )
