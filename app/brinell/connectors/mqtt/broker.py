"""Reaching the broker."""

import logging
import ssl
import sys
from typing import Any
from urllib.parse import urlsplit

from paho.mqtt.client import Client

from brinell.errors import InvalidInputError
from brinell.urls import Address

_PORTS = {"mqtt": 1883, "tcp": 1883, "mqtts": 8883, "ssl": 8883}
_KEEPALIVE_S = 15
_logger = logging.getLogger(__name__)


class Broker:
    def __init__(self, url: str) -> None:
        self._address = Address.parse(url, "mqtt_url")
        try:
            parts = urlsplit(self._address.url)
            self._host, self._port = parts.hostname or "", parts.port or _PORTS[parts.scheme]
            valid = parts.scheme in _PORTS and self._host and "+" not in parts.path
        except ValueError, KeyError:
            valid = False
        if not valid:
            raise InvalidInputError(
                "mqtt_url must be mqtt[s]://[user:password@]host[:port][/prefix]"
            )
        self._is_secure = _PORTS[parts.scheme] == _PORTS["mqtts"]
        self.prefix = parts.path.strip("/") or "brinell"
        self._complaint = ""

    def connect(self, client: Client) -> Client:
        """In the background, and again whenever the connection is lost."""
        if self._address.user:
            client.username_pw_set(self._address.user, self._address.password or "")
        if self._is_secure:
            client.tls_set()
        client.reconnect_delay_set(1, 5)
        on_connect: Any = client.on_connect

        def connected(_client: Client, _data: Any, flags: Any, reason: Any, more: Any) -> None:
            self._complain(f"refused the connection: {reason}" if reason.is_failure else "")
            if not reason.is_failure:
                on_connect(client, None, flags, reason, more)

        client.on_connect, client.on_connect_fail = connected, self._failed
        client.connect_async(self._host, self._port, _KEEPALIVE_S)
        client.loop_start()
        return client

    def _failed(self, *_: Any) -> None:
        error = sys.exception()  # Paho calls this from its handler, and passes no cause.
        if isinstance(error, ssl.SSLCertVerificationError):
            self._complain(
                f"has a certificate that is not trusted ({error.verify_message}); name its "
                "authority's file in SSL_CERT_FILE"
            )
        elif isinstance(error, ssl.SSLError):
            self._complain(f"does not complete a TLS handshake ({error.reason})")
        else:
            self._complain(f"cannot be reached: {error}")

    def _complain(self, complaint: str) -> None:
        """Once, and not at each try."""
        if complaint and complaint != self._complaint:
            _logger.warning("the MQTT broker %s", complaint)
        elif self._complaint and not complaint:
            _logger.info("the MQTT broker is connected")
        self._complaint = complaint
