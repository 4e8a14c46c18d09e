import asyncio
from contextlib import asynccontextmanager

import pytest
from sqlalchemy import select

from storage.database import DatabaseError
from storage.opening import open_database
from tests.support.judged import comment, store_comments


@asynccontextmanager
async def relay(port):
    """Gives a port that leads to this one, and a function that silences the connections made so far."""
    opened, silent = [], set()

    async def copy(reader, writer):
        while data := await reader.read(65536):
            if writer not in silent:
                writer.write(data)
        writer.close()

    async def join(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        opened.extend([writer, far_writer])
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer), return_exceptions=True)

    async with await asyncio.start_server(join, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1], lambda: silent.update(opened)


async def test_a_server_that_falls_silent_as_in_a_failover_is_given_up(postgres, postgres_url, monkeypatch):
    async with (
        relay(postgres.port) as (port, silence),
        open_database(postgres_url.replace(f":{postgres.port}", f":{port}")) as database,
    ):
        with monkeypatch.context() as patch, pytest.raises(DatabaseError, match="TimeoutError"):
            patch.setattr("storage.postgres.PATIENCE_SECONDS", 2)
            await database.engine.dispose()
            async with database.write() as connection:
                silence()
                await connection.execute(select(1))
        assert len(await store_comments(database, [comment()])) == 1
