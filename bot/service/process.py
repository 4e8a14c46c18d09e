"""What a long-running command needs around it: the log, and errors in plain words."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

from bot.cli.errors import plainly
from bot.loop import run_until_stopped
from bot.reddit.errors import LoginError
from bot.service.supervisor import RoleError
from bot.web.server import ListenError
from classifier.files import FileError
from classifier.model import ModelError
from config.settings import SettingsError
from storage.database import DatabaseError


def run_service(main: Callable[[asyncio.Event], Coroutine[Any, Any, None]], log_level: str) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    # Only ours: at their lower levels the libraries print request bodies, with text and passwords.
    for package in ("bot", "pipeline", "storage"):
        logging.getLogger(package).setLevel(log_level.upper())
    # It logs each try at a lost broker, ten times a second. The queue reports that once.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)

    with plainly(DatabaseError, FileError, ListenError, LoginError, ModelError, RoleError, SettingsError):
        run_until_stopped(main)
