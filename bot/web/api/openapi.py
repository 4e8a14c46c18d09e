"""The OpenAPI specification, made from the types that the endpoints really read and write."""

from collections.abc import Sequence
from functools import cache
from importlib import metadata
from typing import Any, get_args, get_type_hints

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from bot.web.api.endpoint import Endpoint
from bot.web.limits import MAX_BODY_BYTES, Refusal
from bot.web.probes import METRICS, State

REFUSALS = (
    Refusal(401, "The server has API keys, and the request holds none of them", code="invalid_api_key"),
    Refusal(413, f"The body is over {MAX_BODY_BYTES} bytes", code="body_too_large"),
    Refusal(422, "The request is malformed or over a limit", code="invalid"),
    Refusal(422, "The request is malformed or over a limit", code="too_long"),
    Refusal(429, "Too many requests this minute; Retry-After gives the wait", code="rate_limit_exceeded"),
)
SECURITY_SCHEMES = {"key": {"type": "http", "scheme": "bearer"}}


def describe(endpoints: Sequence[Endpoint[Any]], probes: Sequence[Route], *, keyed: bool) -> Route:
    @cache
    def build() -> dict[str, Any]:
        bodies, schemas = _schemas([State, *(kind for endpoint in endpoints for kind in _types(endpoint))])
        paths = {it.path: {"post": _text_check(it, bodies, keyed)} for it in endpoints}
        return {
            "openapi": "3.1.0",
            "info": {"title": "Sargas", "version": metadata.version("sargas")},
            "paths": paths | {it.path: {"get": _probe(it, bodies[State])} for it in probes},
            "components": {"schemas": schemas, "securitySchemes": SECURITY_SCHEMES},
        }

    async def specification(_: Request) -> JSONResponse:
        return JSONResponse(build())

    return Route("/openapi.json", specification)


def _schemas(kinds: Sequence[Any]) -> tuple[dict[Any, dict[str, Any]], dict[str, Any]]:
    """For each type, a JSON body that refers to its schema; and the schemas."""
    mode: JsonSchemaMode = "validation"
    references, definitions = TypeAdapter.json_schemas(
        [(kind, mode, TypeAdapter(kind)) for kind in kinds], ref_template="#/components/schemas/{model}"
    )
    bodies = {kind: {"content": {"application/json": {"schema": references[kind, mode]}}} for kind in kinds}
    return bodies, definitions["$defs"]


def _text_check(endpoint: Endpoint[Any], bodies: dict[Any, dict[str, Any]], keyed: bool) -> dict[str, Any]:
    request, answer, problem = (bodies[kind] for kind in _types(endpoint))
    refusals = {str(endpoint.refuse(each)[0]): {"description": each.detail, **problem} for each in REFUSALS}
    return {
        "operationId": endpoint.answer.__name__,
        "tags": ["text checks"],
        "description": endpoint.answer.__doc__,
        "security": [{"key": []}] if keyed else [],
        "requestBody": {"required": True, **request},
        "responses": {"200": {"description": "The answer", **answer}, **refusals},
    }


def _probe(route: Route, state: dict[str, Any]) -> dict[str, Any]:
    metrics = {
        "200": {"description": "The metrics", "content": {"text/plain": {"schema": {"type": "string"}}}}
    }
    states = {
        "200": {"description": "All is well", **state},
        "503": {"description": "There are problems", **state},
    }
    return {
        "operationId": route.name,
        "tags": ["operations"],
        "description": route.endpoint.__doc__,
        "responses": metrics if route is METRICS else states,
    }


def _types(endpoint: Endpoint[Any]) -> tuple[Any, Any, Any]:
    _, problem = get_args(get_type_hints(endpoint.refuse)["return"])
    return endpoint.request, get_type_hints(endpoint.answer)["return"], problem
