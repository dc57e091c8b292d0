from functools import partial
from typing import Annotated, Any

import numpy as np
import simdjson
from fastapi import APIRouter, Path, Request, Response

from brinell.api.bodies import answer, runtime_of, with_body
from brinell.api.openapi import EXAMPLE_FIELDS, example_capture, takes
from brinell.api.problems import Problem
from brinell.diagnosis.results import Diagnosis
from brinell.errors import BrinellError, InvalidInputError, TooLargeError
from brinell.findings.kinds import KINDS, Kind
from brinell.mechanics.simulator import CONDITIONS
from brinell.recordings.acquisition import Signal, own_rate, own_unit
from brinell.recordings.files import read_channels
from brinell.recordings.payloads import Payload, parse_json, plain_fields, signal_in
from brinell.schema import Schema
from brinell.service.diagnosis.requests import DiagnosisRequest, diagnose_samples
from brinell.service.pool import leave_the_loop

MAX_BATCH = 1000
_BRIEF_SAMPLES = 4096
router = APIRouter(prefix="/v1", tags=["Diagnosis"])


class Failure(Schema):
    error: Problem


class Batch(Schema):
    results: list[Diagnosis | Failure]


class ChannelInfo(Schema):
    number: int
    name: str
    samples: int
    sample_rate_hz: float | None
    unit: str | None
    refusal: str | None
    """Why it cannot be diagnosed."""


def _diagnose(request: Request, signal: Signal) -> Diagnosis:
    fields = DiagnosisRequest.parse(signal.fields)
    if np.size(signal.samples) > _BRIEF_SAMPLES or fields.bearing or fields.details:
        leave_the_loop()
    diagnosis = diagnose_samples(
        signal.samples, fields, runtime_of(request).registry, signal.names, signal.notes
    )
    runtime_of(request).metrics.count(diagnosis)
    return diagnosis


@router.post(
    "/diagnose",
    response_model=Diagnosis,
    openapi_extra=takes("capture", DiagnosisRequest, **EXAMPLE_FIELDS),
)
async def diagnose(request: Request) -> Response:
    """Diagnose a 2048-point window or any longer capture. The example is simulated."""
    return await with_body(
        request, lambda body: answer(_diagnose(request, body.signal())), pure=True
    )


@router.post(
    "/diagnose/batch",
    response_model=Batch,
    openapi_extra=takes("batch", DiagnosisRequest, **EXAMPLE_FIELDS),
)
async def diagnose_batch(request: Request) -> Response:
    """Diagnose several captures, in order. A bad one gets its own error and spoils no other."""
    limit = runtime_of(request).settings.max_json_bytes
    return await with_body(request, partial(_batch, request), limit=limit)


def _batch(request: Request, body: Payload) -> Response:
    document = parse_json(body.data)
    captures = document.get("captures")
    if not isinstance(captures, simdjson.Array) or plain_fields(document, skip="captures"):
        raise InvalidInputError("the body must have one field, captures, that holds a list")
    if len(captures) > MAX_BATCH:
        raise TooLargeError(f"a batch may have {MAX_BATCH} captures, not {len(captures)}")
    results: list[Diagnosis | Failure] = []
    for capture in captures:
        try:
            signal = signal_in(capture)
            if signal.fields.get("details"):
                raise InvalidInputError("details: ask /v1/diagnose for them, one capture at a time")
            results.append(_diagnose(request, signal))
        except BrinellError as error:
            results.append(Failure(error=Problem.of(error)))
    return answer(Batch(results=results))


@router.post("/channels", openapi_extra=takes("file"))
async def list_channels(request: Request) -> list[ChannelInfo]:
    """List the channels of a file, with the rate and the unit where it states them."""
    return await with_body(request, _channels, limit=runtime_of(request).settings.max_file_bytes)


def _channels(body: Payload) -> list[ChannelInfo]:
    return [
        ChannelInfo(
            number=channel.number,
            name=channel.name[:200],
            samples=len(channel.values),
            sample_rate_hz=own_rate(channel),
            unit=own_unit(channel),
            refusal=channel.refusal,
        )
        for channel in read_channels(body.file()[0])
        if not channel.is_axis
    ]


@router.get("/kinds")
async def list_kinds() -> list[Kind]:
    """The kinds of finding, with their wording, advice and tags."""
    return list(KINDS.values())


@router.get("/examples/{condition}")
def example(
    condition: Annotated[str, Path(json_schema_extra={"enum": [*CONDITIONS]})],
) -> dict[str, Any]:
    """A simulated capture, as a body for `/v1/diagnose`."""
    return example_capture(condition)
