"""The page for trying a text, and what all pages share."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from bot.web.limits import MAX_CHARACTERS
from config.settings import LANGUAGES, Settings

if TYPE_CHECKING:
    from jinja2 import Environment

HERE = Path(__file__).parent

WORDS = {
    "title": ("Patikrinkite tekstą", "Try a text"),
    "intro": (
        "Sargas atpažįsta neapykantos kalbą lietuviškame tekste. Tekstas niekur neišsaugomas.",
        "Sargas finds hate speech in Lithuanian text. The text is not stored anywhere.",
    ),
    "review": ("Moderatoriams", "For moderators"),
    "text": ("Tekstas", "Text"),
    "key": ("API raktas", "API key"),
    "analyse": ("Analizuoti", "Analyse"),
    "working": ("Tikrinama…", "Checking…"),
    "hate": ("Galima neapykantos kalba", "Possible hate speech"),
    "offensive": ("Įžeidus tekstas", "Offensive text"),
    "neutral": ("Neapykantos kalbos nerasta", "No hate speech found"),
    "score": ("Neapykantos kalbos tikimybė", "Probability of hate speech"),
    "target": ("Taikinys", "Target"),
    "ethnicity": ("tautybė ar rasė", "ethnicity or race"),
    "migrants": ("migrantai", "migrants"),
    "religion": ("religija", "religion"),
    "sex": ("lytis", "sex"),
    "lgbt": ("LGBT asmenys", "LGBT people"),
    "disability": ("negalia", "disability"),
    "caveat": (
        "Modelis gali klysti, todėl spręsti turi žmogus.",
        "The model can be wrong, so a person decides.",
    ),
    "failed": (
        "Serveris neatsako. Patikrinkite, ar jis veikia, ir bandykite dar kartą.",
        "The server does not answer. Check that it is running, then try again.",
    ),
    "status401": (
        "Raktas netinka. Kreipkitės į serverio prižiūrėtoją.",
        "Wrong key. Ask the server's operator.",
    ),
    "status429": ("Per daug užklausų. Palaukite minutę.", "Too many requests. Wait a minute."),
    "status422": (
        f"Tekstas ilgesnis nei {MAX_CHARACTERS} ženklų. Tikrinkite dalimis.",
        f"The text is over {MAX_CHARACTERS} characters. Check it in parts.",
    ),
}


def static_files() -> Mount:
    return Mount("/static", StaticFiles(directory=HERE / "static"))


def templates_in(folder: Path) -> "Environment":
    """Call it when a page is first asked for: a bot that nobody visits then does without Jinja's 2 MB."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    return Environment(
        loader=FileSystemLoader(folder),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def home(settings: Settings, *, has_review: bool) -> Route:
    @cache
    def render(language: str) -> str:
        template = templates_in(HERE / "templates").get_template("home.html")
        return template.render(
            language=language,
            words={name: pair[LANGUAGES.index(language)] for name, pair in WORDS.items()},
            needs_key=bool(settings.http.api_keys),
            has_review=has_review,
        )

    async def page(request: Request) -> HTMLResponse:
        wish = request.query_params.get("lang")
        return HTMLResponse(render(wish if wish in LANGUAGES else settings.language))

    return Route("/", page)
