"""`sargas run`: the service."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.errors import fail, plainly
from bot.cli.options import Column, Encoding
from bot.service.names import RoleName
from classifier.files import FileError, read_rows
from config.settings import Settings, SettingsError, load_settings

NO_CREDENTIALS = """the bot needs a Reddit account to read comments and to report them.
Set these, in the environment or in a .env file:
{names}
The id and secret are those of an approved Reddit app; `sargas login` then gets the token.

These work without an account:
  sargas demo       the whole pipeline on sample comments
  sargas serve      text checks over HTTP, for the extension and scripts
  sargas scan FILE  a verdict for each row of a file"""


def command(
    role: Annotated[
        list[RoleName] | None,
        typer.Option(
            metavar="NAME",
            help=f"Play only this role: {', '.join(RoleName)}. May be repeated.",
            show_default="all",
        ),
    ] = None,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run",
            help="Judge and store, but write nothing to Reddit. What is judged now is never reported.",
        ),
    ] = False,
    replay: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Take comments from this file (- for standard input), not from Reddit, and keep nothing. "
            "--column and --encoding describe it.",
        ),
    ] = None,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Watch the subreddits, judge each new comment, and tell the moderators of possible hate."""
    with plainly(SettingsError):
        settings = load_settings()
    if replay and role:
        fail("--replay runs by itself, on a temporary database. Leave out --role.")
    if replay:
        _replay(settings, replay, column, encoding)
        return
    names = _playable(settings, set(role or RoleName), dry_run)

    from bot.service.process import run_service

    run_service(partial(_serve, settings, names, dry_run), settings.log_level)


def _playable(settings: Settings, names: set[RoleName], dry_run: bool) -> set[RoleName]:
    if dry_run and RoleName.CONSUMER not in names:
        fail("--dry-run needs the consumer role, since that decides what is reported.")
    if dry_run:
        names -= {RoleName.COURIER}
    if names & {RoleName.WATCHER, RoleName.COURIER} and (missing := settings.reddit.missing_credentials()):
        fail(NO_CREDENTIALS.format(names="\n".join(f"  {name}" for name in missing)))
    if (RoleName.WATCHER in names) != (RoleName.CONSUMER in names) and not settings.kafka.servers:
        fail("watcher and consumer run apart only on Kafka. Name both, or set SARGAS_KAFKA__SERVERS.")
    return names


async def _serve(settings: Settings, names: set[RoleName], dry_run: bool, stop: asyncio.Event) -> None:
    from bot.service.roles import assemble

    async with assemble(settings, names, dry_run=dry_run) as service:
        if dry_run:
            typer.echo("This is a dry run: what is judged now is never reported.", err=True)
        await service.run(stop)


def _replay(settings: Settings, path: Path, column: str | None, encoding: str) -> None:
    from bot.service.process import run_service
    from bot.service.replay import replay

    rows = partial(read_rows, path, column=column, encoding=encoding)
    with plainly(FileError):
        # A first pass gives the bar its length, and finds a bad row before any time is spent.
        total = sum(1 for _ in rows()) if path.is_file() else None
    run_service(partial(replay, settings, rows(), total), settings.log_level)
