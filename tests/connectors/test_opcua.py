import asyncio
import time
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest
from asyncua import Client as AsyncClient
from asyncua import ua
from asyncua.crypto.cert_gen import setup_self_signed_certificate
from asyncua.sync import Client
from brinell.connectors.opcua import security
from brinell.monitoring.tags import TAGS
from cryptography.x509.oid import ExtendedKeyUsageOID

from tests.connectors.clients import Changes, opcua_node, reading, watch
from tests.harness import Service, free_port, until
from tests.points import POINT, START, bring_to_alarm, post


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    port = free_port()
    with (
        Service(tmp_path_factory.mktemp("opcua"), opcua_port=port, start_worker=False) as own,
        Client(f"opc.tcp://127.0.0.1:{port}") as client,
    ):
        yield own, client
    assert "Traceback" not in own.log.read_text()


def created(plant, name, **settings):
    own, client = plant
    own.call("PUT", f"/v1/points/{name}", json=POINT | settings)
    until(lambda: reading(client, f"{name}.state").StatusCode.is_good())


def test_one_template_fits_every_point(plant):
    own, client = plant
    own.call("PUT", "/v1/machines/fan", json={"area": "Roof 1.2"})
    created(plant, "fan.de", machine="fan")
    created(plant, "fan.de.state")
    point = client.nodes.objects.get_child_from_string("/2:Areas/2:Roof 1&.2/2:fan/2:fan&.de")
    assert point.nodeid == opcua_node(client, "_points/fan.de").nodeid
    assert point.get_parent().read_browse_name().Name == "Points"
    kind = client.get_node(point.read_type_definition())
    assert kind.read_browse_name().Name == "PointType"
    for node in (point, kind):
        assert [each.read_browse_name().Name for each in node.get_children()] == [
            t.name for t in TAGS
        ]

    velocity, code = (
        point.get_child_from_string("/2:velocity_rms_mm_s"),
        point.get_child_from_string("/2:state_code"),
    )
    assert (velocity.nodeid.Identifier, velocity.get_parent().nodeid) == (
        "fan.de.velocity_rms_mm_s",
        point.nodeid,
    )
    unit = velocity.get_child_from_string("/0:EngineeringUnits").read_value()
    assert (unit.DisplayName.Text, unit.UnitId) == ("mm/s", 4403510)
    names = [
        each.DisplayName.Text for each in code.get_child_from_string("/0:EnumValues").read_value()
    ]
    assert names == ["learning", "ok", "warning", "alarm"]
    assert code.get_child_from_string("/0:ValueAsText").read_value().Text == "learning"
    assert code.read_data_type_as_variant_type() == ua.VariantType.Int32
    assert (
        client.nodes.objects.get_child_from_string("/2:Machines/2:fan/2:point_count").read_value()
        == 1
    )
    assert client.nodes.objects.get_child_from_string("/2:Plant/2:attention").read_value() == 1


def test_a_change_is_dated_when_it_happened(plant):
    own, client = plant
    created(plant, "dated")
    states, _ = watch(client, "dated.state")
    measured_at = datetime.fromisoformat(bring_to_alarm(own, "dated")["measured_at"])
    until(lambda: states[-1].Value.Value == "alarm")
    assert states[-1].SourceTimestamp <= measured_at

    before = datetime.now(UTC)
    own.call("POST", "/v1/points/dated/repair")
    until(lambda: states[-1].Value.Value == "learning")
    repaired_at = states[-1].SourceTimestamp
    assert repaired_at >= before
    until(lambda: reading(client, "dated.kurtosis").SourceTimestamp == measured_at)
    post(own, "dated", 20, "outer_race", 8)
    until(lambda: states[-1].Value.Value != "learning")
    assert states[-1].SourceTimestamp > repaired_at

    created(plant, "silent", stale_after_s=1.5)
    levels, _ = watch(client, "silent.kurtosis")
    received_at = datetime.fromisoformat(post(own, "silent", 0)["point"]["received_at"])
    until(lambda: levels[-1].StatusCode.name == "UncertainLastUsableValue")
    assert levels[-2].SourceTimestamp == START
    for value in (levels[-1], reading(client, "silent.attention")):
        assert (value.SourceTimestamp - received_at).total_seconds() == pytest.approx(1.5)


