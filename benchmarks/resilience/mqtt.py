"""Captures over MQTT, while the service is killed, the broker restarts or the disk is full."""

import json
import math
import random
import threading
import time
from collections import Counter
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from pathlib import Path

import brinell
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.harness import Broker, Service, SmallDisk, until

HEADINGS = ["Fault", "Published", "Lost", "Stored twice", "Came again, and were known"]
KILLS, RESTARTS = 12, 5
FULL_S = 30
"""Long enough for the broker to drop a client that waits, and so sends no pings."""
BURST = 15
SIGNAL = brinell.simulate(seconds=0.5)
GAIN = 1.001
"""Each capture is this much stronger than the one before, by which the trend tells its number."""


@contextmanager
def connected(broker, name, **callbacks):
    client = Client(CallbackAPIVersion.VERSION2, name, clean_session=False)
    for event, callback in callbacks.items():
        setattr(client, event, callback)
    client.reconnect_delay_set(0.1, 0.1)
    client.connect("127.0.0.1", broker.port)
    client.loop_start()
    try:
        yield client
    finally:
        client.disconnect()
        client.loop_stop()


class Gateway(threading.Thread):
    """Publishes one point's captures in bursts, so that the service is often amid a backlog."""

    def __init__(self, broker, point, *, timed):
        super().__init__(daemon=True)
        self.broker, self.point, self.timed = broker, point, timed
        self.published, self.acknowledged = 0, threading.Semaphore(0)
        self.stopping, self.unanswered = threading.Event(), threading.Lock()

    def run(self):
        with connected(
            self.broker, self.point, on_publish=lambda *_: self.acknowledged.release()
        ) as client:
            while True:
                for _ in range(BURST):
                    self.publish(client)
                if self.stopping.wait(1):
                    return

    def publish(self, client):
        at = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=self.published)
        fields = f"/measured_at={at:%Y-%m-%dT%H:%MZ}" if self.timed else ""
        body = (SIGNAL * GAIN**self.published).astype("<f4").tobytes()
        # With no time, what a gateway itself sends again is a new capture; see restart().
        with nullcontext() if self.timed else self.unanswered:
            client.publish(f"brinell/captures/{self.point}{fields}", body, qos=1)
            self.acknowledged.acquire()
        self.published += 1

    def audit(self, service):
        """How many are lost, and how many are stored more than once."""
        trend = service.call("GET", f"/v1/points/{self.point}/trend?limit=50000")
        levels = trend["values"]["acceleration_rms_g"]
        assert len(levels) == service.call("GET", f"/v1/points/{self.point}")["captures"]
        numbers = [round(math.log(level / SIGNAL.std()) / math.log(GAIN)) for level in levels]
        assert set(numbers) <= set(range(self.published))
        return self.published - len(set(numbers)), len(numbers) - len(set(numbers))


def kill(service, _broker, _disk, _gateways):
    chance = random.Random(0)
    for _ in range(KILLS):
        time.sleep(chance.uniform(0, 2))
        service.kill()
        service.start()


def restart(service, broker, _disk, gateways):
    chance = random.Random(0)
    for _ in range(RESTARTS):
        time.sleep(chance.uniform(0, 2))
        subscriptions = logged(service, "taking captures")
        with gateways[-1].unanswered:
            broker.stop()
        time.sleep(chance.uniform(0, 1))
        broker.start()
        until(lambda before=subscriptions: logged(service, "taking captures") > before)


def fill(service, _broker, disk, _gateways):
    """The second time, the service is also killed, and must start on the full disk."""
    cause = "captures over MQTT are waiting: the database's disk is full"
    for is_killed in (False, True):
        before = logged(service, cause)
        disk.fill()
        until(lambda before=before: logged(service, cause) > before, timeout=60)
        assert "disk is full" in service.http.get("/health/ready").json()["detail"]
        if is_killed:
            service.kill()
            before = logged(service, cause)
            service.start()
            until(lambda before=before: logged(service, cause) > before)
        else:
            time.sleep(FULL_S)
        subscriptions = logged(service, "taking captures")
        disk.free()
        until(lambda: service.http.get("/health/ready").is_success)
        if not is_killed:
            until(lambda before=subscriptions: logged(service, "taking captures") > before, 60)


def logged(service, text):
    return service.log.read_text().count(text)


def row(service, broker, disk, fault):
    points, outcomes = [f"{fault.__name__}-{kind}" for kind in ("timed", "untimed")], Counter()
    for point in points:
        service.call(
            "PUT", f"/v1/points/{point}", json={"sample_rate_hz": 12800, "rpm": 1800, "unit": "g"}
        )
    service.call(
        "PUT", f"/v1/points/{fault.__name__}-last", json={"sample_rate_hz": 12800, "rpm": 1800}
    )
    gateways = [Gateway(broker, points[0], timed=True), Gateway(broker, points[1], timed=False)]

    def note(_client, _data, message):
        outcomes[json.loads(message.payload)["outcome"]] += 1

    with connected(broker, fault.__name__, on_message=note) as client:
        client.subscribe([(f"brinell/receipts/{point}", 1) for point in points])
        for gateway in gateways:
            gateway.start()
        try:
            fault(service, broker, disk, gateways)
        finally:
            for gateway in gateways:
                gateway.stopping.set()
        for gateway in gateways:
            gateway.join(60)
            assert not gateway.is_alive(), "the broker does not answer"
        # The session is one queue: once this is stored, nothing else is on its way.
        client.publish(f"brinell/captures/{fault.__name__}-last", SIGNAL.tobytes(), qos=1)
        until(
            lambda: service.call("GET", f"/v1/points/{fault.__name__}-last")["captures"], 300, 0.25
        )
    lost, doubled = map(sum, zip(*(gateway.audit(service) for gateway in gateways), strict=True))
    assert (lost, doubled, outcomes["refused"]) == (0, 0, 0), (
        fault.__name__,
        lost,
        doubled,
        outcomes,
    )
    return [sum(gateway.published for gateway in gateways), lost, doubled, outcomes["duplicate"]]


def rows(folder):
    faults = {
        f"{KILLS} rounds of `kill -9` on the server": kill,
        f"{RESTARTS} restarts of the broker": restart,
        f"A full disk for {FULL_S} s, and again with a `kill -9`": fill,
    }
    keeping = ("persistence true", f"persistence_location {folder}/", "max_queued_messages 0")
    with (
        SmallDisk(f"{folder}/disk", 2**27) as disk,
        Broker(Path(folder), *keeping) as broker,
        Service(
            folder, data_dir=disk.folder, mqtt_url=broker.url, mqtt_ingest=True, start_worker=False
        ) as own,
    ):
        until(lambda: logged(own, "taking captures"))
        for name, fault in faults.items():
            yield [name, *row(own, broker, disk, fault)]
    assert "Traceback" not in own.log.read_text()
