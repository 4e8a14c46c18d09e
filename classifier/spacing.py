"""Finds where words end in letters that were typed without breaks.

`common_words.txt` lists the folded words that are common in `data/written.csv`, commonest first.
"""

import math
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from classifier.lexicon import ENDINGS, built_in_lexicon

COMMON_WORDS = Path(__file__).with_name("common_words.txt")
LONGEST_WORD = 20
SHORTEST_STEM = 4
# The reading with the least cost wins. A common word also costs the logarithm of its rank.
COMMON_WORD = 3.0
INFLECTION = 15.0
UNKNOWN_WORD = 6.0
UNKNOWN_LETTER = 2.5


def word_ends(letters: str) -> set[int]:
    """The ends of the words in the likeliest reading of these folded letters."""
    best = [(0.0, 0)]  # For the letters up to each place: the least cost, and where the last word starts.
    for end in range(1, len(letters) + 1):
        starts = range(max(end - LONGEST_WORD, 0), end)
        best.append(min((best[start][0] + _cost(letters[start:end]), start) for start in starts))
    ends = [len(letters)]
    while ends[-1]:
        ends.append(best[ends[-1]][1])
    return set(ends)


def _cost(word: str) -> float:
    common, ranks, _ = _known()
    at = bisect_left(common, word)
    if common[at : at + 1] == [word]:
        return COMMON_WORD + math.log(ranks[at])
    if (stems := _known_stems(word[:SHORTEST_STEM])) and not stems.isdisjoint(_stems(word)):
        return INFLECTION
    return UNKNOWN_WORD + UNKNOWN_LETTER * len(word)


def _stems(word: str) -> list[str]:
    return [word[:at] for at in range(SHORTEST_STEM, len(word) + 1) if word[at:] in ENDINGS]


@lru_cache(256)
def _known_stems(head: str) -> set[str]:
    """Those that start with these letters, of the common words and of the lexicon."""
    if len(head) < SHORTEST_STEM:
        return set()
    common, _, listed = _known()
    stems = {stem for word in _starting(common, head) for stem in _stems(word) if stem != word}
    return stems.union(_starting(listed, head))


def _starting(ordered: list[str], head: str) -> list[str]:
    return ordered[bisect_left(ordered, head) : bisect_left(ordered, head + "~")]


@cache
def _known() -> tuple[list[str], Sequence[int], list[str]]:
    """The common words, their ranks and the lexicon's stems. Sorted lists load quickly and stay small."""
    words = COMMON_WORDS.read_text(encoding="utf-8").split()
    order = sorted(range(len(words)), key=words.__getitem__)
    ranks = array("I", (at + 1 for at in order))
    return [words[at] for at in order], ranks, sorted(built_in_lexicon().stems)
