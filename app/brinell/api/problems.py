"""Errors as RFC 9457 problem documents."""

from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from brinell import errors
from brinell.schema import Schema, explain

MEDIA_TYPE = "application/problem+json"
_STATUSES = {
    errors.UnauthenticatedError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.TooSlowError: 408,
    errors.ConflictError: 409,
    errors.OutdatedError: 412,
    errors.TooLargeError: 413,
    errors.InvalidInputError: 422,
    errors.UnavailableError: 503,
    errors.StorageFullError: 507,
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    503: {"Retry-After": "1"},
}


class Problem(Schema):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    """The cause."""

    @classmethod
    def of(cls, error: Exception) -> Problem:
        if isinstance(error, HTTPException):
            status, detail = error.status_code, error.detail
        elif isinstance(error, RequestValidationError):
            status, detail = 422, explain(error.errors())
        elif isinstance(error, errors.BrinellError):
            status = next(code for kind, code in _STATUSES.items() if isinstance(error, kind))
            detail = str(error).encode(errors="replace").decode()
        else:
            status, detail = 500, "an internal error; the log has it under this request's id"
        return cls(title=HTTPStatus(status).phrase, status=status, detail=detail)


def problem_response(error: Exception) -> Response:
    problem = Problem.of(error)
    headers = getattr(error, "headers", None) or _HEADERS.get(problem.status)
    return Response(problem.model_dump_json(), problem.status, headers, MEDIA_TYPE)


async def handle(_request: Request, error: Exception) -> Response:
    return problem_response(error)


def documented() -> dict[int | str, dict[str, Any]]:
    """The errors that any call may answer with, for OpenAPI."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {
        status: {"description": kind.__doc__, "content": content}
        for kind, status in _STATUSES.items()
    }
