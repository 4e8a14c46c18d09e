"""Signing in with the token, and out again."""

import math

from starlette.responses import Response

from bot.web.addresses import subscriber
from bot.web.review import session
from bot.web.review.token import current_token
from bot.web.review.visit import Visit


async def show(visit: Visit) -> Response:
    return visit.page("sign_in.html", error=None)


async def enter(visit: Visit) -> Response:
    throttle = visit.site.throttle
    client = subscriber(visit.request.client.host if visit.request.client else "")
    if wait := throttle.wait(client):
        response = visit.page("sign_in.html", 429, error=visit.say("throttled", minutes=math.ceil(wait / 60)))
        response.headers["Retry-After"] = str(wait)
        return response
    token = current_token(visit.site.settings)
    if not session.same_secret(visit.form.get("token", "").strip(), token):
        throttle.failed(client)
        return visit.page("sign_in.html", 403, error=visit.say("wrong_token"))
    response = visit.go_to("review")
    visit.set_cookie(response, session.COOKIE, session.new_cookie(token))
    return response


async def leave(visit: Visit) -> Response:
    response = visit.go_to("review/sign-in")
    visit.set_cookie(response, session.COOKIE, "", max_age=0)
    return response
