import asyncio
import json
import random
import re
import socket
from itertools import pairwise

import brinell
import pytest
import uvicorn
from brinell.api.protocol import Protocol
from starlette.responses import Response
from uvicorn.server import ServerState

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


LIVE = b"GET /health/live HTTP/1.1\r\nHost: localhost\r\n\r\n"
OFFER = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA\r\n"
POST = b"POST /v1/diagnose?sample_rate_hz=12800 HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/octet-stream\r\n"
SIZED = b"Content-Length: %d\r\n\r\n%s" % (len(BODY), BODY)
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(BODY), BODY)


def exchange(service, *packets):
    """The statuses of the answers, and all that came back."""
    with socket.create_connection(("127.0.0.1", service.port), timeout=20) as client:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for packet in packets:
            client.sendall(packet)
        client.shutdown(socket.SHUT_WR)
        answers = client.makefile("rb").read()
    return list(map(int, re.findall(rb"HTTP/1.1 (\d{3}) ", answers))), answers


@pytest.mark.parametrize("seed", range(8))
def test_offers_of_an_upgrade_and_empty_lines_lose_nothing_however_the_bytes_arrive(service, seed):
    rng = random.Random(seed)
    asked = [POST + OFFER + SIZED, POST + OFFER + CHUNKED, POST + SIZED + b"\r\n", b"\r\n" + LIVE]
    stream = b"".join(rng.sample(asked, len(asked)))
    cuts = [0, *sorted(rng.sample(range(len(stream)), 30 * seed)), len(stream)]
    statuses, answers = exchange(service, *(stream[a:b] for a, b in pairwise(cuts)))
    assert statuses == [200] * 4
    assert answers.count(b'"seconds":2.0,') == 3


@pytest.mark.parametrize(
    "bad",
    [b"nonsense\r\n\r\n", POST + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n", POST + SIZED[:99]],
    ids=["head", "chunk", "cut short"],
)
def test_a_whole_request_before_a_bad_one_is_answered(service, bad):
    statuses, answers = exchange(service, POST + SIZED + bad)
    assert statuses == [200]
    assert b"connection: close" in answers


@pytest.mark.parametrize(
    ("asked", "status", "cause"),
    [
        (b"nonsense\r\n\r\n", 400, "method"),
        (POST + b"Content-Length: 3\r\n" + CHUNKED[:40], 400, "Content-Length"),
        (b"CONNECT localhost:80 HTTP/1.1\r\n\r\n", 400, "no proxy"),
        (POST + b"X-Long: " + b"a" * 2**16, 431, "64 KiB"),
        (POST + b"X: a\r\n" * 11_000 + b"\r\n", 431, "64 KiB"),
    ],
    ids=["method", "two lengths", "tunnel", "endless header", "many headers"],
)
def test_a_bad_head_is_refused_with_its_cause(service, asked, status, cause):
    statuses, answer = exchange(service, asked)
    assert statuses == [status]
    assert cause in json.loads(answer.partition(b"\r\n\r\n")[2])["detail"]


def test_a_trailer_is_no_header(service):
    head = b"GET /v1/models HTTP/1.1\r\nHost: example.com\r\nTransfer-Encoding: chunked\r\n\r\n"
    assert exchange(service, head + b"0\r\nHost: localhost\r\n\r\n")[0] == [403]


@pytest.mark.parametrize(
    "packets",
    [[], [b"GET / HT"], [LIVE, b"\r\n"], [POST + b"Content-Length: 2\r\n\r\n", b"ab"]],
    ids=["nothing", "half a head", "an empty line", "a body after its answer"],
)
def test_a_connection_that_brings_no_request_is_closed(packets):
    config = uvicorn.Config(Response(), timeout_keep_alive=0.3, log_config=None, interface="asgi3")

    async def answers():
        near, far = socket.socketpair()
        await asyncio.get_running_loop().connect_accepted_socket(
            lambda: Protocol(config, ServerState(), {}), far
        )
        reader, writer = await asyncio.open_connection(sock=near)
        for packet in packets:
            writer.write(packet)
            await asyncio.sleep(0.02)
        return await asyncio.wait_for(reader.read(), 20)

    assert asyncio.run(answers()).count(b"200 OK") == (len(packets) == 2)


@pytest.mark.parametrize(
    "coded",
    [CHUNKED.replace(b"chunked", b"gzip, chunked"), b"Transfer-Encoding: gzip\r\n" + CHUNKED],
    ids=["one line", "two lines"],
)
def test_a_body_that_was_compressed_for_transfer_is_not_read_as_samples(service, coded):
    statuses, answer = exchange(
        service, POST + coded[: coded.index(b"\r\n\r\n") + 4] + b"0\r\n\r\n"
    )
    assert statuses == [422]
    assert b"Transfer-Encoding may only be chunked" in answer
