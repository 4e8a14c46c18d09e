"""The chores of every process: erasing old text, and keeping gauges and heartbeats fresh."""

import asyncio
import logging
import math
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import get_args

from bot.service.supervisor import Role
from bot.tasks import pause
from classifier.verdict import LABELS
from config.settings import Settings
from pipeline import metrics
from pipeline.queue import Queue, QueueError
from storage import counts, heartbeats, retention, tuning
from storage.backlog import backlogs
from storage.database import Database
from storage.verdicts import Reason

log = logging.getLogger(__name__)

PRECISION_DAYS = 30


class Upkeep:
    """Three loops, so that an outage of the database or of the broker leaves the other gauges true."""

    def __init__(self, settings: Settings, database: Database, queue: Queue, roles: Sequence[Role]) -> None:
        self._settings = settings
        self._database = database
        self._queue = queue
        self._roles = roles
        self._period = min(max(2 * settings.reddit.poll_seconds, 0.5), 15)
        metrics.modmail_window.set(settings.modmail.window_seconds)
        # A series that is born at 1 shows no increase, so each starts at 0.
        for subreddit in settings.reddit.subreddits:
            metrics.reports.labels(subreddit)
            for label in LABELS:
                metrics.comments.labels(subreddit, label)
            for reason in get_args(Reason):
                metrics.flagged.labels(subreddit, reason)

    def chores(self) -> list[Role]:
        return [
            Role("eraser", self._erase),
            Role("bookkeeper", self._keep_books),
            Role("lag meter", self._meter_lag),
        ]

    async def _erase(self, stop: asyncio.Event) -> None:
        while not stop.is_set():
            if erased := await retention.expire(
                self._database, time.time() - self._settings.retention_hours * 3600
            ):
                log.debug("Erased %d texts that were past their time", erased)
            await pause(stop, self._period)

    async def _keep_books(self, stop: asyncio.Event) -> None:
        process = f"{socket.gethostname()}:{self._settings.http.port}"
        while not stop.is_set():
            problems = {role.name: "; ".join(role.problems()) or None for role in self._roles}
            await heartbeats.beat(self._database, process, problems)
            await self._measure_reports()
            await self._measure_precision()
            starting = heartbeats.STARTING in problems.values()  # That is soon over, and soon told.
            await pause(stop, min(self._period, 1) if starting else self._period)

    async def _measure_reports(self) -> None:
        paused = [name for name, tuned in (await tuning.current(self._database)).items() if tuned.paused]
        for subreddit in self._settings.reddit.subreddits:
            metrics.paused.labels(subreddit).set(subreddit in paused)
        for channel, backlog in (await backlogs(self._database, paused)).items():
            metrics.waiting_reports.labels(channel).set(backlog.waiting)
            metrics.failed_reports.labels(channel).set(backlog.failed)
            now = time.time()
            metrics.oldest_waiting.labels(channel).set(now - (backlog.oldest_created_at or now))

    async def _measure_precision(self) -> None:
        now = time.time()
        for subreddit in self._settings.reddit.subreddits:
            totals = await counts.totals(self._database, subreddit, now - PRECISION_DAYS * counts.DAY, now)
            metrics.precision.labels(subreddit).set(
                math.nan if totals.precision is None else totals.precision
            )
            for outcome in ("agreed", "false_alarms", "missed"):
                metrics.decisions.labels(subreddit, outcome).set(asdict(totals)[outcome])

    async def _meter_lag(self, stop: asyncio.Event) -> None:
        while not stop.is_set():
            with suppress(QueueError):  # The consumer reports that; the last figure stands.
                metrics.queue_lag.set(await self._queue.lag())
            await pause(stop, self._period)
