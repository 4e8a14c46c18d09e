"""`sargas check`"""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from bot.cli.options import Model, load_classifier
from bot.cli.terminal import printable
from classifier.verdict import Verdict

COLOURS = {"hate": "red", "offensive": "yellow", "neutral": "green"}


def command(
    texts: Annotated[
        list[str],
        typer.Argument(
            help="The texts, each in quotes if it has spaces. Put -- before one that starts with a dash."
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    model: Model = None,
) -> None:
    """Judge texts given on the command line."""
    for text, verdict in zip(texts, load_classifier(model).judge(texts), strict=True):
        typer.echo(json.dumps(asdict(verdict), ensure_ascii=False) if as_json else describe(text, verdict))


def describe(text: str, verdict: Verdict) -> str:
    label = typer.style(f"{verdict.label:9}", fg=COLOURS[verdict.label], bold=True)
    details = [f"hate {verdict.scores.hate:.2f}", f"offensive {verdict.scores.offensive:.2f}"]
    if verdict.target:
        details.append(f"target: {verdict.target}")
    if verdict.spans:
        details.append("words: " + ", ".join(span.text for span in verdict.spans))
    return f"{label} {printable(text)}\n{'':9} {printable(' · '.join(details), 300)}"
