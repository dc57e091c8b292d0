import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import brinell
import numpy as np
import pytest

from tests.harness import RAW, until

WINDOW = brinell.simulate("outer_race", seed=77)


def served_version(service, model, rpm=1800):
    answer = service.post_samples(
        "/v1/diagnose", WINDOW, sample_rate_hz=12800, rpm=rpm, model=model
    )
    return answer["fingerprint"]["version"]


def test_a_recording_is_stored_once_listed_and_deleted(service):
    def upload(label="ball", samples=WINDOW):
        body = {"samples": samples.tolist(), "sample_rate_hz": 12800, "rpm": 1800, "label": label}
        return service.http.post("/v1/datasets/once/recordings", json=body)

    first, again = upload(), upload()
    assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
    assert upload("normal").status_code == 409
    assert "flat" in upload(samples=np.ones(4096)).json()["detail"]
    assert service.call("GET", "/v1/datasets/once")["seconds"] == 2
    refusal = service.http.post("/v1/trainings", json={"model": "once", "dataset": "once"})
    assert (refusal.status_code, "one class" in refusal.text) == (422, True)
    service.call("DELETE", f"/v1/datasets/once/recordings/{first.json()['id']}")
    assert service.http.get("/v1/datasets/once/recordings").status_code == 404


def test_train_retune_promote_and_roll_back(service):
    service.upload_simulated("life", speeds=(1200, 1800))
    first = service.train(model="life", dataset="life")
    report = first["report"]["speeds"][1]
    assert (first["version"], first["progress"], served_version(service, "life")) == (1, 1, 1)
    assert len(report["convergence"]) == 100
    assert np.trace(report["confusion_matrix"]) / 12 == report["held_out"]["acc"] > 0.9

    service.upload_simulated("life", seed=50)
    second = service.train(model="life", dataset="life", rpm=1800, optimizer="gwo")
    kept, retuned = second["report"]["speeds"]
    assert kept == first["report"]["speeds"][0] | {"retrained": False, "carried_from": 1}
    assert (retuned["retrained"], retuned["comparison"]["version"]) == (True, 1)
    assert (
        retuned["comparison"]["new"]["windows"] == retuned["comparison"]["active"]["windows"] == 12
    )
    assert served_version(service, "life") == 1

    stop = threading.Event()

    def diagnose():
        seen = set()
        while not stop.is_set():
            seen.add(served_version(service, "life"))
        return seen

    with ThreadPoolExecutor(3) as pool:
        clients = [pool.submit(diagnose) for _ in range(3)]
        try:
            for version in [2, 1] * 8:
                service.call("POST", f"/v1/models/life/versions/{version}/activate")
                assert served_version(service, "life") == version
        finally:
            stop.set()
    assert set() < set().union(*(client.result() for client in clients)) <= {1, 2}

    assert service.http.delete("/v1/models/life/versions/1").status_code == 409
    service.call("DELETE", "/v1/models/life/versions/2")
    assert service.train(model="life", dataset="life", activate=True)["version"] == 3
    until(lambda: served_version(service, "life") == 3)


def test_an_exported_version_can_be_imported_but_never_replaces_a_shipped_one_unasked(service):
    file = service.export("simulated")
    assert (
        service.call("POST", "/v1/models/mfs/versions", content=file, headers=RAW)["version"] == 2
    )
    assert served_version(service, "mfs") == 1
    assert service.http.delete("/v1/models/mfs/versions/1").status_code == 409
    assert service.call("POST", "/v1/models/copy/versions", files={"file": file})["active"]
    assert service.export("copy") == file
    assert "truncated" in service.http.post("/v1/models/copy/versions", content=file[:-1]).text
    assert len(service.call("GET", "/v1/models/copy")["versions"]) == 1
    service.call("DELETE", "/v1/models/copy")
    assert service.http.get("/v1/models/copy").status_code == 404


def test_a_running_training_holds_its_data_and_can_be_cancelled(service):
    service.upload_simulated("slow", seconds=40)
    training = service.request_training(model="slow", dataset="slow", recipe="vmd-fe")
    until(lambda: service.call("GET", f"/v1/trainings/{training}")["status"] == "running", 120)
    assert service.http.delete("/v1/datasets/slow").status_code == 409
    assert service.call("POST", f"/v1/trainings/{training}/cancel")["status"] == "cancelled"
    service.call("DELETE", "/v1/datasets/slow")
    service.upload_simulated("next")
    service.train(model="next", dataset="next")
    assert service.finished(training)["status"] == "cancelled"
    assert service.http.get("/v1/models/slow").status_code == 404


def test_a_multichannel_model_is_trained_and_served(service):
    def channels(label, seed):
        samples = [brinell.simulate(label, seed=seed + axis).tolist() for axis in range(2)]
        return {"samples": samples, "sample_rate_hz": 12800, "rpm": 1800}

    for label in ("normal", "outer_race"):
        service.call(
            "POST", "/v1/datasets/two/recordings", json=channels(label, 0) | {"label": label}
        )
    service.train(model="two", dataset="two", recipe="mvmd-ee", modes=3)
    answer = service.call("POST", "/v1/diagnose", json=channels("outer_race", 9) | {"model": "two"})
    assert answer["faults"] == ["outer_race"]


def upload(service, dataset, condition, label, rpm, seed=0, **fields):
    samples, path = (
        brinell.simulate(condition, rpm=rpm, seed=seed),
        f"/v1/datasets/{dataset}/recordings",
    )
    return service.post_samples(path, samples, sample_rate_hz=12800, rpm=rpm, label=label, **fields)


