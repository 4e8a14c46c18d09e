"""`sargas compare`"""

from pathlib import Path
from typing import Annotated

import orjson
import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from bot.cli.errors import needs_extra, plainly
from bot.cli.options import Column, Encoding, LabelColumn
from bot.cli.tables import print_tables
from classifier.bundle import ModelError
from classifier.examples import read_examples
from classifier.files import FileError
from classifier.study import StudyError, runs
from classifier.study.comparison import Comparison
from classifier.study.fitting import load_trainer
from classifier.study.preprocessing import Level
from classifier.study.recipes import ENCODER, RECIPES, Job, plan
from classifier.study.sides import Sides, make_sides
from classifier.study.tables import detail_tables, unseen_table

ENCODER_DEFAULTS = RECIPES[ENCODER].settings


def command(
    file: Annotated[Path, typer.Argument(help="Labelled comments: CSV, TSV or JSON Lines.")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", file_okay=False, help="The folder for the report and finished runs."),
    ] = Path("comparison"),
    recipe: Annotated[
        list[str] | None,
        typer.Option(
            "--recipe",
            "-r",
            metavar="NAME",
            help=f"{', '.join(RECIPES)}. May be repeated.",
            show_default=f"all but {ENCODER}",
        ),
    ] = None,
    level: Annotated[
        list[Level] | None,
        typer.Option(
            metavar="NAME",
            help=f"The preprocessing: {', '.join(Level)}. May be repeated.",
            show_default="each recipe's own",
        ),
    ] = None,
    tune: Annotated[bool, typer.Option("--tune", help="Run the grid searches and Hyperband.")] = False,
    encoder: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Also fine-tune this encoder: a Hugging Face name or a folder. May be repeated.",
        ),
    ] = None,
    encoder_epochs: Annotated[
        int, typer.Option(min=1, help="An encoder's passes over the comments.")
    ] = ENCODER_DEFAULTS["epochs"],
    bfloat16: Annotated[
        bool, typer.Option("--bfloat16", help="Faster for encoders, if the processor has this format.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Fixes the split and the training.")] = 0,
    column: Column = None,
    label_column: LabelColumn = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train and score the published recipes and Sargas on one split, and write a report.

    They are scored on the file's test or dev split, or else on 30% of it. Finished runs are reused.
    """
    models = encoder or ([ENCODER_DEFAULTS["model"]] if ENCODER in (recipe or ()) else [])
    encoders = [{"model": model, "epochs": encoder_epochs, "bfloat16": bfloat16} for model in models]
    with plainly(FileError, ModelError, StudyError, OSError):
        jobs = plan(recipe or (), level or (), encoders=encoders, tune=tune, seed=seed)
        examples = read_examples([file], column=column, label_column=label_column, encoding=encoding)
        sides = make_sides(examples, seed)
        with needs_extra("study"):
            from classifier.study.report import page

        comparison = Comparison(sides, run_all(jobs, sides, output / "runs"))
        title = f"Recipes on {file.name}" + (f", {label_column}" if label_column else "")
        report, figures = output / "report.html", output / "results.json"
        report.write_text(page(title, comparison), encoding="utf-8", errors="replace")
        figures.write_bytes(orjson.dumps(comparison.as_json(), option=orjson.OPT_INDENT_2))
    print_tables([unseen_table(comparison), *detail_tables(comparison)])
    typer.echo(f"Wrote {report} and {figures}")


def run_all(jobs: list[Job], sides: Sides, folder: Path) -> list[tuple[Job, runs.Run]]:
    folder.mkdir(parents=True, exist_ok=True)
    places = [folder / runs.file_name(job, sides) for job in jobs]
    stored = [runs.load(place) for place in places]
    # A missing library should show now, not after an hour of other recipes.
    for job, found in zip(jobs, stored, strict=True):
        if found is None:
            with needs_extra("encoders" if job.trainer == ENCODER else "study"):
                load_trainer(job)

    finished = []
    for number, (job, place, found) in enumerate(zip(jobs, places, stored, strict=True), start=1):
        title = f"{number}/{len(jobs)} {job.title}"
        run = found or run_with_bar(job, sides, title)
        if found is None:
            runs.save(place, run)
        typer.echo(f"{title}: {'reused' if found else 'done'}", err=True)
        finished.append((job, run))
    return finished


def run_with_bar(job: Job, sides: Sides, title: str) -> runs.Run:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    console = Console(stderr=True)
    with Progress(
        *columns, TimeElapsedColumn(), console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None)
        return runs.run(job, sides, lambda done, total: bar.update(task, completed=done, total=total))
