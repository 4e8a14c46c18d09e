"""Claims on modmails, each with the reports and gaps that it tells of.

Whatever changes a claimed row names the claim, so a courier that lost one changes nothing.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from sqlalchemy import ColumnElement, and_, delete, func, select, update

from storage.database import Database
from storage.reports import noted
from storage.statements import upsert
from storage.tables import gaps, modmails, reports

Kind = Literal["alert", "summary"]


@dataclass(frozen=True, slots=True)
class Gap:
    id: int
    started_at: float
    ended_at: float


@dataclass(frozen=True, slots=True)
class Claim:
    """The right to send one modmail, whose subject carries the marker."""

    subreddit: str
    kind: Kind
    number: int
    marker: str
    claimed_at: float


@dataclass(frozen=True, slots=True)
class Outbox:
    """Where a subreddit's modmails of one kind stand."""

    last_number: int
    last_sent_at: float | None
    unsettled: Claim | None


async def untold_gaps(database: Database, subreddit: str) -> list[Gap]:
    """The gaps that lost comments and that no modmail has mentioned, oldest first."""
    untold = (gaps.c.subreddit == subreddit, gaps.c.lost, gaps.c.modmail_id.is_(None))
    async with database.read() as connection:
        query = select(*gaps.c["id", "started_at", "ended_at"]).where(*untold).order_by(gaps.c.id)
        return [Gap(*row) for row in await connection.execute(query)]


async def outbox(database: Database, subreddit: str, kind: Kind) -> Outbox:
    own = (modmails.c.subreddit == subreddit, modmails.c.kind == kind)
    last_sent = select(func.max(modmails.c.sent_at)).where(*own).correlate(None).scalar_subquery()
    query = select(modmails, last_sent.label("last_sent_at")).where(*own).order_by(modmails.c.number.desc())
    async with database.read() as connection:
        last = (await connection.execute(query.limit(1))).first()
    if last is None:
        return Outbox(0, None, None)
    claim = Claim(subreddit, kind, last.number, last.marker, last.claimed_at)
    return Outbox(last.number, last.last_sent_at, claim if last.state == "sending" else None)


async def claim_modmail(
    database: Database, claim: Claim, report_ids: Sequence[int], gap_ids: Sequence[int]
) -> bool:
    """Store the marker and tie the reports and gaps to it, unless another courier has taken the number."""
    row = asdict(claim) | {"state": "sending"}
    async with database.write() as connection:
        claiming = upsert(connection, modmails).values(row).on_conflict_do_nothing()
        modmail_id = await connection.scalar(claiming.returning(modmails.c.id))
        if modmail_id is None:
            return False
        tying = update(reports).where(reports.c.id.in_(report_ids))
        await connection.execute(tying.values(mail_state="sending", modmail_id=modmail_id))
        await connection.execute(update(gaps).where(gaps.c.id.in_(gap_ids)).values(modmail_id=modmail_id))
        return True


def _open(claim: Claim) -> ColumnElement[bool]:
    named = (modmails.c[name] == getattr(claim, name) for name in ("subreddit", "kind", "number", "marker"))
    return and_(*named, modmails.c.state == "sending")


async def renew_modmail(database: Database, claim: Claim, now: float) -> bool:
    """Whether the claim still holds, which then lasts from `now`."""
    async with database.write() as connection:
        return bool(
            (await connection.execute(update(modmails).where(_open(claim)).values(claimed_at=now))).rowcount
        )


async def settle_modmail(
    database: Database, claim: Claim, state: Literal["sent", "failed"], now: float, note: str | None = None
) -> int:
    """Close the claim, and count its reports. The next modmail tells of a failed one's gaps."""
    values = {"state": state, "sent_at": now if state == "sent" else None, "note": note}
    async with database.write() as connection:
        closing = update(modmails).where(_open(claim)).values(values)
        modmail_id = await connection.scalar(closing.returning(modmails.c.id))
        if modmail_id is None:
            return 0
        if state == "failed":
            await connection.execute(
                update(gaps).where(gaps.c.modmail_id == modmail_id).values(modmail_id=None)
            )
        settling = update(reports).where(reports.c.modmail_id == modmail_id)
        done = await connection.execute(settling.values(mail_state=state, note=noted(state, note)))
        return done.rowcount


async def release_modmail(database: Database, claim: Claim, *, unless_renewed: bool = False) -> None:
    """Undo the claim of a modmail that is known not to exist, so that its reports wait again."""
    query = select(modmails.c.id).where(_open(claim)).with_for_update()
    if unless_renewed:
        query = query.where(modmails.c.claimed_at == claim.claimed_at)
    async with database.write() as connection:
        if (modmail_id := await connection.scalar(query)) is None:
            return
        freeing = update(reports).where(reports.c.modmail_id == modmail_id)
        await connection.execute(freeing.values(mail_state="waiting", modmail_id=None))
        await connection.execute(update(gaps).where(gaps.c.modmail_id == modmail_id).values(modmail_id=None))
        await connection.execute(delete(modmails).where(modmails.c.id == modmail_id))
