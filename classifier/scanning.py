"""Judges a stream of rows on every core, in order and in bounded memory.

The workers are processes. Threads would spend most of their time handing Python's lock to each other.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Self, TypeVar

from classifier.files import FileError, Row
from classifier.model import Classifier, batched
from classifier.verdict import Verdict

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
WORKERS = min(CORES, 8)  # One reader cannot feed more.
# Older Pythons, such as Debian 12's, wait forever for a batch to fit into the pipe that nobody reads.
CLOSES_A_BROKEN_POOL = sys.version_info >= (3, 11, 5)

Origin = tuple[int, str | None]  # A row's line and id.
Result = TypeVar("Result")
Finish = Callable[[list[Origin], list[Verdict]], Result]

_classifier: Classifier  # In a worker.


class ScanError(Exception):
    """A scan could not be finished. The message says why."""


class Scanner:
    def __init__(self, classifier: Classifier) -> None:
        self._pool = ProcessPoolExecutor(WORKERS, initializer=_start_worker, initargs=(classifier,))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, BrokenExecutor) and not CLOSES_A_BROKEN_POOL:
            self._pool._call_queue._reader.close()  # type: ignore[attr-defined]
        self._pool.shutdown(cancel_futures=True)
        if isinstance(error, BrokenExecutor):
            raise ScanError("a worker was killed, perhaps for lack of memory, so the output is incomplete")

    def scan(self, rows: Iterable[Row], finish: Finish[Result]) -> Iterator[Result]:
        """What `finish` makes of each batch, in its worker. The rows above a bad one precede its error."""
        problems: list[FileError] = []

        def good_rows() -> Iterator[Row]:
            try:
                yield from rows
            except FileError as error:
                problems.append(error)

        running: deque[Future[Result]] = deque()
        for batch in batched(good_rows(), lambda row: len(row.text)):
            origins, texts = [(row.line, row.id) for row in batch], [row.text for row in batch]
            running.append(self._pool.submit(_judge, origins, texts, finish))
            if len(running) > 3 * WORKERS:
                yield running.popleft().result()
        yield from map(Future.result, running)
        if problems:
            raise problems[0]


def _start_worker(classifier: Classifier) -> None:
    global _classifier
    _classifier = classifier
    gc.freeze()  # Walking what came from the parent would copy its pages.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would wait forever for a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _judge(origins: list[Origin], texts: list[str], finish: Finish[Result]) -> Result:
    return finish(origins, _classifier.judge(texts))
