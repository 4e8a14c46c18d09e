"""Puts a process together from the roles that it was asked to play."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Collection, Coroutine, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from starlette.applications import Starlette

from bot.service.names import RoleName
from bot.service.supervisor import Role, supervise
from bot.service.upkeep import Upkeep
from bot.tasks import together
from bot.web.app import create_app
from bot.web.review.router import review_routes
from bot.web.server import address, serve
from classifier.model import Classifier
from config.settings import Settings
from pipeline import metrics
from pipeline.consumer import Consumer
from pipeline.queue import MemoryQueue, Queue
from pipeline.scorer import Scorer
from storage.database import Database
from storage.opening import open_database

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    """What the roles of one process share, and the roles."""

    settings: Settings
    database: Database
    queue: Queue
    scorer: Scorer | None
    roles: list[Role]

    async def run(self, stop: asyncio.Event, *extras: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Take the port, and only then start the roles and any `extras`."""
        chores = Upkeep(self.settings, self.database, self.queue, self.roles).chores()
        if self._plays(RoleName.COURIER):  # Apart from it, so that a lost connection cuts no delivery short.
            chores.append(Role("report listener", self.database.listen))
        everyone = [*self.roles, *chores]
        for role in self.roles:
            metrics.role_ready.labels(role.name).set_function(partial(_is_ready, role))
        listening, http = asyncio.Event(), self.settings.http

        async def work() -> None:
            await listening.wait()
            log.info(
                "Running %s at %s", ", ".join(role.name for role in self.roles), address(http.host, http.port)
            )
            if self._plays(RoleName.WEB):
                log.info(
                    "The review page is at /review there; `sargas token` shows the token to sign in with"
                )
            supervising = supervise(everyone, stop, self.settings.reddit.poll_seconds)
            await together([supervising, *(extra() for extra in extras)])

        await together([serve(self._app(everyone), http.host, http.port, stop, listening.set), work()])

    def _plays(self, name: RoleName) -> bool:
        return any(role.name == name for role in self.roles)

    def _app(self, everyone: Sequence[Role]) -> Starlette:
        scorer = self.scorer if self._plays(RoleName.WEB) else None
        return create_app(
            self.settings,
            scorer,
            health=partial(_tell, everyone, Role.stalls),
            readiness=partial(_tell, everyone, Role.problems),
            review=review_routes(self.settings, self.database, scorer.classifier) if scorer else [],
        )


@asynccontextmanager
async def assemble(
    settings: Settings, names: Collection[RoleName], *, dry_run: bool = False
) -> AsyncIterator[Service]:
    async with AsyncExitStack() as stack:
        scorer = None
        if RoleName.CONSUMER in names or RoleName.WEB in names:
            classifier = Classifier(settings.model)
            metrics.model_threshold.labels(classifier.id).set(classifier.threshold)
            scorer = await stack.enter_async_context(Scorer(classifier))
        database = await stack.enter_async_context(open_database(settings.database))
        queue = _queue(settings)
        stack.push_async_callback(queue.aclose)

        roles = []
        if RoleName.WATCHER in names or RoleName.COURIER in names:
            roles += await stack.enter_async_context(_reddit_roles(settings, names, database, queue))
        if scorer and RoleName.CONSUMER in names:
            consumer = Consumer(queue, scorer, database, dry_run=dry_run)
            roles.append(Role(RoleName.CONSUMER, consumer.run, health=consumer.health))
        if RoleName.WEB in names:
            roles.append(Role(RoleName.WEB, _wait))
        yield Service(settings, database, queue, scorer, roles)


def _queue(settings: Settings) -> Queue:
    if not settings.kafka.servers:
        return MemoryQueue()
    from pipeline.kafka import KafkaQueue  # A process loads only the clients that it uses.

    return KafkaQueue(settings.kafka, settings.retention_hours)


@asynccontextmanager
async def _reddit_roles(
    settings: Settings, names: Collection[RoleName], database: Database, queue: Queue
) -> AsyncIterator[list[Role]]:
    from bot.reddit.client import connect
    from bot.reddit.courier import Courier
    from bot.reddit.watcher import Watcher

    async with connect(settings.reddit) as reddit:
        roles = []
        if RoleName.WATCHER in names:
            watcher = Watcher(reddit, settings, database, queue)
            roles.append(Role(RoleName.WATCHER, watcher.run, watcher.problems))
        if RoleName.COURIER in names:
            courier = Courier(reddit, settings, database)
            roles.append(Role(RoleName.COURIER, courier.run, courier.problems))
        yield roles


async def _wait(stop: asyncio.Event) -> None:
    """Every process has a server; the web role only adds routes to it."""
    await stop.wait()


def _is_ready(role: Role) -> bool:
    return not role.problems()


def _tell(roles: Sequence[Role], ask: Callable[[Role], list[str]]) -> list[str]:
    return [f"{role.name}: {problem}" for role in roles for problem in ask(role)]
