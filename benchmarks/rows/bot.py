"""The whole bot at its default settings, beside a stand-in Reddit that keeps Reddit's request budget."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.bench import Bench
from benchmarks.running import SARGAS, Command, Running, module, running
from benchmarks.table import FLAT, Line, Target
from bot.service.names import RoleName
from config.settings import RedditSettings
from tests.samples import HATEFUL
from tests.support.reddit import StandIn
from tests.support.reddit_site import DEPTH

POLL_SECONDS = RedditSettings().poll_seconds
REQUESTS_A_MINUTE = 100
WITHIN = Target(1, at_most=True)
MEMORY = Target(1 / 6, 1 / 10, at_most=True)


@contextmanager
def _reddit(bench: Bench) -> Iterator[StandIn]:
    with StandIn() as reddit:
        reddit.limit(10 * REQUESTS_A_MINUTE, seconds=600)
        _post_old_comments(bench, reddit)
        yield reddit


def _post_old_comments(bench: Bench, reddit: StandIn) -> None:
    """Enough to fill the listing, which a bot reads whole when it starts."""
    for text in bench.comments[: bench.sized(DEPTH)]:
        reddit.comment(text, age=3600)


@contextmanager
def _watching(command: Command, settings: dict[str, str]) -> Iterator[Running]:
    with running(command, settings) as bot:
        bot.wait_until(lambda: bot.client.get("/readyz").is_success and bot.stored(), every=0.1)
        yield bot


def report(bench: Bench) -> Iterator[Line]:
    count, posted = bench.sized(6), {}
    with _reddit(bench) as reddit, _watching([SARGAS, "run"], reddit.env) as bot:
        began, requests = bot.age(), len(reddit.requests)
        for number in range(count):
            # Each comes a little later after a poll than the last did; the first has the longest wait.
            _wait_for_a_poll(reddit, bot)
            time.sleep(POLL_SECONDS * number / count)
            posted[reddit.comment(HATEFUL[number % len(HATEFUL)])] = time.time()
        bot.wait_until(lambda: posted.keys() <= {it.fullname for it in reddit.reports})
        spent = 60 * (len(reddit.requests) - requests) / (bot.age() - began)
        slowest = max(it.at - posted[it.fullname] for it in reddit.reports)
    through = f"comment to mod queue report, the slowest of {count}"
    yield Line(through, "s", slowest, "one poll interval plus 1 s", POLL_SECONDS + 1, WITHIN)
    yield Line("requests to Reddit meanwhile", "/min", spent, "Reddit's budget", REQUESTS_A_MINUTE, WITHIN)


def _wait_for_a_poll(reddit: StandIn, bot: Running) -> None:
    polls = len(reddit.received("comments"))
    bot.wait_until(lambda: len(reddit.received("comments")) > polls)


def idle(bench: Bench) -> Iterator[Line]:
    """The first start also makes the database. Each finds a full listing of comments to judge."""
    peer, seconds = bench.thesis.megabytes, bench.sized(12)
    with _reddit(bench) as reddit:
        settings = reddit.env | {"SARGAS_DATABASE_URL": f"sqlite:///{bench.folder}/idle.db"}
        with _watching([SARGAS, "run"], settings) as bot:
            _wait_for_a_poll(reddit, bot)
            time.sleep(seconds)
            first = bot.megabytes()
        _post_old_comments(bench, reddit)
        with _watching([SARGAS, "run"], settings) as bot:
            _wait_for_a_poll(reddit, bot)
            before = bot.cpu_seconds()
            time.sleep(seconds)
            percent, later = 100 * (bot.cpu_seconds() - before) / seconds, bot.megabytes()
    yield Line("the idle bot's memory, first start", "MB", first, "the thesis service", peer, MEMORY)
    yield Line("the idle bot's memory, later starts", "MB", later, "the thesis service", peer, MEMORY)
    yield Line("the idle bot's CPU", "%", percent, "one core", 100, Target(0.02, at_most=True))


def memory(bench: Bench) -> Iterator[Line]:
    rows = bench.sized(1_000_000)
    command = module("fed_bot", bench.file(rows), *RoleName)
    with _reddit(bench) as reddit, _watching(command, reddit.env) as bot:
        early, late = _peak_until(bot, rows // 10), _peak_until(bot, rows)
    through = f"the bot's peak memory over {rows:,} comments"
    yield Line(through, "MB", late, f"over the first {rows // 10:,}", early, FLAT)


def _peak_until(bot: Running, stored: int) -> float:
    seen = []

    def reached() -> bool:
        seen.append(bot.megabytes())
        return bot.stored() >= stored

    bot.wait_until(reached, every=0.5)
    return max(seen)
