"""HTTP/1.1, through zttp."""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.zttp_impl import ZttpProtocol


class _Joining:
    """A transport that sends an answer's head with its body: one packet, and one wake-up."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._head = transport, b""

    def write(self, data: bytes) -> None:
        if self._head or not data.startswith(b"HTTP/1.1 2"):
            head, self._head = self._head, b""
            self._transport.writelines([head, data])
        else:
            self._head = data
            asyncio.get_running_loop().call_soon(self._flush)  # The body may be slow to come.

    def _flush(self) -> None:
        if self._head and not self._transport.is_closing():
            self.write(b"")

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


class Protocol(ZttpProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.transport = cast(asyncio.Transport, _Joining(transport))

    def eof_received(self) -> bool:  # type: ignore[override]
        """A client that has sent a whole request and shut its side still gets the answer."""
        cycle = self.cycle
        if cycle is None or cycle.more_body or cycle.response_complete:
            return False
        cycle.keep_alive = False
        return True
