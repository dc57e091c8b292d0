import os
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from brinell.api.bodies import runtime_of, with_body
from brinell.api.openapi import takes
from brinell.console.assets import ASSETS, CONTENT_POLICY
from brinell.console.report import Entry, diagnoses_report
from brinell.console.vocabulary import vocabulary
from brinell.recordings.payloads import Payload, parse_json

router = APIRouter(tags=["Console"])


class Assets(StaticFiles):
    """A browser asks before it reuses one, so that an upgrade never mixes old modules and new."""

    def lookup_path(self, path: str) -> tuple[str, os.stat_result | None]:
        file = ASSETS.get(path.replace(os.sep, "/"))
        return (str(file), file.stat()) if file else ("", None)

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update(
            {"Content-Security-Policy": CONTENT_POLICY, "Cache-Control": "no-cache"}
        )
        return response


assets = Assets()


@router.get("/", include_in_schema=False)
async def console(request: Request) -> Response:
    return await assets.get_response("index.html", request.scope)


@router.get("/docs", include_in_schema=False)
async def docs(request: Request) -> Response:
    return await assets.get_response("docs.html", request.scope)


@router.get("/v1/vocabulary")
def get_vocabulary() -> dict[str, Any]:
    """The console's words and forms. They may change with any release."""
    return vocabulary()


@router.post("/v1/reports", response_class=HTMLResponse, openapi_extra=takes("json", Entry))
async def write_report(request: Request) -> Response:
    """A diagnosis as one HTML file that needs no network. It has plots if that has `details`."""

    def write(body: Payload) -> Response:
        report = diagnoses_report([Entry.parse(parse_json(body.data).as_dict())])
        return HTMLResponse(report, headers={"Content-Disposition": "attachment"})

    return await with_body(request, write, limit=runtime_of(request).settings.max_json_bytes)
