"""Words as rows of the embedding table: their classes, their whole spelling and their letter groups.

Inflections and typos share most letter groups, and so share what the model has learnt.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.folding import Codes
from classifier.lexicon import Classes, Lexicon

Indices = NDArray[np.int32]

# Row 0 is padding, the rows below CLASS_ROWS are the lexicon's classes, and a power of two of hashes follows.
CLASS_ROWS = 128
CLASS_SLOTS = 5
GROUP_SIZES = (3, 4, 5)
WIDTH = 16  # With the marks for its ends. The start of a longer word stands for all of it.
REMEMBERED = 1 << 16
MULTIPLIER = np.uint32(0x9E3779B1)
POWERS = np.cumprod(np.full((WIDTH, 1), MULTIPLIER), 0, np.uint32)


class Encoded(NamedTuple):
    """Each distinct word is described once, however often it occurs."""

    rows: Indices  # A column for each distinct word: its rows of the table, padded with 0.
    words: Indices  # The words in their order, as columns of `rows`.


class _ClassRows(dict[str, bytes]):
    """For each word, the rows of its classes, padded with zeros. Recent words are kept."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._packed: dict[Classes, bytes] = {}

    def __missing__(self, word: str) -> bytes:
        classes = self._lexicon.classes(word)
        if classes not in self._packed:
            rows = bytes(self._lexicon.names.index(name) + 1 for name in classes)
            self._packed[classes] = rows.ljust(CLASS_SLOTS, b"\0")
        if len(self) >= REMEMBERED:
            self.clear()
        if len(word) <= 2 * WIDTH:
            self[word] = self._packed[classes]
        return self._packed[classes]


class Encoder:
    def __init__(self, lexicon: Lexicon, table_rows: int) -> None:
        self._class_rows = _ClassRows(lexicon)
        self._group_row = [at + 1 for at, name in enumerate(lexicon.names) if name == "group"]
        self._unused_bits = 33 - (table_rows - CLASS_ROWS).bit_length()

    def encode(self, spellings: Sequence[str]) -> Encoded:
        """The spellings are folded."""
        index: dict[str, int] = defaultdict(count().__next__)
        words = np.fromiter(map(index.__getitem__, spellings), np.int32, len(spellings))
        classes = np.frombuffer(b"".join(map(self._class_rows.__getitem__, index)), np.uint8)
        rows = np.vstack([classes.reshape(-1, CLASS_SLOTS).T, self._spelling_rows(_letters(list(index)))])
        return Encoded(rows.view(np.int32), words)

    def names_a_group(self, encoded: Encoded) -> NDArray[np.bool_]:
        """For each distinct word, whether the lexicon has it as a name or slur of a protected group."""
        return np.asarray(np.isin(encoded.rows[:CLASS_SLOTS], self._group_row).any(0))

    def _spelling_rows(self, letters: Codes) -> Codes:
        """Each column of `letters` is a word. Its letter groups are hashed as polynomials."""
        hashes = [(letters * POWERS).sum(0, np.uint32, keepdims=True)]
        present = [letters[:1] != 0]
        group = letters * MULTIPLIER
        for size in range(2, max(GROUP_SIZES) + 1):
            last = letters[size - 1 :]
            group = (group[:-1] + last) * MULTIPLIER
            if size in GROUP_SIZES:
                counts = last != 0
                for syllable in (2, 3):  # In "hahahaha", each group counts once.
                    counts[syllable:] &= group[syllable:] != group[:-syllable]
                hashes.append(group)
                present.append(counts)
        rows: Codes = ((np.vstack(hashes) >> self._unused_bits) + CLASS_ROWS) * np.vstack(present)
        return rows


def _letters(spellings: list[str]) -> Codes:
    """A column for each word: `<`, its letters, `>`, then zeros. All digits are alike."""
    letters = np.full((WIDTH, len(spellings)), ord("<"), np.uint32)
    letters[1:] = np.array(spellings, f"U{WIDTH - 1}").view(np.uint32).reshape(-1, WIDTH - 1).T
    present = letters != 0
    letters[present & (letters <= ord("9"))] = ord("0")
    letters[1:][present[:-1] & ~present[1:]] = ord(">")
    return letters
