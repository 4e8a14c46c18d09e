"""Labelled comments, for training and measuring."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from classifier.files import FileError, Row, read_rows
from classifier.verdict import LABELS, TARGETS, Label, Target

LABEL_COLUMNS = ("label", "is_hate_speech", "is_hate", "hate_speech", "hate")
THREAD_COLUMNS = ("submission_id", "link_id", "thread")
MEMBERS = ("1", "2")  # The networks that a model is made of.
YES = ("1", "1.0", "1,0", "true", "yes", "taip")
NO = ("0", "0.0", "0,0", "false", "no", "ne")
LABEL_SPELLINGS: dict[str, Label] = {
    **{label: label for label in LABELS},
    **dict.fromkeys((*YES, "hate speech"), "hate"),
    **dict.fromkeys((*NO, "not hate", "non-hate", "not hate speech"), "neutral"),
}
TARGET_SPELLINGS: dict[str, Target] = {target: target for target in TARGETS}


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    label: Label
    target: Target | None = None
    unsure: bool = False
    source_label: bool | None = None  # A second, broader opinion on whether the text is abusive.
    source: str = ""  # The name of its file.
    style: str = ""
    taught_to: str = ""  # One of the members, or else all.
    split: str = ""
    thread: str = ""
    kind: str = ""
    group: str = ""
    id: str = ""
    attack: tuple[range, ...] = ()  # The places in the text that make it abusive, if they are known.


def read_examples(
    paths: Iterable[Path],
    *,
    column: str | None = None,
    label_column: str | None = None,
    encoding: str = "utf-8",
    split: str | None = None,
) -> list[Example]:
    """Every labelled row of the files, or of one split. Rows whose label is still empty are passed over."""
    columns = (label_column.strip().lower(),) if label_column else LABEL_COLUMNS
    examples = []
    for path in paths:
        rows = list(read_rows(path, column=column, encoding=encoding))
        # One column serves the whole file: two of them may follow different policies.
        labels = next((name for name in columns if any(_cell(row, name) for row in rows)), None)
        if labels is None:
            raise FileError(
                f"{path}: no row has a label in a column named {' or '.join(columns)}; "
                "name another with --label-column"
            )
        found = [_example(path, row, labels) for row in rows if _cell(row, labels)]
        if split and not (found := [example for example in found if example.split == split.lower()]):
            raise FileError(f"{path}: no labelled row has {split!r} in a column named split")
        examples += found
    return examples


def has_both_sides(examples: Iterable[Example]) -> bool:
    """Whether there are both hateful and other comments to learn from."""
    return len({example.label == "hate" for example in examples}) == 2


def _example(path: Path, row: Row, labels: str) -> Example:
    label, target, source_label = _cell(row, labels), _cell(row, "target"), _cell(row, "source_label")
    if label not in LABEL_SPELLINGS:
        raise FileError(f"{path}: line {row.line}: {label[:40]!r} is not {', '.join(LABELS)}, 1 or 0")
    is_hate = LABEL_SPELLINGS[label] == "hate"
    if is_hate and target and target not in TARGETS:
        raise FileError(f"{path}: line {row.line}: the target {target[:40]!r} is not {', '.join(TARGETS)}")
    taught_to = _cell(row, "taught_to").replace(",", ".").removesuffix(".0")
    if taught_to and taught_to not in MEMBERS:
        raise FileError(
            f"{path}: line {row.line}: taught_to {taught_to[:40]!r} is not {' or '.join(MEMBERS)}"
        )
    return Example(
        text=row.text,
        label=LABEL_SPELLINGS[label],
        target=TARGET_SPELLINGS.get(target) if is_hate else None,
        unsure=_cell(row, "unsure") in YES,
        source_label=source_label in YES if source_label else None,
        source=path.name,
        style=_cell(row, "style"),
        taught_to=taught_to,
        split=_cell(row, "split"),
        thread=next(filter(None, (_cell(row, name) for name in THREAD_COLUMNS)), ""),
        kind=_cell(row, "kind"),
        group=_cell(row, "group"),
        id=row.id or "",
    )


def _cell(row: Row, name: str) -> str:
    value = row.fields.get(name)
    return "" if value is None else str(value).strip().lower()
