"""Stores verdicts, with the reports and totals that follow from them, in one transaction."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypedDict

from sqlalchemy import select

from storage import feedback, search
from storage.counts import Tally
from storage.database import Database
from storage.statements import among, insert_many
from storage.tables import reports, verdicts

# Why the policy flagged a text.
Reason = Literal["hate", "offensive", "word"]
# Why a flagged text is not reported.
Withheld = Literal["superseded", "allowed_user", "no_worse", "before_start", "dry_run", "paused"]
# Where the review page lists a text. `missed` is one that a moderator removed although it was not flagged.
Shelf = Literal["flagged", "near", "missed"]


class NewVerdict(TypedDict):
    """A row of `verdicts`."""

    fullname: str
    edited: float
    subreddit: str
    link_id: str | None
    parent_id: str | None
    created: float
    received: float
    text: str
    author: str | None
    title: str | None
    permalink: str | None
    spans: list[dict[str, object]] | None
    label: str
    hate: float
    offensive: float
    neutral: float
    target: str | None
    model: str
    reason: Reason | None
    withheld: Withheld | None
    near_miss: bool
    shelf: Shelf | None


class Version(NamedTuple):
    """What is known of a text that was judged before."""

    edited: float
    text: str | None
    hate: float
    reason: Reason | None
    withheld: Withheld | None = None
    upheld: bool | None = None


def is_reported(verdict: NewVerdict) -> bool:
    return verdict["reason"] is not None and verdict["withheld"] is None


async def versions(database: Database, fullnames: Sequence[str]) -> dict[str, list[Version]]:
    """The stored versions of those comments that have any, oldest first."""
    query = select(verdicts.c.fullname, *[verdicts.c[name] for name in Version._fields])
    found = defaultdict(list)
    async with database.read() as connection:
        rows = await connection.execute(query.where(among(connection, verdicts.c.fullname, fullnames)))
    for fullname, *version in sorted(rows, key=lambda row: row.edited):
        found[fullname].append(Version(*version))
    return dict(found)


async def store(database: Database, batch: Sequence[NewVerdict]) -> list[NewVerdict]:
    """Return the verdicts that were new. One that is there already changes nothing."""
    if not batch:
        return []
    by_key = {(row["fullname"], row["edited"]): row for row in batch}
    async with database.write() as connection:
        # In one order, so that two consumers with the same comments cannot lock each other out.
        rows = [by_key[key] for key in sorted(by_key)]
        ending = "ON CONFLICT DO NOTHING RETURNING id, fullname, edited"
        inserted = await insert_many(connection, verdicts, rows, ending)
        new = {key: by_key[fullname, edited] for key, fullname, edited in inserted}

        due = [_report(key, row) for key, row in new.items() if is_reported(row)]
        if due:
            await insert_many(connection, reports, due)
            await database.announce_reports(connection)
        await search.index(connection, {key: row["text"] for key, row in new.items() if row["shelf"]})

        tally = Tally()
        for row in new.values():
            tally.judged(row)
        decided = await feedback.decided_among(connection, [row["fullname"] for row in new.values()])
        await feedback.settle(connection, decided, tally)
        await tally.save(connection)
    if due:
        database.reports_due.set()
    return list(new.values())


def _report(verdict_id: int, verdict: NewVerdict) -> dict[str, object]:
    return {
        "verdict_id": verdict_id,
        "fullname": verdict["fullname"],
        "subreddit": verdict["subreddit"],
        "created_at": time.time(),
        "queue_state": "waiting",
        "mail_state": "waiting",
    }
