"""Runs the model off the event loop, and shares it between the stream and people who are waiting."""

import asyncio
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Self

from classifier.model import BATCH_CHARACTERS, BATCH_TEXTS, Classifier
from classifier.verdict import Verdict

# A turn is one whole batch of the model's, which is quickest. A text is never cut, so a long one fills it.
# While people are asking, the stream gets fewer characters: none of them waits behind more than this.
SHORT_TURN = 4_000
SHORT_TURNS_FOR_SECONDS = 1.0
COST_OF_A_TEXT = 20


@dataclass(slots=True)
class _Job:
    texts: Sequence[str]
    answer: asyncio.Future[list[Verdict]]
    verdicts: list[Verdict] = field(default_factory=list)


class Scorer:
    """One thread calls the model, taking turns between the two lines so that neither starves."""

    def __init__(self, classifier: Classifier) -> None:
        self.classifier = classifier
        self._checks: deque[_Job] = deque()
        self._stream: deque[_Job] = deque()
        self._has_work = asyncio.Event()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="scorer")

    async def __aenter__(self) -> Self:
        self._worker = asyncio.create_task(self._work())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._worker.cancel()
        await asyncio.wait([self._worker])
        for job in (*self._checks, *self._stream):
            job.answer.cancel()
        self._thread.shutdown()

    async def check(self, texts: Sequence[str]) -> list[Verdict]:
        """Verdicts for someone who is waiting. Concurrent calls share batches, and go first."""
        return await self._join(self._checks, texts)

    async def judge(self, texts: Sequence[str]) -> list[Verdict]:
        """Verdicts for the stream."""
        return await self._join(self._stream, texts)

    async def _join(self, line: deque[_Job], texts: Sequence[str]) -> list[Verdict]:
        if not texts:
            return []
        job = _Job(texts, asyncio.get_running_loop().create_future())
        line.append(job)
        self._has_work.set()
        return await job.answer

    async def _work(self) -> None:
        clock = asyncio.get_running_loop().time
        short_turns_until = 0.0
        while await self._has_work.wait():
            if self._checks:
                short_turns_until = clock() + SHORT_TURNS_FOR_SECONDS
                await self._take_turn(self._checks, BATCH_CHARACTERS)
            room = SHORT_TURN if clock() < short_turns_until else BATCH_CHARACTERS
            await self._take_turn(self._stream, room)
            if not self._checks and not self._stream:
                self._has_work.clear()

    async def _take_turn(self, line: deque[_Job], room: int) -> None:
        texts: list[str] = []
        shares: list[tuple[_Job, slice]] = []
        while line and room > 0 and len(texts) < BATCH_TEXTS:
            job, start = line.popleft(), len(texts)
            if job.answer.done():  # The caller left.
                continue
            for position in range(len(job.verdicts), len(job.texts)):
                texts.append(job.texts[position])
                room -= len(texts[-1]) + COST_OF_A_TEXT
                if room <= 0 or len(texts) == BATCH_TEXTS:
                    break
            shares.append((job, slice(start, len(texts))))
        if not texts:
            return
        try:
            verdicts = await asyncio.get_running_loop().run_in_executor(
                self._thread, self.classifier.judge, texts
            )
        except asyncio.CancelledError:
            line.extend(job for job, _ in shares)
            raise
        except Exception as error:  # It belongs to the callers; the next turn may go well.
            for job, _ in shares:
                if not job.answer.done():
                    job.answer.set_exception(error)
            return
        for job, share in shares:
            job.verdicts += verdicts[share]
            if len(job.verdicts) < len(job.texts):
                line.append(job)  # to the back, so that a large job does not hold up small ones
            elif not job.answer.done():
                job.answer.set_result(job.verdicts)
