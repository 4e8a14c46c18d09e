import asyncio
import shutil
import sys

import pytest
from alembic.script import ScriptDirectory
from sqlalchemy import JSON, Boolean, MetaData, Text, insert, inspect, text

from storage import tables
from storage.database import DatabaseError, UnusableDatabaseError
from storage.opening import MIGRATIONS, REVISIONS, migrate, open_database, unopened
from tests.support.judged import comment, rows_of, store_comments
from tests.support.programs import free_port

OPEN_AND_CLOSE = """
import asyncio, sys
from storage.opening import open_database
async def main():
    print("loaded", flush=True)
    input()
    async with open_database(sys.argv[1]):
        pass
asyncio.run(main())
"""
LATER_MIGRATION = f"""
from alembic import op
revision, down_revision = "9999", "{REVISIONS[-1]}"
def upgrade():
    op.execute("CREATE TABLE later (id INTEGER)")
"""


def sample(column):
    """A value of the column's type. Whole numbers are all 1, which satisfies every foreign key."""
    for kind, value in ((JSON, ["žodis"]), (Boolean, True), (Text, f"{column.name} ąčę")):
        if isinstance(column.type, kind):
            return value
    return 1 if column.type.python_type is int else 1798894908.614603


def described(connection):
    """All that the database tells of its tables. Types and conditions compare as their SQL."""

    def plain(value):
        if isinstance(value, dict):
            return {key: plain(value[key]) for key in sorted(value, key=str)}
        if isinstance(value, list) and all(isinstance(it, dict) for it in value):
            return sorted(map(plain, value), key=str)
        return str(value)

    parts = ("columns", "pk_constraint", "foreign_keys", "unique_constraints", "indexes")
    return plain({part: getattr(inspect(connection), f"get_multi_{part}")() for part in parts})


async def test_a_new_database_has_the_schema_that_the_migrations_make(database):
    async with database.write() as connection:
        made = await connection.run_sync(described)
        await connection.run_sync(tables.metadata.drop_all)
        await connection.execute(text("DROP TABLE alembic_version"))
        await connection.run_sync(migrate, REVISIONS[-1])
        assert await connection.run_sync(described) == made
    assert "text IS NOT NULL" in str(made["indexes"])


async def test_a_later_release_migrates_a_database_that_this_one_made(
    database, database_url, tmp_path, monkeypatch
):
    later = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
    (later / "versions" / "9999_later.py").write_text(LATER_MIGRATION)
    monkeypatch.setattr("storage.opening.MIGRATIONS", later)
    monkeypatch.setattr("storage.opening.REVISIONS", [*REVISIONS, "9999"])
    async with open_database(database_url) as reopened, reopened.read() as connection:
        assert await connection.scalar(text("SELECT count(*) FROM later")) == 0


def test_the_names_of_the_migrations_give_their_revisions_in_order():
    newest_first = [script.revision for script in ScriptDirectory(str(MIGRATIONS)).walk_revisions()]
    assert newest_first[::-1] == REVISIONS


@pytest.mark.parametrize("revision", REVISIONS)
async def test_every_row_of_every_schema_version_survives(database_url, revision):
    old, schema, written = unopened(database_url), MetaData(), {}
    async with old.write() as connection:
        await connection.run_sync(migrate, revision)
        await connection.run_sync(schema.reflect)
        for table in schema.sorted_tables:
            if table.name != "alembic_version":
                written[table.name] = {column.name: sample(column) for column in table.c}
                await connection.execute(insert(table), written[table.name])
    await old.engine.dispose()

    async with open_database(database_url) as database:
        assert "verdicts" in written
        for name, row in written.items():
            [found] = await rows_of(database, tables.metadata.tables[name])
            assert found._asdict().items() >= row.items()


async def test_a_database_from_a_newer_release_is_refused_untouched(database, database_url):
    await store_comments(database, [comment()])
    async with database.write() as connection:
        await connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    before = await rows_of(database, tables.verdicts)

    with pytest.raises(UnusableDatabaseError, match="9999, from a newer release"):
        async with open_database(database_url):
            pass

    async with database.read() as connection:
        assert await connection.scalar(text("SELECT version_num FROM alembic_version")) == "9999"
    assert await rows_of(database, tables.verdicts) == before


async def test_several_processes_may_start_at_once(database_url):
    pipes = {
        "stdin": asyncio.subprocess.PIPE,
        "stdout": asyncio.subprocess.PIPE,
        "cwd": MIGRATIONS.parents[1],
    }
    command = (sys.executable, "-c", OPEN_AND_CLOSE, database_url)
    processes = [await asyncio.create_subprocess_exec(*command, **pipes) for _ in range(3)]
    for process in processes:
        await process.stdout.readline()
    await asyncio.gather(*[process.communicate(b"go\n") for process in processes])
    assert [process.returncode for process in processes] == [0, 0, 0]


async def test_the_sqlite_file_is_for_its_owner_alone(tmp_path):
    folder = tmp_path / "new ? 100% folder"
    async with open_database(f"sqlite:///{folder}/sargas.db") as database:
        await store_comments(database, [comment()])
        assert {path.name: path.stat().st_mode & 0o077 for path in folder.iterdir()} == dict.fromkeys(
            ["sargas.db", "sargas.db-wal", "sargas.db-shm"], 0
        )


async def test_a_url_as_hosting_services_give_it_works(postgres_url):
    url = postgres_url.replace("postgresql://", "postgres://") + "?sslmode=disable"
    async with open_database(url) as database:
        assert len(await store_comments(database, [comment()])) == 1


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://sargas:hunter2@127.0.0.1:{closed}/x", "Check SARGAS_DATABASE_URL"),
        ("postgresql://sargas:hunter2@127.0.0.1:{port}/absent", '"absent" does not exist'),
        ("postgresql://sargas:hunter2@127.0.0.1:port/x", "Percent-encode"),
        ("sqlite:///{folder}/file/sargas.db", "SARGAS_DATA_DIR"),
        ("sqlite:///{folder}/file", "not a database"),
    ],
)
async def test_a_database_that_cannot_be_opened_gives_one_line(postgres, tmp_path, url, cause):
    (tmp_path / "file").write_text("Something else. " * 100)
    with pytest.raises(DatabaseError, match=cause) as caught:
        async with open_database(url.format(closed=free_port(), port=postgres.port, folder=tmp_path), wait=0):
            pass
    assert "hunter2" not in str(caught.value)
    assert "\n" not in str(caught.value)
