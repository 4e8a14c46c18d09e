"""Lists the review pages, and lets no request reach one before it has passed the same checks."""

import logging
from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from bot.web.review import overview, queue, session, sign_in, tuning
from bot.web.review.token import TokenError, current_token
from bot.web.review.visit import LANGUAGE_COOKIE, Problem, Site, Visit
from classifier.model import Classifier
from config.settings import Settings
from storage.database import Database, DatabaseError
from storage.tuning import Tuning, current
from storage.watching import watches

log = logging.getLogger(__name__)

Handler = Callable[[Visit], Awaitable[Response]]

SIGN_IN = "/review/sign-in"
ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", SIGN_IN, sign_in.show),
    ("POST", SIGN_IN, sign_in.enter),
    ("POST", "/review/sign-out", sign_in.leave),
    ("GET", "/review", queue.show),
    ("POST", "/review/decide", queue.decide),
    ("GET", "/review/tuning", tuning.show),
    ("POST", "/review/tuning", tuning.save),
    ("POST", "/review/pause", tuning.pause),
    ("GET", "/review/overview", overview.show),
]


def review_routes(settings: Settings, database: Database, classifier: Classifier) -> list[Route]:
    """Makes the token if this is the first start. Raises `TokenError`."""
    current_token(settings)
    site = Site(settings, database, classifier)
    return [
        Route(path, _endpoint(site, handler, is_open=path == SIGN_IN), methods=[method])
        for method, path, handler in ROUTES
    ]


def _endpoint(site: Site, handler: Handler, *, is_open: bool) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        visit = Visit(site, request)
        try:
            response = await _admit(visit, handler, is_open=is_open)
        except Problem as problem:
            response = visit.page("problem.html", problem.status, sentence=problem.sentence)
        except (DatabaseError, TokenError) as error:
            log.error("The review page cannot answer: %s", error)
            response = visit.page("problem.html", 503, sentence="unavailable")
        if "lang" in visit.query:
            visit.set_cookie(response, LANGUAGE_COOKIE, visit.say.language)
        response.headers["Cache-Control"] = "no-store"  # Erased text must not live on in a browser.
        return response

    return endpoint


async def _admit(visit: Visit, handler: Handler, *, is_open: bool) -> Response:
    request, settings = visit.request, visit.site.settings
    is_form = request.method == "POST"
    if not is_open:
        visit.session = session.session_of(request, current_token(settings))
        if not visit.session:
            if is_form:
                raise Problem(403, "signed_out")
            return visit.go_to("review/sign-in")
    if is_form:
        if session.is_from_elsewhere(request, settings.http.public_url):
            raise Problem(403, "foreign_form")
        async with request.form(max_files=0, max_fields=20) as form:
            visit.form = {name: str(value) for name, value in form.items()}
        if visit.session and not session.same_secret(visit.form.get("csrf", ""), visit.session):
            raise Problem(403, "foreign_form")
    if visit.session and handler is not sign_in.leave:  # Signing out must work without the database.
        await _choose_subreddit(visit)
    return await handler(visit)


async def _choose_subreddit(visit: Visit) -> None:
    """A web process of its own may not have been told the subreddits, so the database has a say."""
    watched = await watches(visit.site.database)
    named = visit.site.settings.reddit.subreddits
    known = sorted({*named, *watched}, key=lambda name: (name not in watched, name not in named, name))
    chosen = visit.query.get("subreddit", known[0]).lower()
    if chosen not in known:
        raise Problem(404, "unknown_subreddit")
    visit.subreddits, visit.subreddit = known, chosen
    visit.tuning = (await current(visit.site.database)).get(chosen, Tuning())
