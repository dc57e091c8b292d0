"""A quarter of an hour of mixed work, watching for anything that grows."""

import io
import tempfile
import time

import brinell
import numpy as np

from benchmarks.figures import publish
from benchmarks.load import processes
from benchmarks.resilience.traffic import Traffic
from tests.harness import Broker, Service, free_port

MINUTES = 15


def visit(service, signal, table):
    """What people and dashboards do meanwhile, mistakes included."""
    fields = {"sample_rate_hz": 12800, "rpm": 1800, "model": "simulated", "bearing": "6205"}
    service.call(
        "POST", "/v1/diagnose", json=fields | {"samples": signal.tolist(), "details": True}
    )
    service.call("POST", "/v1/diagnose", data=fields, files={"file": table})
    assert service.http.post("/v1/diagnose", content=b"{").status_code == 422
    for path in ("/v1/points", "/v1/points/p0/trend?limit=200", "/v1/models/cwru", "/metrics"):
        service.http.get(path).raise_for_status()
    service.call("PUT", "/v1/points/brief", json={"sample_rate_hz": 12800, "rpm": 900})
    service.call("DELETE", "/v1/points/brief")


def main():
    signal, table, samples = brinell.simulate("ball"), io.BytesIO(), []
    np.savetxt(table, signal)
    ports = {"opcua_port": free_port(), "modbus_port": free_port()}
    with (
        tempfile.TemporaryDirectory() as folder,
        Broker() as broker,
        Service(folder, mqtt_url=broker.url, **ports) as own,
    ):
        with Traffic(own) as traffic:
            deadline = time.monotonic() + 60 * MINUTES
            while time.monotonic() < deadline:
                visit(own, signal, table.getvalue())
                samples.append(
                    [
                        (p.memory_info().rss / 1e6, p.num_threads(), p.num_fds())
                        for p in processes(own)
                    ]
                )
                time.sleep(0.5)
        acknowledged, lost, errors = traffic.audit()
    fifths = [
        np.median(part, axis=0) for part in np.array_split([s for s in samples if len(s) == 2], 5)
    ]
    rows = [
        [f"{who}: {what}", *(f"{fifth[process, column]:.0f}" for fifth in fifths)]
        for process, who in enumerate(("Server", "Worker"))
        for column, what in enumerate(("memory, MB", "threads", "open files"))
    ]
    publish(
        "resilience",
        "soak",
        ["Median over minutes", *(f"{3 * n} to {3 * n + 3}" for n in range(5))],
        rows,
    )
    publish(
        "resilience",
        "soak-work",
        ["Acknowledged", "Rounds of other calls", "Lost", "Answers of 500"],
        [[acknowledged, len(samples), lost, errors]],
    )
