"""`sargas serve`."""

import asyncio
from typing import Annotated

import typer

from bot.cli.errors import fail, plainly
from bot.loop import run_until_stopped
from bot.web.app import create_app
from bot.web.server import ListenError, address, serve
from classifier.model import Classifier, ModelError
from config.settings import SettingsError, load_settings
from pipeline.scorer import Scorer


def command(
    host: Annotated[
        str | None, typer.Option(help="Listen here, not at SARGAS_HTTP__HOST (127.0.0.1).")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Use this port, not SARGAS_HTTP__PORT (8000).")
    ] = None,
) -> None:
    """Answer text checks for the extension and for scripts. Needs no Reddit account and no database."""

    async def main(stop: asyncio.Event) -> None:
        settings = load_settings()
        http = settings.http.model_copy(
            update={"host": host or settings.http.host, "port": port or settings.http.port}
        )
        greeting = f"Try a text at {address(http.host, http.port)} (Ctrl-C stops the server)"
        async with Scorer(Classifier(settings.model)) as scorer:
            app = create_app(settings.model_copy(update={"http": http}), scorer, health=list, readiness=list)
            await serve(app, http.host, http.port, stop, started=lambda: typer.echo(greeting))

    with plainly(SettingsError, ModelError):
        try:
            run_until_stopped(main)
        except ListenError as error:
            # The options override the settings, so changing a setting might not help.
            fail(error.advice(f"--{error.part}"))
