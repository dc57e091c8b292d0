"""Captures over MQTT.

All replicas share one persistent session, which the holder of a lease uses. A shared subscription
would leave messages queued for a replica that is gone. Messages are taken one at a time on the
client's own thread, so the broker holds the backlog, and acknowledgements keep their order.
"""

import hashlib
import json
import logging
import threading
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from brinell.connectors.mqtt.broker import Broker
from brinell.errors import BrinellError, StorageFullError, UnavailableError
from brinell.recordings.payloads import Payload, check_body_size
from brinell.service.periodic import PeriodicTask
from brinell.service.runtime import Runtime
from brinell.store import counters
from brinell.store.lease import Lease

_logger = logging.getLogger(__name__)


class CaptureSubscriber:
    def __init__(self, broker: Broker, runtime: Runtime) -> None:
        self._broker, self._runtime = broker, runtime
        self._lease = Lease(runtime.database, "mqtt-ingest")
        self._client: Client | None = None
        self._leaving = threading.Event()
        self._task = PeriodicTask("captures over MQTT", 0.25, self._keep_session)

    def start(self) -> None:
        self._task.start()

    def _keep_session(self) -> None:
        if not self._lease.hold():
            self._disconnect()
        elif self._client is None:
            with self._runtime.database.write("mqtt-session") as connection:
                name = "mqtt-session"
                session = counters.current(connection, name) or counters.advance(connection, name)
            client = Client(
                CallbackAPIVersion.VERSION2,
                f"brinell{session}",
                clean_session=False,
                manual_ack=True,
            )
            client.on_connect, client.on_message = self._subscribe, self._take
            client.on_subscribe = self._subscribed
            self._leaving.clear()
            self._client = self._broker.connect(client)

    def _subscribe(self, client: Client, *_: Any) -> None:
        client.subscribe(f"{self._broker.prefix}/captures/#", qos=1)

    def _subscribed(self, _client: Client, _data: Any, _id: int, reasons: Any, _more: Any) -> None:
        if reasons[0].is_failure:
            _logger.warning("the MQTT broker refused the subscription to captures: %s", reasons[0])
        else:
            _logger.info("taking captures from %s/captures/", self._broker.prefix)

    def _take(self, client: Client, _data: Any, message: MQTTMessage) -> None:
        levels = message.topic.removeprefix(f"{self._broker.prefix}/captures")[1:]
        point, _, query = levels.partition("/")
        if message.retain:  # A replay, of unknown age. The session gets each message as it is sent.
            client.ack(message.mid, message.qos)
        elif receipt := self._stored(point, query, message):
            receipt["sha256"] = hashlib.sha256(message.payload).hexdigest()
            client.publish(f"{self._broker.prefix}/receipts/{point[:200]}", json.dumps(receipt), 1)
            client.ack(message.mid, message.qos)

    def _stored(self, point: str, query: str, message: MQTTMessage) -> dict[str, str] | None:
        """Wait for as long as the database cannot store it. None leaves it with the broker."""
        payload, has_waited = Payload.unlabelled(bytes(message.payload), query), False
        while not self._leaving.is_set():
            try:
                check_body_size(
                    len(payload.data), self._runtime.settings.max_bytes(payload.is_json)
                )
                resent = message.dup or has_waited
                receipt = self._runtime.ingest.submit(point, payload, resent=resent).result()
                return {"outcome": receipt.outcome, "condition": receipt.diagnosis.condition}
            except (UnavailableError, StorageFullError) as error:
                if not has_waited:
                    _logger.warning("captures over MQTT are waiting: %s", error)
                has_waited = True
                self._leaving.wait(1)
            except BrinellError as error:
                _logger.warning("a capture over MQTT for %r was refused: %s", point[:64], error)
                return {"outcome": "refused", "detail": str(error)}
            except Exception:
                _logger.exception("a capture over MQTT failed")
                return {"outcome": "refused", "detail": "an internal error; see the log"}
        return None

    def _disconnect(self) -> None:
        client, self._client = self._client, None
        if client:
            self._leaving.set()
            client.disconnect()
            client.loop_stop()

    def stop(self) -> None:
        self._task.stop()
        self._disconnect()
        self._lease.release()
