"""The bounded pool in which captures are read and diagnosed."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from brinell.errors import UnavailableError

Result = TypeVar("Result")


class Pool:
    """Threads, since the kernels release the GIL. Call it from one event loop."""

    def __init__(self, threads: int, queue_size: int) -> None:
        self._executor = ThreadPoolExecutor(threads, thread_name_prefix="pool")
        self._capacity = threads + queue_size
        self.pending = 0

    def check_room(self) -> None:
        if self.pending >= self._capacity:
            raise UnavailableError("the service is busy: its queue is full; try again shortly")

    async def run(self, work: Callable[[], Result | Future[Result]]) -> Result:
        """Work that ends with a future frees its thread, and keeps its place until that is done."""
        self.check_room()
        self.pending += 1
        try:
            outcome: Future[Result] = Future()
            self._executor.submit(_carry_out, work, outcome)
            return await asyncio.wrap_future(outcome)
        finally:
            self.pending -= 1

    def close(self) -> None:
        self._executor.shutdown()


def _carry_out(work: Callable[[], Result | Future[Result]], outcome: Future[Result]) -> None:
    def finish(step: Callable[[], Result | Future[Result]]) -> None:
        try:
            result = step()
        except BaseException as error:
            outcome.set_exception(error)
        else:
            if isinstance(result, Future):
                result.add_done_callback(lambda done: finish(done.result))
            else:
                outcome.set_result(result)

    if outcome.set_running_or_notify_cancel():
        finish(work)
