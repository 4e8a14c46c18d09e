"""The handle that every query takes. `sqlite` and `postgres` fill in what differs between the two."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import ClassVar

from sqlalchemy.exc import DBAPIError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

PATIENCE_SECONDS = 60


class DatabaseError(Exception):
    """The database cannot be used just now. The message holds no stored text and no password."""


class UnusableDatabaseError(DatabaseError):
    """Trying again will not help until someone mends what the message says."""


class Database(ABC):
    """Hands out connections. Get one from `storage.opening.open_database`."""

    is_sqlite: ClassVar[bool]
    _failures: ClassVar[tuple[type[Exception], ...]] = (SQLAlchemyError, OSError)
    has_old_pages = False
    """Whether `drop_old_pages` has work left from an earlier call."""

    def __init__(self, engine: AsyncEngine) -> None:
        self.engine = engine
        self.reports_due = asyncio.Event()
        """Set when a report is stored. Whoever waits for it clears it."""

    @asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        """A connection for queries; each sees what is committed when it starts."""
        try:
            async with self.engine.connect() as connection:
                yield connection
        except self._failures as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            # Further lines can quote the row.
            summary = str(cause).partition("\n")[0].rpartition("'>: ")[2] or type(cause).__name__
            raise DatabaseError(f"the database failed: {summary}") from None

    @abstractmethod
    def write(self, *, alone: bool = False) -> AbstractAsyncContextManager[AsyncConnection]:
        """One transaction, committed at the end of the block. Do not nest it, or wait for Reddit in it.

        With `alone`, no other write runs meanwhile in any process.
        """

    @abstractmethod
    async def describe(self) -> str:
        """Which engine and which database, with no password."""

    @abstractmethod
    async def announce_reports(self, connection: AsyncConnection) -> None:
        """Have other processes' `listen` set their `reports_due` when this transaction commits."""

    @abstractmethod
    async def listen(self, stop: asyncio.Event) -> None:
        """Until `stop`, set `reports_due` for other processes' reports too."""

    @abstractmethod
    async def drop_old_pages(self) -> None:
        """Clear the copies of erased text from the database's own files."""
