"""Where labelled comments do their attacking. A file of these places holds none of the text."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from classifier.examples import Example
from classifier.files import FileError, read_rows

PLACE = re.compile(r"(\d{1,7})\.\.(\d{1,7})")


def with_attacks(examples: Sequence[Example], path: Path, encoding: str = "utf-8") -> list[Example]:
    """The examples, with the places that the file gives for their ids."""
    texts = defaultdict(set)
    for example in examples:
        texts[example.id].add(example.text)
    attacks: dict[str, tuple[range, ...]] = {}
    for row in read_rows(path, column="attack", encoding=encoding):
        where = f"{path}: line {row.line}"
        if not row.id or row.id in attacks:
            raise FileError(f"{where}: each row needs an id of its own")
        if len(texts[row.id]) != 1:
            raise FileError(f"{where}: {len(texts[row.id])} labelled comments have the id {row.id!r}")
        [text] = texts[row.id]
        attacks[row.id] = tuple(_place(written, text, where) for written in row.text.split())
    if not any(attacks.values()):
        raise FileError(f"{path}: no row has a place in a column named attack")
    return [replace(example, attack=attacks.get(example.id, ())) for example in examples]


def _place(written: str, text: str, where: str) -> range:
    match = PLACE.fullmatch(written)
    if not match or not int(match[1]) < int(match[2]) <= len(text):
        raise FileError(f"{where}: {written[:40]!r} is not START..END within its comment's text")
    return range(int(match[1]), int(match[2]))
