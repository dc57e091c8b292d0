"""The OpenAPI document. Endpoints read their own bodies, for speed, so they describe them here."""

from functools import cache
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel

from brinell.api.access import role_for
from brinell.api.problems import Problem
from brinell.mechanics.simulator import simulate
from brinell.monitoring.tags import TAGS
from brinell.recordings.capture import MAX_CHANNELS, MIN_SAMPLES
from brinell.recordings.payloads import MULTIPART, RAW

EXAMPLE_FIELDS = {"sample_rate_hz": 12800, "rpm": 1800, "model": "simulated", "bearing": "ER-12K"}
_REF = "#/components/schemas/{model}"
_BINARY = {"type": "string", "format": "binary"}
_NUMBERS = {"type": "array", "items": {"type": "number"}, "minItems": MIN_SAMPLES}
_SAMPLES = {
    "description": "One channel, or a list of channels",
    "anyOf": [
        _NUMBERS,
        {"type": "array", "items": _NUMBERS, "minItems": 1, "maxItems": MAX_CHANNELS},
    ],
}
_MARKS: list[tuple[str, type[BaseModel] | None, dict[str, Any]]] = []
_KINDS = {str: "string", int: "integer", float: "number"}
POINT_SCHEMA = {
    "type": "object",
    "properties": {
        tag.name: {"type": [_KINDS.get(tag.kind, "string"), "null"], "description": tag.meaning}
        for tag in TAGS
    },
}


@cache
def example_capture(condition: str = "inner_race") -> dict[str, Any]:
    """One simulated second, for both the model ``simulated`` and the kinematic one."""
    samples = simulate(condition, seconds=1, seed=1).astype(float).round(4).tolist()
    return EXAMPLE_FIELDS | {"samples": samples}


def takes(kind: str, schema: type[BaseModel] | None = None, **example: Any) -> dict[str, Any]:
    """Mark what an endpoint reads: ``json``, ``capture``, ``batch`` or ``file``.

    Schemas are slow to build, so only a reference is kept until the document is asked for.
    """
    _MARKS.append((kind, schema, example))
    return {"x-takes": len(_MARKS) - 1}


def gives(schema: dict[str, Any], *statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {"application/json": {"schema": schema}}
    return {status: {"description": "Done", "content": content} for status in statuses or [200]}


def _with(schema: dict[str, Any], required: str, **properties: Any) -> dict[str, Any]:
    more = {"properties": schema.get("properties", {}) | properties}
    return schema | more | {"type": "object", "required": [*schema.get("required", []), required]}


def _blank(schema: dict[str, Any]) -> dict[str, Any]:
    return {"type": "string", "default": "", "description": schema.get("description", "")}


def _describe(operation: dict[str, Any], components: dict[str, Any]) -> None:
    kind, model, example = _MARKS[operation.pop("x-takes")]
    fields = model.model_json_schema(ref_template=_REF) if model else {}
    components.update(fields.pop("$defs", {}))
    capture = _with(fields, "samples", samples=_SAMPLES)
    window = example | {"samples": example_capture()["samples"][:2048]}
    # A form that is prefilled with defaults or examples would overrule what a file states.
    named = fields.get("properties", {}) | {"channel": {"description": "A name, a number, or all"}}
    texts = {name: _blank(schema) for name, schema in named.items()}
    form = {"schema": _with({"properties": texts}, "file", file=_BINARY)}
    batch = _with({}, "captures", captures={"type": "array", "items": capture})
    content = {
        "json": {"application/json": {"schema": fields, "example": example}},
        "batch": {"application/json": {"schema": batch, "example": {"captures": [window]}}},
        "capture": {
            "application/json": {"schema": capture, "example": window},
            RAW: {"schema": _BINARY | {"description": "Little-endian float32, one channel"}},
            MULTIPART: form,
        },
        "file": {MULTIPART: {"schema": _with({}, "file", file=_BINARY)}, RAW: {"schema": _BINARY}},
    }[kind]
    optional = kind == "json" and not fields.get("required")
    operation["requestBody"] = {"required": not optional, "content": content}
    if kind == "capture":
        operation.setdefault("parameters", []).extend(
            {"name": name, "in": "query", "schema": schema, "description": "With raw float32"}
            for name, each in fields["properties"].items()
            for schema in [{key: value for key, value in each.items() if key != "default"}]
        )


def document(app: FastAPI) -> dict[str, Any]:
    if app.openapi_schema:
        return app.openapi_schema
    spec = get_openapi(title=app.title, version=app.version, summary=app.summary, routes=app.routes)
    components = spec["components"]["schemas"]
    components["Problem"] = Problem.model_json_schema()
    spec["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in spec["paths"].items():
        for method, operation in operations.items():
            if "x-takes" in operation:
                _describe(operation, components)
            if role := role_for(method.upper(), path):
                operation["security"] = [{"key": []}, {}]
                operation["x-role"] = role.value
                needs = f"Once the service has keys, this needs the role `{role}`."
                operation["description"] = f"{operation.get('description', '')}\n\n{needs}".strip()
    app.openapi_schema = spec
    return spec
