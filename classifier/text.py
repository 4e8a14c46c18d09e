"""Finds the author's own words in a comment. Training and serving both read text through here."""

import html
import re
from functools import lru_cache
from itertools import accumulate

from classifier.folding import INVISIBLE, MARKUP, split_words
from classifier.spacing import word_ends

JOINER = "\u2060"
PIECE = rf"(?:[^\W_]|[@${INVISIBLE}])"
LETTER = rf"[^\W_][{INVISIBLE}]*+"
LOOKS_SPACED = re.compile(rf"[ ._/·\xa0\u2009-](?!.[a-z]){LETTER}[ ._/·\xa0\u2009-]{{1,2}}[^\W_](?![^\W_])")
DOTTED = re.compile(rf"(?<!{PIECE}){LETTER}([._/·-] ?)(?:{LETTER}\1)+{LETTER}(?![^\W_])")
SPACED = re.compile(rf"(?<!{PIECE}){LETTER}(  ?|[\xa0\u2009])(?:{LETTER}\1)*{LETTER}(?![^\W_])")

ENTITY = re.compile(r"&(?:amp;)?#?\w{1,10};")
# `>!` opens a spoiler, which is the author's own text. So is the line below a quote, though Markdown may
# show it inside: people often answer there.
QUOTE = re.compile(rf"^ {{0,3}}>(?!{JOINER}*!)[^\r\n]*", re.MULTILINE)
LINK = re.compile(
    r"\]\([^)\s]{1,2000}+\)|(?:https?://|www\.[a-z0-9-]++\.|\b[a-z0-9]++\.(?:lt|com|org|net|eu)/)[^\s\]]+"
    r"|\b[ur]/[\w-]{3,}",
    re.IGNORECASE,
)


def words(text: str) -> list[str]:
    """The author's words, folded."""
    return split_words(own_text(text)).spellings


def locate(text: str) -> list[tuple[int, int]]:
    """Where each of the author's words stands in the text."""
    _, starts, ends = split_words(own_text(text))
    return [
        (start, start + len(bare(text, start, end)))
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
    ]


def bare(text: str, start: int, end: int) -> str:
    """A word as it was typed, without the Markdown that closes it."""
    return text[start:end].rstrip(MARKUP)


def own_text(text: str) -> str:
    """The text with quotes and links blanked and spaced-out words joined. Every place stays where it was."""
    return "\n".join(map(_own_line, text.split("\n"))) if "\n" in text else _own_line(text)


def _own_line(line: str) -> str:
    """A quick look comes before each slow expression, which most lines do not need."""
    if "&" in line:
        line = ENTITY.sub(_unescape, line)
    if ">" in line:
        line = QUOTE.sub(_blank, line)
    if _may_link(line):
        line = " ".join(LINK.sub(_blank, part) if _may_link(part) else part for part in line.split(" "))
    if "^" in line:
        line = line.replace("^(", JOINER * 2)  # Superscript.
    if LOOKS_SPACED.search(line):
        line = SPACED.sub(_join_spaced, DOTTED.sub(_join_dotted, line))
    return line


def _may_link(text: str) -> bool:
    return "/" in text or "](" in text or "ww." in text or "WW." in text


def _unescape(entity: re.Match[str]) -> str:
    """Reddit's archives escape the text's own entities once more."""
    return html.unescape(html.unescape(entity[0])).ljust(len(entity[0]), JOINER)


def _blank(match: re.Match[str]) -> str:
    return "\n" * len(match[0])


def _join_dotted(run: re.Match[str]) -> str:
    return run[0].replace(run[1], JOINER * len(run[1]))


def _join_spaced(run: re.Match[str]) -> str:
    """Neighbouring words that are s p a c e d o u t look like one, so they are parted again."""
    gap, joiner = run[1], JOINER * len(run[1])
    letters = run[0].split(gap)
    before, after = run.string[max(run.start() - 2, 0) : run.start()], run.string[run.end() : run.end() + 2]
    if gap == " " and "  " in (before, after):  # Wider gaps part the words already.
        return joiner.join(letters)
    folded = list(map(_fold, letters))
    ends = word_ends("".join(folded))
    gaps = (gap if end in ends else joiner for end in accumulate(map(len, folded)))
    return "".join(letter + gap for letter, gap in zip(letters, gaps, strict=True))[: -len(gap)]


@lru_cache(1024)
def _fold(letter: str) -> str:
    return "".join(split_words(letter).spellings)
