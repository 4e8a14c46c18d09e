"""One request to the review pages: what a handler knows, and the ways it can answer."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar
from urllib.parse import urlencode, urlsplit

from pydantic import BaseModel, Field, ValidationError
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from bot.reddit.messages import link
from bot.web.pages import templates_in
from bot.web.review import session
from bot.web.review.highlight import excerpt, pieces
from bot.web.review.precision import precision
from bot.web.review.throttle import Throttle
from bot.web.review.wording import Wording
from classifier.model import Classifier
from config.settings import LANGUAGES, Settings
from storage.database import Database
from storage.tuning import Tuning

if TYPE_CHECKING:
    from jinja2 import Environment

LANGUAGE_COOKIE = "sargas_language"

Model = TypeVar("Model", bound=BaseModel)
RowId = Annotated[int, Field(ge=0, lt=2**63)]


class Problem(Exception):
    """Ends a request with a page that says this sentence of `wording.toml`."""

    def __init__(self, status: int, sentence: str) -> None:
        self.status = status
        self.sentence = sentence


@dataclass(frozen=True)
class Site:
    settings: Settings
    database: Database
    classifier: Classifier
    throttle: Throttle = field(default_factory=Throttle)


class Visit:
    """The router fills in the session, the form and the subreddit before a handler sees it."""

    def __init__(self, site: Site, request: Request) -> None:
        self.site = site
        self.request = request
        wishes = (request.query_params.get("lang"), request.cookies.get(LANGUAGE_COOKIE))
        self.say = Wording(next((it for it in wishes if it in LANGUAGES), site.settings.language))
        self.root: str = "../" * (request.scope["path"].count("/") - 1)
        self.query = dict(request.query_params)
        self.form: dict[str, str] = {}
        self.session: str | None = None
        self.subreddits: list[str] = []
        self.subreddit = ""
        self.tuning = Tuning()

    def read(self, model: type[Model], values: dict[str, str]) -> Model:
        try:
            return model.model_validate(values)
        except ValidationError:
            raise Problem(400, "bad_request") from None

    def url(self, path: str, **query: object) -> str:
        """Relative, so that the pages also work below a proxy's path. It keeps to the chosen subreddit."""
        if len(self.subreddits) > 1:
            query = {"subreddit": self.subreddit} | query
        given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
        return self.root + path + (f"?{given}" if given else "")

    def page(self, template: str, status: int = 200, **values: object) -> Response:
        html = _templates().get_template(template).render(visit=self, say=self.say, **values)
        return HTMLResponse(html, status)

    def go_to(self, path: str, **query: object) -> Response:
        return RedirectResponse(self.url(path, **query), 303)

    def set_cookie(
        self, response: Response, name: str, value: str, max_age: int = session.LIFETIME_SECONDS
    ) -> None:
        public = urlsplit(self.site.settings.http.public_url or "")
        # A proxy may hide the scheme and the host from us, but a form's origin shows both.
        secure = (
            self.request.scope["scheme"] == "https"
            or self.request.headers.get("origin", "").startswith("https:")
            or (public.scheme == "https" and public.netloc == self.request.headers.get("host"))
        )
        # Lax, since moderators arrive by the link in a modmail.
        response.set_cookie(name, value, max_age, secure=secure, httponly=True, samesite="lax")


@cache
def _templates() -> "Environment":
    templates = templates_in(Path(__file__).with_name("templates"))
    templates.globals.update(excerpt=excerpt, pieces=pieces, precision=precision, reddit_link=link)
    templates.filters["utc"] = lambda moment, form: datetime.fromtimestamp(moment, UTC).strftime(form)
    return templates
