"""Group commit: one thread writes all that has arrived, in one transaction."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import NamedTuple

from brinell.errors import UnavailableError
from brinell.service.pool import settle

_MOST_WAITING_BYTES = 2**23
_LINGER_S = 0.03
"""For items that are being prepared. Writing beside that work would fight it for the GIL."""


class _Waiting[Item, Result](NamedTuple):
    subject: str
    size: int
    item: Item
    future: Future[Result]


class GroupWriter[Item, Result]:
    """``write`` stores all of its items or none. For one that it puts off, it gives a future."""

    def __init__(
        self, name: str, write: Callable[[list[Item]], Sequence[Result | Future[Result]]]
    ) -> None:
        self._write = write
        self._waiting: list[_Waiting[Item, Result]] = []
        self._changed, self._closed = threading.Condition(), False
        self._expected_since: list[float] = []
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    @contextmanager
    def expecting(self) -> Iterator[None]:
        """Prepare and add an item within this, and a group waits a moment for it."""
        with self._changed:
            self._expected_since.append(started := time.monotonic())
        try:
            yield
        finally:
            with self._changed:
                self._expected_since.remove(started)
                if not self._expects_more():
                    self._changed.notify_all()

    def _expects_more(self) -> bool:
        """What has taken long already is large, and no group waits for it."""
        return any(time.monotonic() < each + _LINGER_S for each in self._expected_since)

    def add(self, subject: str, size: int, item: Item) -> Future[Result]:
        """Items of one subject go into successive groups. This blocks while many bytes wait."""
        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()  # A caller who leaves cannot withdraw it.
        with self._changed:
            self._changed.wait_for(
                lambda: sum(each.size for each in self._waiting) < _MOST_WAITING_BYTES
            )
            if self._closed:
                raise UnavailableError("the service is stopping")
            self._waiting.append(_Waiting(subject, size, item, future))
            if len(self._waiting) == 1:
                self._changed.notify_all()
        return future

    def _run(self) -> None:
        while group := self._take():
            self._settle(group)
            del group  # Or its captures would stay in memory until the next ones came.

    def _take(self) -> list[_Waiting[Item, Result]]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            self._changed.wait_for(lambda: not self._expects_more(), _LINGER_S)
            firsts: dict[str, _Waiting[Item, Result]] = {}
            self._waiting = [
                each for each in self._waiting if firsts.setdefault(each.subject, each) is not each
            ]
            self._changed.notify_all()
        return list(firsts.values())

    def _settle(self, group: list[_Waiting[Item, Result]]) -> None:
        try:
            results = self._write([each.item for each in group])
        except UnavailableError as error:
            # Those behind would each wait as long again for the same answer.
            with self._changed:
                group, self._waiting = group + self._waiting, []
                self._changed.notify_all()
            for each in group:
                each.future.set_exception(UnavailableError(str(error)))
        except Exception as error:
            if len(group) == 1:
                group[0].future.set_exception(error)
            else:  # One item's fault must not fail the others.
                for each in group:
                    self._settle([each])
        else:
            for each, result in zip(group, results, strict=True):
                settle(each.future, result)

    def close(self) -> None:
        """Write what is waiting."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join()
