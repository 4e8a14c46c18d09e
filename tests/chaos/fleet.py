"""Real `sargas run` processes on one database, and the users of the subreddit that they watch."""

import asyncio
import math
import random
import time
from contextlib import ExitStack, asynccontextmanager

import asyncpg
from sqlalchemy import distinct, func, or_, select

from storage import tables
from storage.backlog import CHANNELS
from tests.chaos.audit import Findings, audit, rows
from tests.samples import HARMLESS, HATEFUL
from tests.support.process import Process
from tests.support.waiting import DEADLINE_SECONDS, eventually

WAVE = 300  # Three of them fit in Reddit's listing.
HATEFUL_SHARE = 0.01
EDITS_PER_WAVE = 4


class Fleet(ExitStack):
    """Without Kafka in `env`, each process has a queue of its own."""

    def __init__(self, reddit, url, env=(), seed=0):
        super().__init__()
        self.reddit, self.url = reddit, url
        self.env = reddit.env | {"SARGAS_DATABASE_URL": url} | dict(env)
        self.random = random.Random(seed)
        self.processes = []
        self.posted = []
        self._edited = set()
        self._on_kafka = "SARGAS_KAFKA__SERVERS" in self.env

    def start(self, *roles, **options):
        """With no role named, a whole bot."""
        process = Process("run", *(f"--role={role}" for role in roles), env=self.env, **options)
        self.processes.append(self.enter_context(process))
        return process

    def leave(self, process):
        assert process.stop() == 0
        assert "Traceback" not in process.output
        self.processes.remove(process)

    async def listening(self):
        await eventually(lambda: all(process.get("/healthz") for process in self.processes))

    async def ready(self):
        for process in self.processes:
            await process.ready()

    def comment(self, text):
        self.posted.append(self.reddit.comment(text))
        return self.posted[-1]

    def wave(self):
        """Post a burst, and edit recent comments: hate is added to harmless ones and taken out of others."""
        for _ in range(WAVE):
            hateful = self.random.random() < HATEFUL_SHARE
            self.comment(self.random.choice(HATEFUL if hateful else HARMLESS))
        recent = [name for name in self.posted[-2 * WAVE :] if name not in self._edited]
        hateful = [name for name in recent if self.reddit.things[name]["body"] in HATEFUL]
        for name in dict.fromkeys(self.random.sample(recent, EDITS_PER_WAVE - 1) + hateful[:1]):
            self.reddit.edit(name, self.random.choice(HARMLESS if name in hateful else HATEFUL))
            self._edited.add(name)
        return self.posted[-WAVE:]

    async def room_for_a_wave(self, watcher):
        """Wait until the next wave pushes nothing out of the listing that a crash could still lose.

        With Kafka that is the watcher's matter alone. Waiting for verdicts would keep each comment
        in the listing, where a restarted watcher would find it again, and hide a consumer's losses.
        """
        if self._on_kafka:
            await self.polled(watcher)
            return

        async def nearly_all_stored():
            [[stored]] = await rows(self.url, select(func.count(distinct(tables.verdicts.c.fullname))))
            return stored >= len(self.posted) - WAVE

        await eventually(nearly_all_stored)

    async def polled(self, watcher):
        now = time.time()
        await eventually(
            lambda: watcher.get("/healthz") and watcher.metric("sargas_last_poll_timestamp_seconds") > now
        )

    async def judged(self, names):
        async def all_stored():
            query = select(tables.verdicts.c.fullname).where(tables.verdicts.c.fullname.in_(names))
            return {name for [name] in await rows(self.url, query)} == set(names)

        await eventually(all_stored)

    @asynccontextmanager
    async def batches_held(self):
        """On PostgreSQL, halt each consumer that has scored a batch, before it can store it."""
        connection = await asyncpg.connect(self.url)
        try:
            await connection.execute("BEGIN; LOCK TABLE tunings")
            yield
        finally:
            connection.terminate()

    async def assert_clean(self):
        """Let the bots catch up, stop them, and audit all that they did."""
        work, give_up = None, math.inf
        while (left := await self._work_left()) and time.monotonic() < give_up:
            if left != work:
                work, give_up = left, time.monotonic() + DEADLINE_SECONDS
            await asyncio.sleep(0.25)
        await self.ready()
        for process in self.processes[:]:
            self.leave(process)
        findings = await audit(self.reddit, self.url)
        if self._on_kafka:  # At these rates a restarted watcher can be in doubt, and then it warns.
            findings.false_gaps.clear()
        assert (findings, left) == (Findings(), 0), findings
        assert self.reddit.reports

    async def _work_left(self):
        """An open claim may yet end as a second report, so a clean audit is not enough."""
        is_open = [state.in_(["waiting", "sending"]) for state in CHANNELS.values()]
        [[undelivered]] = await rows(self.url, select(func.count()).where(or_(*is_open)))
        if undelivered:
            return undelivered
        findings = await audit(self.reddit, self.url)
        return len(findings.lost + findings.unreported)


def batches_scored(consumer):
    return consumer.get("/healthz") and consumer.metric("sargas_batch_seconds_count", stage="score")
