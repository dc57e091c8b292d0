"""Input past the limits."""

import io
import json

import brinell
import numpy as np
from brinell.recordings.table import MAX_ROWS

from benchmarks.figures import duration
from benchmarks.resilience.posting import PATH, post
from tests.harness import RAW, Service

HEADINGS = ["Input", "Status", "After"]
MALFORMED = ("JSON nested a million deep", "A million channels")


def rows(folder):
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
        "A table of bearings of 17 MiB": (bytes(17 * 2**20), "/v1/bearings", RAW),
        "A model file of 129 MiB": (bytes(129 * 2**20), "/v1/models/m/versions", RAW),
        f"A fleet of {MAX_ROWS + 1:,} rows": (
            b"id,rpm,sample_rate_hz\n" + b",,\n" * (MAX_ROWS + 1),
            "/v1/fleet",
            RAW,
        ),
    }
    np.savez_compressed(archive := io.BytesIO(), zeros=np.zeros(2**26))
    cases["An archive that expands to 512 MiB"] = (archive.getvalue(), "/v1/channels", RAW)
    with Service(folder, prefix=["prlimit", f"--as={cap}"], start_worker=False) as own:
        for name, case in cases.items():
            status, seconds = post(own, *case)
            assert status == (422 if name in MALFORMED else 413), (name, status)
            yield [name, status, duration(seconds)]
        assert post(own, brinell.simulate().tobytes())[0] == 200
