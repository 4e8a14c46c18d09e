"""Most of the idle bot's memory is library code, so it may load only what its set-up needs."""

import sys

import pytest

from tests.samples import HATEFUL
from tests.support.process import Process
from tests.support.waiting import eventually

TELLS_ITS_MODULES = """
import atexit, sys
from bot.cli.main import app
atexit.register(lambda: print("loaded:", *sys.modules))
app()
"""
NOT_NEEDED = {
    *("aiokafka", "asyncpg", "sqlalchemy.dialects.postgresql", "alembic", "mako", "pygments", "rich"),
    *("fastapi", "pydantic.v1", "websockets", "requests", "httpx", "scipy", "sklearn", "keras", "tensorflow"),
}


@pytest.mark.parametrize("pages", [(), ("/", "/review/sign-in")], ids=["unvisited", "visited"])
async def test_a_first_start_at_the_defaults_loads_no_library_that_it_does_not_use(reddit, pages):
    with Process("run", env=reddit.env, program=(sys.executable, "-c", TELLS_ITS_MODULES)) as bot:
        await bot.ready()
        reddit.comment(HATEFUL[0])
        await eventually(lambda: reddit.reports and reddit.modmails)
        assert all(bot.get(page).status_code == 200 for page in pages)
        assert bot.stop() == 0
        loaded = set(bot.output.partition("loaded:")[2].split())
    assert {"aiosqlite", "asyncpraw"} < loaded
    assert loaded & NOT_NEEDED == set()
    assert ("jinja2" in loaded) == bool(pages)
