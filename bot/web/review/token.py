"""The secret that moderators sign in with: a setting, or else a file that only its owner can read."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from urllib.parse import quote

from config.settings import Settings, SettingsError

FILE_NAME = "review-token"
SHORTEST = 16


class TokenError(SettingsError):
    """One line that says why there is no token to be had, and how to mend that."""


def current_token(settings: Settings) -> str:
    """Made at first use. Read anew each time, so that a replacement needs no restart."""
    if settings.http.review_token:
        token = settings.http.review_token.get_secret_value().strip()
        cure = "Set SARGAS_HTTP__REVIEW_TOKEN to a longer one."
    else:
        with _token_file(settings) as path:
            if not path.exists():
                with _lock(path):
                    if not path.exists():  # Another process may have started at the same moment.
                        _write_new(path)
            token = path.read_text("utf-8", errors="replace").strip()
        cure = "Run: sargas token --replace"
    if len(token) < SHORTEST:
        raise TokenError(f"the review token is shorter than {SHORTEST} characters. {cure}")
    return token


def replace_token(settings: Settings) -> str:
    if settings.http.review_token:
        raise TokenError("the token comes from SARGAS_HTTP__REVIEW_TOKEN. Change it there, and restart.")
    with _token_file(settings) as path, _lock(path):
        return _write_new(path)


def sign_in_link(settings: Settings, address: str) -> str:
    """A link that signs in by itself. Browsers keep what follows `#` out of requests, and so out of logs."""
    return f"{address}/review/sign-in#{quote(current_token(settings), safe='')}"


@contextmanager
def _token_file(settings: Settings) -> Iterator[Path]:
    path = settings.data_dir / FILE_NAME
    try:
        yield path
    except OSError as error:
        raise TokenError(
            f"cannot use {path} ({error.strerror}). Run this as the folder's owner, "
            "or set SARGAS_DATA_DIR to a folder that you may write to."
        ) from None


def _lock(path: Path) -> AbstractContextManager[object]:
    from filelock import FileLock  # Most starts find the token made.

    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(path.with_suffix(".lock"))


def _write_new(path: Path) -> str:
    """No reader sees half a token, and the file has mode 0600 from its first moment."""
    token = secrets.token_hex(20)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        draft.write(f"{token}\n")
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)
    return token
