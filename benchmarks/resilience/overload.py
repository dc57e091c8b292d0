"""More requests than the service can take."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import brinell
import numpy as np

from benchmarks.figures import duration
from benchmarks.load import hammer, megabytes
from benchmarks.resilience.posting import PATH, post
from tests.harness import RAW, Service

SECONDS = 60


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
