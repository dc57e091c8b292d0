"""HTTP/1.1 through httptools, for the requests that uvicorn would refuse or lose."""

import asyncio
import re
from typing import Any, cast

import httptools
from starlette.exceptions import HTTPException
from uvicorn.protocols.http.httptools_impl import (
    STATUS_LINE,
    HttpToolsProtocol,
    RequestResponseCycle,
)

from brinell.api.problems import problem_response

MAX_HEAD_BYTES = 2**16
_WHOLE_URL = re.compile(rb"(?is)https?://([^/?]*)/?(.*)")


class _Joining:
    """A transport that sends an answer's head with its body: one packet, and one wake-up."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._head = transport, b""

    def write(self, data: bytes) -> None:
        if self._transport.is_closing():
            return
        if self._head or not data.startswith(b"HTTP/1.1 2"):
            head, self._head = self._head, b""
            self._transport.writelines([head, data])
        else:
            self._head = data
            asyncio.get_running_loop().call_soon(self._flush)  # The body may be slow to come.

    def _flush(self) -> None:
        if self._head:
            self.write(b"")

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


class Protocol(HttpToolsProtocol):
    _held = 0
    """Bytes read since the parser last handed over a head or some body."""
    _whole: RequestResponseCycle | None = None
    """The last request that has arrived whole."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(cast(asyncio.Transport, _Joining(transport)))
        self.timeout_keep_alive_task = self.loop.call_later(
            self.timeout_keep_alive, self.timeout_keep_alive_handler
        )

    def data_received(self, data: bytes | memoryview) -> None:
        self._held += len(data)
        try:
            while data:
                data = self._parse(data)
            _check_head(self._held)
        except HTTPException as refusal:
            self._refuse(refusal)

    def _parse(self, data: bytes | memoryview) -> bytes:
        """Return what is left to parse."""
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as offer:
            return self._declined() + data[offer.args[0] :]
        except httptools.HttpParserError as error:
            if isinstance(error.__context__, HTTPException):
                raise error.__context__ from None
            cause = str(error.__context__ or error)[:200]
            raise HTTPException(400, f"the request is malformed: {cause}") from None
        return b""

    def _declined(self) -> bytes:
        """The head again, for a new parser, without its offer of another protocol.

        Java's client offers HTTP/2 with every request, and httptools then skips the body.
        """
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        if method == b"CONNECT":
            raise HTTPException(400, "this service is no proxy")
        self.parser = httptools.HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)
        kept = (b"%s: %s\r\n" % header for header in self.headers if header[0] != b"upgrade")
        return b"%s %s HTTP/%s\r\n%s\r\n" % (method, self.url, version, b"".join(kept))

    def on_headers_complete(self) -> None:
        self._held = 0
        _check_head(len(self.url) + sum(len(name) + len(value) + 4 for name, value in self.headers))
        if whole := _WHOLE_URL.fullmatch(self.url):  # as a client sends it to a proxy
            others = [header for header in self.headers if header[0] != b"host"]
            self.url, self.headers[:] = b"/" + whole[2], [(b"host", whole[1]), *others]
        if not self.parser.should_upgrade():
            self._unset_keepalive_if_required()  # Nothing less than a head ends idleness.
            super().on_headers_complete()
            self.headers = []  # Trailers must not join the request's headers.

    def on_body(self, body: bytes) -> None:
        self._held = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()
            self._whole = self.cycle

    def eof_received(self) -> bool:  # type: ignore[override]
        """A client that has sent a whole request and shut its side still gets the answer."""
        if self._whole is None or self._whole.response_complete:
            return False
        self._whole.keep_alive = False
        return True

    def _refuse(self, refusal: HTTPException) -> None:
        """A request that came whole before the bad one may have taken effect, and is answered."""
        if self.eof_received():
            self.data_received = lambda data: None  # type: ignore[method-assign]
            return
        answer = problem_response(refusal)
        headers = [*answer.raw_headers, (b"connection", b"close")]
        head = b"".join(b"%s: %s\r\n" % header for header in headers)
        self.transport.write(b"%s%s\r\n%s" % (STATUS_LINE[answer.status_code], head, answer.body))
        self.transport.close()


def _check_head(size: int) -> None:
    if size > MAX_HEAD_BYTES:
        raise HTTPException(431, f"the URL and headers may have {MAX_HEAD_BYTES // 1024} KiB")
