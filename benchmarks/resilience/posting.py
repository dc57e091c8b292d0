"""A request whose refusal is timed."""

import http.client
import socket
import time
from contextlib import suppress

from tests.harness import RAW

PATH = "/v1/diagnose?sample_rate_hz=12800&rpm=1800&model=simulated&bearing=ER-12K"


def post(service, body, path=PATH, kind=RAW, drip=None):
    """Announce the body first, as curl does, so that a refusal is seen when it is made."""
    started = time.perf_counter()
    with socket.create_connection(("127.0.0.1", service.port), timeout=120) as connection:
        head = (
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {kind['Content-Type']}\r\n"
        )
        connection.sendall(
            f"{head}Content-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n".encode()
        )
        if connection.recv(12, socket.MSG_PEEK).endswith(b"100"):
            with suppress(OSError):
                for start in range(0, len(body), drip or len(body)):
                    connection.sendall(memoryview(body)[start : start + (drip or len(body))])
                    time.sleep(1 if drip else 0)
        response = http.client.HTTPResponse(connection)
        try:
            response.begin()
        except OSError:
            return "closed", time.perf_counter() - started
        return response.status, time.perf_counter() - started
