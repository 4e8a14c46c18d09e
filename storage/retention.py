"""Erases what people wrote, and their names. Ids, scores and decisions stay."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select, update

from storage import search
from storage.database import Database
from storage.statements import chunks
from storage.tables import PERSONAL, dead_letters, holds_text, verdicts

ROWS_AT_A_TIME = 1000


async def erase(database: Database, fullnames: Sequence[str]) -> None:
    """Erase every version of comments and posts that were deleted on Reddit."""
    erased = 0
    for some in chunks(fullnames):
        erased += await _erase_where(database, verdicts.c.fullname.in_(some))
        if posts := [fullname for fullname in some if fullname.startswith("t3_")]:
            # The comments under a post hold its title, in their permalinks too.
            statement = update(verdicts).where(holds_text, verdicts.c.link_id.in_(posts))
            async with database.write(alone=True) as connection:
                erased += (await connection.execute(statement.values(title=None, permalink=None))).rowcount
    if erased:
        await database.drop_old_pages()


async def erase_authors(database: Database, fullnames: Sequence[str]) -> None:
    """Erase the author's name from comments whose account was deleted; Reddit keeps their text."""
    for some in chunks(fullnames):
        async with database.write(alone=True) as connection:
            await connection.execute(
                update(verdicts).where(verdicts.c.fullname.in_(some)).values(author=None)
            )
        await database.drop_old_pages()


async def expire(database: Database, received_before: float) -> int:
    """Erase all that was received before this time, and return how many texts that was."""
    erased = await _erase_where(database, verdicts.c.received < received_before)
    old = (dead_letters.c.payload.is_not(None), dead_letters.c.received < received_before)
    async with database.write() as connection:
        erased += (await connection.execute(update(dead_letters).where(*old).values(payload=None))).rowcount
    if erased or database.has_old_pages:
        await database.drop_old_pages()
    return erased


async def _erase_where(database: Database, condition: ColumnElement[bool]) -> int:
    """Work in short transactions, so that the consumer gets its turns."""
    erased = 0
    while True:
        async with database.read() as connection:
            query = select(verdicts.c.id).where(holds_text, condition).limit(ROWS_AT_A_TIME)
            ids = (await connection.scalars(query)).all()
        if not ids:
            return erased
        # Alone, or a decision could index a text in the moment when it is erased.
        async with database.write(alone=True) as connection:
            await connection.execute(
                update(verdicts).where(verdicts.c.id.in_(ids)).values(dict.fromkeys(PERSONAL))
            )
            await search.forget(connection, ids)
        erased += len(ids)
