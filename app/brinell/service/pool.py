"""The bounded pool in which captures are read and diagnosed."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from contextvars import ContextVar
from typing import cast

from brinell.dsp.jit import before_the_compiler
from brinell.errors import UnavailableError

_BRIEF_A_TURN = 8
"""Of the event loop. A burst of more goes to the threads, and so meets the queue's limit."""
_on_the_loop = ContextVar("on_the_loop", default=False)


class _WouldWaitError(Exception):
    pass


def leave_the_loop() -> None:
    """Call this before a wait or long work. Brief work then starts again on a thread."""
    if _on_the_loop.get():
        raise _WouldWaitError


class Pool:
    """Threads, since the kernels release the GIL. Call it from one event loop."""

    def __init__(self, threads: int, queue_size: int) -> None:
        self._executor = ThreadPoolExecutor(threads, thread_name_prefix="pool")
        self._capacity = threads + queue_size
        self._brief_this_turn = 0
        self.pending = 0
        self._open = ExitStack()
        self._open.enter_context(before_the_compiler(leave_the_loop))

    def check_room(self) -> None:
        if self.pending >= self._capacity:
            raise UnavailableError("the service is busy: its queue is full; try again shortly")

    async def run[Result](
        self, work: Callable[[], Result | Future[Result]], *, brief: bool = False
    ) -> Result:
        """Work that ends with a future frees its thread, and keeps its place until that is done.

        ``brief`` work runs on the loop itself: waking a thread and then the loop would cost
        as much again, and it holds the GIL for most of its time anyway.
        """
        self.check_room()
        if brief and self._brief_this_turn < _BRIEF_A_TURN:
            with suppress(_WouldWaitError):
                return cast(Result, self._at_once(work))
        self.pending += 1
        try:
            outcome: Future[Result] = Future()
            outcome.set_running_or_notify_cancel()  # A caller who leaves cannot withdraw it.
            self._executor.submit(_carry_out, work, outcome)
            return await asyncio.wrap_future(outcome)
        finally:
            self.pending -= 1

    def _at_once[Result](self, work: Callable[[], Result]) -> Result:
        if not self._brief_this_turn:
            asyncio.get_running_loop().call_soon(setattr, self, "_brief_this_turn", 0)
        self._brief_this_turn += 1
        token = _on_the_loop.set(True)
        try:
            return work()
        finally:
            _on_the_loop.reset(token)

    def close(self) -> None:
        self._executor.shutdown()
        self._open.close()


def _carry_out[Result](
    step: Callable[[], Result | Future[Result]], outcome: Future[Result]
) -> None:
    try:
        result = step()
    except BaseException as error:
        outcome.set_exception(error)
    else:
        settle(outcome, result)


def settle[Result](outcome: Future[Result], result: Result | Future[Result]) -> None:
    """Give it a result; or another future's result or error, once that has one."""
    if isinstance(result, Future):
        result.add_done_callback(lambda done: _carry_out(done.result, outcome))
    else:
        outcome.set_result(result)
