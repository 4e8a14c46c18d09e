"""Texts a second in batches, from raw text. Each function is for a fresh process."""

import time
from collections.abc import Callable
from functools import cache
from multiprocessing import get_context
from pathlib import Path

from benchmarks import peers
from classifier.files import Row
from classifier.model import Classifier
from classifier.scanning import CORES, Origin, Scanner
from classifier.verdict import Verdict

# A first call builds TensorFlow's graph, once for each of the first two sizes of batch. That is start-up.
WARM_UPS = (["Labas"] * 300, ["Labas"])

_peer = cache(peers.load)


def sargas_rate(texts: list[str]) -> float:
    """A process for each core, as in `sargas scan`."""
    with Scanner(Classifier()) as scanner:
        return _rate(lambda some: sum(scanner.scan((Row(0, it, None, {}) for it in some), _count)), texts)


def _count(_: list[Origin], verdicts: list[Verdict]) -> int:
    return len(verdicts)


def peer_rate(path: Path, texts: list[str]) -> float:
    """One call, as its library runs it: TensorFlow on every core, scikit-learn on one."""
    return _rate(lambda some: _score(path, some), texts)


def pooled_rate(path: Path, texts: list[str]) -> float:
    """A process for each core, which is the only way that scikit-learn's vectoriser can use them all."""
    _peer(path)  # Before the fork, so that no worker loads it on the clock.
    parts = 8 * CORES
    with get_context("fork").Pool(CORES) as pool:

        def judge(some: list[str]) -> int:
            return sum(pool.starmap(_score, [(path, some[at::parts]) for at in range(parts)], chunksize=1))

        return _rate(judge, texts)


def _score(path: Path, texts: list[str]) -> int:
    return len(_peer(path)(texts))


def _rate(judge: Callable[[list[str]], int], texts: list[str]) -> float:
    for warm_up in WARM_UPS:
        judge(warm_up)
    began = time.perf_counter()
    return judge(texts) / (time.perf_counter() - began)
