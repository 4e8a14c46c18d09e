import random

import pytest
from sqlalchemy import select

from storage.statements import SQLITE_PARAMETERS, among, insert_many
from storage.tables import tunings

ODD = ["ąčę 😀", "'); DROP TABLE tunings; --", '"{a,b}"', "\\u0041", "NULL", "$1 ? :name %s", "", "007"]


@pytest.mark.parametrize("count", [0, 1, SQLITE_PARAMETERS // 6, SQLITE_PARAMETERS // 6 + 1, 6000])
async def test_a_batch_of_any_size_comes_back_exactly_and_in_order(database, count):
    chance = random.Random(count)
    rows = [
        {
            "subreddit": chance.choice(ODD),
            "changed_at": chance.uniform(0, 2e9),
            "threshold": chance.choice([None, chance.random()]),
            "words": chance.sample(ODD, 2),
            "allowed_users": [],
            "paused": chance.random() < 0.5,
        }
        for _ in range(count)
    ]
    async with database.write() as connection:
        returned = await insert_many(connection, tunings, rows, "RETURNING id")
        stored = (await connection.execute(select(tunings).order_by(tunings.c.id))).mappings().all()
        wanted = among(connection, tunings.c.subreddit, [*ODD[::2], *map(str, range(40_000))])
        found = set(await connection.scalars(select(tunings.c.id).where(wanted)))
    assert [{name: row[name] for name in rows[0]} for row in stored] == rows
    assert sorted(key for (key,) in returned) == [row["id"] for row in stored]
    assert found == {row["id"] for row in stored if row["subreddit"] in ODD[::2]}
