import json
import os
import resource
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import brinell
import numpy as np
import psutil
import pytest
import sqlalchemy as sa

from tests.harness import RAW, Service, connect_to_postgres, fill_disk, until
from tests.points import POINT, bring_to_alarm, post

SPEEDS = (900, 1200, 1500, 1800, 2100, 2400)
DIAGNOSIS = {"sample_rate_hz": 12800, "rpm": 1800}


def progress(service, training):
    return service.call("GET", f"/v1/trainings/{training}")["progress"]


def gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_a_training_that_is_killed_at_each_stage_ends_with_the_undisturbed_model(
    tmp_path, database_url
):
    with Service(tmp_path, database_url=database_url) as own:
        own.upload_simulated("d", SPEEDS, seconds=12)
        training = own.request_training(model="disturbed", dataset="d", seed=3)
        own.kill()  # while it is queued
        own.start()
        until(lambda: progress(own, training) > 0, 120, every=0.01)
        (worker,) = own.children()
        own.kill()  # while the first speeds are tuned
        until(lambda: gone(worker))
        own.start()
        until(lambda: progress(own, training) > 0.5, 120, every=0.01)
        own.children()[0].kill()  # with some speeds done
        assert progress(own, training) < 1
        assert own.finished(training)["version"] == 1
        own.train(model="calm", dataset="d", seed=3)
        assert own.export("disturbed") == own.export("calm")
        assert len(own.call("GET", "/v1/datasets/d/recordings")) == 3 * len(SPEEDS)
        assert len(own.call("GET", "/v1/models/disturbed")["versions"]) == 1


def test_a_stop_finishes_the_request_in_hand_and_leaves_no_worker(tmp_path):
    samples = brinell.simulate(seconds=300)
    with Service(tmp_path) as own, ThreadPoolExecutor() as client:
        (worker,) = until(own.children)
        answer = client.submit(
            own.post_samples,
            "/v1/diagnose",
            samples,
            **DIAGNOSIS,
            model="simulated",
            bearing="6205",
        )
        until(lambda: "brinell_pool_pending 1" in own.http.get("/metrics").text, every=0.005)
        assert own.stop(signal.SIGTERM) == 0
        assert answer.result()["condition"] == "normal"
        assert gone(worker)


def test_a_full_disk_is_named_and_damages_nothing(tmp_path):
    """A limit on the size of files makes writes fail as a full disk does."""
    with Service(tmp_path, start_worker=False) as own:
        own.upload_simulated("d")
        process = psutil.Process(own.process.pid)
        process.rlimit(resource.RLIMIT_FSIZE, (2**21, resource.RLIM_INFINITY))
        fields, samples = DIAGNOSIS | {"label": "ball"}, brinell.simulate("ball", seconds=60)
        refusal = own.http.post(
            "/v1/datasets/d/recordings", content=samples.tobytes(), params=fields, headers=RAW
        )
        assert (refusal.status_code, "disk is full" in refusal.text) == (507, True)
        assert own.call("GET", "/v1/datasets/d")["recordings"] == 3
        process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        own.post_samples("/v1/datasets/d/recordings", samples, **fields)
        assert own.call("GET", "/v1/datasets/d")["recordings"] == 4


def test_a_training_waits_out_a_full_disk(tmp_path, small_disk):
    disk = small_disk(2**26)
    with Service(tmp_path, data_dir=disk) as own:
        own.upload_simulated("d", SPEEDS, seconds=4)
        training = own.request_training(model="m", dataset="d")
        until(lambda: progress(own, training) > 0.3, 120, every=0.01)
        ballast = fill_disk(disk)
        while own.http.post(
            "/v1/datasets/e/recordings",
            content=brinell.simulate(seconds=0.2, seed=None).tobytes(),
            params=DIAGNOSIS | {"label": "a"},
            headers=RAW,
        ).is_success:
            pass
        until(lambda: "a training is waiting" in own.log.read_text())
        ballast.unlink()
        assert own.finished(training, timeout=60)["status"] == "succeeded"
    for line in own.log.read_text().splitlines():
        assert (
            json.loads(line)["level"]
            if line.startswith("{")
            else line.startswith(("Brinell", "To ", "  curl")) or not line
        )


def test_each_worker_keeps_its_own_limit_and_a_share_of_the_processor(tmp_path, postgres):
    with Service(tmp_path, database_url=postgres, start_worker=False, threads=1) as own:
        own.upload_simulated("d", SPEEDS, seconds=20)
        narrow = own.launch("worker")
        own.env["BRINELL_THREADS"] = "3"
        wide = own.launch("worker")
        try:
            until(lambda: own.log.read_text().count("waiting for trainings") == 2)
            assert os.sched_getscheduler(wide.pid) != os.SCHED_IDLE
            own.request_training(model="m", dataset="d", recipe="vmd-fe")
            with connect_to_postgres(postgres) as connection:
                begun = sa.text("SELECT sum(attempts) FROM training_parts")
                until(lambda: connection.scalar(begun) >= 4)
                time.sleep(0.5)
                assert connection.scalar(begun) == 4
        finally:
            narrow.kill(), wide.kill()


def test_ctrl_c_ends_a_training_at_once(tmp_path):
    rows = ["file,rpm,label,sample_rate_hz,unit"]
    for label in ("normal", "ball"):
        np.save(tmp_path / label, brinell.simulate(label, seconds=200))
        rows.append(f"{label}.npy,1800,{label},12800,g")
    (tmp_path / "all.csv").write_text("\n".join(rows))
    own = Service(tmp_path)
    command = own.launch("train", "all.csv", "--model", "m", "--recipe", "vmd-fe")
    until(lambda: (tmp_path / "data/brinell.sqlite").exists())
    time.sleep(1)
    command.send_signal(signal.SIGINT)
    assert command.wait(60) == 130
    assert "Aborted." in own.log.read_text()  # by the handler that waits for no thread
    assert "Traceback" not in own.log.read_text()


