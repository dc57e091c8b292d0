import re
import socket

import brinell
import pytest

BODY = brinell.simulate().astype("<f4").tobytes()


@pytest.mark.parametrize(
    ("origin", "status"), [("", 200), ("http://localhost", 200), ("http://example.com", 403)]
)
def test_a_whole_url_and_a_client_that_shuts_its_side(service, origin, status):
    head = f"POST {origin}/v1/diagnose?sample_rate_hz=12800 HTTP/1.1\r\nHost: localhost\r\n"
    head += f"Content-Type: application/octet-stream\r\nContent-Length: {len(BODY)}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", service.port), timeout=20) as client:
        client.sendall(head.encode() + BODY * (status == 200))
        if status == 200:
            client.shutdown(socket.SHUT_WR)
        assert client.recv(12) == f"HTTP/1.1 {status}".encode()


def test_pipelined_answers_keep_their_order_with_or_without_a_body(service):
    asked = ["HEAD /docs", "GET /health/live", "GET /nowhere", "HEAD /docs"]
    heads = [f"{each} HTTP/1.1\r\nHost: localhost\r\n" for each in asked]
    with socket.create_connection(("127.0.0.1", service.port), timeout=20) as client:
        client.sendall(("\r\n".join(heads) + "Connection: close\r\n\r\n").encode())
        answers = client.makefile("rb").read()
    assert re.findall(rb"HTTP/1.1 (\d+)", answers) == [b"200", b"200", b"404", b"200"]
