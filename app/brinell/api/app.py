"""Assembling the HTTP application."""

from functools import partial

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

import brinell
from brinell.api import openapi, problems
from brinell.api.bodies import Budget
from brinell.api.gateway import Gateway
from brinell.api.routes import (
    bearings,
    curves,
    datasets,
    diagnose,
    health,
    machines,
    models,
    pages,
    points,
    trainings,
)
from brinell.api.routes.parameters import refuse_unknown_parameters
from brinell.service.runtime import Runtime


def create_app(runtime: Runtime) -> FastAPI:
    app = FastAPI(
        title="Brinell",
        summary="Diagnoses rolling-bearing faults from accelerometer data.",
        version=brinell.__version__,
        docs_url=None,
        redoc_url=None,
        responses=problems.documented(),
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys([HTTPException, RequestValidationError], problems.handle),
    )
    app.state.runtime = runtime
    settings = runtime.settings
    app.state.budget = Budget(max(settings.max_file_bytes, 2 * settings.max_json_bytes))
    for routes in (diagnose, curves, health, pages):
        app.include_router(routes.router)
    for routes in (points, machines, bearings, datasets, trainings, models):
        app.include_router(routes.router, dependencies=[Depends(refuse_unknown_parameters)])
    app.mount("/assets", pages.assets)
    routed = (each for each in diagnose.router.routes if isinstance(each, APIRoute))
    direct = next(each for each in routed if each.endpoint is diagnose.diagnose)
    app.add_middleware(Gateway, runtime=runtime, direct=direct)
    app.openapi = partial(openapi.document, app)  # type: ignore[method-assign]
    return app
