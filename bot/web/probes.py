"""The routes that every role serves, for Prometheus and for whatever restarts the process."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

Problems = Callable[[], list[str]]


@dataclass
class State:
    ok: bool
    problems: list[str]


def probes(health: Problems, readiness: Problems) -> list[Route]:
    """Their docstrings go into the OpenAPI specification."""

    async def healthz(_: Request) -> Response:
        """Fails when a role has stalled, so that a restart may help."""
        return _state(health())

    async def readyz(_: Request) -> Response:
        """Fails while a role is starting or cannot reach something that it needs."""
        return _state(readiness())

    return [Route("/healthz", healthz), Route("/readyz", readyz), METRICS]


def _state(problems: list[str]) -> Response:
    return JSONResponse(asdict(State(not problems, problems)), 503 if problems else 200)


async def metrics(_: Request) -> Response:
    """This process's metrics, in Prometheus's text format."""
    return Response(generate_latest(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


METRICS = Route("/metrics", metrics)
