"""Load from wrk, and what a service's processes use."""

import contextlib
import json
import os
import subprocess
import tempfile
from pathlib import Path

import psutil

_SCRIPT = """
local bodies, sent = {}, 0
function init(files)
  for _, name in ipairs(files) do
    local body = io.open(name, "rb"):read("*a")
    table.insert(bodies, wrk.format("POST", nil, {["Content-Type"] = "%s"}, body))
  end
end
function request() sent = sent + 1; return bodies[sent %% #bodies + 1] end
function done(summary, latency)
  io.write(string.format('{"rate": %%f, "failed": %%d, "p99": %%f}',
    summary.requests / summary.duration * 1e6, summary.errors.status + summary.errors.read + summary.errors.write,
    latency:percentile(99) / 1e6))
end
"""


def hammer(url, bodies, *, kind="application/json", connections=4, seconds=5, core=None):
    """Post the bodies in turn; return the rate a second, the failures, and the 99th percentile."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / str(number) for number in range(len(bodies))]
        for file, body in zip(files, bodies, strict=True):
            file.write_bytes(body)
        (script := Path(folder) / "post.lua").write_text(_SCRIPT % kind)
        command = [
            "wrk",
            "-t1",
            f"-c{connections}",
            f"-d{seconds}s",
            "--timeout",
            "30s",
            "-s",
            script,
            url,
            "--",
            *files,
        ]
        printed = subprocess.check_output([*pinned(core), *command], text=True)
    result = json.loads(printed[printed.rindex("{") :])
    assert not result["failed"], printed
    return result


def pinned(*cores):
    return [] if None in cores else ["taskset", "-c", ",".join(map(str, cores))]


@contextlib.contextmanager
def cores_kept_awake():
    """With a loop on each that gives way to any other work."""
    spin = ["chrt", "--idle", "0", "sh", "-c", "while :; do :; done"]
    loops = [subprocess.Popen([*pinned(core), *spin]) for core in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def processes(service):
    return [psutil.Process(service.process.pid), *service.children()]


def megabytes(service):
    """Resident, of the server and its worker together."""
    return sum(process.memory_info().rss for process in processes(service)) / 1e6


def cpu_seconds(service):
    return sum(sum(process.cpu_times()[:2]) for process in processes(service))
