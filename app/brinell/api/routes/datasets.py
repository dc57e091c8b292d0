from fastapi import APIRouter, Request, Response

from brinell.api.bodies import answer, runtime_of, with_body, with_fields
from brinell.api.openapi import takes
from brinell.api.routes.parameters import Number
from brinell.mechanics.bearings import Bearing, bearing_text
from brinell.recordings.capture import Acquisition, Annotation, Recording
from brinell.recordings.payloads import Payload
from brinell.schema import Name
from brinell.service.training import datasets
from brinell.service.training.datasets import DatasetInfo, RecordingInfo, Relabelling

router = APIRouter(prefix="/v1/datasets", tags=["Data sets"])


class RecordingFields(Acquisition, Annotation):
    bearing: Bearing | None = None
    """Its type, which a model remembers."""
    channel_names: object = None
    """Allowed, so that a body for `/v1/diagnose` can be reused, and not needed for training."""


@router.post(
    "/{name}/recordings",
    status_code=201,
    response_model=RecordingInfo,
    responses={200: {"model": RecordingInfo, "description": "It was stored already"}},
    openapi_extra=takes(
        "capture", RecordingFields, sample_rate_hz=12800, rpm=1800, label="inner_race"
    ),
)
async def add_recording(request: Request, name: Name) -> Response:
    """Add a labelled capture, and create the data set if need be. The same one is stored once."""

    def add(body: Payload) -> Response:
        samples, given, _, notes = body.signal()
        fields = RecordingFields.parse(given)
        bearing = bearing_text(fields.bearing) if fields.bearing else None
        recording = Recording(fields.capture(samples), fields.label, fields.bearing_id, bearing)
        info, is_new = datasets.add_recording(runtime_of(request).database, name, recording)
        return answer(info.replace(notes=list(notes)), 201 if is_new else 200)

    return await with_body(request, add)


@router.get("")
def list_datasets(request: Request) -> list[DatasetInfo]:
    return datasets.list_datasets(runtime_of(request).database)


@router.get("/{name}")
def get_dataset(request: Request, name: Name) -> DatasetInfo:
    return datasets.get_dataset(runtime_of(request).database, name)


@router.get("/{name}/recordings")
def list_recordings(request: Request, name: Name) -> list[RecordingInfo]:
    return datasets.list_recordings(runtime_of(request).database, name)


@router.patch(
    "/{name}/recordings/{id}", openapi_extra=takes("json", Relabelling, label="inner_race")
)
async def relabel_recording(request: Request, name: Name, id: Number) -> RecordingInfo:
    """Change a recording's label or bearing_id. Trained versions stay as they are."""
    database = runtime_of(request).database
    return await with_fields(
        request, Relabelling, lambda changes: datasets.relabel(database, name, id, changes)
    )


@router.delete("/{name}/recordings/{id}", status_code=204)
def delete_recording(request: Request, name: Name, id: Number) -> None:
    datasets.delete(runtime_of(request).database, name, id)


@router.delete("/{name}", status_code=204)
def delete_dataset(request: Request, name: Name) -> None:
    datasets.delete(runtime_of(request).database, name)
