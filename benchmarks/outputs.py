"""How soon, how small and how steady the outputs are for a large plant."""

import asyncio
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

from asyncua import Client, ua
from brinell.monitoring.tags import TAGS
from pymodbus.client import ModbusTcpClient

from benchmarks.figures import duration, publish
from benchmarks.fleet import POINTS, send
from benchmarks.load import megabytes
from tests.connectors.clients import Webhook, subscribed
from tests.harness import Broker, Service, free_port, listens, until


def table(rpm):
    rows = (f"p{n},12800,ER-12K,m{n // 4},a{n // 100},{rpm}\n" for n in range(POINTS))
    return "id,sample_rate_hz,bearing,machine,area,machine_rpm\n" + "".join(rows)


async def opcua_tags(port, names, then=None):
    """Read these tags of every point; or subscribe to them, for as long as ``then`` runs."""
    async with Client(f"opc.tcp://127.0.0.1:{port}", timeout=60) as client:
        nodes = [
            client.get_node(ua.NodeId(f"p{n}.{name}", 2)) for n in range(POINTS) for name in names
        ]
        batches = [nodes[first : first + 2000] for first in range(0, len(nodes), 2000)]
        if then:
            subscription = await client.create_subscription(500, Deaf())
            for batch in batches:
                await subscription.subscribe_data_change_many(batch)
            return await asyncio.to_thread(then)
        for batch in batches:
            statuses = {each.StatusCode.name for each in await client.read_attributes(batch)}
            assert statuses <= {"Good", "BadNoData"}, statuses
        return None


class Deaf:
    def datachange_notification(self, *_):
        pass


def slowest_read(port, seconds):
    slowest, deadline = 0, time.monotonic() + seconds
    with ModbusTcpClient("127.0.0.1", port=port) as client:
        while (started := time.monotonic()) < deadline:
            assert not client.read_input_registers(32, count=125).isError()
            slowest = max(slowest, time.monotonic() - started)
            time.sleep(0.005)
    return slowest


def main():
    ports = {"opcua_port": free_port(), "modbus_port": free_port()}
    with tempfile.TemporaryDirectory() as folder, Broker() as broker, Webhook() as hook:
        settings = {"mqtt_url": broker.url, "mqtt_ingest": True, "notify_urls": hook.url, **ports}
        with Service(folder) as own, ThreadPoolExecutor(4) as clients:
            own.call("POST", "/v1/fleet", content=table(1800))
            list(clients.map(lambda number: send(own, number), range(POINTS)))
        own = Service(folder, **settings)
        with subscribed(broker) as topics, ProcessPoolExecutor(1, get_context("spawn")) as reader:
            reader.submit(table, 0).result()  # Its imports must not compete with the start.
            started, own.process = time.monotonic(), own.launch("serve")
            until(lambda: listens(ports["opcua_port"]))
            asyncio.run(opcua_tags(ports["opcua_port"], ["state"]))
            until(lambda: "brinell/heartbeat" in topics and listens(own.port))
            served = time.monotonic() - started
            assert sum(topic.startswith("brinell/points/") for topic in topics) == POINTS
            started = time.monotonic()
            asyncio.run(opcua_tags(ports["opcua_port"], [tag.name for tag in TAGS]))
            read_all = time.monotonic() - started

            def during(seconds, *requests):
                slowest = reader.submit(slowest_read, ports["modbus_port"], seconds)
                for request in requests:
                    time.sleep(0.4)
                    request()
                return slowest.result()

            def one_by_one():
                for n in range(1, 5):
                    yield partial(send, own, n)
                    yield partial(own.call, "POST", f"/v1/points/p{n}/repair")
                    yield partial(own.call, "DELETE", f"/v1/points/p{n}")
                    yield partial(
                        own.call, "PUT", f"/v1/points/p{n}", json={"sample_rate_hz": 12800}
                    )

            def changes():
                single, memory = during(8, *one_by_one()), megabytes(own)
                every = during(12, partial(own.call, "POST", "/v1/fleet", content=table(1790)))
                return single, memory, every, megabytes(own)

            names = ["attention", "state_code", "velocity_rms_mm_s"]
            single, memory, every, later = asyncio.run(
                opcua_tags(ports["opcua_port"], names, changes)
            )
            own.stop()
    rows = [
        ["From the start until every output serves every point", duration(served)],
        [f"Reading all {POINTS * len(TAGS):,} tags over OPC UA", duration(read_all)],
        ["Memory, server and worker, with 6000 tags subscribed", f"{memory:.0f} MB"],
        [
            "The slowest Modbus read while points are measured, repaired, deleted and created",
            duration(single),
        ],
        ["The same while an import changes every point", duration(every)],
        ["Memory after that import", f"{later:.0f} MB"],
    ]
    publish(
        "speed",
        "outputs",
        ["2000 points on 500 machines, with every connector on", "Measured"],
        rows,
    )
