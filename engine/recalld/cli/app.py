"""The command's entry point."""

import atexit
import gc
import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from recalld.cli.commands import COMMANDS, SECTIONS, load
from recalld.model.errors import RecalldError


class _SectionedGroup(TyperGroup):
    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # For a name that is mistyped, Typer suggests the nearest of those that are loaded.
        for name in [cmd_name] if cmd_name in COMMANDS else COMMANDS:
            self.add_command(load(name))
        return super().get_command(ctx, cmd_name)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for heading, entries in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), e.summary) for name, e in entries.items()])


app = typer.Typer(
    cls=_SectionedGroup,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They can show local variables: memories and keys.
    rich_markup_mode=None,  # Plain help starts sooner.
)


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
    atexit.register(gc.freeze)  # Collecting at the exit would be a tenth of a recall's time.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal takes UTF-8.
    try:
        app(prog_name="recalld")
    except (RecalldError, OSError) as error:
        from recalld.cli.output import note  # It imports the SDK, which the help does not need.

        note(f"recalld: {error}")
        sys.exit(2)  # As with grep, 1 is kept for "not found".
