"""`recalld bench`. Each command imports what it needs, so that the rest of the CLI starts fast."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recalld_bench.cluster.command import cluster
from recalld_bench.errors import BadFileError, MissingRequirementError
from recalld_bench.load import commands as load_commands
from recalld_bench.load.commands import AsJson
from recalld_bench.soak.command import soak
from recalld_bench.sweep.command import sweep

if TYPE_CHECKING:
    from datetime import datetime

    from recalld import Client
    from recalld_bench.corpus import Corpus

app = typer.Typer(help="Measure recalld on this machine.", no_args_is_help=True)
app.add_typer(load_commands.app)
app.command()(sweep)
app.command()(soak)
app.command()(cluster)

StoreRange = Annotated[
    str, typer.Option(metavar="A:B", help="Only each file's stores from A up to B, from 0.")
]
GlossCount = Annotated[
    int, typer.Option(min=2_000, max=100_000, help="How many WordNet glosses to store.")
]


@app.command()
def peers(
    rows: GlossCount = 100_000,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only contenders whose name has this in it. Repeatable."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write peers.json and peers.svg here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare recalld with FAISS, Qdrant, Redis, pgvector, Chroma and LanceDB at equal recall."""
    from rich.console import Console

    from recalld_bench import report, roster
    from recalld_bench.peers import run_peers
    from recalld_bench.targets import peer_targets
    from recalld_bench.workload import make_workload

    try:
        entries = roster.select(only or [])
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--only") from error
    try:
        if out:
            out.mkdir(parents=True, exist_ok=True)  # Now, and not after minutes of work.
    except OSError as error:
        raise typer.BadParameter(f"{out}: {error.strerror}", param_hint="--out") from error
    result = run_peers(entries, make_workload(_corpus(), rows, _present()), _announce)
    if as_json:
        typer.echo(report.as_json(result, peer_targets(result)))
    else:
        report.print_peers(Console(highlight=False), result, peer_targets(result))
    if out:
        report.save_peers(out, result, peer_targets(result))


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


@app.command()
def hybrid(rows: GlossCount = 100_000, as_json: AsJson = False) -> None:
    """Time the default text recall, apart from embedding its query."""
    from rich.console import Console

    from recalld.embedding import open_embedder
    from recalld_bench import report
    from recalld_bench.hybrid import run_hybrid
    from recalld_bench.targets import hybrid_targets
    from recalld_bench.workload import make_workload

    workload = make_workload(_corpus(), rows, _present())
    with _scratch_store() as db:
        result = run_hybrid(workload, db, open_embedder(), _announce)
    if as_json:
        typer.echo(report.as_json(result, hybrid_targets(result)))
    else:
        report.print_hybrid(Console(highlight=False), result, hybrid_targets(result))


@app.command()
def quality(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Labelled sets: JSON Lines, or .gz.")
    ],
    k: Annotated[
        int | None,
        typer.Option("--k", min=1, max=100, help="How many to score: 10 memories or 5 sessions."),
    ] = None,
    stores: StoreRange = ":",
    as_json: AsJson = False,
) -> None:
    """Score recall on labelled questions: hybrid beside semantic and keyword.

    Each line of a file is one store, with its memories in the order of writing:

    \b
    {"unit": "memory" or "session",
     "memories": [{"id", "text", "session"?, "agent"?, "observed_at"?}],
     "questions": [{"text", "evidence", "asked_at"?, "category"?}]}

    Evidence lists memory ids or sessions, as the unit says. Times are ISO 8601, with an offset.
    """
    from rich.console import Console

    from recalld.embedding import open_embedder
    from recalld_bench import report
    from recalld_bench.labelled import read_stores
    from recalld_bench.quality import run_quality

    chosen = _slice(stores)
    try:
        # Every file is checked before the first is embedded, which can take an hour.
        sets = {str(path): read_stores(path, chosen) for path in files}
        with _scratch_store() as db:
            embedder = open_embedder()
            results = [run_quality(*each, k, db, embedder, _announce) for each in sets.items()]
    except BadFileError as error:
        typer.echo(error, err=True)
        raise typer.Exit(2) from error
    if as_json:
        typer.echo(report.quality_as_json(results))
    else:
        for result in results:
            report.print_quality(Console(highlight=False), result)


