"""Runs the LSTM over passages of a text."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from classifier.bundle import Bundle
from classifier.features import Encoder, Indices
from classifier.folding import Places, split_words
from classifier.lexicon import lexicon_of
from classifier.verdict import LABELS, TARGETS

Floats = NDArray[np.float32]

# Both keep a step's arrays within the processor's cache.
WORDS_PER_RUN = 1024
WORDS_PER_LOOKUP = 256
MOST_PADDING = 150  # Past this many words of it, one more run is cheaper.
NEVER_THE_MAXIMUM = -1e4
# The heads. Hate has one for each target, since what marks it differs between them.
HATE = slice(len(TARGETS))
OFFENSIVE, NEUTRAL, NAMES_A_GROUP = range(len(TARGETS), len(TARGETS) + 3)


class Page(NamedTuple):
    """A text's words, ready to be read."""

    vectors: Floats  # One for each distinct word, and last one that pads a passage.
    words: Indices  # The words in their order, as rows of `vectors`, and last the padding.
    starts: Places
    ends: Places


class Reading(NamedTuple):
    """What the network makes of each passage."""

    scores: Floats  # By label.
    targets: Floats  # Logits by target; all alike from a model that learnt none.
    firsts: Places  # Which of the page's words it starts with.
    evidence: dict[int, Floats]  # Unless it is calm, how far each word speaks for each target, then offence.


class Network:
    def __init__(self, bundle: Bundle, calm: float) -> None:
        """A passage whose neutral score is over `calm` gets no evidence, which spares most of that work."""
        self._calm = calm
        options = onnxruntime.SessionOptions()
        # The matrices are too small to share between threads; callers run whole batches side by side.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        self._session = onnxruntime.InferenceSession(bundle.network, options, ["CPUExecutionProvider"])
        self._table = bundle.table
        self._encoder = Encoder(lexicon_of(bundle.lexicon), len(bundle.table))
        self._kernel, self._bias = bundle.heads[:-1].T.copy(), bundle.heads[-1]
        hate, offensive, neutral = (self._kernel[head] for head in (HATE, OFFENSIVE, NEUTRAL))
        self._evidence_kernel = np.stack([*(hate - (offensive + neutral) / 2), offensive - neutral], axis=1)

    def look_up(self, text: str) -> Page:
        spellings, starts, ends = split_words(text)
        rows, words = self._encoder.encode(spellings)
        return Page(self._word_vectors(rows), np.append(words, -1), starts, ends)

    def read(self, page: Page, passages: Places) -> Reading:
        """Each passage is a row of two places in the text. It holds the words that start between them."""
        firsts, lasts = page.starts.searchsorted(passages).T
        lengths = (lasts - firsts).astype(np.int32)
        scores = np.zeros((len(lengths), len(LABELS)), np.float32)
        scores[:, LABELS.index("neutral")] = 1
        targets = np.zeros((len(lengths), len(TARGETS)), np.float32)
        evidence: dict[int, Floats] = {}
        for run in _runs(lengths):
            steps = np.arange(lengths[run[0]])[:, None]
            padding = steps >= lengths[run]
            vectors = page.vectors.take(page.words[np.where(padding, -1, firsts[run] + steps)], 0)
            [states] = self._session.run(None, {"words": vectors, "lengths": lengths[run]})
            states.swapaxes(1, 2)[padding] = NEVER_THE_MAXIMUM
            pooled = np.concatenate([*states.max(0), vectors.max(0)], 1)
            # A matrix product would round a row differently in a batch of another size.
            logits = np.einsum("bf,kf->bk", pooled, self._kernel) + self._bias
            scores[run], targets[run] = _scores(logits), logits[:, HATE]
            if len(wary := np.flatnonzero(scores[run, LABELS.index("neutral")] <= self._calm)):
                features = np.concatenate([*states.take(wary, 2).swapaxes(0, 1), vectors.take(wary, 1)], 2)
                by_word = self._evidence(features, pooled[wary]).swapaxes(0, 1)
                evidence.update(zip(run[wary].tolist(), by_word, strict=True))
        return Reading(scores, targets, firsts, evidence)

    def _evidence(self, features: Floats, pooled: Floats) -> Floats:
        """A word supplies a pooled feature as far as its own value passes half of the maximum."""
        features -= pooled / 2
        evidence: Floats = np.maximum(features, 0, out=features) @ self._evidence_kernel
        return evidence

    def _word_vectors(self, rows: Indices) -> Floats:
        vectors = np.empty((rows.shape[1] + 1, self._table.shape[1]), np.float32)
        vectors[-1] = NEVER_THE_MAXIMUM
        # Words of like length are looked up together, so that their empty slots can be left out.
        order = np.count_nonzero(rows, 0).argsort()
        for start in range(0, len(order), WORDS_PER_LOOKUP):
            some = order[start : start + WORDS_PER_LOOKUP]
            slots = rows.take(some, 1)
            vectors[some] = self._table.take(slots[slots.any(1)], 0).sum(0, np.int16)
        return vectors


def _runs(lengths: Indices) -> Iterator[Places]:
    """The passages that hold words, in groups of like length, longest first."""
    waiting = np.argsort(-lengths)[: np.count_nonzero(lengths)]
    while len(waiting):
        longest = lengths[waiting[0]]
        padding = np.cumsum(longest - lengths[waiting[: max(WORDS_PER_RUN // longest, 1)]])
        size = padding.searchsorted(MOST_PADDING, "right")
        yield waiting[:size]
        waiting = waiting[size:]


def _scores(logits: Floats) -> Floats:
    """Hate is that against any of the targets, and counts only as far as a protected group is named."""
    hate = np.logaddexp.reduce(logits[:, HATE], 1) - np.logaddexp(0, -logits[:, NAMES_A_GROUP])
    by_label = np.column_stack([hate, logits[:, OFFENSIVE], logits[:, NEUTRAL]])
    odds = np.exp(by_label - by_label.max(1, keepdims=True))
    shares: Floats = odds / odds.sum(1, keepdims=True)
    return shares
