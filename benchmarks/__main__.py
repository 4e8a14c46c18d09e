"""`python -m benchmarks FILE`"""

import platform
import tempfile
import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import pytest
import typer
from platformdirs import user_cache_path

from benchmarks.bench import Bench
from benchmarks.rows import bot, commands, stream, web
from benchmarks.running import BenchmarkError
from benchmarks.table import HEADER
from bot.cli.errors import fail, plainly
from bot.cli.options import Column, Encoding
from classifier.files import FileError, read_rows
from classifier.model import Classifier
from classifier.scanning import CORES

ROWS = {
    row.__name__: row
    for row in (
        *(commands.classifier, commands.scan, web.predict, web.backlog, stream.sqlite, stream.kafka),
        *(bot.report, bot.idle, bot.memory, commands.start, web.review),
    )
}
RowName = StrEnum("RowName", list(ROWS))  # type: ignore[misc]
CACHE = user_cache_path("sargas-benchmarks")


def main(
    file: Annotated[Path, typer.Argument(help="Real comments, in any format that `sargas scan` reads.")],
    row: Annotated[
        list[RowName] | None, typer.Option(help="Measure only this row. May be repeated.", show_default="all")
    ] = None,
    scale: Annotated[float, typer.Option(min=0.001, max=1, help="Shrink every size, for a trial.")] = 1,
    cache: Annotated[Path, typer.Option(help="Where the fitted peers are kept.")] = CACHE,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Time Sargas beside its peers, and print a Markdown table. Leave the machine idle meanwhile."""
    began = time.monotonic()
    # The tests' servers raise pytest's own exceptions when a program is missing.
    with (
        plainly(BenchmarkError, FileError, pytest.skip.Exception, pytest.fail.Exception),
        tempfile.TemporaryDirectory(prefix="sargas-") as folder,
    ):
        comments = list(dict.fromkeys(it.text for it in read_rows(file, column=column, encoding=encoding)))
        if not comments:
            fail(f"{file} holds no comments")
        bench = Bench(comments, Path(folder), cache.resolve(), scale)
        typer.echo(HEADER)
        for name in dict.fromkeys(row or ROWS):
            for line in ROWS[name](bench):
                typer.echo(line)
    typer.echo(
        f"\nModel {Classifier().id}, {len(comments):,} real comments, scale {scale:g}; {CORES} cores, "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}; "
        f"the run took {time.monotonic() - began:.0f} s."
    )


if __name__ == "__main__":
    typer.run(main)
