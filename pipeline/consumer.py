"""Takes comments from the queue: score, decide, store, and only then let the queue forget them."""

import asyncio
import logging
import math
import time
from collections import Counter, defaultdict
from collections.abc import Sequence

from classifier.model import BATCH_TEXTS
from classifier.verdict import Verdict
from pipeline import metrics
from pipeline.comment import Comment
from pipeline.health import Health
from pipeline.policy import Decision, Edit, Rules, added_text, baseline, decide, is_known
from pipeline.queue import Batch, Queue
from pipeline.scorer import Scorer
from storage import dead_letters, tuning, verdicts, watching
from storage.database import Database
from storage.statements import chunks
from storage.tuning import Tuning
from storage.verdicts import NewVerdict, Version

log = logging.getLogger(__name__)

PART_SIZE = 2 * BATCH_TEXTS  # A batch is scored and stored in parts, each in a transaction of its own.
BATCH_SIZE = 4 * PART_SIZE
IDLE_WAIT_SECONDS = 1.0
STALLED_AFTER_SECONDS = 45.0


class Consumer:
    """After an error, `run` may be called again: the queue hands over the same batch."""

    def __init__(self, queue: Queue, scorer: Scorer, database: Database, *, dry_run: bool = False) -> None:
        self.health = Health(STALLED_AFTER_SECONDS)
        self._queue = queue
        self._scorer = scorer
        self._database = database
        self._dry_run = dry_run

    async def run(self, stop: asyncio.Event) -> None:
        while not stop.is_set():
            batch = await self._queue.take(BATCH_SIZE, IDLE_WAIT_SECONDS)
            await self.handle(batch)
            await self._queue.done()
            self.health.well()
            metrics.consumer_progress.set_to_current_time()

    async def handle(self, batch: Batch) -> None:
        for comments in _rounds(batch.comments):
            await self._handle_round(comments)
        if batch.dead_letters:
            await dead_letters.set_aside(self._database, batch.dead_letters)
            metrics.dead_letters.inc(len(batch.dead_letters))
            first = batch.dead_letters[0]
            log.warning(
                "Set %d unreadable records aside in the dead_letters table; the first is %s (%s)",
                *(len(batch.dead_letters), first.source, first.problem),
            )

    async def _handle_round(self, comments: list[Comment]) -> None:
        """While one part is stored, the next is scored. No comment is in two of them."""
        known = await verdicts.versions(self._database, [comment.fullname for comment in comments])
        fresh = [it for it in comments if all(old.edited != it.edited for old in known.get(it.fullname, ()))]
        metrics.redelivered.inc(len(comments) - len(fresh))
        if not fresh:
            return
        edits = await self._edits(fresh, known)
        first, *rest = chunks(fresh, PART_SIZE)
        judged = await self._judge(first)
        for part in rest:
            judging = asyncio.create_task(self._judge(part))
            try:
                await self._store(judged, edits)
                judged = await judging
            finally:
                judging.cancel()
        await self._store(judged, edits)

    async def _judge(self, comments: Sequence[Comment]) -> list[tuple[Comment, Verdict]]:
        with metrics.stage_seconds.labels("score").time():
            judged = await self._scorer.judge([comment.text for comment in comments])
        return list(zip(comments, judged, strict=True))

    async def _store(self, judged: list[tuple[Comment, Verdict]], edits: dict[str, Edit]) -> None:
        with metrics.stage_seconds.labels("store").time():
            rules = await self._rules({comment.subreddit for comment, _ in judged})
            rows = [
                to_row(it, verdict, decide(it, verdict, rules[it.subreddit], edits.get(it.fullname)))
                for it, verdict in judged
            ]
            stored = await verdicts.store(self._database, rows)
        metrics.redelivered.inc(len(rows) - len(stored))
        _count(stored)
        self.health.well()  # A whole batch of long texts can take longer than a stall.

    async def _edits(self, comments: list[Comment], known: dict[str, list[Version]]) -> dict[str, Edit]:
        """Where a text that moderators know was edited, the model also judges what the edit added."""
        edited = [(it, baseline(it, known[it.fullname])) for it in comments if it.fullname in known]
        added = [added_text(old.text, it.text) if is_known(old) and old.text else "" for it, old in edited]
        judged = iter(await self._scorer.judge([text for text in added if text]))
        return {
            comment.fullname: Edit(old, text, next(judged) if text else None)
            for (comment, old), text in zip(edited, added, strict=True)
        }

    async def _rules(self, subreddits: set[str]) -> dict[str, Rules]:
        """Read anew each time, which is how a change reaches every process at once."""
        tunings = await tuning.current(self._database)
        starts = {name: it.first_start for name, it in (await watching.watches(self._database)).items()}
        threshold = self._scorer.classifier.threshold
        return {
            name: Rules(threshold, tunings.get(name, Tuning()), starts.get(name, math.inf), self._dry_run)
            for name in subreddits
        }


def _rounds(comments: Sequence[Comment]) -> list[list[Comment]]:
    """Part the versions of one comment, oldest first, since each is decided in the light of the last."""
    rounds: dict[int, list[Comment]] = defaultdict(list)
    met: Counter[str] = Counter()
    versions: dict[tuple[str, float], Comment] = {}
    for comment in comments:
        if not comment.is_placeholder:
            versions.setdefault((comment.fullname, comment.edited), comment)
    for comment in sorted(versions.values(), key=lambda comment: comment.edited):
        rounds[met[comment.fullname]].append(comment)
        met[comment.fullname] += 1
    return list(rounds.values())


def to_row(comment: Comment, verdict: Verdict, decision: Decision) -> NewVerdict:
    spans = [
        {"start": it.start, "end": it.end, "text": it.text, "weight": it.weight} for it in decision.spans
    ]
    return {
        "fullname": comment.fullname,
        "edited": comment.edited,
        "subreddit": comment.subreddit,
        "link_id": comment.link_id,
        "parent_id": comment.parent_id,
        "created": comment.created,
        "received": comment.received,
        "text": comment.text,
        "author": comment.author,
        "title": comment.title,
        "permalink": comment.permalink,
        "spans": spans or None,
        "label": verdict.label,
        "hate": verdict.scores.hate,
        "offensive": verdict.scores.offensive,
        "neutral": verdict.scores.neutral,
        "target": verdict.target,
        "model": verdict.model,
        "reason": decision.reason,
        "withheld": decision.withheld,
        "near_miss": decision.shelf == "near",
        "shelf": decision.shelf,
    }


def _count(stored: list[NewVerdict]) -> None:
    now = time.time()
    for labels, count in Counter((row["subreddit"], row["label"]) for row in stored).items():
        metrics.comments.labels(*labels).inc(count)
    for row in stored:
        metrics.hate_score.observe(row["hate"])
        metrics.latency.observe(max(now - row["received"], 0))
        if row["shelf"] == "flagged":
            metrics.flagged.labels(row["subreddit"], row["reason"]).inc()
        if verdicts.is_reported(row):
            metrics.reports.labels(row["subreddit"]).inc()
