"""Starting the server, and handing it the plant's changes."""

import logging
from urllib.parse import urlsplit

from asyncua import Server, ua

from brinell.connectors.opcua import security
from brinell.connectors.opcua.nodes import FOLDERS, PlantNodes
from brinell.connectors.opcua.types import declare_types
from brinell.connectors.output import Changes
from brinell.service.access.keys import Keyring
from brinell.settings import Settings, is_loopback

NAMESPACE = "urn:brinell"
_APPLICATION = "urn:brinell:server"


class OpcUa:
    def __init__(self, settings: Settings, keyring: Keyring) -> None:
        self._settings = settings
        self._access = security.Access(None if is_loopback(settings.host) else keyring)

    async def start(self, everything: Changes, heartbeat: int) -> None:
        server = self._server = Server(user_manager=self._access)
        await server.init()
        host = f"[{self._settings.host}]" if ":" in self._settings.host else self._settings.host
        server.set_endpoint(f"opc.tcp://{host}:{self._settings.opcua_port}/")
        server.set_server_name("Brinell")
        await server.set_application_uri(_APPLICATION)
        await self._set_security()
        namespace = await server.register_namespace(NAMESPACE)

        def names(identifier: str) -> tuple[ua.NodeId, ua.QualifiedName]:
            return ua.NodeId(identifier, namespace), ua.QualifiedName(
                identifier[1:].title(), namespace
            )

        for folder in FOLDERS:
            await server.nodes.objects.add_folder_with_id(*names(folder))
        self._heartbeat = await server.nodes.objects.add_variable_with_id(
            *names("_heartbeat"), ua.Variant(0, ua.VariantType.Int64)
        )
        types = await declare_types(server, namespace)
        self._nodes = PlantNodes(server.iserver.aspace, namespace, types)
        await self.publish(everything, heartbeat)
        await server.start()

    async def _set_security(self) -> None:
        server = self._server
        if not self._access.keyring:
            server.set_security_policy([ua.SecurityPolicyType.NoSecurity], self._access)
            server.set_identity_tokens([ua.AnonymousIdentityToken])
            return
        server.set_security_policy(security.ENCRYPTED, self._access)
        server.set_identity_tokens([ua.UserNameIdentityToken])
        folder = self._settings.sqlite_path.with_name("opcua")
        host = urlsplit(self._settings.console_url).hostname or "localhost"
        key, certificate = security.certificate_files(folder, _APPLICATION, host)
        await server.load_certificate(certificate)
        await server.load_private_key(key)
        # It would warn in each new container that the host's name is not the certificate's.
        logging.getLogger("asyncua.crypto.uacrypto").setLevel(logging.ERROR)

    async def publish(self, changes: Changes, heartbeat: int) -> None:
        await self._access.end_revoked_sessions(self._server.iserver)
        await self._nodes.publish(changes)
        await self._heartbeat.write_value(heartbeat, ua.VariantType.Int64)

    async def stop(self) -> None:
        await self._server.stop()
