"""Telling people, through Apprise.

A notice is stored with its event, and each receiver has a cursor in the database. So none is lost;
one comes twice only if the service dies between sending it and moving the cursor.
"""

import threading
import time
from collections.abc import Callable, Sequence
from functools import partial

from brinell.connectors.messages import bundle_of, message_of
from brinell.connectors.receivers import Receiver, receivers_of
from brinell.errors import StorageFullError, UnavailableError
from brinell.monitoring.notices import Notice
from brinell.service.periodic import PeriodicTask
from brinell.service.runtime import Runtime
from brinell.store import notices
from brinell.store.lease import Lease

_EVERY_S = 0.5
_BURST, _THEN_EVERY_S = 8, 10.0
"""So many messages may go singly. Beyond that rate, what waits goes as one."""
_MOST_IN_A_BUNDLE = 10_000
_LONGEST_PAUSE_S = 60.0
_LEASE_S = 180
"""Longer than a pause and a send that times out."""


class _Pace:
    """A token bucket, and a pause that grows with the length of an outage."""

    def __init__(self) -> None:
        self._tokens, self._counted_at = float(_BURST), time.monotonic()
        self._failing_since: float | None = None
        self._next_try_at = 0.0

    def allowance(self) -> int:
        now = time.monotonic()
        self._tokens = min(self._tokens + (now - self._counted_at) / _THEN_EVERY_S, _BURST)
        self._counted_at = now
        return int(self._tokens)

    def wait(self, pause: Callable[[float], bool]) -> bool:
        """Return whether to go on."""
        return not pause(max(self._next_try_at - time.monotonic(), 0))

    def sent(self) -> None:
        self._tokens, self._failing_since = self._tokens - 1, None

    def failed(self) -> None:
        now = time.monotonic()
        self._failing_since = self._failing_since or now
        self._next_try_at = now + min((now - self._failing_since) / 4, _LONGEST_PAUSE_S)


class Notifier:
    """Each receiver has a thread, so that a dead one delays no other. One replica sends."""

    def __init__(self, runtime: Runtime) -> None:
        self._database, self._fleet = runtime.database, runtime.fleet
        self._console_url = runtime.settings.console_url
        receivers = receivers_of(runtime.settings)
        self._digests = [receiver.digest for receiver in receivers]
        self._lease, self._lease_lock = Lease(self._database, "notify", _LEASE_S), threading.Lock()
        self._stopping = threading.Event()
        self._tasks = [
            PeriodicTask(each.name, _EVERY_S, partial(self._tell, each, _Pace()))
            for each in receivers
        ]
        runtime.metrics.watch_receivers(self._tasks)

    def start(self) -> None:
        self._enrol()
        for task in self._tasks:
            task.start()

    def _enrol(self) -> None:
        with self._database.write("receivers") as connection:
            notices.enrol(connection, self._digests)

    def _tell(self, receiver: Receiver, pace: _Pace) -> None:
        if not pace.wait(self._stopping.wait) or not (allowance := pace.allowance()):
            return
        with self._lease_lock:
            if not self._lease.hold():
                return
        with self._database.read() as connection:
            rows = notices.untold(connection, receiver.digest, _MOST_IN_A_BUNDLE)
        if rows is None:  # A restored database, or a replica with other settings.
            self._enrol()
        elif rows:
            for batch in [rows] if len(rows) > allowance else [[row] for row in rows]:
                self._send(receiver, pace, [Notice.model_validate_json(r.notice) for r in batch])
                self._mark(receiver, batch[-1].id)

    def _send(self, receiver: Receiver, pace: _Pace, waiting: Sequence[Notice]) -> None:
        fleet = self._fleet.snapshot()
        # What has been shelved meanwhile is told of when the shelving ends.
        due = [
            each
            for each in waiting
            if (tags := fleet.get(each.point)) and not tags["shelved_until"]
        ]
        if not due:
            return
        try:
            if len(due) == 1:
                receiver.send(message_of(due[0], self._console_url))
            else:
                receiver.send(bundle_of(due, self._console_url, receiver.longest_body))
        except UnavailableError:
            pace.failed()
            raise
        pace.sent()

    def _mark(self, receiver: Receiver, up_to: int) -> None:
        """Until it is stored, as on a full disk, or the message would be sent again and again."""
        while True:
            try:
                with self._database.write() as connection:
                    return notices.mark_told(connection, receiver.digest, up_to)
            except UnavailableError, StorageFullError:
                if self._stopping.wait(1):
                    raise

    def stop(self) -> None:
        self._stopping.set()
        for task in self._tasks:
            task.stop()
        self._lease.release()
