"""Classes of words, which let the model carry what it learns of one insult or group to the rest.

The format is described at the top of `lexicon.txt`.
"""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import product
from pathlib import Path

from classifier.folding import split_words

BUILT_IN = Path(__file__).with_name("lexicon.txt")

CASES = (
    "a ai ais am ame ams as e ei ems es ese i ie iem iems ies im imi imis ims is o oj oje om omis oms os ose "
    "u ui uj uje um umi ums uos uose us y yj yje ys yse em emis eje iai ia iais iam iams ias io ioms iom ios "
    "iu iui ius iaus iumi iomis iuose ieji uju aji asis iesiems uosius oji osios"
)
DIMINUTIVES = ("", "el", "uk", "iuk", "ait", "yt", "yc", "ut", "uc", "isk")
ENDINGS = frozenset(["", *map("".join, product(DIMINUTIVES, CASES.split()))])
VERB_PREFIX = re.compile("(?:ne(?:be)?|te)?(?:ap|at|is|i|nu|par|pa|per|pra|pri|su|uz)?(?:i?si)?")
NEGATED = "negated"
EXACT, INFLECTED, OPEN, VERB = "=", "", "*", "~"
HEAD = 3  # No stem is shorter, unless it is exact.

Classes = tuple[str, ...]


class Lexicon:
    def __init__(self, source: str) -> None:
        self.source = source
        self._stems: dict[str, dict[str, Classes]] = {EXACT: {}, INFLECTED: {}, OPEN: {}, VERB: {}}
        entries: list[tuple[str, Classes]] = []
        names: Classes = ()
        for line in source.splitlines():
            if line.startswith("["):
                names = tuple(line.strip("[]").split())
            elif not line.startswith("#"):
                entries += [(entry, names) for entry in line.split()]
        if odd := [entry for entry, _ in entries if not entry.rstrip(EXACT + OPEN + VERB).isalpha()]:
            raise ValueError(f"the lexicon's entry {odd[0]!r} is not one word")
        stems = split_words(" ".join(entry for entry, _ in entries)).spellings
        for stem, (entry, names) in zip(stems, entries, strict=True):
            self._stems[entry[-1] if entry[-1] in self._stems else INFLECTED][stem] = names
        used = {name for table in self._stems.values() for names in set(table.values()) for name in names}
        self.names = sorted(used | {NEGATED})
        self.stems = [*self._stems[INFLECTED], *self._stems[OPEN], *self._stems[VERB]]
        self._lengths = _lengths_by_head(self.stems)
        self._verb_lengths = _lengths_by_head(list(self._stems[VERB]))

    def classes(self, word: str) -> Classes:
        """The classes of a folded word."""
        found = self._longest_entry(word)
        if found is not None:
            return found
        found = self._prefixed_verb(word)
        if word.startswith("ne"):
            return (*(found or self._longest_entry(word[2:]) or ()), NEGATED)
        return found

    def _longest_entry(self, word: str) -> Classes | None:
        stems = self._stems
        if word in stems[EXACT]:
            return stems[EXACT][word]
        for length in self._lengths.get(word[:HEAD], ()):
            stem = word[:length]
            if stem in stems[INFLECTED] and word[length:] in ENDINGS:
                return stems[INFLECTED][stem]
            if stem in stems[OPEN]:
                return stems[OPEN][stem]
            if stem in stems[VERB]:
                return stems[VERB][stem]
        return None

    def _prefixed_verb(self, word: str) -> Classes:
        prefix = VERB_PREFIX.match(word)
        for start in range(prefix.end() if prefix else 0, 0, -1):
            for length in self._verb_lengths.get(word[start : start + HEAD], ()):
                found = self._stems[VERB].get(word[start : start + length])
                if found and VERB_PREFIX.fullmatch(word, 0, start):
                    return found
        return ()


def _lengths_by_head(stems: list[str]) -> dict[str, list[int]]:
    """By first letters, the stems' lengths from the longest. Most words are ruled out by this one look."""
    lengths = defaultdict(set)
    for stem in stems:
        lengths[stem[:HEAD]].add(len(stem))
    return {head: sorted(found, reverse=True) for head, found in lengths.items()}


@lru_cache(2)
def lexicon_of(source: str) -> Lexicon:
    """Shared, since a model's lexicon is mostly the built-in one."""
    return Lexicon(source)


def built_in_lexicon() -> Lexicon:
    return lexicon_of(BUILT_IN.read_text(encoding="utf-8"))