def test_a_deadband_hides_no_change_of_status(plant):
    own, client = plant
    created(plant, "dead", stale_after_s=1.5)
    levels = Changes()
    subscription = client.create_subscription(50, levels)
    monitor = subscription.aio_obj.deadband_monitor(opcua_node(client, "dead.kurtosis").aio_obj, 99)
    client.tloop.post(monitor)
    for samples, status in (
        (lambda: post(own, "dead", 0), "Good"),
        (lambda: None, "UncertainLastUsableValue"),
        (lambda: post(own, "dead", 1), "Good"),
        (lambda: own.post_samples("/v1/points/dead/captures", [1] * 4096), "BadSensorFailure"),
    ):
        samples()
        until(lambda status=status: levels and levels[-1].StatusCode.name == status)
    times = [each.SourceTimestamp for each in levels[-4:]]
    assert times == sorted(times)


def test_a_subscription_outlives_its_point(plant):
    own, client = plant
    created(plant, "back")
    (states, subscription), (_, other) = watch(client, "back.state"), watch(client, "back.rpm")
    own.call("DELETE", "/v1/points/back")
    until(lambda: states[-1].StatusCode.name == "BadNodeIdUnknown")
    other.delete()
    created(plant, "back")
    until(lambda: states[-1].Value.Value == "learning")
    subscription.delete()


def test_off_loopback_it_needs_encryption_and_a_key(tmp_path):
    port = free_port()
    url = f"opc.tcp://127.0.0.1:{port}"
    own = Service(tmp_path, host="0.0.0.0", opcua_port=port, start_worker=False)
    key = own.key("read")["Authorization"].split()[1]
    files = tmp_path / "client.pem", tmp_path / "client.der"
    uses = [ExtendedKeyUsageOID.CLIENT_AUTH]
    asyncio.run(setup_self_signed_certificate(*files, "urn:test", "localhost", uses, {}))

    @contextmanager
    def connect(password):
        client = Client(url)
        try:
            client.application_uri = "urn:test"
            if password:
                client.set_user("scada")
                client.set_password(password)
            client.set_security_string(f"Basic256Sha256,SignAndEncrypt,{files[1]},{files[0]}")
            client.connect()
            yield client
        finally:
            client.disconnect()

    async def ignore_the_endpoints():
        client = AsyncClient(url)
        await client.connect_socket()
        try:
            await client.send_hello()
            await client.open_secure_channel()
            assert await client.get_endpoints()
            await client.create_session()
        finally:
            client.disconnect_socket()

    def is_silent(beats):
        heard = len(beats)
        time.sleep(2)
        return len(beats) == heard

    with own:
        with pytest.raises(ua.uaerrors.BadSecurityPolicyRejected):
            asyncio.run(ignore_the_endpoints())
        for password in (None, "wrong"):
            with pytest.raises(ua.UaError), connect(password) as client:
                opcua_node(client, "_heartbeat").read_value()
        with connect(key) as client:
            beats, _ = watch(client, "_heartbeat")
            heartbeat = opcua_node(client, "_heartbeat")
            own.run("keys", "revoke", key)
            until(lambda: is_silent(beats))
            with pytest.raises((ua.UaError, ConnectionError)):
                heartbeat.read_value()
    assert key not in own.log.read_text()


def test_the_certificate_outlasts_the_host_s_name(tmp_path, monkeypatch):
    def made_on(host):
        monkeypatch.setattr("socket.gethostname", lambda: host)
        return [
            file.read_bytes() for file in security.certificate_files(tmp_path, "urn:test", host)
        ]

    assert made_on("first") == made_on("second")
    assert (tmp_path / "key.pem").stat().st_mode & 0o077 == 0
