"""Tags as retained JSON. Of several replicas, only the holder of a lease publishes."""

import asyncio
import json
import re
import uuid
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, cast
from urllib.parse import quote, unquote

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from brinell.connectors.mqtt.broker import Broker
from brinell.connectors.output import Changes
from brinell.service.plant.overview import Level, Subject
from brinell.store.database import Database
from brinell.store.lease import Lease

_IN_FLIGHT = 1000
_SWEPT = ("machines", "areas")
"""One that went while nothing was published would stay retained. A deleted point leaves a row."""


def _topic_of(subject: Subject) -> str:
    """An area's name is free text, which must stay one level and hold no wildcard."""
    name = re.sub(
        r".",
        lambda m: m[0] if m[0].isprintable() and m[0] not in "%/+#" else quote(m[0], safe=""),
        subject.id,
    )
    return f"{subject.level}/{name}" if name else subject.level


class TagPublisher:
    def __init__(self, broker: Broker, database: Database) -> None:
        self._broker, self._prefix = broker, broker.prefix
        self._lease = Lease(database, "mqtt")
        self._client: Client | None = None
        self._plant: Changes = {}
        self._unsent: set[Subject] = set()
        self._retained: SimpleQueue[Subject] = SimpleQueue()
        self._reconnected = False
        self._heartbeat = 0

    async def start(self, everything: Changes, heartbeat: int) -> None:
        """A broker that is down does not stop the service; the client keeps trying."""
        self._plant |= everything

    def _connect(self) -> Client:
        client = Client(CallbackAPIVersion.VERSION2, f"brinell-{uuid.uuid4().hex[:12]}")
        client.will_set(f"{self._prefix}/status", "offline", qos=1, retain=True)
        client.max_inflight_messages_set(_IN_FLIGHT)
        client.max_queued_messages_set(20 * _IN_FLIGHT)
        client.on_connect, client.on_message = self._on_connect, self._on_retained
        return self._broker.connect(client)

    def _on_connect(self, client: Client, *_: Any) -> None:
        self._reconnected = True
        client.subscribe([(f"{self._prefix}/{level}/+", 0) for level in _SWEPT])

    def _on_retained(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        if message.retain:
            level, name = message.topic.split("/")[-2:]
            self._retained.put(Subject(cast(Level, level), unquote(name)))

    async def publish(self, changes: Changes, heartbeat: int) -> None:
        self._plant |= changes
        self._unsent |= changes.keys()
        if not await asyncio.to_thread(self._lease.hold):
            await asyncio.to_thread(self._disconnect)
            return
        client = self._client = self._client or self._connect()
        if not client.is_connected():
            return
        if self._reconnected:  # The broker may have lost all that it retained.
            self._reconnected, self._unsent = False, set(self._plant)
        while not self._retained.empty():
            if self._plant.setdefault(subject := self._retained.get(), None) is None:
                self._unsent.add(subject)
        for subject in list(self._unsent):
            tags = self._plant[subject]
            payload = json.dumps(tags) if tags else ""  # which clears a retained message
            if client.publish(f"{self._prefix}/{_topic_of(subject)}", payload, 1, retain=True).rc:
                return
            self._unsent.remove(subject)
        # After the tags, for which it vouches, and in their queue.
        if heartbeat != self._heartbeat:
            self._heartbeat = heartbeat
            # Said again each time, since a dead replica's will may arrive after this one took over.
            client.publish(f"{self._prefix}/status", "online", qos=1, retain=True)
            client.publish(f"{self._prefix}/heartbeat", str(heartbeat), qos=1, retain=True)

    def _disconnect(self) -> None:
        client, self._client = self._client, None
        if client:
            with suppress(RuntimeError, ValueError):
                client.publish(f"{self._prefix}/status", "offline", 1, True).wait_for_publish(1)
            client.disconnect()
            client.loop_stop()

    async def stop(self) -> None:
        await asyncio.to_thread(self._disconnect)
        self._lease.release()
