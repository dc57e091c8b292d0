"""Real clients of each protocol."""

import json
import struct
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from asyncua import ua
from paho.mqtt.client import Client as MqttClient
from paho.mqtt.enums import CallbackAPIVersion
from pymodbus.client import ModbusTcpClient

from tests.harness import free_port, until


@contextmanager
def subscribed(broker):
    """Every message so far, by topic."""
    topics = {}
    client = MqttClient(CallbackAPIVersion.VERSION2)
    client.on_message = lambda _c, _d, message: topics.setdefault(message.topic, []).append(
        message.payload
    )
    acknowledged = threading.Event()
    client.on_subscribe = lambda *_: acknowledged.set()
    client.connect("127.0.0.1", broker.port)
    client.subscribe("brinell/#")
    client.loop_start()
    assert acknowledged.wait(10)
    yield topics
    client.disconnect()


def latest(topics, name, level="points"):
    return json.loads(topics.get(f"brinell/{level}/{name}", [b""])[-1] or "null")


def modbus_block(port, address):
    with ModbusTcpClient("127.0.0.1", port=port) as client:
        return client.read_input_registers(address, count=32).registers


def modbus_float(port, address):
    return struct.unpack(">f", struct.pack(">2H", *modbus_block(port, address)[:2]))[0]


def opcua_node(client, name):
    return client.get_node(ua.NodeId(name, client.get_namespace_index("urn:brinell")))


def reading(client, name):
    return opcua_node(client, name).read_data_value(raise_on_bad_status=False)


class Changes(list):
    def datachange_notification(self, _node, _value, data):
        self.append(data.monitored_item.Value)


def watch(client, name):
    changes = Changes()
    subscription = client.create_subscription(50, changes)
    subscription.subscribe_data_change(opcua_node(client, name))
    until(lambda: changes)
    return changes, subscription


class Webhook:
    """Takes Apprise's JSON while it is entered, and refuses connections otherwise."""

    def __init__(self):
        self.port, self.messages = free_port(), []
        self.url = f"json://me:hush@hush@127.0.0.1:{self.port}/"

    def __enter__(self):
        messages = self.messages

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(200)
                self.end_headers()

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    @property
    def titles(self):
        return [message["title"] for message in self.messages]
