from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from brinell.api.bodies import runtime_of, with_body
from brinell.api.openapi import EXAMPLE_FIELDS, takes
from brinell.api.routes.parameters import Number
from brinell.diagnosis.curves import CurveKind, Series, View, series_of
from brinell.recordings.payloads import RAW, Payload
from brinell.schema import Name
from brinell.service.diagnosis.requests import DiagnosisRequest
from brinell.service.plant import history

router = APIRouter(prefix="/v1", tags=["Curves"])
_FLOATS: dict[str, Any] = {
    "response_class": Response,
    "responses": {
        200: {
            "description": "Little-endian float32 from 0, a step of X-Step seconds or Hz apart",
            "content": {RAW: {}},
        }
    },
}


class CurveRequest(DiagnosisRequest, View):
    """The capture as it is diagnosed, and which of its curves is wanted."""


def _floats(series: Series) -> Response:
    headers = {"X-Step": repr(float(series.step))}
    return Response(series.values.astype("<f4").tobytes(), headers=headers, media_type=RAW)


@router.post(
    "/curves/{kind}", openapi_extra=takes("capture", CurveRequest, **EXAMPLE_FIELDS), **_FLOATS
)
async def curve_of(request: Request, kind: CurveKind) -> Response:
    """A capture's waveform, or a spectrum of peak amplitudes, with every value."""

    def compute(body: Payload) -> Response:
        samples, fields, *_ = body.signal()
        asked = CurveRequest.parse(fields)
        view = View(**asked.model_dump(include=set(View.model_fields)))
        return _floats(series_of(asked.capture(samples), kind, view))

    return await with_body(request, compute)


@router.get("/points/{id}/captures/{capture}/curves/{kind}", **_FLOATS)
async def stored_curve(
    request: Request, id: Name, capture: Number, kind: CurveKind, view: Annotated[View, Query()]
) -> Response:
    """The same for a stored capture."""
    runtime = runtime_of(request)
    return _floats(
        await runtime.pool.run(lambda: history.series(runtime.database, id, capture, kind, view))
    )
