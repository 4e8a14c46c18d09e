"""`sargas demo`: the whole pipeline, with no account."""

from functools import partial

from bot.cli.errors import plainly
from config.settings import SettingsError, load_settings


def command() -> None:
    """Stream sample comments through the real pipeline, show the reports, and serve the web pages.

    It needs no account and keeps nothing. Set SARGAS_LANGUAGE=en for reports and pages in English.
    """
    from bot.service.demo import demo
    from bot.service.process import run_service

    with plainly(SettingsError):
        settings = load_settings()
    run_service(partial(demo, settings), "warning")
