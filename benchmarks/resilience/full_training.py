"""A training on a disk that is full at each of its writes."""

import re
import sqlite3
import time
from collections import Counter
from contextlib import closing

import brinell

from tests.harness import RAW, Service, SmallDisk, until

HEADINGS = ["The disk is full when", "Times", "The cause is in", "Diagnoses meanwhile"]
SPEEDS = (1200, 1800, 2400)
FIELDS = {"sample_rate_hz": 12800, "rpm": 1800}
STAGES = {
    "begin a speed": "A speed begins",
    "note its progress": "Progress is noted",
    "store a speed": "A speed's checkpoint is stored",
    "store the model": "The model is stored",
}
MORSEL = 2**14
"""The room that is given at a time. A checkpoint needs about fifteen times as much."""


def diagnose(service):
    answer = service.post_samples(
        "/v1/diagnose", brinell.simulate("outer_race"), **FIELDS, model="simulated"
    )
    assert answer["condition"] == "fault", answer


def upload(service, dataset, samples):
    path, fields = f"/v1/datasets/{dataset}/recordings", FIELDS | {"label": "ball"}
    return service.http.post(path, content=samples.tobytes(), params=fields, headers=RAW)


def upload_row(service, disk):
    """The same recording meets ever more room, so that it is cut off at many places."""
    samples, refusals = brinell.simulate("ball", seconds=12), 0
    before = service.call("GET", "/v1/datasets/d/recordings")
    disk.fill()
    while not (answer := upload(service, "d", samples)).is_success:
        assert (answer.status_code, "disk is full" in answer.text) == (507, True), answer.text
        assert service.call("GET", "/v1/datasets/d/recordings") == before
        diagnose(service)
        disk.free(2 * MORSEL)
        refusals += 1
        assert refusals < 1000, "there is room, and the upload is still refused"
    assert refusals, "the disk was never full"
    assert service.call("GET", "/v1/datasets/d")["recordings"] == len(before) + 1
    disk.free()
    return ["A recording is uploaded", refusals, "The answer, a 507", refusals]


def waits(service):
    """What the worker has waited to do, and whether it waits now."""
    log = service.log.read_text()
    aims = re.findall(r"a training is waiting to ([^:]+): the database's disk is full", log)
    return aims, log.rfind("a training is waiting") > log.rfind("a training goes on")


def starve(service, disk, training):
    """Give room only while the worker says that it lacks some; count the diagnoses at each wait."""

    def has_ended():
        return service.call("GET", f"/v1/trainings/{training}")["finished_at"]

    diagnoses, deadline = Counter(), time.monotonic() + 300
    while until(lambda: has_ended() or waits(service)[1], timeout=60) and not has_ended():
        assert time.monotonic() < deadline, "there is room, and the training does not end"
        # The model appears in the very transaction that ends the training.
        assert service.http.get("/v1/models/starved").status_code == 404 or has_ended()
        diagnose(service)
        diagnoses[aim := waits(service)[0][-1]] += 1
        disk.free(4 * MORSEL if aim.startswith("store") else MORSEL)
        time.sleep(0.55)  # The worker tries twice a second.
    return diagnoses


def rows(folder):
    with SmallDisk(f"{folder}/disk", 2**26) as disk:
        with Service(folder, data_dir=disk.folder, start_worker=False, threads=1) as own:
            own.upload_simulated("d", SPEEDS, seconds=12)
            own.stop()  # A write-ahead log that has been used keeps room of its own.
            own.start()
            yield upload_row(own, disk)
            training = own.request_training(model="starved", dataset="d")
            own.stop()
            own.start()
            disk.fill()
            worker = own.launch("worker")
            try:
                diagnoses = starve(own, disk, training)
                disk.free()
                assert own.finished(training)["version"] == 1, own.finished(training)
                own.train(model="calm", dataset="d")
            finally:
                worker.kill()
                worker.wait()
            starved, calm = (
                own.http.get(f"/v1/models/{name}/versions/1/export").raise_for_status().content
                for name in ("starved", "calm")
            )
            assert starved == calm
            assert len(own.call("GET", "/v1/models/starved")["versions"]) == 1
        with closing(sqlite3.connect(disk.folder / "brinell.sqlite")) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert "Traceback" not in own.log.read_text()
    for aim, stage in STAGES.items():
        assert diagnoses[aim], f"the worker never waited to {aim}"
        yield [stage, waits(own)[0].count(aim), "The worker's log", diagnoses[aim]]
