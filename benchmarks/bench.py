"""One run's texts and sizes, and the figures that several rows compare with. Each is made once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from benchmarks import batches, peers, texts
from benchmarks.load import CONNECTIONS, Load, load
from benchmarks.running import SARGAS, Running, in_fresh_process, module, running
from classifier.scanning import CORES

REAL, SHORT, LONG = "the real comments", "short texts", f"{texts.LONG:,} characters"
CLASSIFIER, LSTM, NGRAMS = "the classifier", "thesis LSTM", "n-grams"
POOLED = f"n-grams in {CORES} processes"
CONTESTANTS: dict[str, tuple[Callable[..., float], str | None]] = {
    CLASSIFIER: (batches.sargas_rate, None),
    LSTM: (batches.peer_rate, peers.LSTM),
    NGRAMS: (batches.peer_rate, peers.NGRAMS),
    POOLED: (batches.pooled_rate, peers.NGRAMS),
}


@dataclass(frozen=True)
class Served:
    start_seconds: float
    megabytes: float
    loads: dict[str, Load]


@dataclass
class Bench:
    comments: list[str]
    folder: Path
    cache: Path
    scale: float = 1
    _rates: dict[tuple[str, str], float] = field(default_factory=dict)
    _peers: dict[str, Path] = field(default_factory=dict)

    def sized(self, full: int, least: int = 1) -> int:
        return max(round(full * self.scale), least)

    @cached_property
    def samples(self) -> dict[str, list[str]]:
        return {
            REAL: self.comments[: self.sized(20_000)],
            SHORT: list(islice(texts.short(self.comments), self.sized(20_000, CONNECTIONS))),
            LONG: list(islice(texts.long(self.comments), self.sized(300, CONNECTIONS))),
        }

    def file(self, rows: int) -> Path:
        """A CSV file of short texts."""
        path = self.folder / f"{rows}.csv"
        if not path.exists():
            texts.write(path, islice(texts.short(self.comments), rows))
        return path

    def rate(self, contestant: str, kind: str) -> float:
        """Texts a second, in batches."""
        if (contestant, kind) not in self._rates:
            measure, peer = CONTESTANTS[contestant]
            arguments = [self._peer(peer)] if peer else []
            self._rates[contestant, kind] = in_fresh_process(measure, *arguments, self.samples[kind])
        return self._rates[contestant, kind]

    def load(self, server: Running, kind: str) -> Load:
        return load(server, self.samples[kind], seconds=self.sized(5))

    def served(self, kind: str) -> Load:
        with running([SARGAS, "serve"]) as server:
            server.wait_for_an_answer()
            return self.load(server, kind)

    @cached_property
    def thesis(self) -> Served:
        """The thesis's service: its time to a first answer, its speed, and its memory after that work."""
        command = module("thesis_service", self._peer(peers.LSTM))
        with running(command) as server:  # The timed start finds its files compiled and in memory.
            server.wait_for_an_answer()
        with running(command) as server:
            server.wait_for_an_answer()
            start_seconds = server.age()
            loads = {kind: self.load(server, kind) for kind in (SHORT, LONG)}
            return Served(start_seconds, server.megabytes(), loads)

    def _peer(self, name: str) -> Path:
        if name not in self._peers:
            self._peers[name] = in_fresh_process(peers.fitted, name, self.sized(5000, 200), self.cache)
        return self._peers[name]
