import csv
import json
import socket
import struct
from datetime import datetime

import brinell
import pytest
import sqlalchemy as sa
from asyncua import ua
from asyncua.sync import Client as OpcUaClient
from brinell.monitoring.tags import TAGS
from pymodbus.client import ModbusTcpClient

from tests.conftest import need_program
from tests.connectors.clients import (
    latest,
    modbus_block,
    modbus_float,
    opcua_node,
    reading,
    subscribed,
    watch,
)
from tests.harness import Broker, Service, connect_to_postgres, free_port, listens, until
from tests.points import POINT, bring_to_alarm, post


@pytest.fixture
def outputs(tmp_path, broker):
    """A service with every output on, and a way to read each."""
    ports = {"opcua_port": free_port(), "modbus_port": free_port()}
    with (
        Service(tmp_path, mqtt_url=broker.url, start_worker=False, **ports) as own,
        OpcUaClient(f"opc.tcp://127.0.0.1:{ports['opcua_port']}") as opcua,
        subscribed(broker) as topics,
    ):
        yield own, opcua, ports["modbus_port"], topics


def test_every_output_shows_the_same_state(outputs):
    own, opcua, modbus, topics = outputs
    own.call("PUT", "/v1/points/first", json=POINT)
    own.call("PUT", "/v1/points/pump.de", json=POINT)
    until(lambda: reading(opcua, "pump.de.state").Value.Value == "learning")
    assert reading(opcua, "pump.de.kurtosis").StatusCode.name == "BadWaitingForInitialData"
    states, _ = watch(opcua, "pump.de.state_code")
    tags = bring_to_alarm(own, "pump.de")
    until(
        lambda: (
            latest(topics, "pump.de") == tags
            and reading(opcua, "pump.de.captures").Value.Value == 9
            and modbus_float(modbus, 64 + 14) == pytest.approx(tags["acceleration_rms_g"])
        )
    )
    until(lambda: states[-1].Value.Value == 3)
    for tag in (tag for tag in TAGS if tags[tag.name] is not None):
        found = reading(opcua, f"pump.de.{tag.name}")
        wanted = datetime.fromisoformat(tags[tag.name]) if tag.kind is datetime else tags[tag.name]
        assert (found.Value.Value, found.StatusCode.name) == (wanted, "Good")
        assert found.SourceTimestamp == datetime.fromisoformat(tags["measured_at"])
    assert modbus_block(modbus, 64)[:6] == [3, 0, 1, 0, 0, 0]

    with pytest.raises(ua.UaStatusCodeError):
        opcua_node(opcua, "pump.de.state_code").write_value(0, ua.VariantType.Int32)
    with ModbusTcpClient("127.0.0.1", port=modbus) as client:
        assert client.write_register(64, 0).isError()
        assert client.read_holding_registers(64).registers == [3]

    own.post_samples("/v1/points/pump.de/captures", [1] * 4096)
    until(
        lambda: reading(opcua, "pump.de.acceleration_rms_g").StatusCode.name == "BadSensorFailure"
    )
    assert opcua_node(opcua, "pump.de.state").read_value() == "alarm"

    def heartbeats():
        return (
            modbus_block(modbus, 0)[0],
            reading(opcua, "_heartbeat").Value.Value,
            topics["brinell/heartbeat"][-1],
        )

    until(lambda: "brinell/heartbeat" in topics)
    before = heartbeats()
    own.call("DELETE", "/v1/points/first")
    until(lambda: all(a != b for a, b in zip(before, heartbeats(), strict=True)))
    until(lambda: latest(topics, "first") is None and modbus_block(modbus, 32)[0] == 0xFFFF)
    until(lambda: reading(opcua, "first.state").StatusCode.name == "BadNodeIdUnknown")
    assert modbus_block(modbus, 64)[:2] == [3, 4]


def test_mqtt_outlives_a_broker_restart_and_leaves_a_will(tmp_path, broker):
    with Service(tmp_path, mqtt_url=broker.url, start_worker=False) as own:
        own.call("PUT", "/v1/points/quiet", json=POINT)
        with subscribed(broker) as topics:
            until(lambda: latest(topics, "quiet"))
        broker.__exit__()
        tags = bring_to_alarm(own, "pump")
        broker.__enter__()
        with subscribed(broker) as topics:
            until(lambda: latest(topics, "pump") == tags and latest(topics, "quiet"))
            own.kill()
            until(lambda: topics["brinell/status"][-1] == b"offline")
        with subscribed(broker) as retained:
            until(lambda: latest(retained, "pump") == tags)


