"""Times every review page at ten thousand verdicts and at a million: `python -m benchmarks.review`.

This is the hard case: no text has been erased, and most flagged comments still wait for a decision.
"""

import argparse
import asyncio
import random
import re
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from statistics import median

import httpx
from sqlalchemy import ColumnElement, Insert, Table, func, insert, select, update

from bot.web.app import create_app
from bot.web.review.router import review_routes
from bot.web.review.token import current_token
from classifier.files import read_rows
from classifier.model import Classifier
from classifier.verdict import Scores, Span, Verdict
from config.settings import Settings
from pipeline.comment import Comment
from pipeline.consumer import to_row
from pipeline.policy import Rules, decide
from storage import feedback, tables, verdicts
from storage.counts import DAY
from storage.database import Database
from storage.opening import open_database
from storage.tuning import Tuning

BLOCK = 10_000
DAYS = 90
THRESHOLD = 0.6
TEXTS = Path(__file__).parents[1] / "data" / "written.csv"

# Every text has the first word, and one of the next two; one in fifty has the last.
EVERYWHERE, EVEN, ODD, RARE = "visur", "lyginis", "nelyginis", "retenybė"
PAGES = {
    "queue": "/review",
    "queue, far down": "/review?hate=0.75&id=0",
    "near misses": "/review?view=near",
    "possible misses": "/review?view=missed",
    "agreed": "/review?view=agreed",
    "disagreed": "/review?view=disagreed",
    "search, common word": f"/review?q={EVERYWHERE}",
    "search, far down": f"/review?q={EVERYWHERE}&id={BLOCK // 2}",
    "search, rare and common word": f"/review?q={EVERYWHERE}+{RARE}",
    "search, common words that never meet": f"/review?q={EVEN}+{ODD}",
    "search, unknown word": "/review?q=nebuvėlis",
    "tuning": "/review/tuning",
    "overview, 90 days": "/review/overview?days=90",
    "sign-in": "/review/sign-in",
}


