from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from brinell.api.bodies import answer, runtime_of, with_body, with_fields
from brinell.api.openapi import POINT_SCHEMA, gives, takes
from brinell.api.routes.parameters import (
    Attention,
    Conditional,
    Limit,
    Number,
    Offset,
    States,
    as_json,
    key_name,
    listing,
)
from brinell.monitoring.point import DataQuality, PointSettings
from brinell.schema import Name
from brinell.service.plant import fleet_export, fleet_import, history
from brinell.service.plant.conditions import tag_of
from brinell.service.plant.history import Labelling, StoredCapture, StoredEvent, Trend
from brinell.service.plant.ingest import CaptureFields, Receipt
from brinell.service.plant.points import Note, Repair, Shelving, settings_of
from brinell.service.plant.times import Time
from brinell.service.training.datasets import RecordingInfo

_MAX_FLEET_BYTES = 2**28
_FILE_TYPES = {"npz": "application/octet-stream", "csv": "text/csv"}
_SEARCHED = ("id", "description", "machine", "area")
_POINT = gives(POINT_SCHEMA)
router = APIRouter(prefix="/v1", tags=["Measuring points"])


@router.get("/points", responses=gives({"type": "array", "items": POINT_SCHEMA}))
def list_points(
    request: Request,
    state: States = None,
    quality: Annotated[list[DataQuality] | None, Query(description="May be repeated.")] = None,
    attention: Attention = None,
    machine: str | None = None,
    area: str | None = None,
    contains: Annotated[str, Query(description="Part of an id, in any letter case.")] = "",
    search: Annotated[
        str, Query(max_length=200, description="Words in the id, description, machine or area.")
    ] = "",
    shelved: Attention = None,
    offset: Offset = 0,
    limit: Limit = None,
) -> Response:
    """One flat object of tags for each point, worst first.

    The header X-Total-Count has the number that pass the filters.
    """
    part = contains.lower()
    points = [
        each for each in runtime_of(request).fleet.worst_first() if part in each["id"].lower()
    ]
    for word in set(search.casefold().split()):
        points = [p for p in points if any(word in (p[n] or "").casefold() for n in _SEARCHED)]
    if shelved is not None:
        points = [each for each in points if bool(each["shelved_until"]) == shelved]
    return listing(
        points,
        offset,
        limit,
        state=state,
        quality=quality,
        attention=attention,
        machine=machine,
        area=area,
    )


@router.get("/points/{id}", responses=_POINT)
def get_point(request: Request, id: Name) -> Response:
    return as_json(runtime_of(request).fleet.point(id))


@router.put(
    "/points/{id}",
    responses=gives(POINT_SCHEMA, 200, 201),
    openapi_extra=takes("json", PointSettings, sample_rate_hz=12800, rpm=1800, bearing="ER-12K"),
)
async def put_point(request: Request, id: Name, condition: Conditional) -> Response:
    """Create a point or replace its settings."""
    points, key = runtime_of(request).points, key_name(request)
    tags, is_new = await with_fields(
        request, PointSettings, lambda new: points.put(id, new, key, condition)
    )
    return as_json(tags, 201 if is_new else 200)


@router.get("/points/{id}/settings", response_model=PointSettings)
def get_settings(request: Request, id: Name) -> Response:
    """With an ETag, for a PUT that must not undo someone else's."""
    settings = settings_of(runtime_of(request).database, id)
    return answer(settings, ETag=tag_of(settings))


@router.delete("/points/{id}", status_code=204)
def delete_point(request: Request, id: Name) -> None:
    """Delete a point and its history. Its Modbus block is never given to another."""
    runtime_of(request).points.delete(id)


@router.post(
    "/points/{id}/captures", response_model=Receipt, openapi_extra=takes("capture", CaptureFields)
)
async def post_capture(request: Request, id: Name) -> Response:
    """Diagnose a capture and move the point's state on. The answer comes once both are stored."""
    ingest = runtime_of(request).ingest
    receipt: Receipt = await with_body(request, partial(ingest.submit, id))
    return answer(receipt)


@router.post("/points/{id}/acknowledge", responses=_POINT, openapi_extra=takes("json", Note))
async def acknowledge(request: Request, id: Name) -> Response:
    """Record that a person has seen what stands. An alarm on a level may then clear."""
    points, key = runtime_of(request).points, key_name(request)
    return as_json(await with_fields(request, Note, lambda note: points.acknowledge(id, note, key)))


@router.post("/points/{id}/shelve", responses=_POINT, openapi_extra=takes("json", Shelving))
async def shelve(request: Request, id: Name) -> Response:
    """Hold `attention` at 0 until a time. The state goes on as before."""
    points, key = runtime_of(request).points, key_name(request)
    return as_json(
        await with_fields(request, Shelving, lambda s: points.shelve(id, s, s.until, key))
    )


