from fastapi import APIRouter
from fastapi.responses import FileResponse

from brinell.console.assets import ASSETS, CONTENT_POLICY
from brinell.errors import NotFoundError

router = APIRouter(include_in_schema=False)


@router.get("/assets/{name}")
async def asset(name: str) -> FileResponse:
    if name not in ASSETS:
        raise NotFoundError("there is no such asset")
    return FileResponse(ASSETS[name], headers={"Content-Security-Policy": CONTENT_POLICY})


@router.get("/")
async def console() -> FileResponse:
    return await asset("index.html")


@router.get("/docs")
async def docs() -> FileResponse:
    return await asset("docs.html")
