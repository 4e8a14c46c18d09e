"""PostgreSQL, for roles in several processes or on several machines."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import asyncpg
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from storage.database import PATIENCE_SECONDS, Database, UnusableDatabaseError

WRITE_LOCK = 0x5A26A5  # Any number that other users of the same database are unlikely to lock.
REPORTS_CHANNEL = "sargas_reports"
# SQLAlchemy lets these through while it connects.
UNWRAPPED_ERRORS = (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError)


class Postgres(Database):
    is_sqlite = False
    _failures = (*Database._failures, *UNWRAPPED_ERRORS)

    def __init__(self, url: str) -> None:
        engine = create_async_engine(
            "postgresql+asyncpg://",
            async_creator=partial(_connect, url),
            hide_parameters=True,
            pool_pre_ping=True,
        )
        super().__init__(engine)

    @asynccontextmanager
    async def write(self, *, alone: bool = False) -> AsyncIterator[AsyncConnection]:
        lock = func.pg_advisory_xact_lock if alone else func.pg_advisory_xact_lock_shared
        async with self.read() as connection, connection.begin():
            await connection.execute(select(lock(WRITE_LOCK)))
            yield connection

    async def describe(self) -> str:
        async with self.read() as connection:
            return f"PostgreSQL, {await connection.scalar(select(func.current_database()))}"

    async def announce_reports(self, connection: AsyncConnection) -> None:
        await connection.execute(select(func.pg_notify(REPORTS_CHANNEL, "")))

    async def listen(self, stop: asyncio.Event) -> None:
        async with self.read() as connection:
            driver: Any = (await connection.get_raw_connection()).driver_connection
            await driver.add_listener(REPORTS_CHANNEL, lambda *_: self.reports_due.set())
            self.reports_due.set()  # for whatever was stored while nobody listened
            try:
                while not stop.is_set():
                    try:
                        await asyncio.wait_for(stop.wait(), 10)
                    except TimeoutError:
                        await driver.execute("SELECT 1")  # raises if the connection is lost
            finally:
                await connection.invalidate()

    async def drop_old_pages(self) -> None:
        """That is left to the server's autovacuum."""


async def _connect(url: str) -> Any:
    try:
        # asyncpg reads the URL itself, since SQLAlchemy would stumble on options such as `sslmode`.
        return await asyncpg.connect(
            url.replace("+asyncpg", "", 1),
            timeout=10,
            command_timeout=PATIENCE_SECONDS,
            # A frozen process must not hold its locks against the others for ever.
            server_settings={"idle_in_transaction_session_timeout": f"{PATIENCE_SECONDS}s"},
        )
    except ValueError:  # Its message can quote part of the password.
        raise UnusableDatabaseError(
            "SARGAS_DATABASE_URL cannot be read. Percent-encode any / ? # @ or : in the password."
        ) from None
    except (asyncpg.InvalidAuthorizationSpecificationError, asyncpg.InvalidCatalogNameError) as error:
        raise UnusableDatabaseError(f"PostgreSQL says: {error}. Check SARGAS_DATABASE_URL.") from None