def fingerprint(service, model, condition, rpm):
    fields = {"sample_rate_hz": 12800, "rpm": rpm, "model": model}
    return service.post_samples(
        "/v1/diagnose", brinell.simulate(condition, rpm=rpm, seed=70), **fields
    )


def test_a_retune_replaces_the_speed_that_it_names_and_loses_no_earlier_one(service):
    service.upload_simulated("old", speeds=(1200, 1800, 2400))
    service.train(model="turns", dataset="old")
    for seed, (label, rpm) in enumerate(product(("normal", "ball"), (1190, 1790)), 20):
        upload(service, "new", label, label, rpm, seed)
    service.train(model="turns", dataset="new", rpm=1800)
    speeds = service.train(model="turns", dataset="new", rpm=1200, recipe="bands")["report"][
        "speeds"
    ]
    assert [
        (s["rpm"], s["retrained"], s["carried_from"], bool(s["comparison"])) for s in speeds
    ] == [
        (1200, True, None, True),
        (1800, False, 2, False),
        (2400, False, 1, False),
    ]
    assert speeds[0]["notes"] == [
        "It replaces 1200 rpm of version 2.",
        "It no longer knows inner_race, outer_race, which these recordings lack.",
    ]
    assert service.http.delete("/v1/models/turns/versions/2").status_code == 409
    service.call("POST", "/v1/models/turns/versions/3/activate")
    assert fingerprint(service, "turns", "ball", 1800)["fingerprint"]["label"] == "ball"

    service.call("POST", "/v1/models/turns/versions/1/activate")
    service.train(model="turns", dataset="new", rpm=1200)
    listed = next(m for m in service.call("GET", "/v1/models") if m["name"] == "turns")["versions"]
    assert [(v["dataset"], v["based_on"], v["recipe"]) for v in listed] == [
        ("old", None, "vmd-arcmde"),
        ("new", 1, "vmd-arcmde"),
        ("new", 2, "bands, vmd-arcmde"),
        ("new", 1, "vmd-arcmde"),
    ]
    assert all(v["created_at"] and 0.8 < v["score"] <= 1 for v in listed)


def test_trainings_of_one_model_publish_in_the_order_of_their_requests(service):
    service.upload_simulated("long", seconds=30)
    service.upload_simulated("short", speeds=(1200,))
    slow = service.request_training(model="ordered", dataset="long")
    quick = service.request_training(model="ordered", dataset="short", rpm=1200, activate=True)
    assert service.http.delete("/v1/models/ordered").status_code == 409
    assert [service.finished(each)["version"] for each in (slow, quick)] == [1, 2]
    assert service.call("GET", "/v1/models/ordered")["speeds"] == [1200, 1800]


def test_a_retuned_speed_credits_no_other_rig(service):
    file = service.export("simulated")
    service.call("POST", "/v1/models/mine/versions", content=file, headers=RAW)
    service.upload_simulated("mine")
    service.train(model="mine", dataset="mine", rpm=1800, activate=True)
    until(lambda: served_version(service, "mine") == 2)
    own, kept = (fingerprint(service, "mine", "normal", rpm)["fingerprint"] for rpm in (1800, 2200))
    assert [(each["rig"], each["simulated"]) for each in (own, kept)] == [
        (None, False),
        ("an ER-12K", True),
    ]
    assert service.call("GET", "/v1/models/mine")["versions"][1]["simulated"] is False


def test_the_model_s_own_bearing_contradicts_a_wrong_label(service):
    upload(service, "mixed-up", "normal", "normal", 1800, bearing="ER-12K")
    wrong = upload(service, "mixed-up", "outer_race", "inner_race", 1800, 1, bearing="ER-12K")
    service.train(model="mixed-up", dataset="mixed-up")
    answer = fingerprint(service, "mixed-up", "outer_race", 1800)
    assert (answer["fingerprint"]["label"], answer["condition"], answer["faults"]) == (
        "inner_race",
        "abnormal",
        [],
    )

    path = f"/v1/datasets/mixed-up/recordings/{wrong['id']}"
    assert service.call("PATCH", path, json={"label": "outer_race"}) == wrong | {
        "label": "outer_race"
    }
    for bearing in ("6205", "ER-12K"):
        assert service.call("PATCH", path, json={"bearing": bearing})["bearing"] == bearing
    assert service.http.patch(path, json={"label": None}).status_code == 422
    assert service.http.patch(path.replace("mixed-up", "other"), json={}).status_code == 404
    service.train(model="mixed-up", dataset="mixed-up", activate=True)
    until(lambda: fingerprint(service, "mixed-up", "outer_race", 1800)["faults"] == ["outer_race"])


@pytest.mark.parametrize(
    "change", [{"rpm": 1790}, {"scale": 0.37}, {"unit": "mg"}, {"sample_rate_hz": 12000}]
)
def test_the_same_samples_never_have_two_labels(service, change):
    def status(**fields):
        fields = {"sample_rate_hz": 12800, "rpm": 1800} | fields
        path = "/v1/datasets/twice/recordings"
        return service.http.post(
            path, content=WINDOW.tobytes(), params=fields, headers=RAW
        ).status_code

    status(label="outer_race")
    assert (status(label="Outer race"), status(label="normal", **change)) == (200, 409)


def test_a_model_that_a_point_names_stays(service):
    file = service.export("simulated")
    service.call("POST", "/v1/models/named/versions", content=file, headers=RAW)
    service.call("PUT", "/v1/points/naming", json={"sample_rate_hz": 12800, "model": "named"})
    refusal = service.http.delete("/v1/models/named")
    assert (refusal.status_code, "point naming" in refusal.text) == (409, True)
    service.call("DELETE", "/v1/points/naming")
    service.call("DELETE", "/v1/models/named")
