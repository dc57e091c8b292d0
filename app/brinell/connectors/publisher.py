"""Hands the plant's changes to an output. Each has a thread, so that none waits for another."""

import asyncio
import logging
import threading
import time
from concurrent.futures import Future

from brinell.connectors.output import Changes, Output
from brinell.errors import BrinellError, UnavailableError
from brinell.service.plant.overview import Overview

_EVERY_S = 0.5
_logger = logging.getLogger(__name__)


class Publisher:
    def __init__(self, name: str, output: Output, overview: Overview) -> None:
        self._name, self._output, self._overview = name, output, overview
        self._stopping = threading.Event()
        self._started: Future[None] = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run()), daemon=True)

    def start(self) -> None:
        """Return once the output listens; a port that is taken stops the service's start."""
        self._thread.start()
        self._started.result()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join(10)

    async def _run(self) -> None:
        try:
            published = self._overview.snapshot()
            await self._output.start(published, int(time.time()))
        except Exception as error:
            self._started.set_exception(UnavailableError(f"{self._name} cannot start: {error}"))
            return
        self._started.set_result(None)
        while not self._stopping.is_set():
            try:
                plant, changes = await asyncio.to_thread(self._since, published)
                await self._output.publish(changes, int(time.time()))
                published = plant
            except BrinellError:
                pass  # The database is away, which the runtime has logged.
            except Exception:
                _logger.exception("%s could not publish", self._name)
            await asyncio.sleep(_EVERY_S)
        await self._output.stop()

    def _since(self, published: Changes) -> tuple[Changes, Changes]:
        if (plant := self._overview.snapshot()) is published:
            return plant, {}
        changes = {
            each: tags for each, tags in plant.items() if published.get(each, ()) is not tags
        }
        return plant, dict.fromkeys(published.keys() - plant.keys()) | changes
