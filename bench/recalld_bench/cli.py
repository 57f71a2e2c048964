"""`recalld bench`. Each command imports what it needs, so that the rest of the CLI starts fast."""

from typing import TYPE_CHECKING, Annotated

import typer

from recalld_bench.errors import MissingRequirementError

if TYPE_CHECKING:
    from datetime import datetime

    from recalld_bench.corpus import Corpus

app = typer.Typer(help="Measure recalld on this machine.", no_args_is_help=True)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]


@app.command()
def peers(
    rows: Annotated[
        int, typer.Option(min=2_000, max=100_000, help="How many WordNet glosses to store.")
    ] = 100_000,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only contenders whose name has this in it. Repeatable."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare recalld with FAISS, Qdrant, Redis and pgvector, at the same recall."""
    from rich.console import Console

    from recalld_bench import report, roster
    from recalld_bench.peers import run_peers
    from recalld_bench.targets import peer_targets
    from recalld_bench.workload import make_workload

    try:
        entries = roster.select(only or [])
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--only") from error
    result = run_peers(entries, make_workload(_corpus(), rows, _present()), _announce)
    if as_json:
        typer.echo(report.as_json(result, peer_targets(result)))
    else:
        report.print_peers(Console(highlight=False), result, peer_targets(result))


@app.command()
def scale(
    rows: Annotated[
        int, typer.Option(min=20_000, help="How many rows the team grows to.")
    ] = 1_000_000,
    as_json: AsJson = False,
) -> None:
    """Grow a team tenfold, and measure its latency, bulk load, restart and memory."""
    from rich.console import Console

    from recalld_bench import report
    from recalld_bench.scale import run_scale
    from recalld_bench.targets import scale_targets

    result = run_scale(_corpus(), rows, _present(), _announce)
    if as_json:
        typer.echo(report.as_json(result, scale_targets(result)))
    else:
        report.print_scale(Console(highlight=False), result, scale_targets(result))


def _corpus() -> "Corpus":
    from recalld_bench.corpus import load_corpus

    try:
        return load_corpus()
    except MissingRequirementError as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from error


def _present() -> "datetime":
    # The engine sizes a row's codes by its age on the real clock, so the ages must end there.
    from recalld.model.clock import system_clock, to_datetime

    return to_datetime(system_clock())


def _announce(step: str) -> None:
    # Plain lines: a spinner's thread would take the GIL from the searches being timed.
    typer.echo(f"{step}...", err=True)
