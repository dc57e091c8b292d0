"""The connectors that the settings ask for. Each library is loaded only if it is used."""

from collections.abc import Iterator
from typing import Protocol

from brinell.connectors.publisher import Publisher
from brinell.service.runtime import Runtime


class Connector(Protocol):
    def start(self) -> None: ...

    def stop(self) -> None: ...


def connectors_of(runtime: Runtime) -> Iterator[Connector]:
    settings, overview = runtime.settings, runtime.overview
    if settings.notify_urls:
        from brinell.connectors.notifications import Notifier

        yield Notifier(runtime)
    if settings.modbus_port:
        from brinell.connectors.modbus import Modbus

        modbus = Modbus(settings.modbus_host or settings.host, settings.modbus_port)
        yield Publisher("Modbus", modbus, overview)
    if settings.opcua_port:
        from brinell.connectors.opcua.server import OpcUa

        yield Publisher("OPC UA", OpcUa(settings, runtime.keyring), overview)
    if settings.mqtt_url:
        from brinell.connectors.mqtt.broker import Broker
        from brinell.connectors.mqtt.captures import CaptureSubscriber
        from brinell.connectors.mqtt.tags import TagPublisher

        broker = Broker(settings.mqtt_url.get_secret_value())
        yield Publisher("MQTT", TagPublisher(broker, runtime.database), overview)
        if settings.mqtt_ingest:
            yield CaptureSubscriber(broker, runtime)
