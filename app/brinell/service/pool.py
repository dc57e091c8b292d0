"""The bounded pool in which captures are read and diagnosed."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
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

    async def run(self, work: Callable[[], Result]) -> Result:
        self.check_room()
        self.pending += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._executor, work)
        finally:
            self.pending -= 1

    def close(self) -> None:
        self._executor.shutdown()