def test_replicas_agree_and_one_publishes(tmp_path, postgres, broker):
    shared = {"database_url": postgres, "mqtt_url": broker.url, "start_worker": False}
    modbus = free_port()
    with (
        Service(tmp_path / "a", **shared) as first,
        Service(tmp_path / "b", modbus_port=modbus, **shared) as second,
        subscribed(broker) as topics,
    ):

        def version():
            fields = {"sample_rate_hz": 12800, "rpm": 1800, "model": "mfs"}
            return second.post_samples("/v1/diagnose", brinell.simulate(), **fields)["fingerprint"][
                "version"
            ]

        file = first.export("simulated")
        first.call("POST", "/v1/models/mfs/versions", content=file)
        assert version() == 1
        first.call("POST", "/v1/models/mfs/versions/2/activate")
        until(lambda: version() == 2)

        tags = bring_to_alarm(first, "pump")
        assert second.call("GET", "/v1/points/pump") == tags
        tags = post(second, "pump", 20)["point"]
        until(lambda: latest(topics, "pump") == tags and modbus_block(modbus, 32)[0] == 3)
        until(lambda: len(topics["brinell/heartbeat"]) >= 4)
        for topic in ("brinell/heartbeat", "brinell/points/pump"):
            assert len(set(topics[topic])) == len(topics[topic])

        key = first.key("ingest")
        assert second.http.get("/v1/points", headers=key).is_success
        second.http.headers.update(first.key("admin"))
        first.run("keys", "revoke", key["Authorization"].split()[1])
        until(lambda: second.http.get("/v1/points", headers=key).status_code == 401)

        first.kill()
        tags = post(second, "pump", 21)["point"]
        until(lambda: latest(topics, "pump") == tags and topics["brinell/status"][-1] == b"online")


def test_roll_ups_are_in_every_output(outputs):
    own, opcua, modbus, topics = outputs
    own.call("PUT", "/v1/machines/spare", json={})
    own.call("PUT", "/v1/machines/fan", json={"area": "Roof #1/2"})
    bring_to_alarm(own, "de")
    for name in ("de", "nde"):
        own.call("PUT", f"/v1/points/{name}", json=POINT | {"machine": "fan"})
    fan, summary = own.call("GET", "/v1/machines/fan"), [3, 1, 2, 2, 1, 0, 1, 0]
    until(lambda: latest(topics, "fan", "machines") == fan)
    until(lambda: latest(topics, "Roof %231%2F2", "areas")["point_count"] == 2)
    until(lambda: json.loads(topics["brinell/plant"][-1]) == own.call("GET", "/v1/plant"))
    until(lambda: modbus_block(modbus, 0)[8:16] == summary)
    assert modbus_block(modbus, fan["modbus_address"])[:9] == [*summary, 0xFFFF]
    until(lambda: reading(opcua, "_machine/fan.attention_count").Value.Value == 2)
    assert reading(opcua, "_area/Roof #1/2.state").Value.Value == "alarm"
    assert reading(opcua, "_plant.alarm_count").Value.Value == 1

    export = own.http.get("/v1/fleet").text
    row = next(csv.DictReader(export.lstrip("\ufeff").splitlines()))
    assert (row["modbus_address"], row["machine_modbus_address"]) == ("32", "64040")
    assert own.call("POST", "/v1/fleet", content=export)["ignored_columns"] == []

    own.call("DELETE", "/v1/machines/spare")
    own.call("PUT", "/v1/machines/fan", json={"area": "Yard"})
    until(lambda: latest(topics, "Roof %231%2F2", "areas") is None)
    until(lambda: modbus_block(modbus, 64032)[0] == 0xFFFF)
    assert own.call("PUT", "/v1/machines/new", json={})["modbus_address"] == 64048
    assert own.call("PUT", "/v1/machines/spare", json={})["modbus_address"] == 64032


