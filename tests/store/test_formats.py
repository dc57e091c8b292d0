"""Each fixture was written by its format's release, from simulated data. Add more; rewrite none."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import brinell
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from brinell.detectors.fingerprint.model_file import load_model
from brinell.detectors.fingerprint.windows import window_spectra
from brinell.errors import InvalidInputError
from brinell.monitoring.tags import TAGS
from brinell.recordings.capture import Acquisition
from brinell.service.plant import retention
from brinell.settings import Settings
from brinell.store import backup, tables
from brinell.store.database import Database, url_of

from tests.harness import RAW, Service
from tests.points import post

FIXTURES = Path(__file__).parent.parent / "fixtures"
RELEASED_TAGS = {
    "state": "alarm",
    "fault_outer_race": 1,
    "fault_other": 0,
    "condition": "fault",
    "measured_at": "2024-01-01T08:00:00Z",
    "received_at": "2027-01-02T15:35:04.350460Z",
    "kurtosis": 29.1902,
    "score_outer_race": 0.996099,
    "baseline_progress": 1.0,
    "captures": 9,
    "modbus_address": 32,
}


def test_the_migrations_build_the_current_tables_and_keep_what_is_there(database_url):
    settings = Settings.load(database_url=database_url)
    settings.data_dir.mkdir()
    old = Database(url_of(settings))
    old.migrate("0001")
    with old.write() as connection:
        connection.execute(tables.models.insert().values(name="kept", last_version=4))
    with Database.open(settings).write() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        assert connection.scalar(sa.select(tables.models.c.last_version)) == 4
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InvalidInputError, match="newer release"):
        Database.open(settings)


@pytest.mark.parametrize("version", [1, 2])
def test_a_model_file_of_each_format_still_reads_windows(version):
    classifier = (
        load_model((FIXTURES / f"model-{version}.safetensors").read_bytes()).speeds[0].classifier
    )
    for label in classifier.labels:
        capture = Acquisition(sample_rate_hz=12800, rpm=1800).capture(
            brinell.simulate(label, seed=40)
        )
        reading = classifier.read(window_spectra(capture, 12800), calibrated=True)
        assert (reading.labels[reading.familiar] == classifier.labels.index(label)).all()
        assert reading.familiar.sum() >= (10 if version == 1 else 8)  # Format 2 checks more.


def released_database(folder, *statements, revision="0002", **settings):
    (folder / "data").mkdir()
    path = folder / "data/brinell.sqlite"
    path.write_bytes(gzip.decompress((FIXTURES / f"database-{revision}.sqlite.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as database, database:
        for statement in statements:
            database.execute(statement)
    return Service(folder, **settings)


@pytest.mark.parametrize(("gain", "state"), [(1, "ok"), (3, "warning")])
def test_a_released_baseline_protects_from_the_first_new_capture(tmp_path, gain, state):
    calm = "UPDATE points SET status = json_set(json_remove(status, '$.latches'), '$.state', 'ok')"
    with released_database(tmp_path, calm, start_worker=False) as own:
        for seed in range(3):
            receipt = own.post_samples(
                "/v1/points/pump/captures", gain * brinell.simulate(seed=seed)
            )
            assert receipt["diagnosis"]["baseline"]["changed"] == (gain > 1)
        assert receipt["point"]["state"] == state


def test_a_database_of_format_0002_opens_whole(tmp_path):
    with released_database(tmp_path) as own:
        assert own.call("GET", "/v1/models/pump")["speeds"] == [1800]
        assert own.call("GET", "/v1/models/pump")["versions"][0]["dataset"] == "pump"
        assert own.call("GET", "/v1/trainings")[0]["status"] == "succeeded"
        assert own.call("GET", "/v1/points/pump/captures/8")["diagnosis"]["faults"] == [
            "outer_race"
        ]
        tags = own.call("GET", "/v1/points/pump")
        assert RELEASED_TAGS.items() <= tags.items()
        assert all(tags[tag.name] is not None for tag in TAGS if tag.kind is int)
        events = own.call("GET", "/v1/points/pump/events")
        assert [(e["previous_state"], e["state"], e["quality"], e["capture"]) for e in events] == [
            ("ok", "alarm", None, 8),
            ("learning", "ok", None, 5),
            (None, "learning", "good", None),
        ]
        receipt = post(own, "pump", 30)
        assert (receipt["point"]["state"], receipt["diagnosis"]["baseline"]["changed"]) == (
            "alarm",
            False,
        )
        assert own.train(model="pump", dataset="pump")["version"] == 2

        assert len(own.call("GET", "/v1/points/pump/trend")["quality"]) == 10
        retention.sweep(Database.open(Settings.load(data_dir=tmp_path / "data")), days=1e-9)
        assert own.call("GET", "/v1/points/pump/trend")["quality"] == []


def test_a_backup_before_an_upgrade_keeps_the_old_format(tmp_path, database_url):
    """So that the earlier release can still be started, on the database or from its backup."""

    def contents(path):
        with closing(sqlite3.connect(path)) as database:
            names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            return {n: sorted(database.execute(f"SELECT * FROM {n}")) for (n,) in names.fetchall()}

    released_database(tmp_path)
    settings, wanted = (
        Settings.load(data_dir=tmp_path / "data"),
        contents(tmp_path / "data/brinell.sqlite"),
    )
    if database_url:
        old, settings = Database(url_of(settings)), Settings.load(database_url=database_url)
        (moved := Database(url_of(settings))).migrate("0002")
        backup._copy(old, moved, backup._tables_of(old))
    backup.back_up(source := backup.open_source(settings), tmp_path / "backup")
    assert source.revision() == "0002"
    assert contents(tmp_path / "backup") == wanted


def test_a_local_diagnosis_reads_a_released_database_and_leaves_its_format(tmp_path, monkeypatch):
    """A service of that release may still be running on it."""
    released_database(tmp_path)
    monkeypatch.setenv("BRINELL_DATA_DIR", str(tmp_path / "data"))
    answer = brinell.diagnose(
        brinell.simulate("outer_race"), sample_rate_hz=12800, rpm=1800, model="pump", bearing="6205"
    )
    assert (answer.fingerprint.model, answer.fingerprint.version) == ("pump", 1)
    assert Database(url_of(Settings.load())).revision() == "0002"


def test_a_database_of_format_0004_opens_whole(tmp_path):
    with released_database(tmp_path, revision="0004") as own:
        tags = own.call("GET", "/v1/points/pump")
        assert (tags["state"], tags["area"], tags["acknowledged"]) == ("alarm", "Roof", 1)
        assert own.call("GET", "/v1/points/pump/events")[0]["note"] == "Seen"
        assert own.call("GET", "/v1/points/pump/captures/8")["diagnosis"]["faults"] == [
            "outer_race"
        ]
        assert own.call("GET", "/v1/models/pump")["speeds"] == [1800]
        assert not post(own, "pump", 30)["diagnosis"]["baseline"]["changed"]
        assert own.train(model="pump", dataset="pump")["version"] == 2


def test_a_training_that_release_0_1_0_queued_is_finished(tmp_path):
    queued = (
        "UPDATE trainings SET status = 'queued', finished_at = NULL, version = NULL, report = NULL"
    )
    with released_database(tmp_path, queued, "UPDATE training_parts SET progress = 0") as own:
        (training,) = own.call("GET", "/v1/trainings")
        assert own.finished(training["id"])["version"] == 2
        stored = load_recording(tmp_path)
        fields = {"sample_rate_hz": 12800, "rpm": 900, "label": "other"}
        again = own.http.post(
            "/v1/datasets/pump/recordings", content=stored, params=fields, headers=RAW
        )
        assert again.status_code == 409


def load_recording(folder):
    with closing(sqlite3.connect(folder / "data/brinell.sqlite")) as database:
        return database.execute("SELECT samples FROM recordings").fetchone()[0]
