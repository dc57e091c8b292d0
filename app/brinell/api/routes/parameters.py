"""Path parameters that several endpoints share."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import Depends, Header, Path, Query, Request, Response
from pydantic_core import to_json

from brinell.api.bodies import runtime_of
from brinell.errors import InvalidInputError, quote
from brinell.monitoring.point import State
from brinell.service.plant.conditions import Condition

Number = Annotated[int, Path(ge=1, le=2**31 - 1)]
Limit = Annotated[int | None, Query(ge=1, lt=2**31)]
Offset = Annotated[int, Query(ge=0, lt=2**31)]
States = Annotated[list[State] | None, Query(description="May be repeated.")]
Attention = Annotated[int | None, Query(ge=0, le=1)]


def as_json(value: Any, status: int = 200) -> Response:
    return Response(to_json(value), status, media_type="application/json")


async def _condition(
    if_match: Annotated[str | None, Header(description="The ETag of the settings.")] = None,
    if_none_match: Annotated[str | None, Header(description="With *, it only creates.")] = None,
) -> Condition:
    return Condition(if_match, if_none_match)


Conditional = Annotated[Condition, Depends(_condition)]


def key_name(request: Request) -> str | None:
    return runtime_of(request).keyring.name_of(
        request.headers.get("authorization", "").partition(" ")[2].strip()
    )


async def refuse_unknown_parameters(request: Request) -> None:
    """A misspelt filter would answer with everything."""
    if request.method == "GET" and request.scope["query_string"]:
        known = [each.alias for each in request.scope["route"].dependant.query_params]
        if unknown := request.query_params.keys() - set(known):
            there_are = f"there are: {', '.join(known)}" if known else "this takes none"
            raise InvalidInputError(f"there is no parameter {quote(min(unknown))}; {there_are}")


def listing(
    rows: Sequence[dict[str, Any]], offset: int, limit: int | None, **filters: Any
) -> Response:
    """A page of the rows that pass every filter that is given: a value, or a list of them."""
    for name, wanted in filters.items():
        if wanted is not None:
            allowed = wanted if isinstance(wanted, list) else [wanted]
            rows = [row for row in rows if row[name] in allowed]
    response = as_json(rows[offset:][:limit])
    response.headers["X-Total-Count"] = str(len(rows))
    return response
