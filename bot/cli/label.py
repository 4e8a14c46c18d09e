"""`sargas label`"""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.errors import fail, plainly
from bot.cli.options import Column, Encoding, Model, load_classifier
from bot.cli.terminal import printable
from classifier.files import FileError, Row, read_rows
from classifier.study.labelling import Answers, least_certain_first
from classifier.verdict import LABELS, TARGETS, Label, Target

ANSWERS: dict[str, tuple[Label, Target | None]] = {
    **{label[0]: (label, None) for label in LABELS},
    **{str(number): ("hate", target) for number, target in enumerate(TARGETS, start=1)},
}
SKIP, UNDO, QUIT = "s", "u", "q"
KEYS = (
    "  ".join(f"[{label[0]}] {label}" for label in LABELS)
    + f"  [{SKIP}] skip  [{UNDO}] undo  [{QUIT}] quit\nhate at: "
    + "  ".join(f"[{key}] {target}" for key, (_, target) in ANSWERS.items() if target)
)


def command(
    file: Annotated[
        Path, typer.Argument(help="Comments: CSV, TSV, JSON Lines or one text a line. It is not changed.")
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            dir_okay=False,
            help="The CSV file of answers: made, or taken up where it stopped.",
            show_default="FILE-labelled.csv",
        ),
    ] = None,
    uncertain_first: Annotated[
        bool, typer.Option("--uncertain-first", help="Begin with those that the model is least sure of.")
    ] = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
    model: Model = None,
) -> None:
    """Label comments with one key each. Every answer is saved at once, ready for `sargas train`."""
    with plainly(FileError, OSError):
        rows = list(read_rows(file, column=column, encoding=encoding))
        output = output or file.with_name(f"{'comments' if str(file) == '-' else file.stem}-labelled.csv")
        if output.suffix.lower() != ".csv":
            fail(f"the answers are CSV, so end the name {output} with .csv")
        answers = Answers(output)
        waiting = answers.unanswered(rows)
        if not waiting:
            typer.echo(f"Nothing to label: each comment in {file} has a label, there or in {output}.")
            return
        if uncertain_first:
            waiting = least_certain_first(waiting, load_classifier(model))
        given = ask(waiting, answers)
    typer.echo(f"\nAdded {given:,} answers to {output}; {len(waiting) - given:,} comments are left.")


def ask(rows: list[Row], answers: Answers) -> int:
    """Returns the number of answers that stand."""
    answered: list[bool] = []  # For each row that is behind us; False for a skipped one.
    while True:
        # The last answer can be taken back too, so the end waits for a key as well.
        row = rows[len(answered)] if len(answered) < len(rows) else None
        if row:
            show(row, f"{len(answered) + 1:,} of {len(rows):,}")
        else:
            typer.secho(f"\nThat was the last.  [{UNDO}] undo  [{QUIT}] quit", bold=True)
        key = read_key({QUIT, *([UNDO] if answered else []), *([SKIP, *ANSWERS] if row else [])})
        if key == QUIT:
            break
        if key == UNDO:
            if answered.pop():
                answers.undo()
            continue
        if row and key in ANSWERS:
            answers.add(row, *ANSWERS[key])
            typer.secho(f"Saved: {', '.join(filter(None, ANSWERS[key]))}", fg="green")
        answered.append(key in ANSWERS)
    return sum(answered)


def show(row: Row, place: str) -> None:
    title = row.fields.get("thread_title") or row.fields.get("link_title") or ""
    typer.secho(f"\n{place}  {printable(str(title))}", bold=True)
    for line in row.text.splitlines():
        typer.echo(f"  {printable(line, len(line))}")
    typer.secho(KEYS, dim=True)


def read_key(allowed: set[str]) -> str:
    while True:
        try:
            key = typer.getchar().lower() or QUIT
        except (KeyboardInterrupt, EOFError):
            return QUIT
        except OSError:
            fail("labelling reads single keys, so run it in a terminal")
        if key in allowed:
            return key
