"""Splits text into words, with one spelling for each however it was typed or disguised.

A whole batch goes through as one array of code points, which is several times quicker than word by word.
"""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]
Places = NDArray[np.intp]

# Combining marks and invisible characters. Like Markdown's signs, they never end a word.
INVISIBLE = (
    r"\u00ad\u0300-\u036f\u0483-\u0489\u061c\u115f\u1160\u180b-\u180f\u1ab0-\u1aff\u1dc0-\u1dff\u200b-\u200f"
    r"\u202a-\u202e\u2060-\u206f\u20d0-\u20ff\u3164\ufe00-\ufe0f\ufe20-\ufe2f\ufeff\uffa0"
    r"\U000e0000-\U000e01ef"
)
MARKUP = "*~^`\\"
IS_SILENT = re.compile(f"[{INVISIBLE}{re.escape(MARKUP)}]")
IS_LETTER = re.compile(r"[^\W_]|[@$]")
UNSEEN, SILENT, SPACE = 0, 1, ord(" ")

LOOK_ALIKES = str.maketrans("авсеһніјкморѕтухипгԁαβεικνορτυχ", "abcehhijkmopstyxunrdabeikvoptux")
DIGITS_FOR_LETTERS = str.maketrans("0123456789@$", "oizeasgtbgas")
# Russian as Lithuanians spell it, so that a curse is one word in either alphabet.
RUSSIAN = str.maketrans(
    dict(zip("абвгдежзиклмнопрстуфцчшщыэ", "abvgdezziklmnoprstufccssye", strict=True))
    | {"х": "ch", "ю": "iu", "я": "ia", "ъ": "", "ь": ""}
)
MASKED_WORD = re.compile(r" ([a-z]*+[^a-z ][^ ]*+)")
LATIN = re.compile("[a-z]")

# For each code point that has been met: its plain letter, SPACE or SILENT.
_plain = np.zeros(0x110000, np.uint32)


class Words(NamedTuple):
    spellings: list[str]
    starts: Places
    ends: Places  # Markdown's signs may stand between a word's last letter and its end.


def split_words(text: str) -> Words:
    """Spellings are lower case, without diacritics, markup, stand-in letters or doubled letters."""
    letters = _plain_letters(_codes_of(f" {text} "))
    places = np.flatnonzero(letters != SILENT)
    letters = letters.take(places)
    in_word = letters != SPACE
    edges = places[1:].take(np.flatnonzero(in_word[1:] != in_word[:-1])) - 1
    unmasked = _codes_of(MASKED_WORD.sub(_unmask, _text_of(letters)))
    kept = (unmasked[1:] != unmasked[:-1]) | (unmasked[1:] <= ord("9"))
    return Words(_text_of(unmasked[1:].compress(kept)).split(), edges[0::2], edges[1::2])


def _codes_of(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _text_of(codes: Codes) -> str:
    return str(codes.data, "utf-32-le")


def _plain_letters(codes: Codes) -> Codes:
    letters = _plain.take(codes)
    if letters.min() == UNSEEN:
        for code in set(codes[letters == UNSEEN].tolist()):
            _plain[code] = _plain_letter(chr(code))
        letters = _plain.take(codes)
    return letters


def _plain_letter(character: str) -> int:
    if IS_SILENT.match(character):
        return SILENT
    if not IS_LETTER.match(character):
        return SPACE
    base = _letters_in(character)
    if len(base) > 1:  # A ligature, which `_unmask` spells out.
        return ord(character)
    return ord(base) if base else SILENT


def _letters_in(text: str) -> str:
    return "".join(IS_LETTER.findall(unicodedata.normalize("NFKD", text).lower()))


def _unmask(match: re.Match[str]) -> str:
    """What a digit or a foreign letter stands for depends on the rest of its word."""
    word = match[1] if match[1].isascii() else _letters_in(match[1])
    if word.isdigit():
        return " " + word
    if "i" in word and "l" not in word:  # Where the i is spelt out, a 1 stands for something else.
        word = word.replace("1", "l")
    word = word.translate(DIGITS_FOR_LETTERS)
    if len(word) > 1 and not LATIN.search(word):
        word = word.translate(RUSSIAN)
    return " " + (word.translate(LOOK_ALIKES).translate(RUSSIAN) or match[1])