def test_an_area_that_went_unseen_is_cleared_from_the_broker(tmp_path, broker):
    with (
        Service(tmp_path, mqtt_url=broker.url, start_worker=False) as own,
        subscribed(broker) as topics,
    ):
        own.call("PUT", "/v1/machines/fan", json={"area": "Old"})
        until(lambda: latest(topics, "Old", "areas"))
        own.stop()
        with Service(tmp_path, start_worker=False) as unconnected:
            unconnected.call("PUT", "/v1/machines/fan", json={"area": "New"})
        own.start()
        until(lambda: latest(topics, "New", "areas") and not latest(topics, "Old", "areas"))
        assert latest(topics, "fan", "machines")


def test_modbus_answers_only_reads_within_its_map(tmp_path):
    port = free_port()
    requests = {
        "15 09 06 0001 0000 0001 1234": "9501",
        "14 07 06 0001 0000 0001": "9401",
        "18 0020": "9801",
        "08 0004 0000": "8801",
        "2b 0e 01 00": "ab01",
        "01 0020 0001": "8101",
        "17 0020 0001 0020 0001 02 0000": "9701",
        "03 fff0 0011": "8302",
        "03 0020 007e": "8303",
        "04 ffff 0001": "0402ffff",
    }
    with (
        Service(tmp_path, modbus_port=port, start_worker=False),
        socket.create_connection(("127.0.0.1", port), timeout=5) as line,
    ):
        for request, answer in requests.items():
            pdu = bytes.fromhex(request)
            line.sendall(struct.pack(">3HB", 7, 0, len(pdu) + 1, 1) + pdu)
            assert line.recv(300)[7:].hex() == answer, request


def test_no_port_opens_before_its_data(tmp_path):
    ports = {"opcua_port": free_port(), "modbus_port": free_port()}
    with Service(tmp_path, start_worker=False, **ports) as own:
        own.call(
            "POST",
            "/v1/fleet",
            content="id,sample_rate_hz\n" + "".join(f"p{n},12800\n" for n in range(2000)),
        )
    own.process = own.launch("serve")
    try:
        until(lambda: listens(ports["modbus_port"]), every=0.002)
        assert modbus_block(ports["modbus_port"], 32 * 2000)[:2] == [0, 1]
        until(lambda: listens(ports["opcua_port"]), every=0.002)
        with OpcUaClient(f"opc.tcp://127.0.0.1:{ports['opcua_port']}") as opcua:
            assert opcua_node(opcua, "p1999.state").read_value() == "learning"
    finally:
        own.stop()


def test_tags_follow_a_database_that_goes_back_in_time(tmp_path, postgres, broker):
    url = sa.make_url(postgres)
    own = Service(tmp_path, database_url=postgres, mqtt_url=broker.url, start_worker=False)
    with connect_to_postgres(url, "postgres") as connection, own, subscribed(broker) as topics:
        alarmed = bring_to_alarm(own, "pump")
        own.stop()
        connection.exec_driver_sql(f"CREATE DATABASE {url.database}_then TEMPLATE {url.database}")
        own.start()
        own.call("POST", "/v1/points/pump/repair")
        own.call("PUT", "/v1/points/later", json=POINT)
        until(lambda: latest(topics, "later") and latest(topics, "pump")["state"] == "learning")

        connection.exec_driver_sql(f"DROP DATABASE {url.database} WITH (FORCE)")
        connection.exec_driver_sql(f"ALTER DATABASE {url.database}_then RENAME TO {url.database}")
        until(lambda: own.http.put("/v1/points/other", json=POINT).is_success)
        until(lambda: own.call("GET", "/v1/points/pump") == alarmed)
        assert [tags["id"] for tags in own.call("GET", "/v1/points")] == ["pump", "other"]
        until(lambda: latest(topics, "pump") == alarmed and not latest(topics, "later"))


def test_an_untrusted_broker_is_named_as_such(tmp_path, tls_files):
    need_program("mosquitto")
    certificate, key = tls_files
    with Broker(tmp_path, f"certfile {certificate}", f"keyfile {key}") as broker:
        url = broker.url.replace("mqtt", "mqtts")
        with Service(tmp_path, mqtt_url=url, start_worker=False) as own:
            until(lambda: "certificate that is not trusted (self" in own.log.read_text())
            assert "cannot be reached" not in own.log.read_text()