async def fill(database: Database, count: int, model: str) -> None:
    """Store one block through the real policy and queries, then have the database copy it."""
    size = min(count, BLOCK)
    if count % size:
        raise ValueError(f"above {BLOCK} verdicts, give a multiple of that")
    await _store_block(database, size, model)
    async with database.write() as connection:
        await connection.execute(update(tables.reports).values(queue_state="sent", mail_state="sent"))
        for table in (tables.daily_counts, tables.score_counts):
            sums = {column: column * (count // size) for column in table.c if not column.primary_key}
            await connection.execute(update(table).values(sums))
        stride = await connection.scalar(select(func.max(tables.verdicts.c.id)))
    for copy in range(1, count // size):
        await _copy_block(database, stride, copy)
    if not database.is_sqlite:  # Autovacuum does this as a real database grows; here it has had no time.
        async with database.write() as connection:
            await connection.exec_driver_sql("ANALYZE")


async def _store_block(database: Database, size: int, model: str) -> None:
    chance, now = random.Random(0), time.time()
    texts = [row.text for row in read_rows(TEXTS)]
    rules = Rules(THRESHOLD, Tuning(), first_start=0)
    rows, decisions = [], []
    for n in range(size):
        text = f"{EVERYWHERE} {ODD if n % 2 else EVEN} {chance.choice(texts)} {'' if n % 50 else RARE}"
        comment = Comment(
            fullname=f"t1_{n:05}",
            subreddit="lietuva",
            text=text,
            created=now - DAYS * DAY * (1 - n / size),
            author=f"user{n % 500}",
            title="Savaitės pokalbiai",
            link_id="t3_post",
            parent_id=f"t1_{chance.randrange(n + 1):05}",
        )
        hate = chance.random() if chance.random() < 0.1 else chance.random() / 10
        spans = [Span(0, len(EVERYWHERE), EVERYWHERE, 0.5)] if hate > THRESHOLD / 2 else []
        flagged = hate >= THRESHOLD
        verdict = Verdict(
            "hate" if flagged else "neutral", flagged, Scores(hate, 0, 1 - hate), None, spans, model
        )
        rows.append(to_row(comment, verdict, decide(comment, verdict, rules)))
        if chance.random() < (0.3 if flagged else 0.005):
            decisions.append(feedback.Feedback(comment.fullname, chance.random() < 0.7, now, "modlog"))
    await verdicts.store(database, rows)
    await feedback.record(database, decisions)


async def _copy_block(database: Database, stride: int, copy: int) -> None:
    def copied(table: Table, first_block: ColumnElement[bool], *, without: str = "") -> Insert:
        columns = [column for column in table.c if column.name != without]
        values = [
            column + stride * copy
            if column.name in ("id", "verdict_id")
            else column + f"x{copy}"
            if column.name in ("fullname", "parent_id")
            else column
            for column in columns
        ]
        return insert(table).from_select(columns, select(*values).where(first_block))

    first_names = select(tables.verdicts.c.fullname).where(tables.verdicts.c.id <= stride)
    async with database.write() as connection:
        for statement in (
            copied(tables.verdicts, tables.verdicts.c.id <= stride),
            copied(tables.search_terms, tables.search_terms.c.verdict_id <= stride),
            copied(tables.reports, tables.reports.c.verdict_id <= stride, without="id"),
            copied(tables.feedback, tables.feedback.c.fullname.in_(first_names)),
        ):
            await connection.execute(statement)


@asynccontextmanager
async def _signed_in(database: Database, classifier: Classifier) -> AsyncIterator[httpx.AsyncClient]:
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(_env_file=None, data_dir=Path(folder))
        routes = review_routes(settings, database, classifier)
        app = create_app(settings, None, health=list, readiness=list, review=routes)
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url="http://localhost"
        ) as client:
            await client.post("/review/sign-in", data={"token": current_token(settings)})
            yield client


async def _requests(client: httpx.AsyncClient) -> dict[str, Callable[[], Awaitable[None]]]:
    queue = (await client.get("/review")).text
    form = {name: re.findall(f'name="{name}" value="(.*?)"', queue)[0] for name in ("csrf", "verdict")}

    async def get(path: str) -> None:
        (await client.get(path)).raise_for_status()

    async def decide_and_undo() -> None:
        for choice in ("agree", "undo"):
            data = form | {"choice": choice, "in_place": "yes"}
            (await client.post("/review/decide", data=data)).raise_for_status()

    pages = {name: partial(get, path) for name, path in PAGES.items()}
    return pages | {"decide and undo": decide_and_undo}


async def time_pages(
    urls: tuple[str, str], counts: tuple[int, int] = (BLOCK, 1_000_000), repeats: int = 21
) -> dict[str, tuple[float, float]]:
    """Fill two empty databases, and give each page's median seconds on each. The two take turns."""
    classifier = Classifier()
    async with open_database(urls[0]) as small, open_database(urls[1]) as large:
        for database, count in zip((small, large), counts, strict=True):
            await fill(database, count, classifier.id)
        async with _signed_in(small, classifier) as one, _signed_in(large, classifier) as other:
            requests = [await _requests(one), await _requests(other)]
            found = {}
            for name in requests[0]:
                rounds = [[await _seconds(each[name]) for each in requests] for _ in range(repeats)]
                found[name] = tuple(map(median, zip(*rounds, strict=True)))
    return found


async def _seconds(request: Callable[[], Awaitable[None]]) -> float:
    started = time.perf_counter()
    await request()
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verdicts", type=int, default=1_000_000, help="the size of the large database")
    parser.add_argument("--databases", nargs=2, metavar="URL", help="two empty ones; else temporary SQLite")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        urls = options.databases or [f"sqlite:///{folder}/{name}.db" for name in ("small", "large")]
        found = asyncio.run(time_pages(tuple(urls), (BLOCK, options.verdicts)))
    print(f"| page | {BLOCK:,} verdicts, ms | {options.verdicts:,}, ms | ratio |\n| --- | --- | --- | --- |")
    for name, (small, large) in found.items():
        print(f"| {name} | {small * 1000:.1f} | {large * 1000:.1f} | {large / small:.1f} |")


if __name__ == "__main__":
    main()
