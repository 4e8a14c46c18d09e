"""Opens the database and brings its schema up to date, safely when several processes start at once."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from storage import tables
from storage.database import Database, DatabaseError, UnusableDatabaseError

MIGRATIONS = Path(__file__).with_name("migrations")
REVISIONS = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


@asynccontextmanager
async def open_database(url: str, *, wait: float = 15) -> AsyncIterator[Database]:
    """A server that starts together with the bot gets `wait` seconds to come up."""
    database = unopened(url)
    try:
        give_up = time.monotonic() + wait
        while True:
            try:
                await _prepare(database)
                break
            except UnusableDatabaseError:
                raise
            except DatabaseError as error:
                if time.monotonic() >= give_up:
                    raise DatabaseError(f"{error}. Check SARGAS_DATABASE_URL and SARGAS_DATA_DIR.") from None
                await asyncio.sleep(0.25)
        yield database
    finally:
        await database.engine.dispose()


def unopened(url: str) -> Database:
    """A process loads only the driver that it uses."""
    if url.startswith("sqlite"):
        from storage.sqlite import Sqlite

        return Sqlite(url)
    from storage.postgres import Postgres

    return Postgres(url)


async def _prepare(database: Database) -> None:
    # Both engines undo a change of schema that is cut short, since it is all one transaction.
    async with database.write(alone=True) as connection:
        await connection.run_sync(_bring_up_to_date)
    if database.is_sqlite:
        async with database.read() as connection:  # Readers and the writer no longer wait for each other.
            await connection.exec_driver_sql("PRAGMA journal_mode=WAL")


def _bring_up_to_date(connection: Connection) -> None:
    if not inspect(connection).has_table("alembic_version"):
        _create(connection)
    stored = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if stored not in REVISIONS:
        raise UnusableDatabaseError(
            f"the database has schema {stored}, from a newer release. It is left untouched; upgrade Sargas."
        )
    if stored != REVISIONS[-1]:
        migrate(connection, REVISIONS[-1])


def _create(connection: Connection) -> None:
    """Make the latest schema in one step, and mark it as Alembic would."""
    tables.metadata.create_all(connection, checkfirst=False)
    connection.exec_driver_sql(
        "CREATE TABLE alembic_version "
        "(version_num VARCHAR(32) NOT NULL, CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num))"
    )
    connection.execute(text("INSERT INTO alembic_version VALUES (:revision)"), {"revision": REVISIONS[-1]})


def migrate(connection: Connection, revision: str) -> None:
    # Only now, since Alembic and all the dialects take 15 MB for as long as the process runs.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)
