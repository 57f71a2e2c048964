"""The command's entry point."""

import io
import sys
from typing import Annotated

import typer

from recalld.cli import memories, teams
from recalld.cli.context import context
from recalld.cli.demo import demo
from recalld.cli.output import note
from recalld.cli.serve import serve
from recalld.model.errors import RecalldError
from recalld_bench import cli as bench  # Its commands import the benchmarks only when they run.

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They can show local variables: memories and keys.
    rich_markup_mode=None,  # Plain help starts sooner.
)
app.command()(serve)
app.command()(demo)
app.command()(context)
app.add_typer(memories.app)
app.add_typer(teams.app, name="team")
app.add_typer(bench.app, name="bench")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"recalld {version('recalld')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A self-hosted memory engine for AI agents."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal takes UTF-8.
    try:
        app(prog_name="recalld")
    except (RecalldError, OSError) as error:
        note(f"recalld: {error}")
        sys.exit(2)  # As with grep, 1 is kept for "not found".
