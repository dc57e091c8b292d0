"""What every request passes through: an id, the access check, metrics and a log line."""

import logging
import re
import secrets
import time
from functools import cache

from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from brinell.api.access import check_access
from brinell.api.problems import problem_response
from brinell.errors import BrinellError
from brinell.logs import request_id
from brinell.service.runtime import Runtime

_SAFE_ID = re.compile(rb"[\w.-]{1,64}")
_CLIENT_LEFT = 499
_logger = logging.getLogger("brinell.http")


class Gateway:
    def __init__(self, app: ASGIApp, runtime: Runtime, direct: APIRoute) -> None:
        """``direct`` takes only the request, and is called past FastAPI's layers."""
        self._app, self._runtime, self._direct = app, runtime, direct
        self._timer = cache(runtime.metrics.requests.labels)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.perf_counter(), None
        headers = dict(scope["headers"])
        identifier = headers.get(b"x-request-id", b"")
        if not _SAFE_ID.fullmatch(identifier):
            identifier = secrets.token_hex(8).encode()
        request_id.set(identifier.decode())

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                marks = [(b"x-request-id", identifier), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message["headers"], *marks]
            await send(message)

        try:
            await check_access(self._runtime.keyring, scope["method"], scope["path"], headers)
            if (scope["method"], scope["path"]) == ("POST", self._direct.path):
                scope["route"] = self._direct
                response = await self._direct.endpoint(Request(scope, receive))
                await response(scope, receive, send_marked)
            else:
                await self._app(scope, receive, send_marked)
        except ClientDisconnect:
            status = _CLIENT_LEFT
        except Exception as error:
            if not isinstance(error, BrinellError):
                _logger.exception("the request failed")
            if status is None:
                await problem_response(error)(scope, receive, send_marked)
        self._record(scope, status or 500, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # Labels come from the routes, never from the client, so that they stay few.
        route = getattr(scope.get("route"), "path", "other") if status != 405 else "other"
        method = scope["method"] if route != "other" else "other"
        self._timer(method, route, status).observe(seconds)
        level = logging.DEBUG if route.startswith("/health") and status < 400 else logging.INFO
        if _logger.isEnabledFor(level):
            fields = {
                "method": scope["method"],
                "path": scope["path"][:200],
                "status": status,
                "duration_ms": round(seconds * 1000, 2),
            }
            # Logger.log would first walk the stack for a line number that is never shown.
            extra = {"fields": fields}
            _logger.handle(
                _logger.makeRecord(_logger.name, level, "", 0, "request", (), None, extra=extra)
            )
