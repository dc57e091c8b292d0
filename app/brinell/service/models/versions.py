"""Listing, publishing, activating, exporting and deleting model versions."""

import json
from dataclasses import replace
from datetime import datetime
from functools import cache
from statistics import fmean
from typing import Any, Literal, Self

import sqlalchemy as sa

from brinell.detectors.fingerprint.model import Model, NamedVersion
from brinell.detectors.fingerprint.model_file import dump_model, load_model
from brinell.detectors.fingerprint.report import SpeedReport
from brinell.errors import ConflictError, NotFoundError, quote
from brinell.learning.model_file import shipped_file
from brinell.schema import Schema
from brinell.service.models.registry import SHIPPED, ShippedRegistry, active_versions
from brinell.store import models, points, trainings
from brinell.store.database import Database

Source = Literal["shipped", "trained", "imported"]


class Report(Schema):
    speeds: list[SpeedReport]


class Description(Schema):
    sample_rate_hz: float
    channels: int
    speeds: list[float]
    labels: list[str]
    rig: str | None
    simulated: bool
    bearing: str | None = None
    report: Report | None

    @classmethod
    def of(cls, model: Model) -> Self:
        return cls(
            sample_rate_hz=model.sample_rate_hz,
            channels=model.channels,
            speeds=[speed.rpm for speed in model.speeds],
            labels=sorted({label for speed in model.speeds for label in speed.classifier.labels}),
            rig=model.rig,
            simulated=model.simulated,
            bearing=model.bearing,
            report=Report(speeds=[speed.report for speed in model.speeds]),
        )


class Version(Description):
    version: int
    active: bool
    source: Source
    created_at: datetime | None = None
    dataset: str | None = None
    """Or the name of the manifest."""
    based_on: int | None = None
    """For a retune of one speed: the version whose other speeds it keeps."""
    recipe: str
    """Where its speeds differ, all of theirs."""
    score: float
    """The accuracy on held-out windows of its own bearings, over all speeds."""


class ModelInfo(Schema):
    name: str
    active_version: int
    speeds: list[float]
    """Of the active version."""
    versions: list[Version]


@cache
def _shipped_description(name: str) -> dict[str, Any]:
    return Description.of(ShippedRegistry().active(name).model).model_dump()


def _summary(speeds: list[dict[str, Any]]) -> dict[str, Any]:
    scores = [speed["held_out"] for speed in speeds]
    return {
        "recipe": ", ".join(dict.fromkeys(speed["recipe"] for speed in speeds)),
        "score": fmean([each["acc"] for each in scores], [each["windows"] or 1 for each in scores]),
    }


def _describe(database: Database, name: str | None) -> list[ModelInfo]:
    with database.snapshot() as connection:
        active = active_versions(connection)
        rows = models.descriptions(connection, name)
    found: dict[str, list[dict[str, Any]]] = {
        shipped: [_shipped_description(shipped) | {"version": 1, "source": "shipped"}]
        for shipped in SHIPPED
        if name in (None, shipped)
    }
    for row in rows:
        extra = {k: v for k, v in row._mapping.items() if k not in ("name", "description")}
        found.setdefault(row.name, []).append(row.description | extra)
    infos = []
    for key, entries in sorted(found.items()):
        brief = {} if name else {"report": None}
        versions = [
            Version(
                **(e | _summary(e["report"]["speeds"]) | brief), active=e["version"] == active[key]
            )
            for e in entries
        ]
        speeds = next(version.speeds for version in versions if version.active)
        infos.append(
            ModelInfo(name=key, active_version=active[key], speeds=speeds, versions=versions)
        )
    return infos


def list_models(database: Database) -> list[ModelInfo]:
    """Every model, without the reports."""
    return _describe(database, None)


def get_model(database: Database, name: str) -> ModelInfo:
    if not (found := _describe(database, name)):
        raise NotFoundError(f"there is no model {quote(name)}")
    return found[0]


def _active_version(connection: sa.Connection, name: str) -> int | None:
    return active_versions(connection).get(name)


def _file(connection: sa.Connection, name: str, version: int) -> bytes:
    if name in SHIPPED and version == 1:
        return shipped_file(name)
    if (file := models.file(connection, name, version)) is None:
        raise NotFoundError(f"model {quote(name)} has no version {version}")
    return file


def exists(connection: sa.Connection, name: str) -> bool:
    return _active_version(connection, name) is not None


def _loaded(connection: sa.Connection, name: str, version: int | None) -> NamedVersion | None:
    return (
        NamedVersion(name, version, load_model(_file(connection, name, version)))
        if version
        else None
    )


def active(connection: sa.Connection, name: str) -> NamedVersion | None:
    return _loaded(connection, name, _active_version(connection, name))


def base_of_retune(connection: sa.Connection, name: str) -> NamedVersion | None:
    """The active version with the retunes that wait to be activated, so that none is dropped."""
    return _loaded(
        connection,
        name,
        models.waiting_retune(connection, name) or _active_version(connection, name),
    )


def subject(name: str) -> str:
    """What a transaction that changes a model must lock."""
    return f"model {name}"


def publish(
    connection: sa.Connection,
    name: str,
    model: Model,
    source: Source,
    *,
    activate: bool,
    **origin: Any,
) -> int:
    """Store a new version. Only a model's first version becomes active unasked."""
    file = dump_model(model)
    load_model(file)  # Never store what could not be served.
    activate = activate or _active_version(connection, name) is None
    version = models.add_version(
        connection,
        name,
        first=2 if name in SHIPPED else 1,
        source=source,
        description=Description.of(model).model_dump(mode="json"),
        file=file,
        **origin,
    )
    if activate:
        models.set_active(connection, name, version)
    return version


def import_version(database: Database, name: str, file: bytes, *, activate: bool) -> Version:
    model = load_model(file)
    # Its reports may name versions of the model that it came from.
    own: dict[str, Any] = {"carried_from": None, "comparison": None, "notes": []}
    model = replace(
        model, speeds=tuple(replace(s, report=s.report.replace(**own)) for s in model.speeds)
    )
    with database.write(subject(name)) as connection:
        version = publish(connection, name, model, "imported", activate=activate)
    return next(each for each in get_model(database, name).versions if each.version == version)


def export_version(database: Database, name: str, version: int) -> bytes:
    with database.read() as connection:
        return _file(connection, name, version)


def activate(database: Database, name: str, version: int) -> None:
    with database.write(subject(name)) as connection:
        load_model(_file(connection, name, version))
        models.set_active(connection, name, version)


def delete(database: Database, name: str, version: int | None = None) -> None:
    """Delete an inactive version, or a whole model. A shipped version always stays."""
    with database.write(everything=True) as connection:
        for row in points.all_settings(connection) if version is None else ():
            if json.loads(row.settings).get("model") == name:
                raise ConflictError(f"point {row.id} names this model; change that first")
        if name in SHIPPED and version in (1, None):
            raise ConflictError(f"version 1 of {quote(name)} is shipped and cannot be deleted")
        if version and version == _active_version(connection, name):
            raise ConflictError(f"version {version} is active; activate another first")
        if version and (later := models.waiting_retune(connection, name, based_on=version)):
            raise ConflictError(f"version {later} holds this one's speeds; delete that first")
        if version is None and any(each.model == name for each in trainings.unfinished(connection)):
            raise ConflictError("a training of this model is unfinished; cancel that first")
        if not models.delete(connection, name, version):
            raise NotFoundError(f"there is no such version of model {quote(name)}")
        if version is None:
            models.set_active(connection, name, None)
