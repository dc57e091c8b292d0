import threading

import brinell
import numpy as np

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
    assert kept == first["report"]["speeds"][0]
    assert (
        retuned["comparison"]["new"]["windows"] == retuned["comparison"]["active"]["windows"] == 12
    )
    assert served_version(service, "life") == 1

    seen, stop = [], threading.Event()

    def diagnose():
        while not stop.is_set():
            fields = {"sample_rate_hz": 12800, "rpm": 1800, "model": "life"}
            seen.append(
                service.http.post(
                    "/v1/diagnose", content=WINDOW.tobytes(), params=fields, headers=RAW
                ).status_code
            )

    clients = [threading.Thread(target=diagnose) for _ in range(3)]
    for client in clients:
        client.start()
    try:
        for version in [2, 1] * 8:
            service.call("POST", f"/v1/models/life/versions/{version}/activate")
            assert served_version(service, "life") == version
    finally:
        stop.set()
    assert set(seen) == {200}

    assert service.http.delete("/v1/models/life/versions/1").status_code == 409
    service.call("DELETE", "/v1/models/life/versions/2")
    assert service.train(model="life", dataset="life", activate=True)["version"] == 3
    until(lambda: served_version(service, "life") == 3, timeout=2)


def test_an_exported_version_can_be_imported_but_never_replaces_a_shipped_one_unasked(service):
    file = service.http.get("/v1/models/simulated/versions/1/export").content
    assert (
        service.call("POST", "/v1/models/mfs/versions", content=file, headers=RAW)["version"] == 2
    )
    assert served_version(service, "mfs") == 1
    assert service.http.delete("/v1/models/mfs/versions/1").status_code == 409
    assert service.call("POST", "/v1/models/copy/versions", files={"file": file})["active"]
    assert service.http.get("/v1/models/copy/versions/1/export").content == file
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
