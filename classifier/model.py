"""Text in, verdict out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Self, TypeVar

from classifier.bundle import SHIPPED, Bundle, ModelError, read_bundle
from classifier.network import OFFENSIVE, Network, Page
from classifier.passages import NEAR_MISS, Finding, find_worst
from classifier.text import bare, own_text
from classifier.verdict import TARGETS, Label, Scores, Span, Verdict

__all__ = ["Classifier", "ModelError", "batched"]

BATCH_TEXTS = 256
BATCH_CHARACTERS = 60_000
MOST_SPANS = 4
FAINTEST_SPAN = 0.4  # As a share of the strongest.

Item = TypeVar("Item")


class Classifier:
    def __init__(self, source: Path | Bundle | None = None) -> None:
        """Load a model folder, by default the shipped one."""
        bundle = source if isinstance(source, Bundle) else read_bundle(source or SHIPPED)
        self.id = bundle.id
        self.threshold = bundle.threshold
        self.trained_on = list(bundle.figures.get("trained_on", ()))
        self._bundle = bundle
        self._network = Network(bundle, calm=1.001 - min(NEAR_MISS, bundle.threshold))  # Scores are rounded.

    def __reduce__(self) -> tuple[type[Self], tuple[Bundle]]:
        """A worker process that is not a fork builds its own."""
        return type(self), (self._bundle,)

    def judge(self, texts: Sequence[str]) -> list[Verdict]:
        """One verdict for each text, whatever the others are. Threads may call this side by side."""
        return [verdict for batch in batched(texts, len) for verdict in self._judge_batch(batch)]

    def _judge_batch(self, texts: list[str]) -> Iterator[Verdict]:
        own = list(map(own_text, texts))
        page = self._network.look_up("\n".join(own))
        offsets = list(accumulate((len(text) + 1 for text in own[:-1]), initial=0))
        findings = find_worst(self._network, page, own, offsets)
        return map(partial(self._verdict, page), texts, offsets, findings)

    def _verdict(self, page: Page, text: str, offset: int, found: Finding) -> Verdict:
        hate, offensive, neutral = found.scores
        flagged = hate >= self.threshold
        # Hate short of the threshold is still abuse, so it counts towards `offensive`.
        label: Label = "hate" if flagged else "offensive" if neutral < 0.5 else "neutral"
        verdict = Verdict(label, flagged, Scores(hate, offensive, neutral), None, [], self.id)
        about_hate = flagged or hate >= NEAR_MISS
        head = OFFENSIVE
        if about_hate:
            targets = found.reading.targets[found.row].tolist()
            head = targets.index(max(targets))
            verdict.target = TARGETS[head] if max(targets) > min(targets) else None
        if about_hate or label == "offensive":
            first = found.reading.firsts.item(found.row)
            for at, weight in _strongest(found.reading.evidence[found.row][:, head].tolist()):
                start = page.starts.item(first + at) - offset
                word = bare(text, start, page.ends.item(first + at) - offset)
                verdict.spans.append(Span(start, start + len(word), word, weight))
        return verdict


def _strongest(evidence: list[float]) -> list[tuple[int, float]]:
    """The words that counted most, in the text's order, with weights that sum to one."""
    strongest = sorted(range(len(evidence)), key=evidence.__getitem__, reverse=True)[:MOST_SPANS]
    floor = max(evidence[strongest[0]] * FAINTEST_SPAN, 0)
    counted = [at for at in sorted(strongest) if evidence[at] > floor]
    total = sum(map(evidence.__getitem__, counted))
    return [(at, round(evidence[at] / total, 2)) for at in counted]


def batched(items: Iterable[Item], length: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Batches that are large enough to be quick and small enough to keep memory flat."""
    batch: list[Item] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += length(item)
        if len(batch) == BATCH_TEXTS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
