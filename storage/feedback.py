"""Moderators' decisions. All are kept, and the latest on each version of a text stands."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from sqlalchemy import RowMapping, bindparam, delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from storage import search
from storage.counts import Tally
from storage.database import Database
from storage.statements import among, chunks, upsert
from storage.tables import feedback, verdicts


@dataclass(frozen=True, slots=True)
class Feedback:
    fullname: str
    upheld: bool
    """True for a removal or agreement, false for an approval or disagreement."""
    decided_at: float
    source: Literal["modlog", "review"]
    edited: float | None = None
    """The version decided on, where that is known."""


async def record(database: Database, decisions: Sequence[Feedback]) -> None:
    """Store decisions, in any order, again, or before their comments' verdicts.

    Of two from one source in the same instant, the later in the list stands.
    """
    if not decisions:
        return
    rows = {(one.fullname, one.decided_at, one.source): asdict(one) for one in decisions}
    # Alone, or a verdict stored at this very moment and its decision could each miss the other.
    async with database.write(alone=True) as connection:
        statement = upsert(connection, feedback)
        statement = statement.on_conflict_do_update(
            index_elements=feedback.primary_key.columns, set_={"upheld": statement.excluded.upheld}
        )
        await connection.execute(statement, list(rows.values()))
        await _settle_and_count(connection, sorted({one.fullname for one in decisions}))


async def undo(database: Database, fullname: str, edited: float) -> None:
    """Take back the review page's last decision on this version; the one before it stands again."""
    made_here = (feedback.c.fullname == fullname, feedback.c.source == "review", feedback.c.edited == edited)
    last = select(feedback.c.decided_at).where(*made_here).order_by(feedback.c.decided_at.desc()).limit(1)
    async with database.write(alone=True) as connection:
        await connection.execute(
            delete(feedback).where(*made_here, feedback.c.decided_at == await connection.scalar(last))
        )
        await _settle_and_count(connection, [fullname])


async def decided_among(connection: AsyncConnection, fullnames: Sequence[str]) -> list[str]:
    query = select(feedback.c.fullname).distinct().where(among(connection, feedback.c.fullname, fullnames))
    return list(await connection.scalars(query))


async def settle(connection: AsyncConnection, fullnames: Sequence[str], tally: Tally) -> None:
    """Bring these comments' verdicts into line with the decisions on them."""
    for some in chunks(fullnames):
        versions: dict[str, list[RowMapping]] = defaultdict(list)
        stored = select(verdicts).where(verdicts.c.fullname.in_(some))
        stored = stored.order_by(verdicts.c.fullname, verdicts.c.edited).with_for_update(key_share=True)
        for row in (await connection.execute(stored)).mappings():
            versions[row["fullname"]].append(row)

        standing: dict[int, bool] = {}
        made = select(feedback).where(feedback.c.fullname.in_(some)).order_by(feedback.c.decided_at)
        for row in (await connection.execute(made)).mappings():
            if version := _decided_version(Feedback(**row), versions[row["fullname"]]):
                standing[version["id"]] = row["upheld"]

        changed = [
            row for rows in versions.values() for row in rows if row["upheld"] != standing.get(row["id"])
        ]
        await _apply(connection, changed, standing, tally)


async def _settle_and_count(connection: AsyncConnection, fullnames: Sequence[str]) -> None:
    tally = Tally()
    await settle(connection, fullnames, tally)
    await tally.save(connection)


def _decided_version(decision: Feedback, versions: list[RowMapping]) -> RowMapping | None:
    """Which of a comment's versions, oldest first, a decision is about."""
    if decision.edited is not None:
        return next((row for row in versions if row["edited"] == decision.edited), None)
    # A harmless edit to a flagged text leaves the flag where it was.
    seen = [row for row in versions if row["edited"] <= decision.decided_at and row["withheld"] != "no_worse"]
    if decision.upheld:  # A removal agrees with our flag, even if the author has toned the text down since.
        seen = [row for row in seen if row["shelf"] == "flagged"] or seen
    return seen[-1] if seen else None


async def _apply(
    connection: AsyncConnection, rows: list[RowMapping], standing: dict[int, bool], tally: Tally
) -> None:
    changes, newly_shelved = [], {}
    for row in rows:
        upheld = standing.get(row["id"])
        tally.decided(row, row["upheld"], -1)
        tally.decided(row, upheld, 1)
        shelf = row["shelf"]
        if shelf != "flagged":
            shelf = "missed" if upheld else "near" if row["near_miss"] else None
        if shelf and not row["shelf"] and row["text"]:
            newly_shelved[row["id"]] = row["text"]
        changes.append({"key": row["id"], "upheld": upheld, "shelf": shelf})
    if changes:
        await connection.execute(update(verdicts).where(verdicts.c.id == bindparam("key")), changes)
    await search.forget(connection, list(newly_shelved))  # One may have been on a shelf before.
    await search.index(connection, newly_shelved)
