import hashlib
import json
from contextlib import ExitStack

import brinell
import pytest
from brinell.monitoring.point import PointSettings
from brinell.recordings.payloads import Payload
from brinell.service.runtime import Runtime
from brinell.settings import Settings
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from paho.mqtt.publish import multiple

from tests.connectors.clients import subscribed
from tests.harness import Service, fill_disk, until
from tests.points import POINT


def send(broker, *messages):
    multiple(
        [(f"brinell/captures/{to}", body, 1) for to, body in messages], "127.0.0.1", broker.port
    )


def raw(seed):
    return brinell.simulate(seconds=1, seed=seed).tobytes()


def taking(service):
    until(lambda: "taking captures" in service.log.read_text())
    service.call("PUT", "/v1/points/p", json=POINT)


def stored(service):
    return service.call("GET", "/v1/points/p")["captures"]


@given(arrays("<f4", 64, elements=st.floats(-1e4, 1e4, width=32), unique=True))
def test_samples_are_not_taken_for_json(samples):
    assert not Payload.unlabelled(samples.tobytes(), "").is_json
    for indent in (None, 2):
        text = json.dumps(
            {"a": "é" * 50, "samples": samples.tolist()}, indent=indent, ensure_ascii=False
        )
        assert Payload.unlabelled(text.encode(), "").is_json


def test_a_bad_message_spoils_no_other(tmp_path, broker):
    settings = {"mqtt_url": broker.url, "mqtt_ingest": True, "max_file_bytes": 2**18}
    with Service(tmp_path, start_worker=False, **settings) as own, subscribed(broker) as topics:
        taking(own)
        timed = json.dumps(
            {"samples": brinell.simulate(seconds=1).tolist(), "measured_at": "2024-01-02T00:00Z"}
        )
        messages = [
            ("p", timed, "stored"),
            ("p", timed[:-9], "not valid JSON"),
            ("p", b"", "empty"),
            ("p", raw(1)[:-1], "4 bytes a sample"),
            ("p", raw(1) * 6, "too large"),
            ("p/rpn=1800", raw(1), "rpn: there is no such field"),
            ("p", timed, "duplicate"),
            ("p/measured_at=2024-01-01T00:00Z&rpm=1800", raw(1), "late"),
            ("p", raw(2), "stored"),
        ]
        send(broker, ("nobody", raw(1)), *(each[:2] for each in messages))
        until(lambda: len(topics.get("brinell/receipts/p", [])) == len(messages))
        for (_, _, expected), receipt in zip(messages, topics["brinell/receipts/p"], strict=True):
            assert expected in receipt.decode()
        assert "there is no point" in json.loads(topics["brinell/receipts/nobody"][0])["detail"]
        assert stored(own) == 3


def test_it_is_off_by_default(tmp_path, broker):
    with (
        Service(tmp_path, mqtt_url=broker.url, start_worker=False) as own,
        subscribed(broker) as topics,
    ):
        own.call("PUT", "/v1/points/p", json=POINT)
        until(lambda: "brinell/heartbeat" in topics)
        send(broker, ("p", raw(0)))
        until(lambda: len(topics["brinell/heartbeat"]) > 2)
        assert stored(own) == 0
    assert "needs a broker" in Service(tmp_path).run("serve", "--mqtt-ingest", check=False).stderr


@pytest.mark.parametrize("replicas", [1, 2])
def test_a_kill_loses_nothing_and_doubles_nothing(tmp_path, broker, replicas, request):
    shared = {"mqtt_url": broker.url, "mqtt_ingest": True, "start_worker": False}
    shared["database_url"] = request.getfixturevalue("postgres") if replicas > 1 else None
    with Service(tmp_path / "a", **shared) as first, ExitStack() as stack:
        taking(first)
        other = stack.enter_context(Service(tmp_path / "b", **shared)) if replicas > 1 else None
        send(broker, *(("p", raw(seed)) for seed in range(120)))
        first.kill()
        send(
            broker,
            *(("p", raw(seed)) for seed in range(120, 130)),
            ("p/measured_at=2024-01-01T00:00", raw(0)),
        )
        survivor = other or first.start()
        until(lambda: survivor.call("GET", "/v1/points/p/trend?before=2025-01-01T00:00")["quality"])
        assert stored(survivor) == 131


def test_a_capture_that_comes_again_is_known_by_its_samples():
    runtime = Runtime(Settings.load())
    runtime.points.put("p", PointSettings(**POINT), None)
    outcomes = [
        runtime.ingest.submit("p", Payload.unlabelled(raw(seed), ""), resent=resent)
        .result()
        .outcome
        for seed, resent in [(0, False), (1, True), (0, True), (1, False)]
    ]
    runtime.stop()
    assert outcomes == ["stored", "stored", "duplicate", "stored"]


def test_a_retained_capture_is_not_replayed(tmp_path, broker):
    multiple([("brinell/captures/p", raw(0), 1, True)], "127.0.0.1", broker.port)
    with (
        subscribed(broker) as topics,
        Service(tmp_path, mqtt_url=broker.url, mqtt_ingest=True, start_worker=False) as own,
    ):
        taking(own)
        send(broker, ("p", raw(1)))
        first, *_ = until(lambda: topics.get("brinell/receipts/p"))
        assert json.loads(first)["sha256"] == hashlib.sha256(raw(1)).hexdigest()
        assert stored(own) == 1


def test_what_does_not_fit_on_the_disk_stays_with_the_broker(tmp_path, broker, small_disk):
    disk = small_disk(2**23)
    with Service(
        tmp_path, data_dir=disk, mqtt_url=broker.url, mqtt_ingest=True, start_worker=False
    ) as own:
        taking(own)
        ballast = fill_disk(disk)
        send(broker, *(("p", raw(seed)) for seed in range(3)))
        until(lambda: "are waiting: the database's disk is full" in own.log.read_text())
        own.kill()
        ballast.unlink()
        own.start()
        until(lambda: stored(own) == 3)
