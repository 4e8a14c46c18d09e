"""Lets the review page show the state of roles that run in other processes."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import delete, or_, select

from storage.database import Database
from storage.statements import upsert
from storage.tables import heartbeats

FORGET_AFTER_SECONDS = 86_400
SILENT_AFTER_SECONDS = 60
STARTING = "starting"  # What a role gives as its problem until it has first done its work.

State = Literal["failing", "well", "starting", "silent"]


@dataclass(frozen=True, slots=True)
class Heartbeat:
    process: str
    role: str
    seen_at: float
    problem: str | None

    @property
    def state(self) -> State:
        """A silent process has stopped, or cannot reach the database."""
        if time.time() - self.seen_at > SILENT_AFTER_SECONDS:
            return "silent"
        if self.problem == STARTING:
            return "starting"
        return "failing" if self.problem else "well"


async def beat(database: Database, process: str, problems: Mapping[str, str | None]) -> None:
    """Replace what this process last said about its roles."""
    now = time.time()
    rows = [
        {"process": process, "role": role, "seen_at": now, "problem": it} for role, it in problems.items()
    ]
    outdated = or_(heartbeats.c.process == process, heartbeats.c.seen_at < now - FORGET_AFTER_SECONDS)
    async with database.write() as connection:
        await connection.execute(delete(heartbeats).where(outdated))
        if rows:
            await connection.execute(upsert(connection, heartbeats).on_conflict_do_nothing(), rows)


async def recent(database: Database) -> list[Heartbeat]:
    """By role, the latest first."""
    query = select(heartbeats).order_by(heartbeats.c.role, heartbeats.c.seen_at.desc())
    async with database.read() as connection:
        return [Heartbeat(*row) for row in await connection.execute(query)]
