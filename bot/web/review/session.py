"""Who is signed in, and whether a form came from our own page.

A session is a random value that the token signs. So every web process knows it without a table,
and a new token ends them all. Forms repeat the value, which no other site can read.
"""

import hashlib
import hmac
import secrets
from urllib.parse import urlsplit

from itsdangerous import BadSignature, TimestampSigner
from starlette.requests import Request

COOKIE = "sargas_session"
LIFETIME_SECONDS = 30 * 86_400


def new_cookie(token: str) -> str:
    return _signer(token).sign(secrets.token_urlsafe(24)).decode()


def session_of(request: Request, token: str) -> str | None:
    try:
        return _signer(token).unsign(request.cookies.get(COOKIE, ""), max_age=LIFETIME_SECONDS).decode()
    except BadSignature:
        return None


def same_secret(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode(errors="replace"))


def is_from_elsewhere(request: Request, public_url: str | None) -> bool:
    """Whether the browser says that another site sent this. Over plain HTTP it names only the origin."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    ours = {request.headers.get("host"), urlsplit(public_url).netloc if public_url else None}
    return origin is not None and origin.partition("://")[2] not in ours


def _signer(token: str) -> TimestampSigner:
    return TimestampSigner(token, salt=COOKIE, digest_method=hashlib.sha256)
