"""HTTP/1.1, through zttp."""

from uvicorn.protocols.http.zttp_impl import ZttpProtocol


class Protocol(ZttpProtocol):
    def eof_received(self) -> bool:  # type: ignore[override]
        """A client that has sent a whole request and shut its side still gets the answer."""
        cycle = self.cycle
        if cycle is None or cycle.more_body or cycle.response_complete:
            return False
        cycle.keep_alive = False
        return True
