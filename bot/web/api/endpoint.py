"""The one path that every text check takes: admit, read, judge, answer.

It is plain ASGI in front of the router, so that a check pays for none of the router's work.
"""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic

import orjson
from prometheus_client import Counter, Histogram
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from bot.web.api.access import Access
from bot.web.api.body import Model, parse
from bot.web.limits import Refusal
from pipeline.scorer import Scorer

requests = Counter("sargas_http_requests", "Text checks answered", ["route", "status"])
seconds = Histogram(
    "sargas_http_request_seconds",
    "From a text check's first byte to its answer",
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
)


@dataclass(frozen=True)
class Endpoint(Generic[Model]):
    """`answer` and `refuse` return what orjson can write. Their annotations make the OpenAPI schemas."""

    path: str
    request: type[Model]
    answer: Callable[[Model, Scorer], Awaitable[object]]
    refuse: Callable[[Refusal], tuple[int, object]]


class TextChecks:
    def __init__(
        self, app: ASGIApp, endpoints: Sequence[Endpoint[Any]], scorer: Scorer, access: Access
    ) -> None:
        self._app = app
        self._endpoints = {endpoint.path: endpoint for endpoint in endpoints}
        self._scorer = scorer
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        endpoint = self._endpoints.get(scope.get("path", ""))
        if not endpoint:
            await self._app(scope, receive, send)
            return
        began = time.perf_counter()
        status, headers = 200, None
        try:
            if scope["method"] != "POST":
                raise Refusal(
                    405, "Send a POST with a JSON body.", code="wrong_method", headers={"Allow": "POST"}
                )
            self._access.admit(scope)
            request = parse(await Request(scope, receive).body(), endpoint.request)
            content = await endpoint.answer(request, self._scorer)
        except Refusal as refusal:
            (status, content), headers = endpoint.refuse(refusal), refusal.headers
        except ClientDisconnect:
            return
        requests.labels(endpoint.path, status).inc()
        seconds.observe(time.perf_counter() - began)
        await Response(orjson.dumps(content), status, headers, "application/json")(scope, receive, send)
