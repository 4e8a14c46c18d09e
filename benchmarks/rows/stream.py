"""From the queue to the stored verdict."""

import asyncio
import logging
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, aclosing
from itertools import islice
from pathlib import Path

from benchmarks import fed_bot
from benchmarks.bench import NGRAMS, POOLED, SHORT, Bench
from benchmarks.running import SARGAS, BenchmarkError, Command, Running, module, running
from benchmarks.table import Line, Target
from classifier.scanning import CORES
from config.settings import KafkaSettings
from pipeline.consumer import BATCH_SIZE
from pipeline.kafka import KafkaQueue
from storage import watching
from storage.opening import open_database
from tests.support.kafka import Kafka
from tests.support.postgres import Postgres

FEWEST = 3 * BATCH_SIZE  # Even a trial must leave some to store once the clock has started.


def sqlite(bench: Bench) -> Iterator[Line]:
    rows = bench.sized(50_000, FEWEST)
    with running(module("fed_bot", bench.file(rows), "consumer")) as bot:
        rate = _rate([bot], rows)
    yield from _lines(bench, "SQLite", rate)


def kafka(bench: Bench) -> Iterator[Line]:
    """The topic is filled first, and then cleared by a consumer for each core."""
    rows = bench.sized(50_000, FEWEST)
    with ExitStack() as stack:
        broker = Kafka(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = Postgres(stack.enter_context(tempfile.TemporaryDirectory()), fsync=True)
        for server in (broker, postgres):
            server.start()
            stack.callback(server.stop)
        url = stack.enter_context(postgres.new_database())
        asyncio.run(_fill(broker.servers, url, bench.file(rows)))
        settings = {"SARGAS_KAFKA__SERVERS": broker.servers, "SARGAS_DATABASE_URL": url}
        command: Command = [SARGAS, "run", "--role", "consumer"]
        rate = _rate([stack.enter_context(running(command, settings)) for _ in range(CORES)], rows)
    yield from _lines(bench, f"Kafka with PostgreSQL, {CORES} consumers", rate)


async def _fill(servers: str, url: str, path: Path) -> None:
    logging.getLogger("aiokafka").setLevel(logging.ERROR)  # It warns while a new topic has no leader yet.
    async with open_database(url) as database:
        await watching.begin(database, [fed_bot.SUBREDDIT], 0)
    comments = fed_bot.comments(path)
    async with aclosing(KafkaQueue(KafkaSettings(servers=[servers]), retention_hours=1)) as queue:
        while batch := list(islice(comments, 1000)):
            await queue.put(batch)


def _rate(bots: list[Running], rows: int) -> float:
    """From the first stored verdicts on. Starting and joining the group are off the clock, as loading is."""

    def stored() -> int:
        return sum(bot.stored() for bot in bots if bot.listens())

    bots[0].wait_until(stored, every=0.05)
    before, began = stored(), time.perf_counter()
    if before == rows:
        raise BenchmarkError("the queue was cleared before the clock started")
    bots[0].wait_until(lambda: stored() == rows, every=0.1)
    return (rows - before) / (time.perf_counter() - began)


def _lines(bench: Bench, engine: str, rate: float) -> Iterator[Line]:
    for peer in (NGRAMS, POOLED):
        yield Line(
            f"queue to stored verdict, {engine}", "/s", rate, peer, bench.rate(peer, SHORT), Target(1, 2)
        )
