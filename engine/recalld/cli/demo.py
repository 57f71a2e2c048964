"""`recalld demo`."""

from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

import recalld
from recalld.cli.demo_script import SCENES, Scene, memories
from recalld.cli.demo_story import tell_story
from recalld.cli.stopping import Stop
from recalld.model.clock import system_clock, to_datetime
from recalld.server.process import spawn

_WIDTH = 80
_console = Console(markup=False, emoji=False, highlight=False)


def demo(
    serve: Annotated[
        bool, typer.Option("--serve", help="Then keep the inspector open, until Ctrl-C.")
    ] = False,
) -> None:
    """See age, scope and diversity change a real server's answers."""
    say = _console.print
    say("Starting a server on a temporary folder...", style="dim")
    with (
        TemporaryDirectory(prefix="recalld-demo-") as folder,
        spawn(Path(folder), *(["--http", "127.0.0.1:0"] if serve else [])) as server,
        recalld.connect(server.address, timeout=None) as client,  # The model may need a download.
    ):
        team, now = client.team("demo"), to_datetime(system_clock())
        written = [team.remember(**fields) for fields in memories(now)]
        say(f"Wrote {len(written)} memories over gRPC to {server.address}.", style="dim")
        for scene in SCENES:
            answers = [team.recall(scene.question, **side) for side in scene.sides.values()]
            _show(scene, answers, now)
        if serve:
            tell_story(team, now)
            _keep_open(server.url)
    say("\nThe server is stopped and its folder is gone. To keep memories of your own:\n")
    say('  recalld remember "Staging runs Postgres 16" --data memories', style="cyan")
    say('  recalld recall "Which database does staging use?" --data memories', style="cyan")


def _keep_open(url: str) -> None:
    stop = Stop()
    _console.print(f"\nThe inspector is at {url}/team?team=demo", style="bold", soft_wrap=True)
    _console.print('Start with Traces, or with the memory "staging-db". Ctrl-C stops it.')
    stop.wait()


def _show(scene: Scene, answers: list[recalld.Hits], now: datetime) -> None:
    def cell(hit: recalld.Hit) -> Text:
        facts = [f"score {hit.score:.2f}", f"{(now - hit.observed_at).days} days old"]
        facts += filter(None, [hit.user, hit.outcome])
        return Text.assemble(hit.text, "\n", (", ".join(facts), "dim"))

    width = min(_WIDTH, _console.width)
    table = Table(box=box.ROUNDED, border_style="dim", show_lines=True, width=width)
    for heading in scene.sides:
        table.add_column(heading, ratio=1)
    for row in zip(*answers, strict=True):
        table.add_row(*map(cell, row), style="" if len({hit.id for hit in row}) == 1 else "yellow")
    _console.print(Text.assemble("\n", (f"{scene.title}: ", "bold cyan"), (scene.question, "bold")))
    _console.print(table)
    _console.print(scene.moral)
