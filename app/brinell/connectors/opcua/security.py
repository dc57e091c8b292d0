"""Who may connect off loopback: over an encrypted channel, with a key that is still valid."""

import ipaddress
import socket
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from asyncua import ua
from asyncua.crypto import cert_gen
from asyncua.crypto.permission_rules import SimpleRoleRuleset, User, UserRole
from asyncua.server.user_managers import UserManager
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509.oid import ExtendedKeyUsageOID

from brinell.private import make_private
from brinell.service.access.keys import Keyring

ENCRYPTED = [
    ua.SecurityPolicyType.Basic256Sha256_SignAndEncrypt,
    ua.SecurityPolicyType.Aes128Sha256RsaOaep_SignAndEncrypt,
    ua.SecurityPolicyType.Aes256Sha256RsaPss_SignAndEncrypt,
]
_CERTIFICATE_DAYS = 3652


@dataclass
class _Login(User):
    key: str = field(default="", repr=False)
    """asyncua logs its users."""


class Access(UserManager, SimpleRoleRuleset):
    """The password is a Brinell key. With no keyring, anyone may read."""

    def __init__(self, keyring: Keyring | None) -> None:
        SimpleRoleRuleset.__init__(self)
        self.keyring = keyring

    def _admits(self, user: User) -> bool:
        key = user.key if isinstance(user, _Login) else ""
        return self.keyring is None or self.keyring.role_of(key) is not None

    def get_user(
        self, iserver: Any, username: Any = None, password: Any = None, certificate: Any = None
    ) -> User | None:
        login = _Login(UserRole.User, key=password or "")
        return login if self._admits(login) else None

    def check_validity(self, user: User, action_type_id: Any, body: Any) -> bool:
        return self._admits(user) and super().check_validity(user, action_type_id, body)

    async def end_revoked_sessions(self, iserver: Any) -> None:
        """A subscription would go on being served without another request."""
        for session in list(iserver._external_sessions.values()):
            if session.is_activated() and not self._admits(session.user):
                await session.close_session(delete_subs=True)
                session.channel_owner._transport.close()


def certificate_files(folder: Path, application: str, host: str) -> tuple[Path, Path]:
    """The key and the certificate. Clients trust these, so they stay until they expire."""
    key_file, file = make_private(folder / "key.pem"), folder / "certificate.der"
    if key_file.stat().st_size and file.exists():
        expires_at = x509.load_der_x509_certificate(file.read_bytes()).not_valid_after_utc
        if expires_at > datetime.now(UTC):
            return key_file, file
    key = cert_gen.generate_private_key()
    names: list[x509.GeneralName] = [x509.UniformResourceIdentifier(application)]
    names += map(_name_of, dict.fromkeys([host, socket.gethostname()]))
    uses = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
    certificate = cert_gen.generate_self_signed_app_certificate(
        key, application, {"organizationName": "Brinell"}, names, uses, _CERTIFICATE_DAYS
    )
    file.unlink(missing_ok=True)
    key_file.write_bytes(cert_gen.dump_private_key_as_pem(key))
    file.write_bytes(certificate.public_bytes(Encoding.DER))
    return key_file, file


def _name_of(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host.encode("idna").decode())
