"""What the watcher and the consumer need from a queue, and the in-process one."""

import asyncio
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Protocol

from pipeline.comment import Comment
from storage.dead_letters import DeadLetter


class QueueError(Exception):
    """The queue cannot be used just now. Comments being put may or may not have arrived."""


@dataclass(slots=True)
class Batch:
    comments: list[Comment] = field(default_factory=list)
    dead_letters: list[DeadLetter] = field(default_factory=list)


class Queue(Protocol):
    """Delivers each comment at least once."""

    async def put(self, comments: Sequence[Comment]) -> None:
        """Return once the queue has them all. Waits while it is full."""

    async def take(self, limit: int, wait: float) -> Batch:
        """The next records, or none after `wait` seconds. They come again until `done` is called."""

    async def done(self) -> None:
        """Let go of the batch last taken, which is now stored."""

    async def lag(self) -> int:
        """How many records this consumer has yet to finish."""

    async def aclose(self) -> None:
        """Give back its connections."""


class MemoryQueue:
    """For one process with one consumer. After a crash, the watcher reads again what was in it."""

    def __init__(self, capacity: int = 4096) -> None:
        self._capacity = capacity
        self._comments: deque[Comment] = deque()
        self._taken = 0
        self._filled = asyncio.Event()
        self._drained = asyncio.Event()

    async def put(self, comments: Sequence[Comment]) -> None:
        for comment in comments:
            while len(self._comments) >= self._capacity:
                self._drained.clear()
                await self._drained.wait()
            self._comments.append(comment)
            self._filled.set()

    async def take(self, limit: int, wait: float) -> Batch:
        if not self._comments:
            self._filled.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await self._filled.wait()
        comments = list(islice(self._comments, limit))
        self._taken = len(comments)
        return Batch(comments)

    async def done(self) -> None:
        for _ in range(self._taken):
            self._comments.popleft()
        self._taken = 0
        self._drained.set()

    async def lag(self) -> int:
        return len(self._comments)

    async def aclose(self) -> None:
        self._comments.clear()

    async def join(self) -> None:
        """Wait until all that was put is done."""
        while self._comments:
            self._drained.clear()
            await self._drained.wait()
