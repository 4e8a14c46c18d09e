"""Finds the worst passage of each text.

A comment is judged best as a whole, where a rebuttal can answer a quote. But length drowns one hateful
sentence, and lets a group named on one page and an insult on the next add up to hate. So a very long text
is read in passages, and a doubtful text gets a second, closer look.
"""

import re
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from classifier.network import Network, Page, Reading

READ_WHOLE = 4000
SHORT_PARAGRAPH = 300
PARAGRAPH = re.compile(r"\S.*")
CAPITALISED = re.compile(r"(?<= )[A-ZĄČĘĖĮŠŲŪŽ][a-ząčęėįšųūž]")
# Up to the end of a sentence, or failing that of a word.
SENTENCE = re.compile(r"(?=\S)(?:.{1,240}?(?:[.!?…]\s|$)|.{1,120}\b|.{1,120})")

SECOND_LOOK = 0.03  # Low, since calm words around a hateful paragraph pull the whole text far down.
SUSPECTS = 3  # How many of a very long text's passages get a second look.
NEAR_MISS = 0.3  # From this hate score on there is something to explain, whatever the label.
# To overrule the reading of its paragraph, one sentence needs this many times the odds.
OUT_OF_CONTEXT = 3
DECIMALS = 4


class Passage(NamedTuple):
    start: int
    end: int
    doubt: int = 1  # Its odds of hate are divided by this.


class Finding(NamedTuple):
    scores: list[float]  # By label.
    reading: Reading
    row: int  # In the reading.
    rows: slice  # Those of all the text's passages.


def find_worst(network: Network, page: Page, texts: list[str], offsets: list[int]) -> list[Finding]:
    """The texts are as `own_text` gives them, and stand on the page at these offsets."""
    first = list(map(_first_look, texts))
    found = _worst_of(network, page, first, offsets)
    closer = {
        at: passages
        for at, finding in enumerate(found)
        if finding.scores[0] >= SECOND_LOOK and (passages := _second_look(texts[at], first[at], finding))
    }
    if closer:
        again = _worst_of(network, page, list(closer.values()), [offsets[at] for at in closer])
        for at, finding in zip(closer, again, strict=True):
            if finding.scores[0] > max(found[at].scores[0], NEAR_MISS):
                found[at] = finding
    return found


def _first_look(text: str) -> list[Passage]:
    """The whole text; or, of a very long one, the short paragraphs and the sentences of the others."""
    if len(text) <= READ_WHOLE:
        return [Passage(0, len(text))]
    parts = (_sentences(text, it) if _is_long(it) else [it] for it in _paragraphs(text))
    return list(chain.from_iterable(parts)) or [Passage(0, 0)]


def _second_look(text: str, first: list[Passage], found: Finding) -> list[Passage]:
    if len(text) > READ_WHOLE:
        hate = found.reading.scores[found.rows, 0]
        return [it for at in np.argsort(-hate)[:SUSPECTS].tolist() for it in _around(text, first, at)]
    paragraphs = _paragraphs(text)
    sentences = [it for long in filter(_is_long, paragraphs) for it in _sentences(text, long, OUT_OF_CONTEXT)]
    return paragraphs + sentences if len(paragraphs) > 1 else sentences


def _around(text: str, passages: list[Passage], at: int) -> list[Passage]:
    """A thought may be shorter than its passage, start without a full stop, or run on into the next."""
    start, end, _ = passages[at]
    tails = [Passage(word.start(), end) for word in CAPITALISED.finditer(text, start, end)]
    pairs = [Passage(one.start, two.end) for one, two in pairwise(passages[max(at - 1, 0) : at + 2])]
    run_on = [it for it in pairs if "\n" not in text[it.start : it.end]]
    return _sentences(text, passages[at]) + tails + run_on


def _paragraphs(text: str) -> list[Passage]:
    return [Passage(*match.span()) for match in PARAGRAPH.finditer(text)]


def _is_long(paragraph: Passage) -> bool:
    return paragraph.end - paragraph.start > SHORT_PARAGRAPH


def _sentences(text: str, within: Passage, doubt: int = 1) -> list[Passage]:
    return [Passage(*match.span(), doubt) for match in SENTENCE.finditer(text, within.start, within.end)]


def _worst_of(
    network: Network, page: Page, passages: list[list[Passage]], offsets: list[int]
) -> list[Finding]:
    table = np.fromiter(chain.from_iterable(chain.from_iterable(passages)), np.intp).reshape(-1, 3)
    reading = network.read(page, table[:, :2] + np.repeat(offsets, list(map(len, passages)))[:, None])
    scores = reading.scores.astype(float)
    scores[:, 0] /= table[:, 2]
    scores /= scores.sum(1, keepdims=True)
    hate, _, neutral = scores.T
    severity = np.where(hate >= NEAR_MISS, 1 + hate, 1 - neutral)  # Possible hate outranks any offence.
    rounded = scores.round(DECIMALS).tolist()

    findings, first = [], 0
    for its in passages:
        rows = slice(first, first + len(its))
        row = first if len(its) == 1 else first + int(severity[rows].argmax())
        findings.append(Finding(rounded[row], reading, row, rows))
        first = rows.stop
    return findings
