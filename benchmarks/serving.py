"""The service beside a plain FastAPI one, its start, its use of cores, and its calm under training."""

import json
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from brinell.recordings.payloads import RAW

from benchmarks.figures import cores, duration, publish
from benchmarks.load import cores_kept_awake, hammer, megabytes, pinned
from benchmarks.windows import at_rate
from modelling.corpus import DATA, ROOT, recordings
from tests.harness import Service, until

LONG = 58


def signals(manifest, rate, rpm, windows):
    found = [each.capture for each in recordings(manifest) if each.capture.rpm == rpm]
    return [at_rate(capture, rate)[0, : 2048 * windows] for capture in found]


def as_json(found, rate, rpm):
    """With the six decimals that a gateway would send."""
    return [
        json.dumps(
            {"samples": s.astype(float).round(6).tolist(), "sample_rate_hz": rate, "rpm": rpm}
        ).encode()
        for s in found
    ]


def throughput_rows(folder):
    server, client = cores()[:2]
    cwru, mfs = ("cwru/ten_class.csv", 12000, 1772), ("mfs/bearing_faults.csv", 12800, 1800)
    cases = [
        ("One CWRU window", cwru, 1),
        ("One MFS window", mfs, 1),
        ("10 s of CWRU", cwru, LONG),
        ("2 s of MFS", mfs, 12),
    ]
    peer = Service(
        f"{folder}/peer", [sys.executable, "-m", "benchmarks.peer_service"], pinned(server)
    )
    peer.env["PYTHONPATH"] = str(ROOT)
    rows = []
    with peer, Service(f"{folder}/one", prefix=pinned(server)) as ours:
        for name, (manifest, rate, rpm), windows in cases:
            found = signals(manifest, rate, rpm, windows)
            bodies, options = (
                as_json(found, rate, rpm),
                {"core": client, "connections": 4 if windows == 1 else 2},
            )
            raw_url = f"{ours.url}/v1/diagnose?sample_rate_hz={rate}&rpm={rpm}"
            turns = [
                [
                    hammer(
                        f"{peer.url}/v1/diagnose",
                        bodies,
                        seconds=15 if windows == LONG else 4,
                        **options,
                    ),
                    hammer(f"{ours.url}/v1/diagnose", bodies, seconds=3, **options),
                    hammer(raw_url, [s.tobytes() for s in found], kind=RAW, seconds=2, **options),
                ]
                for _ in range(3)
            ]
            slow, fast, raw = (
                windows * max(turn["rate"] for turn in each) for each in zip(*turns, strict=True)
            )
            rows.append([name, f"{slow:.0f}", f"{fast:.0f}", f"{fast / slow:.0f}", f"{raw:.0f}"])
    return rows


def lone_client_rows(folder):
    """A virtual machine's idle cores sleep, and take long to wake."""
    window = as_json(signals("cwru/ten_class.csv", 12000, 1772, 1), 12000, 1772)
    with Service(f"{folder}/lone", start_worker=False) as own:

        def rate():
            return hammer(f"{own.url}/v1/diagnose", window, connections=1, seconds=2)["rate"]

        def rate_awake():
            with cores_kept_awake():
                return rate()

        idle, awake = map(max, zip(*((rate(), rate_awake()) for _ in range(5)), strict=True))
    share = f"{idle:.0f}, or {idle / awake:.0%} of the rate with the cores kept awake"
    return [["Windows a second for a lone client, on an idle machine", share]]


def scaling_rows(folder):
    """The client shares the cores."""
    route = "/v1/diagnose?sample_rate_hz=12000&rpm=1772"
    first, second, both = (
        Service(f"{folder}/{number}", prefix=pinned(*chosen), start_worker=False)
        for number, chosen in enumerate([cores()[:1], cores()[1:2], cores()[:2]])
    )
    rows = []
    with first, second, both, ThreadPoolExecutor(2) as clients:
        for name, windows in (("10 s", LONG), ("1 s", 6)):
            bodies = [s.tobytes() for s in signals("cwru/ten_class.csv", 12000, 1772, windows)]

            def rate(own, bodies=bodies):
                return hammer(own.url + route, bodies, kind=RAW, seconds=3)["rate"]

            turns = np.array(
                [
                    [rate(first), rate(both), sum(clients.map(rate, [first, second]))]
                    for _ in range(5)
                ]
            )
            gains = np.sort(turns[:, 1:] / turns[:, :1], axis=0).T
            rows.append(
                [name, *(f"{each[2]:.2f} ({each[0]:.2f} to {each[-1]:.2f})" for each in gains)]
            )
    return rows


def operation_rows(folder):
    window = as_json(signals("cwru/ten_class.csv", 12000, 1772, 1), 12000, 1772)
    cold, started = Service(f"{folder}/cold"), time.perf_counter()
    cold.env["NUMBA_CACHE_DIR"] = f"{folder}/cache"
    with cold:
        cold.call("GET", "/health/ready")
        compiled = time.perf_counter() - started
    own, started = Service(f"{folder}/start"), time.perf_counter()
    with own:
        own.call("GET", "/health/ready")
        ready = time.perf_counter() - started
        until(lambda: "waiting for trainings" in own.log.read_text())
        memory = megabytes(own)
        own.run("upload", DATA / "cwru/drive_end.csv", "--dataset", "d", "--url", own.url)
        idle = hammer(f"{own.url}/v1/diagnose", window, connections=1)["p99"]
        trainings = [own.request_training(model="m", dataset="d", seed=seed) for seed in range(8)]
        until(lambda: own.call("GET", f"/v1/trainings/{trainings[0]}")["progress"] > 0, 120)
        busy = hammer(f"{own.url}/v1/diagnose", window, connections=1, seconds=8)["p99"]
        assert any(each["status"] == "running" for each in own.call("GET", "/v1/trainings"))
    return [
        ["From the command to ready, with cached kernels", duration(ready)],
        ["The same at the first start, which compiles them", duration(compiled)],
        ["Memory when ready, with the idle worker", f"{memory:.0f} MB"],
        ["99th percentile of one window's latency, idle", duration(idle)],
        [
            "The same while trainings fill both cores",
            f"{duration(busy)}, or {busy / idle:.1f} times",
        ],
    ]


def main():
    with tempfile.TemporaryDirectory() as folder:
        headings = [
            "Windows a second",
            "Peer, JSON",
            "Brinell, JSON",
            "Times faster",
            "Brinell, raw float32",
        ]
        publish("speed", "throughput", headings, throughput_rows(folder))
        publish(
            "speed",
            "operation",
            ["", "Measured"],
            operation_rows(folder) + lone_client_rows(folder),
        )
        headings = ["Two cores over one", "One service", "Two replicas"]
        publish("speed", "scaling", headings, scaling_rows(folder))
