"""The review pages over a real database, and a signed-in client for them."""

import re
from contextlib import asynccontextmanager
from types import SimpleNamespace

import httpx

from bot.web.app import create_app
from bot.web.review.router import review_routes
from bot.web.review.token import current_token
from pipeline.scorer import Scorer
from tests.support.judged import MODEL, THRESHOLD


def review_app(settings, database):
    """The pages ask the model only for its name and threshold, which here fit `store_comments`."""
    model = SimpleNamespace(id=MODEL, threshold=THRESHOLD)
    review = review_routes(settings, database, model)
    return create_app(settings, Scorer(model), health=list, readiness=list, review=review)


def client_of(app, address="http://localhost", peer="127.0.0.1"):
    transport = httpx.ASGITransport(app, client=(peer, 1))
    return httpx.AsyncClient(transport=transport, base_url=address, follow_redirects=True)


@asynccontextmanager
async def signed_in(settings, database):
    async with client_of(review_app(settings, database)) as client:
        answer = await client.post("/review/sign-in", data={"token": current_token(settings)})
        client.csrf = hidden(answer, "csrf")
        yield client


def hidden(answer, name):
    return re.search(f'name="{name}" value="(.*?)"', answer.text)[1]


def visible(answer):
    """The page's text, on one line."""
    return " ".join(re.sub("<[^>]*>", " ", answer.text).split())