@app.command()
def tension(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Labelled pairs: TSV, or .gz.")
    ],
    as_json: AsJson = False,
) -> None:
    """Score the tension detector on labelled pairs of sentences.

    A file is tab-separated, without quoting, and has the columns of SICK or of PAWS:

    \b
    sentence_A, sentence_B, entailment_judgment (CONTRADICTION, NEUTRAL or ENTAILMENT)
    sentence1, sentence2, label (0 for a different meaning, 1 for the same)
    """
    from rich.console import Console

    from recalld_bench import tension

    try:
        results = list(map(tension.run_tension, files))
    except BadFileError as error:
        typer.echo(error, err=True)
        raise typer.Exit(2) from error
    if as_json:
        typer.echo(tension.as_json(results))
    else:
        for result in results:
            tension.print_tension(Console(highlight=False), result)


@app.command()
def dedupe(
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Labelled pairs, as for `bench tension`.")
    ] = None,
    reads: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A text file, a folder or a SWE-agent run. Repeatable."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Count the re-reads that merge as near-duplicates, and the different texts that do."""
    from rich.console import Console

    from recalld_bench import dedupe

    if not (pairs or reads):
        raise typer.BadParameter("give --pairs, --reads or both")
    try:
        result = dedupe.run_dedupe(pairs, reads or [])
    except BadFileError as error:
        typer.echo(error, err=True)
        raise typer.Exit(2) from error
    if as_json:
        typer.echo(dedupe.as_json(result))
    else:
        dedupe.print_dedupe(Console(highlight=False), result)


@app.command()
def distil(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A labelled set, as for quality.")],
    stores: StoreRange = ":",
    as_json: AsJson = False,
) -> None:
    """Score what each session's digest keeps, beside truncation to the same size."""
    from rich.console import Console

    from recalld_bench import distil

    try:
        result = distil.run_distil(file, _slice(stores))
    except BadFileError as error:
        typer.echo(error, err=True)
        raise typer.Exit(2) from error
    if as_json:
        typer.echo(distil.as_json(result))
    else:
        distil.print_distil(Console(highlight=False), result)


@app.command()
def aging(
    days: Annotated[
        list[int] | None, typer.Option(min=8, help="A day to examine: 90 and 365. Repeatable.")
    ] = None,
    per_day: Annotated[int, typer.Option(min=4, help="How many writes a day.")] = 30,
    seed: Annotated[int, typer.Option(min=0, help="Which life to draw.")] = 0,
    run: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A SWE-agent run, to store as checkpoints.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Simulate months of use, and compare no upkeep, the defaults and each way to prune."""
    from rich.console import Console

    from recalld_bench import report
    from recalld_bench.aging.run import run_aging
    from recalld_bench.targets import aging_targets

    try:
        result = run_aging(_corpus(), days or [90, 365], per_day, seed, run, _announce)
    except (BadFileError, MissingRequirementError) as error:
        typer.echo(error, err=True)
        raise typer.Exit(2) from error
    if as_json:
        typer.echo(report.as_json(result, aging_targets(result)))
    else:
        report.print_aging(Console(highlight=False), result, aging_targets(result))


def _slice(stores: str) -> slice:
    if not (bounds := re.fullmatch(r"(-?\d+)?:(-?\d+)?", stores)):
        raise typer.BadParameter("give a slice, such as 0:50 or 50:", param_hint="--stores")
    return slice(*(bound and int(bound) for bound in bounds.groups()))


@contextmanager
def _scratch_store() -> Iterator[Client]:
    import recalld
    from recalld_bench.contender import scratch_folder

    with scratch_folder() as folder, recalld.open(folder) as db:
        yield db


def _corpus() -> Corpus:
    from recalld_bench.corpus import load_corpus

    try:
        return load_corpus()
    except MissingRequirementError as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from error


def _present() -> datetime:
    # The engine sizes a row's codes by its age on the real clock, so the ages must end there.
    from recalld.model.clock import system_clock, to_datetime

    return to_datetime(system_clock())


def _announce(step: str) -> None:
    # Plain lines: a spinner's thread would take the GIL from the searches being timed.
    typer.echo(f"{step}...", err=True)
