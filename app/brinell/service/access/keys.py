"""Access keys and their roles."""

import hashlib
import os
import secrets
from enum import StrEnum
from pathlib import Path

from brinell.errors import NotFoundError, UnavailableError, quote
from brinell.private import make_private
from brinell.store import keys
from brinell.store.database import Database


class Role(StrEnum):
    """Each role may do all that those before it may."""

    READ = "read"
    INGEST = "ingest"
    ADMIN = "admin"

    def covers(self, needed: Role) -> bool:
        return _RANKS[self] >= _RANKS[needed]


_RANKS = {role: rank for rank, role in enumerate(Role)}


def _digest(key: str) -> str:
    # A key has 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def _new_key(role: Role, name: str) -> tuple[str, dict[str, str]]:
    identifier = secrets.token_hex(4)
    key = f"brinell_{identifier}_{secrets.token_hex(32)}"
    return key, {"id": identifier, "digest": _digest(key), "role": role.value, "name": name}


def create_key(database: Database, role: Role, name: str = "") -> str:
    key, row = _new_key(role, name)
    with database.write("keys") as connection:
        keys.add(connection, **row)
    return key


def create_first_key(database: Database, path: Path) -> bool:
    """If there has never been a key, make an admin key and leave it in a private file."""
    with database.write("keys") as connection:
        if keys.every(connection):
            return False
        key, row = _new_key(Role.ADMIN, "first start")
        keys.add(connection, **row)
        try:  # Before the commit, so that there is never a key that nobody holds.
            with make_private(path).open("w") as file:
                print(key, file=file, flush=True)
                os.fsync(file)
        except OSError as error:
            raise UnavailableError(f"cannot write {path}: {error.strerror}") from None
    return True


def revoke_key(database: Database, key_or_id: str) -> None:
    identifier = key_or_id.removeprefix("brinell_").partition("_")[0]
    with database.write("keys") as connection:
        if not keys.revoke(connection, identifier):
            raise NotFoundError(f"there is no key with the id {quote(identifier, 8)}")


class Keyring:
    """The valid keys, as the database last gave them."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._roles: dict[str, Role] = {}
        self._names: dict[str, str] = {}
        self.required = False
        """Stays true when the last key is revoked: revoking must never open the service."""
        self.refresh()

    def refresh(self) -> None:
        with self._database.read() as connection:
            rows = keys.every(connection)
        self._roles = {row.digest: Role(row.role) for row in rows if not row.revoked_at}
        self._names = {row.digest: row.name or f"key {row.id}" for row in rows}
        self.required = self.required or bool(rows)

    def name_of(self, key: str) -> str | None:
        return self._names.get(_digest(key))

    def role_of(self, key: str) -> Role | None:
        return self._roles.get(_digest(key))
