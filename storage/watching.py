"""What the watcher keeps between starts: when it began, when it last looked, and what it missed."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import case, insert, select, tuple_, update

from storage.database import Database
from storage.statements import upsert
from storage.tables import gaps, holds_text, subreddits, verdicts


@dataclass(frozen=True, slots=True)
class Watch:
    first_start: float
    last_poll_at: float | None


@dataclass(frozen=True, slots=True)
class Held:
    """A version whose text is still stored."""

    received: float
    id: int
    fullname: str
    author: str | None
    thread: str | None
    """The post whose title it holds."""


async def begin(database: Database, names: Sequence[str], now: float) -> None:
    """Store each subreddit's first start, unless it has one."""
    async with database.write() as connection:
        rows = [{"name": name, "first_start": now} for name in sorted(names)]
        await connection.execute(upsert(connection, subreddits).on_conflict_do_nothing(), rows)


async def watches(database: Database) -> dict[str, Watch]:
    async with database.read() as connection:
        rows = await connection.execute(select(subreddits))
    return {row.name: Watch(row.first_start, row.last_poll_at) for row in rows}


async def note_poll(database: Database, subreddit: str, now: float, *, patience: float, lost: bool) -> None:
    """Store a good poll, and a gap if comments were `lost` or the last is over `patience` seconds old."""
    named = subreddits.c.name == subreddit
    async with database.write() as connection:
        row = (await connection.execute(select(subreddits).where(named).with_for_update())).one()
        last = row.last_poll_at or row.first_start
        if lost or now - last > patience:
            gap = {"subreddit": subreddit, "started_at": last, "ended_at": now, "lost": lost}
            await connection.execute(insert(gaps), gap)
        await connection.execute(update(subreddits).where(named).values(last_poll_at=now))


async def seconds_unwatched(database: Database, subreddit: str, since: float, until: float) -> float:
    query = select(gaps).where(
        gaps.c.subreddit == subreddit, gaps.c.ended_at > since, gaps.c.started_at < until
    )
    async with database.read() as connection:
        stretches = [(row.started_at, row.ended_at) for row in await connection.execute(query)]
    watch = (await watches(database))[subreddit]
    stretches.append((watch.last_poll_at or watch.first_start, until))  # The watcher may still be down.
    return float(sum(max(min(end, until) - max(start, since), 0) for start, end in stretches))


async def has_comments(database: Database, subreddit: str) -> bool:
    """Whether any comment there was judged as first posted."""
    query = select(verdicts.c.id).where(
        verdicts.c.subreddit == subreddit, verdicts.c.edited == 0, verdicts.c.fullname.startswith("t1")
    )
    async with database.read() as connection:
        return await connection.scalar(query.limit(1)) is not None


async def held(database: Database, *, after: Held | None, limit: int) -> list[Held]:
    """The next versions that still hold text, in order of receipt."""
    order = (verdicts.c.received, verdicts.c.id)
    thread = case((verdicts.c.title.is_not(None), verdicts.c.link_id))
    query = select(*order, verdicts.c.fullname, verdicts.c.author, thread)
    query = query.where(holds_text).order_by(*order).limit(limit)
    if after:
        query = query.where(
            verdicts.c.received >= after.received, tuple_(*order) > (after.received, after.id)
        )
    async with database.read() as connection:
        return [Held(*row) for row in await connection.execute(query)]