@router.delete("/points/{id}/shelve", responses=_POINT)
def unshelve(request: Request, id: Name) -> Response:
    return as_json(runtime_of(request).points.shelve(id, Note(), None, key_name(request)))


@router.post("/points/{id}/repair", responses=_POINT, openapi_extra=takes("json", Repair))
async def record_repair(request: Request, id: Name) -> Response:
    """Clear the alarm and start a new baseline."""
    points, key = runtime_of(request).points, key_name(request)
    return as_json(
        await with_fields(request, Repair, lambda repair: points.repair(id, repair, key))
    )


@router.post("/points/{id}/accept", responses=_POINT, openapi_extra=takes("json", Note))
async def accept_condition(request: Request, id: Name) -> Response:
    """Take a standing fault or change as the machine's normal, and start a baseline there."""
    points, key = runtime_of(request).points, key_name(request)
    return as_json(await with_fields(request, Note, lambda note: points.accept(id, note, key)))


@router.get("/points/{id}/trend", response_model=Trend)
def get_trend(
    request: Request,
    id: Name,
    since: Annotated[Time | None, Query()] = None,
    before: Annotated[Time | None, Query()] = None,
    limit: Annotated[int, Query(ge=1, le=50_000)] = 5000,
) -> Response:
    """The newest rows of a span, oldest first."""
    return answer(history.trend(runtime_of(request).database, id, since, before, limit))


@router.get("/points/{id}/events")
def list_events(
    request: Request,
    id: Name,
    before: Annotated[int | None, Query(ge=1, lt=2**63, description="An event's id.")] = None,
    limit: Limit = None,
) -> list[StoredEvent]:
    """Newest first."""
    return history.events(runtime_of(request).database, id, before, limit)


@router.get("/events")
def follow_events(
    request: Request,
    after: Annotated[int, Query(ge=0, lt=2**63, description="The id of the last event seen.")] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
) -> list[StoredEvent]:
    """Every point's events, oldest first. None is ever stored behind one that has been read."""
    return history.events_after(runtime_of(request).database, after, limit)


@router.get("/points/{id}/captures")
def list_captures(request: Request, id: Name) -> list[StoredCapture]:
    """The most recent, those behind each change of state, a healthy one, and some of every age."""
    return history.stored_captures(runtime_of(request).database, id)


@router.get("/points/{id}/captures/{capture}")
async def get_capture(request: Request, id: Name, capture: Number) -> StoredCapture:
    """A stored capture's diagnosis, with its waveform, spectra and modes."""
    runtime = runtime_of(request)
    return await runtime.pool.run(lambda: history.stored_capture(runtime.database, id, capture))


@router.get(
    "/points/{id}/captures/{capture}/samples",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in _FILE_TYPES.values()}}},
)
def download_capture(
    request: Request, id: Name, capture: Number, format: Literal["npz", "csv"] = "npz"
) -> Response:
    """A stored capture's samples, less their mean."""
    file = history.samples_file(runtime_of(request).database, id, capture, format)
    headers = {"Content-Disposition": f'attachment; filename="{id}-{capture}.{format}"'}
    return Response(file, media_type=_FILE_TYPES[format], headers=headers)


@router.post(
    "/points/{id}/captures/{capture}/label",
    status_code=201,
    response_model=RecordingInfo,
    responses={200: {"model": RecordingInfo, "description": "It was stored already"}},
    openapi_extra=takes("json", Labelling, dataset="pump", label="outer_race"),
)
async def label_capture(request: Request, id: Name, capture: Number) -> Response:
    """Add a stored capture to a data set."""
    database = runtime_of(request).database
    info, is_new = await with_fields(
        request,
        Labelling,
        lambda labelling: history.label_capture(database, id, capture, labelling),
    )
    return answer(info, 201 if is_new else 200)


@router.get("/fleet", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def export_fleet(request: Request) -> Response:
    """Every point's and machine's settings as CSV."""
    headers = {"Content-Disposition": 'attachment; filename="fleet.csv"'}
    table = fleet_export.export_table(runtime_of(request).database)
    return StreamingResponse(table, media_type="text/csv", headers=headers)


@router.post("/fleet", openapi_extra=takes("file"))
async def import_fleet(
    request: Request,
    trial: Annotated[bool, Query(description="Only say what would change.")] = False,
) -> fleet_import.Imported:
    """Create or change the points in a CSV or xlsx table: all of them, or none."""
    runtime = runtime_of(request)
    return await with_body(
        request,
        lambda body: fleet_import.import_table(
            runtime.database,
            runtime.points,
            runtime.machines,
            body.file()[0],
            key_name(request),
            trial=trial,
        ),
        limit=_MAX_FLEET_BYTES,
    )
