from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from brinell.api.bodies import runtime_of
from brinell.errors import UnavailableError

router = APIRouter(tags=["Operation"])


@router.get("/health/live")
async def live() -> dict[str, str]:
    return {"status": "live"}


@router.get("/health/ready")
async def ready(request: Request) -> dict[str, str]:
    """The port opens only once the kernels are warm, so this is about the database."""
    runtime = runtime_of(request)
    if failure := runtime.follower.failure:
        raise UnavailableError(failure)
    if runtime.database.lacks_bytes:
        raise UnavailableError("the database's disk is full")
    return {"status": "ready"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(request: Request) -> Response:
    """For Prometheus."""
    text = generate_latest(runtime_of(request).metrics.registry)
    return Response(text, media_type=CONTENT_TYPE_LATEST)
