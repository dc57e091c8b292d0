"""Where use cases find the active version of a model, and the plant's own bearings."""

import threading
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Protocol

from brinell.detectors.fingerprint.model import NamedVersion
from brinell.detectors.fingerprint.model_file import load_model
from brinell.errors import NotFoundError, quote
from brinell.learning.model_file import shipped_file
from brinell.mechanics.bearings import CatalogueEntry

if TYPE_CHECKING:
    import sqlalchemy as sa

    from brinell.store.database import Database

LABORATORY = ("cwru", "mfs")
SHIPPED = (*LABORATORY, "simulated")
"""Each is version 1 of its name."""


@cache
def _shipped(name: str) -> NamedVersion:
    return NamedVersion(name, 1, load_model(shipped_file(name)))


def active_versions(connection: sa.Connection) -> dict[str, int]:
    """Of every model, the shipped ones included."""
    from brinell.store import models

    return dict.fromkeys(SHIPPED, 1) | models.active_versions(connection)


class Registry(Protocol):
    def active(self, name: str) -> NamedVersion: ...

    def bearings(self) -> Mapping[str, CatalogueEntry]: ...


def _unknown(name: str, known: list[str]) -> NotFoundError:
    return NotFoundError(f"there is no model {quote(name)}; there are: {', '.join(known[:30])}")


class ShippedRegistry:
    """For a user who has no database."""

    def active(self, name: str) -> NamedVersion:
        if name not in SHIPPED:
            raise _unknown(name, list(SHIPPED))
        return _shipped(name)

    def bearings(self) -> Mapping[str, CatalogueEntry]:
        return {}


class StoredRegistry:
    """Follows the database. A new version is loaded before the old one is let go."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._loaded: dict[str, NamedVersion] = {}
        self._dates: dict[str, datetime] = {}
        self._bearings: dict[str, CatalogueEntry] = {}
        self._bearings_revision: int | None = None
        self._lock = threading.Lock()

    def active(self, name: str) -> NamedVersion:
        if (loaded := self._loaded.get(name)) is None:
            known = self.refresh(name)
            if (loaded := self._loaded.get(name)) is None:
                raise _unknown(name, known)
        return loaded

    def bearings(self) -> Mapping[str, CatalogueEntry]:
        if self._bearings_revision is None:
            self.refresh()
        return self._bearings

    def refresh(self, *also: str) -> list[str]:
        """Bring the models in use, and any named, up to date; return the names that exist."""
        from brinell.service.pool import leave_the_loop
        from brinell.store import bearings, models

        leave_the_loop()
        with self._lock, self._database.snapshot() as connection:
            versions = active_versions(connection)
            loaded, dates = {}, models.active_dates(connection)
            for name in versions.keys() & {*self._loaded, *also}:
                version, current = versions[name], self._loaded.get(name)
                if current and dates.get(name) == self._dates.get(name):
                    loaded[name] = current
                elif file := models.file(connection, name, version):
                    loaded[name] = NamedVersion(name, version, load_model(file))
                else:
                    loaded[name] = _shipped(name)
            self._loaded, self._dates = loaded, dates
            if (revision := bearings.revision(connection)) != self._bearings_revision:
                # Revision 0 has no bearings, and in format 0002 not even their table.
                self._bearings = bearings.load(connection) if revision else {}
                self._bearings_revision = revision
        return sorted(versions)
