"""Running totals by day and by score. Reading them takes the same time however many verdicts there are."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, fields
from itertools import accumulate
from typing import Any, Literal

from sqlalchemy import Table, select
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.database import Database
from storage.statements import insert_many
from storage.tables import daily_counts, score_counts, subreddits

DAY = 86_400
WEEK = 7 * DAY
Scale = Literal["hate", "offensive"]  # The second is the sum of both scores, as in the policy.

_Sums = defaultdict[tuple[Any, ...], defaultdict[str, int]]


@dataclass(frozen=True, slots=True)
class Totals:
    judged: int = 0
    flagged: int = 0
    agreed: int = 0
    false_alarms: int = 0
    missed: int = 0

    @property
    def precision(self) -> float | None:
        decided = self.agreed + self.false_alarms
        return self.agreed / decided if decided else None


@dataclass(frozen=True, slots=True)
class Preview:
    """What one threshold would have flagged, and what moderators decided about those comments."""

    threshold: float
    flagged: int
    per_day: float
    upheld: int
    rejected: int


class Tally:
    """Gathers one transaction's changes to the totals, given rows of `verdicts`."""

    def __init__(self) -> None:
        self._days: _Sums = defaultdict(lambda: defaultdict(int))
        self._scores: _Sums = defaultdict(lambda: defaultdict(int))

    def judged(self, verdict: Mapping[Any, Any]) -> None:
        day, *scores = self._sums_of(verdict)
        for sums in (day, *scores):
            sums["judged"] += 1
        day["flagged"] += verdict["shelf"] == "flagged"

    def decided(self, verdict: Mapping[Any, Any], upheld: bool | None, step: Literal[1, -1]) -> None:
        """Count a decision in, or with a `step` of -1 out again."""
        if upheld is None:
            return
        day, *scores = self._sums_of(verdict)
        for sums in scores:
            sums["upheld" if upheld else "rejected"] += step
        if verdict["shelf"] == "flagged":
            day["agreed" if upheld else "false_alarms"] += step
        elif upheld:
            day["missed"] += step

    async def save(self, connection: AsyncConnection) -> None:
        await _add(connection, daily_counts, self._days)
        await _add(connection, score_counts, self._scores)

    def _sums_of(self, verdict: Mapping[Any, Any]) -> list[defaultdict[str, int]]:
        subreddit, model, hate = verdict["subreddit"], verdict["model"], verdict["hate"]
        return [
            self._days[subreddit, int((verdict["edited"] or verdict["created"]) // DAY)],
            self._scores[subreddit, model, "hate", _percent(hate)],
            self._scores[subreddit, model, "offensive", _percent(hate + verdict["offensive"])],
        ]


def _percent(score: float) -> int:
    return min(int(score * 100 + 1e-9), 99)  # 0.29 * 100 falls just short of 29


async def _add(connection: AsyncConnection, table: Table, changes: _Sums) -> None:
    keys = table.primary_key.columns.keys()
    counted = [column.name for column in table.c if not column.primary_key]
    # In one order, so that two consumers cannot lock rows against each other.
    rows = [
        dict(zip(keys, key, strict=True)) | {name: changes[key][name] for name in counted}
        for key in sorted(changes)
    ]
    sums = ", ".join(f"{name} = {table.name}.{name} + excluded.{name}" for name in counted)
    await insert_many(connection, table, rows, f"ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {sums}")


async def days(database: Database, subreddit: str, since: float, until: float) -> dict[int, Totals]:
    """Totals by the start of each UTC day, from the day of `since` to the last that starts before `until`.

    A comment counts on the day when it was written, and so do the decisions on it.
    """
    table = daily_counts.c
    query = (
        select(table.day, *[table[field.name] for field in fields(Totals)])
        .where(table.subreddit == subreddit, table.day >= int(since // DAY), table.day < -int(-until // DAY))
        .order_by(table.day)
    )
    async with database.read() as connection:
        return {day * DAY: Totals(*sums) for day, *sums in await connection.execute(query)}


async def totals(database: Database, subreddit: str, since: float, until: float) -> Totals:
    """The sum of `days`."""
    each = (await days(database, subreddit, since, until)).values()
    return Totals(*[sum(getattr(day, field.name) for day in each) for field in fields(Totals)])


async def preview(database: Database, subreddit: str, model: str, scale: Scale = "hate") -> list[Preview]:
    """One entry for each threshold from 0.01 to 0.99, from the scores that this model gave."""
    table = score_counts.c
    query = select(table.percent, table.judged, table.upheld, table.rejected).where(
        table.subreddit == subreddit, table.model == model, table.scale == scale
    )
    async with database.read() as connection:
        stored = {percent: sums for percent, *sums in await connection.execute(query)}
    from_the_top = [stored.get(percent, (0, 0, 0)) for percent in reversed(range(100))]
    flagged, upheld, rejected = [list(accumulate(column))[::-1] for column in zip(*from_the_top, strict=True)]
    per_comment = await _daily_volume(database, subreddit) / max(flagged[0], 1)
    return [
        Preview(n / 100, flagged[n], flagged[n] * per_comment, upheld[n], rejected[n]) for n in range(1, 100)
    ]


async def _daily_volume(database: Database, subreddit: str) -> float:
    """The mean of the last week's whole watched days. Until there is one, the busiest day known."""
    now = time.time()
    async with database.read() as connection:
        started = await connection.scalar(
            select(subreddits.c.first_start).where(subreddits.c.name == subreddit)
        )
    known = await days(database, subreddit, now - WEEK, now)
    whole = [day.judged for start, day in known.items() if (started or now) <= start <= now - DAY]
    return sum(whole) / len(whole) if whole else max((day.judged for day in known.values()), default=0)
