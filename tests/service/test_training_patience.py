"""What a worker waits for, and what it gives up."""

import sqlite3
from contextlib import closing, contextmanager

import brinell
import pytest
import sqlalchemy as sa
from brinell.errors import StorageFullError, UnavailableError
from brinell.recordings.capture import Acquisition, Recording
from brinell.service.training import datasets, patience, requests
from brinell.service.training.worker import Worker
from brinell.settings import Settings
from brinell.store.database import Database

from tests.harness import until


@pytest.fixture
def database(monkeypatch, request):
    monkeypatch.setattr(patience, "_PAUSE_S", 0)
    url = request.getfixturevalue("postgres") if hasattr(request, "param") else None
    with closing(Database.open(Settings.load(database_url=url))) as opened:
        for label in ("normal", "ball"):
            capture = Acquisition(sample_rate_hz=12800, rpm=1800).capture(brinell.simulate(label))
            datasets.add_recording(opened, "d", Recording(capture, label))
        yield opened


def order(database):
    return requests.request(database, requests.TrainingRequest(model="m", dataset="d")).id


def outcome(database, identifier):
    worker = Worker(database, 1)
    until(lambda: worker.poll() or requests.get(database, identifier).finished_at, 60, 0.01)
    until(lambda: worker.poll() or not worker._running, every=0.01)
    return requests.get(database, identifier)


def test_a_damaged_recording_fails_its_training(database):
    identifier = order(database)
    with closing(sqlite3.connect(database.path)) as connection:
        (page,) = connection.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = 'recordings'"
        ).fetchone()
    database.close()
    with database.path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))
    error = outcome(database, identifier).error
    assert "could not read recording" in error
    assert "malformed" in error


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
@pytest.mark.parametrize(
    ("table", "aim"), [("training_parts", "begin a speed"), ("model_versions", "store the model")]
)
def test_a_write_that_is_always_refused_fails_its_training(database, table, aim):
    identifier = order(database)
    with database.write() as connection:
        for statement in (
            "CREATE FUNCTION deny() RETURNS trigger LANGUAGE plpgsql "
            "AS 'BEGIN RAISE insufficient_privilege; END'",
            f"CREATE TRIGGER deny BEFORE INSERT OR UPDATE ON {table} EXECUTE FUNCTION deny()",
        ):
            connection.execute(sa.text(statement))
    error = outcome(database, identifier).error
    assert f"could not {aim}" in error
    assert "insufficient_privilege" in error


@pytest.mark.parametrize("trouble", [StorageFullError, UnavailableError])
def test_a_full_disk_and_an_outage_are_waited_out(database, monkeypatch, trouble):
    identifier, failures = order(database), [trouble()] * 3 * patience._MOST_REFUSALS

    @contextmanager
    def away(*_):
        raise UnavailableError
        yield

    def step():
        if failures:
            raise failures.pop()
        return "done"

    if trouble is UnavailableError:
        monkeypatch.setattr(database, "write", away)
    assert patience.patiently(database, identifier, "try", step) == "done"


def test_a_cancelled_training_waits_no_longer(database):
    def step():
        requests.cancel(database, identifier)
        raise StorageFullError

    identifier = order(database)
    with pytest.raises(patience.EndedError):
        patience.patiently(database, identifier, "try", step)
