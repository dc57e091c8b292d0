"""A read-only OPC UA server. A tag is the string node ``<point id>.<tag>``."""

import asyncio
import socket
from datetime import UTC, datetime
from typing import Any

from asyncua import Server, ua
from asyncua.crypto.cert_gen import setup_self_signed_certificate
from asyncua.crypto.permission_rules import SimpleRoleRuleset, User, UserRole
from asyncua.server.user_managers import UserManager
from cryptography.x509.oid import ExtendedKeyUsageOID

from brinell.connectors.output import Changes
from brinell.monitoring.tags import TAGS, Tag, Tags
from brinell.service.access.keys import Keyring
from brinell.settings import Settings, is_loopback

NAMESPACE = "urn:brinell"
_APPLICATION = "urn:brinell:server"
_TYPES = {
    str: ua.VariantType.String,
    int: ua.VariantType.Int32,
    float: ua.VariantType.Double,
    datetime: ua.VariantType.DateTime,
}
_STATUSES = {
    "good": ua.StatusCodes.Good,
    "no_data": ua.StatusCodes.BadWaitingForInitialData,
    "stale": ua.StatusCodes.UncertainLastUsableValue,
    "stopped": ua.StatusCodes.Uncertain,
    "sensor_fault": ua.StatusCodes.BadSensorFailure,
    "clock_fault": ua.StatusCodes.Uncertain,
    "unconfirmed": ua.StatusCodes.Good,
}
_ENCRYPTED = [
    ua.SecurityPolicyType.Basic256Sha256_SignAndEncrypt,
    ua.SecurityPolicyType.Aes128Sha256RsaOaep_SignAndEncrypt,
    ua.SecurityPolicyType.Aes256Sha256RsaPss_SignAndEncrypt,
]


class _Access(UserManager, SimpleRoleRuleset):
    """The password is a Brinell key. It is checked at each request, so that revoking one tells."""

    def __init__(self, keyring: Keyring | None) -> None:
        SimpleRoleRuleset.__init__(self)
        self._keyring = keyring

    def _admits(self, key: str | None) -> bool:
        return self._keyring is None or self._keyring.role_of(key or "") is not None

    def get_user(
        self, iserver: Any, username: Any = None, password: Any = None, certificate: Any = None
    ) -> User | None:
        return User(UserRole.User, password) if self._admits(password) else None

    def check_validity(self, user: User, action_type_id: Any, body: Any) -> bool:
        return self._admits(user.name) and super().check_validity(user, action_type_id, body)


def _value(tag: Tag, tags: Tags) -> ua.DataValue:
    """The state and its kin stay Good whatever the quality: a Bad status would hide an alarm."""
    value, status = tags[tag.name], _STATUSES[tags["quality"] if tag.measured else "good"]
    if value is None and tag.kind is str:
        value = ""
    elif value is None and not ua.StatusCode(status).is_bad():
        status = ua.StatusCodes.BadNoData
    if value is not None:  # asyncua drops an int that is written to a Double
        value = datetime.fromisoformat(value) if tag.kind is datetime else tag.kind(value)
    now = datetime.now(UTC)
    return ua.DataValue(
        ua.Variant(value, _TYPES[tag.kind]) if value is not None else ua.Variant(),
        ua.StatusCode(status),
        SourceTimestamp=datetime.fromisoformat(tags["measured_at"]) if tags["measured_at"] else now,
        ServerTimestamp=now,
    )


class OpcUa:
    def __init__(self, settings: Settings, keyring: Keyring) -> None:
        self._settings = settings
        self._secure = not is_loopback(settings.host)
        self._access = _Access(keyring if self._secure else None)
        self._points: set[str] = set()

    async def start(self) -> None:
        server = self._server = Server(user_manager=self._access)
        await server.init()
        host = f"[{self._settings.host}]" if ":" in self._settings.host else self._settings.host
        server.set_endpoint(f"opc.tcp://{host}:{self._settings.opcua_port}/")
        server.set_server_name("Brinell")
        await server.set_application_uri(_APPLICATION)
        policies = _ENCRYPTED if self._secure else [ua.SecurityPolicyType.NoSecurity]
        server.set_security_policy(policies, self._access)
        token = ua.UserNameIdentityToken if self._secure else ua.AnonymousIdentityToken
        server.set_identity_tokens([token])
        if self._secure:
            await self._load_certificate()
        self._namespace = await server.register_namespace(NAMESPACE)
        # No point's id can begin with an underscore, so these names are free.
        self._root = await server.nodes.objects.add_folder(*self._names("_points", "Points"))
        self._heartbeat = await server.nodes.objects.add_variable(
            *self._names("_heartbeat", "Heartbeat"), 0, ua.VariantType.Int64
        )
        await server.start()

    async def _load_certificate(self) -> None:
        folder = self._settings.sqlite_path.with_name("opcua")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        key, certificate = folder / "key.pem", folder / "certificate.der"
        uses = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
        await setup_self_signed_certificate(
            key,
            certificate,
            _APPLICATION,
            socket.gethostname(),
            uses,
            {"organizationName": "Brinell"},
        )
        await self._server.load_certificate(certificate)
        await self._server.load_private_key(key)

    def _names(self, identifier: str, name: str) -> tuple[ua.NodeId, ua.QualifiedName]:
        return ua.NodeId(identifier, self._namespace), ua.QualifiedName(name, self._namespace)

    async def _add(self, identifier: str) -> None:
        # A point "a.state" must not collide with the tag "state" of a point "a".
        point = await self._root.add_object(*self._names(f"_points/{identifier}", identifier))
        for tag in TAGS:
            names = self._names(f"{identifier}.{tag.name}", tag.name)
            await point.add_variable(
                *names, ua.Variant(), datatype=ua.NodeId(_TYPES[tag.kind].value)
            )
        self._points.add(identifier)

    async def publish(self, changes: Changes, heartbeat: int) -> None:
        for identifier, tags in changes.items():
            if tags:
                if identifier not in self._points:
                    await self._add(identifier)
                for tag in TAGS:
                    node = ua.NodeId(f"{identifier}.{tag.name}", self._namespace)
                    await self._server.write_attribute_value(node, _value(tag, tags))
            elif identifier in self._points:
                point = self._server.get_node(ua.NodeId(f"_points/{identifier}", self._namespace))
                await point.delete(recursive=True)
                self._points.remove(identifier)
            await asyncio.sleep(0)  # Clients are served between points.
        await self._heartbeat.write_value(heartbeat, ua.VariantType.Int64)

    async def stop(self) -> None:
        await self._server.stop()
