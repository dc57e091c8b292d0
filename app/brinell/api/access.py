"""Who may call what."""

import asyncio
import re
from functools import lru_cache
from urllib.parse import urlsplit

from brinell.errors import ForbiddenError, UnauthenticatedError
from brinell.service.access.keys import Keyring, Role
from brinell.service.runtime import FOLLOW_EVERY_S
from brinell.settings import is_loopback

_PUBLIC = re.compile(r"/|/health/(live|ready)|/docs|/openapi\.json|/assets/[\w./-]+|/v1/vocabulary")
# Any other request that is not a GET needs admin, so a new route is closed until it is listed.
_POSTS = {
    re.compile(r"/v1/diagnose(/batch)?|/v1/(channels|reports)|/v1/curves/[^/]+"): Role.READ,
    re.compile(r"/v1/points/[^/]+/captures|/v1/datasets/[^/]+/recordings"): Role.INGEST,
}


def role_for(method: str, path: str) -> Role | None:
    """The least role that may make a request, or None if it needs no key."""
    if method in ("GET", "HEAD"):
        return None if _PUBLIC.fullmatch(path) else Role.READ
    roles = (
        role for pattern, role in _POSTS.items() if method == "POST" and pattern.fullmatch(path)
    )
    return next(roles, Role.ADMIN)


async def check_access(
    keyring: Keyring, method: str, path: str, headers: dict[bytes, bytes]
) -> None:
    needed = role_for(method, path)
    scheme, _, key = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
    key = key.strip() if scheme.lower() == "bearer" else ""
    if needed and key.startswith("brinell_") and not keyring.role_of(key):
        await asyncio.sleep(1.5 * FOLLOW_EVERY_S)  # It may have been made this instant.
    if not keyring.required:
        _refuse_other_sites(headers)
    elif needed:
        if (role := keyring.role_of(key)) is None:
            cause = "the key is unknown or revoked" if key else "this service needs a key"
            raise UnauthenticatedError(f"{cause}; send one as 'Authorization: Bearer KEY'")
        if not role.covers(needed):
            raise ForbiddenError(f"this needs the role {needed}, and the key has the role {role}")


def _refuse_other_sites(headers: dict[bytes, bytes]) -> None:
    """Without keys, loopback is the only guard, and a web page in a browser can reach loopback."""
    host = headers.get(b"host", b"localhost").decode("latin-1").lower()
    if not _is_local(host):
        raise ForbiddenError(
            "without keys the service answers only to localhost; to use another host name, create "
            "a key with 'brinell keys create'"
        )
    origin = headers.get(b"origin")
    foreign = origin is not None and origin.decode("latin-1").lower().partition("://")[2] != host
    embedded = headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")
    if foreign or (embedded and headers.get(b"sec-fetch-dest") != b"document"):
        raise ForbiddenError("without keys the service refuses requests from other web origins")


@lru_cache(maxsize=8)
def _is_local(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False
