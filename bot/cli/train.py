"""`sargas train`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from bot.cli.errors import fail, needs_extra, plainly
from bot.cli.options import Column, Encoding, LabelColumn
from classifier.attacks import with_attacks
from classifier.bundle import ModelError, check_destination, write_bundle
from classifier.evaluation import headline
from classifier.examples import Example, read_examples
from classifier.files import FileError
from classifier.model import Classifier
from classifier.training.recipe import Recipe


def command(
    files: Annotated[list[Path], typer.Argument(help="Labelled comments: CSV, TSV or JSON Lines.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")] = Path(
        "model"
    ),
    threshold_on: Annotated[
        Path | None,
        typer.Option(
            help="Choose the threshold on this file, less its dev and test splits. It is not trained on."
        ),
    ] = None,
    measure_on: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Record the model's figures on this file. It is not trained on. May be repeated.",
        ),
    ] = None,
    attacks: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Learn which words attack from this file's places, given by id."),
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the comments.")] = Recipe.epochs,
    seed: Annotated[
        int, typer.Option(min=0, max=2**31, help="On one machine, the same seed gives the same model.")
    ] = Recipe.seed,
    column: Column = None,
    label_column: LabelColumn = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train a model on labelled comments.

    Rows whose split is dev, or else a tenth, are held back to calibrate and measure it. Name your file first.
    """

    def read(*paths: Path) -> list[Example]:
        return read_examples(paths, column=column, label_column=label_column, encoding=encoding)

    with plainly(FileError, ModelError):
        check_destination(output)
        examples = with_attacks(read(*files), attacks, encoding) if attacks else read(*files)
        for_threshold = read(threshold_on) if threshold_on else []
        to_choose_on = [row for row in for_threshold if row.split in ("", "train")]
        if threshold_on and not to_choose_on:
            fail(f"{threshold_on} has only rows of splits that are kept for measuring")
        for_measuring = {path.name: read(path) for path in measure_on or []}
        with needs_extra("train"):
            from classifier.training.train import train

        with Progress(console=Console(stderr=True)) as bar:
            task = bar.add_task("Training", total=None)
            bundle = train(
                examples,
                Recipe(seed=seed, epochs=epochs),
                threshold_examples=to_choose_on,
                unseen=[row for rows in (for_threshold, *for_measuring.values()) for row in rows],
                progress=lambda done, total: bar.update(task, completed=done, total=total),
            )
        measured = {name: headline(Classifier(bundle), rows) for name, rows in for_measuring.items()}
        write_bundle(replace(bundle, figures=bundle.figures | measured), output)

    typer.echo(f"Model {bundle.id}, threshold {bundle.threshold}")
    for name, figures in {"held back": bundle.figures["held_back"], **measured}.items():
        shown = (
            f"{key.replace('_', ' ')} {'n/a' if value is None else value}" for key, value in figures.items()
        )
        typer.echo(f"{name}: {', '.join(shown)}")
    typer.echo(f"To use it, set SARGAS_MODEL={output.resolve()}")
