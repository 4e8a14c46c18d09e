"""The role that reads Reddit: new comments and posts, edits, moderators' decisions and deletions."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from itertools import count

from bot.reddit import metrics
from bot.reddit.client import COMMENTS, EDITS, IDS_PER_CALL, MOD_LOG, POSTS, Reddit
from bot.reddit.errors import RedditError
from bot.reddit.feed import JOINT_FROM, Feed
from bot.reddit.items import Action, Item
from bot.reddit.trail import Trail
from bot.tasks import pause, until_stopped
from config.settings import Settings
from pipeline.queue import Queue
from storage import feedback, retention, verdicts, watching
from storage.database import Database
from storage.heartbeats import STARTING

SLOW = 10  # Posts, edits, the mod log and deletions are read at every tenth poll.
RARE = 100  # At every hundredth, one subreddit's comments are read to the end, for any that came very late.
FULL_LISTING = 500  # About 1,000 deep, less what was deleted. One that ends sooner has dropped nothing.
FULL_FROM_EMPTY = 950  # Where there was nothing to overlap with, only the length tells of a gap.

UPHOLDS = {"removecomment": True, "removelink": True, "approvecomment": False, "approvelink": False}
NOT_PEOPLE = {"automoderator", "reddit", "anti-evil operations"}

log = logging.getLogger(__name__)


class Watcher:
    """Rides out Reddit's faults. `run` raises only `LoginError` and the database's and queue's errors."""

    def __init__(self, reddit: Reddit, settings: Settings, database: Database, queue: Queue) -> None:
        self._reddit = reddit
        self._settings = settings
        self._database = database
        self._queue = queue
        self._names = settings.reddit.subreddits
        self._comments = Feed(reddit, COMMENTS, self._names, self._take_comments)
        self._posts = Feed(reddit, POSTS, self._names, self._enqueue)
        self._edits = Feed(reddit, EDITS, self._names, self._enqueue)
        self._log = Feed(reddit, MOD_LOG, self._names, self._take_decisions)
        self._noted: dict[str, float] = {}
        self._rechecked: watching.Held | None = None
        for name in self._names:
            metrics.gaps.labels(name)
            metrics.last_poll.labels(name)

    def problems(self) -> list[str]:
        setbacks = self._reddit.setbacks.problems(
            [listing.name for listing in (COMMENTS, POSTS, EDITS, MOD_LOG)]
        )
        return setbacks or ([] if all(trail.started for trail in self._comments.trails) else [STARTING])

    async def run(self, stop: asyncio.Event) -> None:
        # Reddit's times are whole seconds, so a comment from this very second must count as new.
        await watching.begin(self._database, self._names, int(time.time()))
        jobs = (
            partial(self._comments.poll, every=1),
            partial(self._posts.poll, every=SLOW),
            partial(self._edits.poll, every=SLOW),
            partial(self._log.poll, every=SLOW),
            self._read_deep,
            self._erase_deleted,
        )
        await until_stopped(stop, (self._repeat(job, stop) for job in jobs), grace=2)

    async def _repeat(self, job: Callable[[int], Awaitable[None]], stop: asyncio.Event) -> None:
        for tick in count():
            began = time.monotonic()
            await job(tick)
            await pause(stop, self._interval() - (time.monotonic() - began))
            if stop.is_set():
                return

    def _interval(self) -> float:
        lanes = len(self._names) if len(self._names) < JOINT_FROM else 1
        requests = lanes * (1 + 3 / SLOW) + 2 / SLOW + 10 / RARE
        return self._reddit.session.budget.interval(self._settings.reddit.poll_seconds, requests)

    async def _enqueue(self, trail: Trail[Item], items: list[Item]) -> None:
        await self._put(await self._unjudged(trail, items))

    async def _unjudged(self, trail: Trail[Item], items: list[Item]) -> list[Item]:
        if not (unseen := [item for item in items if item not in trail]):
            return []
        judged = await verdicts.versions(self._database, [item.fullname for item in unseen])
        met = trail.cursors()
        found = (item.if_new(judged.get(item.fullname, ()), met_before=item.cursor in met) for item in unseen)
        return [item for item in found if item]

    async def _put(self, items: list[Item]) -> None:
        if events := [item.event() for item in reversed(items) if not item.placeholder]:
            await self._queue.put(events)

    async def _take_comments(self, trail: Trail[Item], items: list[Item]) -> None:
        name, now = trail.subreddit, time.time()
        new = await self._unjudged(trail, items)
        # An edited comment may have been judged through the listing of edits, so it proves no overlap.
        overlaps = any(not item.edited for item in set(items).difference(new))
        if not overlaps and await self._is_full(name, len(items)) and await self._came_unwatched(items[-1]):
            # Stored first, so that the modmail about these very comments can tell of it.
            await self._note_poll(name, now, lost=True)
            metrics.gaps.labels(name).inc()
            log.warning("Gap in r/%s: more comments came than Reddit lists; the oldest are not judged", name)
        await self._put(new)
        # At once after new comments: until they are judged, only this tells a restart that Kafka has them.
        if new or now - self._noted.get(name, 0) >= SLOW * self._settings.reddit.poll_seconds:
            await self._note_poll(name, now, lost=False)
        metrics.last_poll.labels(name).set(now)

    async def _note_poll(self, subreddit: str, now: float, *, lost: bool) -> None:
        patience = 2 * SLOW * self._settings.reddit.poll_seconds + 60
        await watching.note_poll(self._database, subreddit, now, patience=patience, lost=lost)
        self._noted[subreddit] = now

    async def _is_full(self, subreddit: str, listed: int) -> bool:
        if listed >= FULL_FROM_EMPTY:
            return True
        return listed >= FULL_LISTING and await watching.has_comments(self._database, subreddit)

    async def _came_unwatched(self, oldest: Item) -> bool:
        """Whether comments that are older still could be ours to judge."""
        watch = (await watching.watches(self._database))[oldest.subreddit]
        if watch.last_poll_at is None:
            return oldest.created > watch.first_start
        # What was polled and has no verdict yet is safe in Kafka, but died with an in-process queue.
        return oldest.created >= int(
            watch.last_poll_at if self._settings.kafka.servers else watch.first_start
        )

    async def _take_decisions(self, trail: Trail[Action], actions: list[Action]) -> None:
        decisions = [
            feedback.Feedback(action.target, UPHOLDS[action.name], action.created, "modlog")
            for action in reversed(actions)
            if action not in trail
            and action.name in UPHOLDS
            and action.target
            and action.moderator.lower() not in NOT_PEOPLE
            and action.details not in ("spam", "confirm_spam")
        ]
        if decisions:
            await feedback.record(self._database, decisions)

    async def _read_deep(self, tick: int) -> None:
        turn, rest = divmod(tick, RARE)
        if turn and not rest:
            await self._comments.read(self._comments.trails[turn % len(self._names)], whole=True)

    async def _erase_deleted(self, tick: int) -> None:
        """Reddit sends no word of a deletion, so all stored text is checked in turn, a hundred at a time."""
        if tick % SLOW:
            return
        held = await watching.held(self._database, after=self._rechecked, limit=IDS_PER_CALL)
        # A thread's post may be too old to be held, while newer comments hold its title.
        wanted = {name for version in held for name in (version.fullname, version.thread) if name}
        with suppress(RedditError):  # The polls report the trouble, and this hundred comes up again.
            items = await self._reddit.look_up(sorted(wanted))
            await retention.erase(self._database, [item.fullname for item in items.values() if item.deleted])
            found = [(version, items[version.fullname]) for version in held if version.fullname in items]
            nameless = [item.fullname for version, item in found if version.author and not item.author]
            await retention.erase_authors(self._database, nameless)
            self._rechecked = held[-1] if len(held) == IDS_PER_CALL else None
