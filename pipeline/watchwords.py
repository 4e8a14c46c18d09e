"""Finds the words and phrases that moderators always want reported, in any grammatical case."""

from collections import defaultdict
from collections.abc import Iterable

from classifier.lexicon import CASES
from classifier.text import locate, words
from classifier.verdict import Span

SHORTEST_STEM = 3

# The lexicon's case endings, and those of definite adjectives and -us nouns that it does without.
_CASES = f"{CASES} au aus ej umis ojo aja ajai ajam asias aisiais osioms uoju".split()
ENDINGS = frozenset(soft + ending for ending in _CASES for soft in ("", "i"))  # brol-iams
# Before "i" and a back vowel, t turns into č and d into dž: vokietis, vokiečiai.
SOFTENED = {"t": "c", "d": "dz"}
SOFTENING = frozenset(ending for ending in ENDINGS if ending.startswith(("ia", "io", "iu")))


def forms(word: str) -> frozenset[str]:
    """The inflections of a folded word, which may itself be in any case. Some are not real words."""
    stems = {word.removesuffix(ending) for ending in ENDINGS if word.endswith(ending)}
    if not word.endswith(tuple("aeiouys")):
        stems.add(word)  # a bare stem, or a foreign word: vatnik
    stems = {stem for stem in stems if len(stem) >= SHORTEST_STEM}
    found = {word}
    for plain, soft in SOFTENED.items():
        stems |= {stem.removesuffix(soft) + plain for stem in stems if stem.endswith(soft)}
        found |= {stem[:-1] + soft + ending for stem in stems if stem[-1] == plain for ending in SOFTENING}
    return frozenset(found | {stem + ending for stem in stems for ending in ENDINGS})


class Watchwords:
    """Reads a text as the model does, so disguised spellings match and quotations do not."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._rest_by_first_word: dict[str, list[list[frozenset[str]]]] = defaultdict(list)
        for phrase in filter(None, map(words, phrases)):
            first, *rest = map(forms, phrase)
            for form in first:
                self._rest_by_first_word[form].append(rest)

    def find(self, text: str) -> list[Span]:
        if not self._rest_by_first_word:
            return []
        found = words(text)
        matches = {
            (first, first + len(rest))
            for first, word in enumerate(found)
            for rest in self._rest_by_first_word.get(word, ())
            if first + len(rest) < len(found) and all(found[first + n] in it for n, it in enumerate(rest, 1))
        }
        if not matches:
            return []
        places = locate(text)
        spans: list[Span] = []
        for first, last in sorted(matches, key=lambda match: (match[0], -match[1])):
            start, end = places[first][0], places[last][1]
            if not spans or start >= spans[-1].end:
                spans.append(Span(start, end, text[start:end], 1.0))
        return spans
