"""Holds what the stand-in Reddit recorded against the database. It asks the bot nothing."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sqlalchemy import select

from storage import tables
from storage.opening import unopened

LINK = re.compile(r"/comments/\w+/tema/(\w+)/")
UNLISTED = re.compile(r"^(\d+) more did not fit", re.MULTILINE)


@dataclass
class Findings:
    """All are empty after a good run. Each comment is taken to be edited once at most."""

    lost: list = field(default_factory=list)
    """The text that stands on Reddit has no verdict."""
    duplicate_verdicts: list = field(default_factory=list)
    duplicate_reports: list = field(default_factory=list)
    unreported: list = field(default_factory=list)
    """It is flagged as it stands, and the mod queue or the modmails lack it."""
    unfounded: list = field(default_factory=list)
    """No version of it was flagged, yet it was reported."""
    false_gaps: list = field(default_factory=list)
    """The bot tells of lost comments, although the listing always reached back far enough."""


async def rows(url, query):
    """Keeps no connection, so that it cannot ease the bot's recovery from a crash."""
    database = unopened(url)
    try:
        async with database.read() as connection:
            return (await connection.execute(query)).all()
    finally:
        await database.engine.dispose()


async def audit(reddit, url):
    verdicts = await rows(url, select(*tables.verdicts.c["fullname", "edited", "text", "reason"]))
    counted = sum(day.judged for day in await rows(url, select(tables.daily_counts)))
    tied = await rows(url, select(tables.modmails.c.marker, tables.reports.c.fullname).join(tables.reports))
    gaps = await rows(url, select(tables.gaps).where(tables.gaps.c.lost))

    standing = {(name, thing["edited"] or 0, thing["body"]) for name, thing in reddit.things.items()}
    judged = {(row.fullname, row.edited, row.text): row.reason for row in verdicts}
    due = {name for name, *version in standing if judged.get((name, *version))}
    ever_flagged = {row.fullname for row in verdicts if row.reason}
    queued = Counter(report.fullname for report in reddit.reports)
    mailed = _mailed(reddit.modmails, tied)

    repeated = _repeats(Counter((row.fullname, row.edited) for row in verdicts))
    if counted != len(verdicts):
        repeated.append(f"{len(verdicts)} verdicts are counted as {counted}")
    return Findings(
        lost=sorted(name for name, *_ in standing - judged.keys()),
        duplicate_verdicts=repeated,
        duplicate_reports=_repeats(queued) + _repeats(mailed),
        unreported=sorted(due - (queued.keys() & mailed.keys())),
        unfounded=sorted((queued.keys() | mailed.keys()) - ever_flagged),
        false_gaps=gaps,
    )


def _mailed(modmails, tied):
    """How often each comment was in a modmail. The database names those that a full one only counts."""
    by_marker = defaultdict(set)
    for marker, fullname in tied:
        by_marker[marker].add(fullname)
    mailed = Counter()
    for modmail in modmails:
        listed = [f"t1_{id}" for id in LINK.findall(modmail.body)]
        mailed.update(listed)
        if unlisted := UNLISTED.search(modmail.body):
            rest = by_marker[re.search(r"\[(\w+)]$", modmail.subject)[1]].difference(listed)
            mailed.update(rest if len(rest) == int(unlisted[1]) else [f"miscounted in {modmail.subject}"])
    return mailed


def _repeats(counts):
    return sorted(key for key, count in counts.items() if count > 1)
