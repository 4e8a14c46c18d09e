"""Turns the errors that a user can mend into one line and a failing exit status."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import typer


def fail(message: str) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(1)


def spare_input(source: Path, output: Path | None) -> None:
    """Refuse an output that is the input, under any name or behind standard input."""
    source = Path("/dev/stdin") if str(source) == "-" else source
    if output and output.is_file() and source.exists() and output.samefile(source):
        fail(f"{output} is the input; choose another file to write")


@contextmanager
def plainly(*kinds: type[BaseException]) -> Iterator[None]:
    """Report these errors, whose messages are written for users, without a traceback."""
    try:
        yield
    except BrokenPipeError:
        raise  # The reader left, as `head` does; Typer ends quietly.
    except kinds as error:
        if isinstance(error, OSError) and error.filename:
            fail(f"{error.filename}: {error.strerror}")
        fail(str(error))


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional part, to say how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        fail(f"this needs {error.name}. In the Sargas folder, run: pip install '.[{extra}]'")
