"""Finds where words end in letters that were typed without breaks.

`common_words.txt` lists the folded words that `data/written.csv` has three times or more, commonest first.
"""

import math
from functools import cache
from itertools import count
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
    ranks, stems, heads = _known()
    if word in ranks:
        return COMMON_WORD + math.log(ranks[word])
    if word[:SHORTEST_STEM] in heads and not stems.isdisjoint(_stems(word)):
        return INFLECTION
    return UNKNOWN_WORD + UNKNOWN_LETTER * len(word)


def _stems(word: str) -> list[str]:
    return [word[:at] for at in range(SHORTEST_STEM, len(word) + 1) if word[at:] in ENDINGS]


@cache
def _known() -> tuple[dict[str, int], set[str], set[str]]:
    """The common words' ranks, the stems of those and of the lexicon's words, and the stems' heads."""
    words = COMMON_WORDS.read_text(encoding="utf-8").split()
    stems = {stem for word in words for stem in _stems(word) if stem != word}
    stems.update(built_in_lexicon().stems)
    return dict(zip(words, count(1))), stems, {stem[:SHORTEST_STEM] for stem in stems}
