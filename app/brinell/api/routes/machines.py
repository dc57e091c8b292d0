from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import Field, create_model

from brinell.api.bodies import answer, runtime_of, with_fields
from brinell.api.openapi import takes
from brinell.api.routes.parameters import (
    Attention,
    Conditional,
    Limit,
    Offset,
    States,
    as_json,
    key_name,
    listing,
)
from brinell.monitoring.machines import MachineSettings
from brinell.monitoring.rollups import ROLL_UP_TAGS
from brinell.schema import Name, Schema
from brinell.service.plant.conditions import tag_of
from brinell.service.plant.overview import PLANT

router = APIRouter(prefix="/v1", tags=["Machines"])


_ROLL_UP: dict[str, Any] = {
    tag.name: (
        tag.kind | None if tag.name == "source" else tag.kind,
        Field(description=tag.meaning),
    )
    for tag in ROLL_UP_TAGS
}
Plant = create_model("Plant", __base__=Schema, **_ROLL_UP)
Area = create_model("Area", __base__=Plant, id=str, points=list[str])
Machine = create_model(
    "Machine", __base__=(Area, MachineSettings), modbus_unit=int, modbus_address=int
)


@router.get("/machines", response_model=list[Machine])
def list_machines(
    request: Request,
    state: States = None,
    attention: Attention = None,
    area: str | None = None,
    offset: Offset = 0,
    limit: Limit = None,
) -> Response:
    """Worst first. The header X-Total-Count has the number that pass the filters."""
    machines = runtime_of(request).machines.every()
    return listing(machines, offset, limit, state=state, attention=attention, area=area)


@router.get("/machines/{id}", response_model=Machine)
def get_machine(request: Request, id: Name) -> Response:
    return as_json(runtime_of(request).machines.get(id))


@router.put(
    "/machines/{id}",
    response_model=Machine,
    responses={201: {"model": Machine, "description": "It is new"}},
    openapi_extra=takes("json", MachineSettings, area="Boiler house", rpm=1480, power_kw=55),
)
async def put_machine(request: Request, id: Name, condition: Conditional) -> Response:
    """Create a machine or replace its settings, which its points inherit at once."""
    machines, key = runtime_of(request).machines, key_name(request)

    def put(settings: MachineSettings) -> Response:
        is_new = machines.put(id, settings, key, condition)
        return as_json(machines.get(id), 201 if is_new else 200)

    return await with_fields(request, MachineSettings, put)


@router.get("/machines/{id}/settings", response_model=MachineSettings)
def get_machine_settings(request: Request, id: Name) -> Response:
    """With an ETag, for a PUT that must not undo someone else's."""
    settings = runtime_of(request).machines.settings(id)
    return answer(settings, ETag=tag_of(settings))


@router.delete("/machines/{id}", status_code=204)
def delete_machine(request: Request, id: Name) -> None:
    """Delete a machine that has no points."""
    runtime_of(request).machines.delete(id)


@router.get("/areas", response_model=list[Area])
def list_areas(request: Request) -> Response:
    """Each area that has points, worst first."""
    return as_json(runtime_of(request).machines.areas())


@router.get("/plant", response_model=Plant)
def get_plant(request: Request) -> Response:
    """Every point, rolled up."""
    return as_json(runtime_of(request).overview.snapshot()[PLANT])
