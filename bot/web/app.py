"""Puts the routes and the middleware together."""

from collections.abc import Sequence

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from bot.web import pages
from bot.web.api import moderations, native, perspective
from bot.web.api.access import Access
from bot.web.api.endpoint import TextChecks
from bot.web.api.openapi import describe
from bot.web.guard import Guard
from bot.web.probes import Problems, probes
from config.settings import Settings
from pipeline.scorer import Scorer

ENDPOINTS = (native.CHECK, native.PREDICT, moderations.MODERATE, perspective.ANALYZE)


def create_app(
    settings: Settings,
    scorer: Scorer | None,
    *,
    health: Problems,
    readiness: Problems,
    review: Sequence[Route] = (),
) -> Starlette:
    """`health` and `readiness` give the current problems. Without a scorer there are no checks or pages."""
    operations = probes(health, readiness)
    app = Starlette(routes=[*operations, *review], exception_handlers={HTTPException: _refuse})
    if scorer:
        app.router.routes += [
            describe(ENDPOINTS, operations, keyed=bool(settings.http.api_keys)),
            perspective.DISCOVERY,
            pages.home(settings, has_review=bool(review)),
            pages.static_files(),
        ]
        app.add_middleware(TextChecks, ENDPOINTS, scorer, Access(settings.http))
    if settings.http.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=[origin.lower().rstrip("/") for origin in settings.http.cors_origins],
            allow_methods=["POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    app.add_middleware(Guard, settings.http)
    return app


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, HTTPException)
    return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
