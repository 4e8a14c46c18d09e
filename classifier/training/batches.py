"""Examples as batches of like length, with part of what describes each word hidden."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.examples import Example
from classifier.features import CLASS_SLOTS, Encoder, Indices
from classifier.network import Floats
from classifier.text import locate, words
from classifier.training.recipe import Recipe
from classifier.verdict import LABELS, TARGETS

# Each length costs one compilation. Words past the last are not trained on.
BATCH_LENGTHS = (8, 14, 22, 36, 60, 120)
COMMON_STYLE = 1000


class Lookup(NamedTuple):
    """Word vectors as weighted sums: `weights[i]` times table row `rows[i]` goes to word `places[i]`."""

    rows: Indices
    places: Indices
    weights: Floats


class Answers(NamedTuple):
    """One-hot rows, all zero where an example does not say."""

    label: Floats
    target: Floats
    source_label: Floats
    names_a_group: Floats
    source: Floats
    style: Floats
    weight: Floats


class Batch(NamedTuple):
    lookup: Lookup
    mask: NDArray[np.bool_]
    attacks: Floats  # For each word, one-hot on whether it attacks; all zero where that is not known.
    answers: Answers


class Batches:
    def __init__(self, examples: Sequence[Example], encoder: Encoder, recipe: Recipe) -> None:
        """Every example holds a word."""
        spellings = [words(example.text)[: BATCH_LENGTHS[-1]] for example in examples]
        encoded = encoder.encode(list(chain.from_iterable(spellings)))
        self._rows = encoded.rows.T.copy()
        self._texts = np.split(encoded.words, np.cumsum(list(map(len, spellings)))[:-1])
        self._attacks = _attacks(examples, list(map(len, spellings)))
        names = encoder.names_a_group(encoded)
        self._answers = _answers(examples, [names[text].any() for text in self._texts])
        self._recipe = recipe
        self._random = np.random.default_rng(recipe.seed)
        self.sources = self._answers.source.shape[1]
        self.has_targets = bool(self._answers.target.any())
        self.styles = self._answers.style.shape[1]

    def __len__(self) -> int:
        return math.ceil(len(self._texts) / self._recipe.batch)

    def __iter__(self) -> Iterator[Batch]:
        """One epoch, newly shuffled. A few examples come twice, to fill the last batch."""
        lengths = np.array(list(map(len, self._texts)))
        chosen = np.resize(self._random.permutation(len(lengths)), len(self) * self._recipe.batch)
        by_length = chosen[np.argsort(lengths[chosen] * self._random.uniform(0.8, 1.2, len(chosen)))]
        for batch in self._random.permutation(by_length.reshape(len(self), -1)):
            longest = next(length for length in BATCH_LENGTHS if length >= lengths[batch].max())
            mask = np.arange(longest) < lengths[batch, None]
            lookup = self._lookup(np.concatenate([self._texts[at] for at in batch]), mask)
            attacks = np.zeros((*mask.shape, 2), np.float32)
            attacks[mask] = np.concatenate([self._attacks[at] for at in batch])
            yield Batch(lookup, mask, attacks, Answers(*(column[batch] for column in self._answers)))

    def _lookup(self, columns: Indices, mask: NDArray[np.bool_]) -> Lookup:
        rows = self._rows[columns]
        is_class = np.arange(rows.shape[1]) < CLASS_SLOTS
        keeps_classes = self._random.random((len(rows), 1)) >= self._recipe.class_dropout
        keeps_spelling = self._random.random(rows.shape) >= self._recipe.spelling_dropout
        word, slot = np.nonzero((rows > 0) & np.where(is_class, keeps_classes, keeps_spelling))
        weights = np.where(is_class, 1, 1 / (1 - self._recipe.spelling_dropout)).astype(np.float32)
        return Lookup(rows[word, slot], np.flatnonzero(mask).astype(np.int32)[word], weights[slot])


def one_hot(values: Sequence[object], choices: Sequence[object]) -> Floats:
    return np.array([[value == choice for choice in choices] for value in values], np.float32)


def _attacks(examples: Sequence[Example], lengths: Sequence[int]) -> list[Floats]:
    """Neutral comments count as marked only in a file with marks. Elsewhere they would be all there is."""
    marked = {example.source for example in examples if example.attack}

    def of(example: Example, length: int) -> Floats:
        if example.label == "neutral" and example.source in marked:
            return one_hot([False] * length, (False, True))
        spans = locate(example.text)[:length] if example.attack else []
        hits = [any(start < it.stop and it.start < end for it in example.attack) for start, end in spans]
        return one_hot(hits, (False, True)) if any(hits) else np.zeros((length, 2), np.float32)

    return list(map(of, examples, lengths))


def _answers(examples: Sequence[Example], names_a_group: Sequence[object]) -> Answers:
    sources = [example.source for example in examples]
    source = one_hot(sources, list(dict.fromkeys(sources)))
    # Files count about alike, so that a large one does not drown a small one.
    sizes = source.sum(0)
    weight = source @ np.clip(sizes.mean() / sizes, 0.5, 1.5)
    styles = [example.style for example in examples]
    common = [style for style, rows in Counter(styles).items() if style and rows >= COMMON_STYLE]
    return Answers(
        label=one_hot([example.label for example in examples], LABELS),
        target=one_hot([example.target for example in examples], TARGETS),
        source_label=one_hot([example.source_label for example in examples], (False, True)),
        names_a_group=np.array(names_a_group, np.float32)[:, None],
        source=source,
        style=one_hot(styles, common),
        weight=weight * np.array([0.5 if example.unsure else 1 for example in examples], np.float32),
    )
