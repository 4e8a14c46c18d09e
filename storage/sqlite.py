"""The default database: one file, which only its owner can read."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import event, make_url
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from storage.database import PATIENCE_SECONDS, Database, UnusableDatabaseError

# Each open connection holds a thread, a cache of pages and its prepared statements.
KEPT_CONNECTIONS = 2
KEPT_STATEMENTS = 16


class Sqlite(Database):
    is_sqlite = True
    has_old_pages = True  # The last process may have died before it dropped them.

    def __init__(self, url: str) -> None:
        path = Path(url.partition(":///")[2])
        _make_private(path)
        engine = create_async_engine(
            make_url("sqlite+aiosqlite://").set(database=str(path)),
            connect_args={
                "timeout": PATIENCE_SECONDS,
                "isolation_level": None,
                "cached_statements": KEPT_STATEMENTS,
            },
            hide_parameters=True,
            pool_size=KEPT_CONNECTIONS,
            pool_use_lifo=True,
        )
        event.listen(engine.sync_engine, "connect", _configure)
        super().__init__(engine)
        # SQLite takes one writer at a time, and its own way of waiting is to sleep and try again.
        self._writer = asyncio.Lock()

    @asynccontextmanager
    async def write(self, *, alone: bool = False) -> AsyncIterator[AsyncConnection]:
        """Every write runs alone."""
        async with self._writer, self.read() as connection, connection.begin():
            await connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    async def describe(self) -> str:
        return f"SQLite, {self.engine.url.database}"

    async def announce_reports(self, connection: AsyncConnection) -> None:
        """SQLite has no way to tell another process."""

    async def listen(self, stop: asyncio.Event) -> None:
        await stop.wait()

    async def drop_old_pages(self) -> None:
        """Empty the write-ahead log, which keeps them until it is reused."""
        async with self._writer, self.read() as connection:
            # It waits for readers, and a backup may read for minutes.
            await connection.exec_driver_sql("PRAGMA busy_timeout=1000")
            try:
                self.has_old_pages = True
                busy = (await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")).scalar()
                self.has_old_pages = bool(busy)
            finally:
                await connection.exec_driver_sql(f"PRAGMA busy_timeout={PATIENCE_SECONDS * 1000}")


def _make_private(path: Path) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise UnusableDatabaseError(
            f"cannot make {path} ({error.strerror}). Set SARGAS_DATA_DIR to a folder that you may write to."
        ) from None


def _configure(connection: Any, _: object) -> None:
    # Without `temp_store`, an INSERT of many rows copies each page that it changes to a temporary file.
    for pragma in ("foreign_keys=ON", "secure_delete=ON", "temp_store=MEMORY"):
        connection.execute(f"PRAGMA {pragma}")
