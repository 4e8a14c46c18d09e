"""Keeps the queue records that could not be read, for an operator to look at."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from storage.database import Database
from storage.statements import upsert
from storage.tables import dead_letters


@dataclass(frozen=True, slots=True)
class DeadLetter:
    source: str
    received: float
    problem: str
    payload: str | None


async def set_aside(database: Database, letters: Sequence[DeadLetter]) -> None:
    async with database.write() as connection:
        statement = upsert(connection, dead_letters).on_conflict_do_nothing()
        await connection.execute(statement, [asdict(letter) for letter in letters])
