"""Receiving a body within the limits of size, time and memory, and answering with a record."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from fastapi import Request, Response
from pydantic import BaseModel

from brinell.errors import InvalidInputError, TooSlowError, UnavailableError
from brinell.recordings.payloads import Payload, check_body_size, parse_json, plain_fields
from brinell.schema import Schema
from brinell.service.runtime import Runtime

_PLAIN = {"Content-Encoding": "identity", "Transfer-Encoding": "chunked"}
_SMALL_BYTES = 2**16
_SLOWEST_BYTES_A_SECOND = 2**16


class Budget:
    """The bytes of all the bodies that are held. Only what has arrived counts, so that a slow
    client cannot reserve room; and small bodies have a share that large ones cannot take."""

    def __init__(self, limit: int) -> None:
        self._limit, self.held = limit, 0

    def check(self, more: int, size: int) -> None:
        if self.held + more > self._limit + (2**26 if size <= 2**22 else 0):
            raise UnavailableError("the service is busy with other large requests; try again")


def runtime_of(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


def answer(record: BaseModel, status: int = 200, **headers: str) -> Response:
    """FastAPI would validate the record again before it wrote it."""
    return Response(record.model_dump_json(), status, headers, "application/json")


async def with_body[Result](
    request: Request,
    work: Callable[[Payload], Result | Future[Result]],
    *,
    limit: int | None = None,
    pure: bool = False,
) -> Result:
    """Receive the body, and hand it to ``work`` in the pool.

    ``pure`` work changes nothing and waits for nothing, so a window or two are done on the spot.
    """
    runtime, budget = runtime_of(request), request.app.state.budget
    settings = runtime.settings
    body = Payload(request.headers.get("content-type", ""), request.scope["query_string"])
    limit = limit or settings.max_bytes(body.is_json)
    declared = int(request.headers.get("content-length", 0))
    check_body_size(declared, limit)
    for header, plain in _PLAIN.items():
        if any(each.lower() != plain for each in request.headers.getlist(header)):
            raise InvalidInputError(f"a compressed body is not read; {header} may only be {plain}")
    runtime.pool.check_room()
    budget.check(declared, declared)

    chunks, size = [], 0
    try:
        async with asyncio.timeout(settings.body_timeout_s) as clock:
            deadline = clock.when() or 0
            async for chunk in request.stream():
                check_body_size(size + len(chunk), limit)
                budget.check(len(chunk), max(size, declared))
                chunks.append(chunk)
                size, budget.held = size + len(chunk), budget.held + len(chunk)
                if size > _SLOWEST_BYTES_A_SECOND:
                    idle = asyncio.get_running_loop().time() + settings.body_timeout_s
                    clock.reschedule(min(idle, deadline + size / _SLOWEST_BYTES_A_SECOND))
        if pure and body.is_brief(size):
            return await runtime.pool.run(partial(work, body.of(chunks)), brief=True)
        return await runtime.pool.run(lambda: work(body.of(chunks)))
    except TimeoutError:
        raise TooSlowError(f"the body stalled or arrived too slowly, after {size} bytes") from None
    finally:
        budget.held -= size
        chunks.clear()


async def with_fields[Fields: Schema, Result](
    request: Request, schema: type[Fields], work: Callable[[Fields], Result]
) -> Result:
    """The same for a small JSON object, which may be left out if it has no required field."""

    def parse_and_work(body: Payload) -> Result:
        fields: Any = plain_fields(parse_json(body.data)) if body.data else {}
        return work(schema.parse(fields))

    return await with_body(request, parse_and_work, limit=_SMALL_BYTES)