def test_a_service_is_not_ready_while_captures_do_not_fit(tmp_path, small_disk):
    disk = small_disk(2**23)
    with Service(tmp_path, data_dir=disk, start_worker=False) as own:
        own.call("PUT", "/v1/points/p", json=POINT)
        ballast = fill_disk(disk)
        body = brinell.simulate(seconds=10).tobytes()
        assert own.http.post("/v1/points/p/captures", content=body, headers=RAW).status_code == 507
        for _ in range(3):
            assert "disk is full" in own.http.get("/health/ready").json()["detail"]
            time.sleep(0.6)
        ballast.unlink()
        until(lambda: own.http.get("/health/ready").is_success)
        assert own.http.post("/v1/points/p/captures", content=body, headers=RAW).is_success


@pytest.mark.parametrize("level", ["repeatable read", "serializable"])
def test_the_database_s_own_isolation_level_does_not_matter(tmp_path, postgres, level):
    url = sa.make_url(postgres)
    with connect_to_postgres(url) as connection:
        setting = f"default_transaction_isolation = '{level}'"
        connection.exec_driver_sql(f"ALTER DATABASE {url.database} SET {setting}")
    with Service(tmp_path, database_url=postgres, start_worker=False, threads=8) as own:
        own.call("PUT", "/v1/points/p", json=POINT)
        with ThreadPoolExecutor(8) as clients:
            list(clients.map(lambda hour: post(own, "p", hour), range(40)))
        assert own.call("GET", "/v1/points/p")["captures"] == 40


def test_a_database_that_goes_away_is_named_and_waited_for(tmp_path, postgres):
    url = sa.make_url(postgres)
    with (
        Service(tmp_path, database_url=postgres) as own,
        connect_to_postgres(url, "postgres") as connection,
    ):
        own.upload_simulated("d", SPEEDS, seconds=8)
        training = own.request_training(model="m", dataset="d")
        until(lambda: progress(own, training) > 0, 120, every=0.01)
        connection.exec_driver_sql(f"ALTER DATABASE {url.database} ALLOW_CONNECTIONS false")
        connection.exec_driver_sql(
            f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{url.database}'"
        )
        until(lambda: own.http.get("/health/ready").status_code == 503)
        assert "database cannot be reached" in own.http.get("/v1/datasets").json()["detail"]
        assert (
            own.post_samples("/v1/diagnose", brinell.simulate(), **DIAGNOSIS, model="simulated")[
                "condition"
            ]
            == "normal"
        )
        assert "database cannot be reached" in own.run("keys", "list", check=False).stderr
        connection.exec_driver_sql(f"ALTER DATABASE {url.database} ALLOW_CONNECTIONS true")
        until(lambda: own.http.get("/health/ready").status_code == 200)
        assert own.finished(training)["status"] == "succeeded"


def test_a_dead_workers_job_is_finished_by_another(tmp_path, postgres):
    with Service(tmp_path, database_url=postgres, start_worker=False) as own:
        own.upload_simulated("d", SPEEDS, seconds=12)
        training = own.request_training(model="m", dataset="d")
        first = own.launch("worker")
        until(lambda: progress(own, training) > 0, 120, every=0.01)
        second = own.launch("worker")
        try:
            first.kill()
            assert progress(own, training) < 1
            assert own.finished(training)["status"] == "succeeded"
        finally:
            second.kill()


@pytest.mark.parametrize("way", ["sqlite to sqlite", "sqlite to postgres", "postgres to sqlite"])
def test_a_backup_under_load_restores_whole(tmp_path, way, request):
    source, target = (
        request.getfixturevalue(k) if k == "postgres" else None for k in way.split(" to ")
    )
    with Service(tmp_path / "old", database_url=source) as old, ThreadPoolExecutor() as pool:
        old.upload_simulated("d")
        old.train(model="m", dataset="d")
        alarmed = bring_to_alarm(old, "alarmed")
        old.call("PUT", "/v1/points/busy", json=POINT)
        backup, hour = pool.submit(old.run, "backup", tmp_path / "b"), 0
        while not backup.done():
            post(old, "busy", hour := hour + 1)
            time.sleep(0.005)
        backup.result()
        model = old.export("m")
        assert "exists already" in old.run("backup", tmp_path / "b", check=False).stderr
        assert "not empty" in old.run("restore", tmp_path / "b", check=False).stderr
    new = Service(tmp_path / "new", database_url=target, start_worker=False)
    (tmp_path / "cut").write_bytes((tmp_path / "b").read_bytes()[:50_000])
    assert "damaged" in new.run("restore", tmp_path / "cut", check=False).stderr
    new.run("restore", tmp_path / "b")
    with new:
        assert (new.export("m"), new.call("GET", "/v1/points/alarmed")) == (model, alarmed)
        count = new.call("GET", "/v1/points/busy")["captures"]
        assert 0 < count == len(new.call("GET", "/v1/points/busy/trend")["measured_at"])
        new.upload_simulated("d", seed=9)
        assert new.call("POST", "/v1/points/alarmed/repair")["state"] == "learning"


def test_a_stop_during_the_first_start_leaves_nothing_compiling(tmp_path):
    own = Service(tmp_path, threads=2)
    own.env["NUMBA_CACHE_DIR"] = str(tmp_path / "cache")
    own.process = own.launch("serve")
    (helper,) = until(own.children)
    own.stop()
    assert not helper.is_running()
    assert not list((tmp_path / "cache").rglob("*pooled_entropies*"))
