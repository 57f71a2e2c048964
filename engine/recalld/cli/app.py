"""The command's entry point."""

import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from recalld.cli import (
    backups,
    claims,
    cluster,
    conflicts,
    context,
    keys,
    memories,
    recalls,
    removals,
    sessions,
    teams,
    upkeep,
)
from recalld.cli.demo import demo
from recalld.cli.health import health
from recalld.cli.imports import import_file
from recalld.cli.mcp import mcp
from recalld.cli.once import once
from recalld.cli.output import note
from recalld.cli.serve import serve
from recalld.cli.status import status
from recalld.model.errors import RecalldError
from recalld_bench import cli as bench  # Its commands import the benchmarks only when they run.

_SECTIONS: dict[str, dict[str, Any]] = {
    "Memories": {
        "remember": memories.remember,
        "recall": recalls.recall,
        "context": context.context,
        "get": memories.get,
        "list": memories.list_memories,
        "count": memories.count,
        "forget": removals.forget,
        "erase": removals.erase,
    },
    "Claims": {
        "correct": claims.correct,
        "retract": claims.retract,
        "verify": claims.verify,
        "history": claims.history,
        "why": claims.why,
        "due": claims.due,
        "undermined": claims.undermined,
    },
    "Conflicts": {
        "conflicts": conflicts.conflicts,
        "rule": conflicts.rule,
        "rulings": conflicts.rulings,
        "refit": conflicts.refit,
    },
    "Sessions": {"session": sessions.app, "boot": context.boot, "once": once},
    "Lifecycle": {
        "compact": upkeep.compact,
        "archive": upkeep.archive,
        "unarchive": upkeep.unarchive,
        "feedback": upkeep.feedback,
        "usage": upkeep.usage,
        "topics": upkeep.topics,
        "publish": upkeep.publish,
    },
    "Traces": {"why-not": recalls.why_not, "trace": recalls.trace},
    "Data in and out": {
        "backup": backups.backup,
        "restore": backups.restore,
        "erasures": backups.erasures,
        "export": backups.export,
        "import": import_file,
        "doctor": backups.doctor,
    },
    "The store": {
        "serve": serve,
        "mcp": mcp,
        "status": status,
        "health": health,
        "key": keys.app,
        "audit-log": keys.audit_log,
        "team": teams.app,
        "cluster": cluster.app,
        "prewarm": recalls.prewarm,
        "demo": demo,
        "bench": bench.app,
    },
}


class _SectionedGroup(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, names in _SECTIONS.items():
            helps = (self.commands[name].get_short_help_str(formatter.width) for name in names)
            with formatter.section(heading):
                formatter.write_dl([*zip((n.ljust(width) for n in names), helps, strict=True)])


app = typer.Typer(
    cls=_SectionedGroup,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They can show local variables: memories and keys.
    rich_markup_mode=None,  # Plain help starts sooner.
)
for _commands in _SECTIONS.values():
    for _name, _command in _commands.items():
        if isinstance(_command, typer.Typer):
            app.add_typer(_command, name=_name)
        else:
            app.command(_name)(_command)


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
