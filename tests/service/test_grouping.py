import contextlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock, patch

import brinell
import numpy as np
import pytest
from brinell.errors import InvalidInputError, NotFoundError, UnavailableError
from brinell.monitoring.point import PointSettings
from brinell.recordings.payloads import Payload
from brinell.service.grouping import GroupWriter
from brinell.service.runtime import Runtime
from brinell.settings import Settings
from brinell.store import database


class Held:
    """A writer that is busy with a first item until it is let go."""

    def __init__(self, write):
        self.groups, self.go, busy = [], threading.Event(), threading.Event()

        def held(items):
            busy.set()
            assert self.go.wait(20)
            self.groups.append(items)
            return write(items)

        self.writer = GroupWriter("test", held)
        self.first = self.writer.add("first", 0, "1")
        assert busy.wait(20)


def numbers(items):
    return [int(each) for each in items]


def test_what_waits_is_written_together_and_a_subject_keeps_its_order():
    held = Held(numbers)
    futures = [held.writer.add(name, 0, item) for name, item in zip("abac", "2345", strict=True)]
    assert not any(each.done() for each in futures)
    held.go.set()
    held.writer.close()
    assert held.groups == [["1"], ["2", "3", "5"], ["4"]]
    assert [each.result() for each in futures] == [2, 3, 4, 5]
    with pytest.raises(UnavailableError, match="stopping"):
        held.writer.add("a", 0, "6")


def test_a_bad_item_fails_alone():
    held = Held(numbers)
    good, bad, other = (held.writer.add(item, 0, item) for item in "2x4")
    held.go.set()
    assert (good.result(), type(bad.exception()), other.result()) == (2, ValueError, 4)


def test_a_database_that_is_away_is_waited_for_once():
    def away(items):
        raise UnavailableError("away")

    held = Held(away)
    futures = [held.writer.add("a", 0, item) for item in "234"]
    held.go.set()
    assert {str(each.exception()) for each in futures} == {"away"}
    assert held.groups == [["1"]]


def test_large_items_wait_outside():
    held = Held(numbers)
    held.writer.add("a", 2**24, "2")
    with ThreadPoolExecutor(1) as pool:
        adding = pool.submit(held.writer.add, "b", 1, "3")
        with pytest.raises(TimeoutError):
            adding.result(0.1)
        held.go.set()
        assert adding.result().result() == 3


def capture(seed, query=""):
    return Payload.unlabelled(brinell.simulate(seconds=0.5, seed=seed).tobytes(), query)


def test_captures_in_one_group_get_their_own_outcomes(database_url):
    runtime = Runtime(Settings.load(database_url=database_url))
    for name in "abcd":
        runtime.points.put(name, PointSettings(sample_rate_hz=12800, rpm=1800), None)
    at = "measured_at=2025-01-0{}T00:00Z".format
    for name in "abcd":
        runtime.ingest.submit(name, capture(0, at(2))).result()
    sent = [("d", 5, 3), ("a", 1, 3), ("b", 0, 2), ("c", 2, 1), ("a", 1, 3), ("a", 0, 2)]
    with runtime.database.write(everything=True):
        futures = [runtime.ingest.submit(name, capture(seed, at(day))) for name, seed, day in sent]
        assert not any(each.done() for each in futures)
    assert [(each.result().outcome, each.result().point["captures"]) for each in futures] == [
        ("stored", 2),
        ("stored", 2),
        ("duplicate", 1),
        ("late", 2),
        ("duplicate", 2),
        ("duplicate", 2),
    ]
    runtime.stop()


def test_a_capture_is_judged_by_what_another_replica_has_just_set(database_url):
    one, other = (Runtime(Settings.load(database_url=database_url)) for _ in range(2))
    one.points.put("p", PointSettings(sample_rate_hz=12800, rpm=1800), None)
    plain = one.ingest.submit("p", capture(0)).result().diagnosis
    assert one.fleet.point("p")["captures"] == 1

    other.points.put("p", PointSettings(sample_rate_hz=12800, rpm=1800, scale=1e-6), None)
    assert one.fleet.recent_settings("p").scale == 1
    scaled = one.ingest.submit("p", capture(0)).result().diagnosis
    assert np.isclose(
        scaled.indicators.acceleration_rms_g, 1e-6 * plain.indicators.acceleration_rms_g
    )
    with pytest.raises(InvalidInputError, match="rpm"):
        one.ingest.submit("p", capture(0, "rpm=fast"))
    other.points.delete("p")
    with pytest.raises(NotFoundError):
        one.ingest.submit("p", capture(1)).result()
    one.stop()
    other.stop()


def test_a_group_waits_for_an_expected_item_but_not_for_long(monkeypatch):
    groups = []
    writer = GroupWriter("test", lambda items: groups.append(items) or items)
    with writer.expecting():
        assert writer.add("a", 0, "alone").result(20) == "alone"
    monkeypatch.setattr("brinell.service.grouping._LINGER_S", 20)
    with writer.expecting():
        first = writer.add("a", 0, "1")
        with pytest.raises(TimeoutError):
            first.result(0.1)
        writer.add("b", 0, "2")
    first.result(10)
    assert groups == [["alone"], ["1", "2"]]


def test_no_group_waits_for_an_item_that_has_taken_long_already(monkeypatch):
    monkeypatch.setattr("brinell.service.grouping._LINGER_S", 20)
    writer = GroupWriter("test", numbers)
    earlier = time.monotonic() - 20
    with contextlib.ExitStack() as stack:
        with patch("brinell.service.grouping.time", Mock(monotonic=lambda: earlier)):
            stack.enter_context(writer.expecting())
        assert writer.add("a", 0, "1").result(10) == 1


def test_a_lock_that_is_never_freed_is_not_waited_for_for_ever(postgres, monkeypatch):
    patience = [each.replace("'10s'", "'50ms'") for each in database._POSTGRES_PATIENCE]
    monkeypatch.setattr(database, "_POSTGRES_PATIENCE", patience)
    runtime = Runtime(Settings.load(database_url=postgres))
    runtime.points.put("p", PointSettings(sample_rate_hz=12800, rpm=1800), None)
    with runtime.database.write("point p"), pytest.raises(UnavailableError, match="lock timeout"):
        runtime.ingest.submit("p", capture(0)).result(10)
    assert runtime.ingest.submit("p", capture(0)).result().outcome == "stored"
    runtime.stop()
