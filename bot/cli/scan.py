"""`sargas scan`"""

import csv
import io
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, BinaryIO

import orjson
import typer

from bot.cli.errors import plainly, spare_input
from bot.cli.options import Column, Encoding, Model, load_classifier
from classifier.files import FileError, read_rows, spreadsheet_safe
from classifier.scanning import Origin, ScanError, Scanner
from classifier.verdict import LABELS, Verdict

CSV_HEADER = b"id,line,label,flagged,hate,offensive,neutral,target,words,model\r\n"
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


def command(
    file: Annotated[
        Path, typer.Argument(help="CSV, TSV, JSON Lines or one text a line; - for standard input.")
    ],
    form: Annotated[
        Format | None,
        typer.Option(
            "--format",
            help="The output's format.",
            show_default="jsonl if OUT ends in .jsonl or .json, else csv",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="OUT", help="The file to write.", show_default="standard output"
        ),
    ] = None,
    column: Column = None,
    encoding: Encoding = "utf-8",
    model: Model = None,
) -> None:
    """Judge every row of a file: one verdict a row, in order."""
    spare_input(file, output)
    form = form or (Format.JSONL if output and output.suffix.lower() in JSON_SUFFIXES else Format.CSV)
    counts: Counter[str] = Counter()

    with plainly(FileError, OSError, ScanError), Scanner(load_classifier(model)) as scanner:
        batches = scanner.scan(read_rows(file, column=column, encoding=encoding), partial(finish, form))
        # An input that cannot be read at all must not cost the user an earlier output.
        first = list(islice(batches, 1))
        with opened(output) as sink:
            if form is Format.CSV:
                sink.write(CSV_HEADER)
            for lines, labels in chain(first, batches):
                sink.write(lines)
                counts += labels
            sink.flush()
    if output:
        by_label = ", ".join(f"{counts[label]:,} {label}" for label in LABELS)
        typer.echo(f"Wrote {counts.total():,} verdicts to {output}: {by_label}", err=True)


def opened(output: Path | None) -> AbstractContextManager[BinaryIO]:
    return output.open("wb") if output else nullcontext(sys.stdout.buffer)


def finish(form: Format, origins: list[Origin], verdicts: list[Verdict]) -> tuple[bytes, Counter[str]]:
    render = as_csv if form is Format.CSV else as_jsonl
    return render(zip(origins, verdicts, strict=True)), Counter(verdict.label for verdict in verdicts)


def as_jsonl(judged: Iterator[tuple[Origin, Verdict]]) -> bytes:
    return b"".join(
        orjson.dumps(verdict, option=orjson.OPT_APPEND_NEWLINE)
        if row_id is None
        else b'{"id":%b,%b\n'
        % (orjson.dumps(row_id.encode(errors="replace").decode()), orjson.dumps(verdict)[1:])
        for (_, row_id), verdict in judged
    )


def as_csv(judged: Iterator[tuple[Origin, Verdict]]) -> bytes:
    sheet = io.StringIO()
    csv.writer(sheet).writerows(
        (
            row_id and spreadsheet_safe(row_id),
            line,
            verdict.label,
            "true" if verdict.flagged else "false",
            verdict.scores.hate,
            verdict.scores.offensive,
            verdict.scores.neutral,
            verdict.target,
            spreadsheet_safe(" ".join(span.text for span in verdict.spans)) if verdict.spans else None,
            verdict.model,
        )
        for (line, row_id), verdict in judged
    )
    return sheet.getvalue().encode(errors="replace")
