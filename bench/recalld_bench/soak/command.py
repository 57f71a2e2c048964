"""`recalld bench soak`."""

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recalld_bench.load.commands import AsJson, time_option, typed
from recalld_bench.load.interrupts import endings_raised

if TYPE_CHECKING:
    from recalld_bench.soak.outcomes import Outcome

_FAILED, _NOT_RUN = 1, 2

Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Of every random choice.")]


def names_option(help: str) -> Any:
    return typer.Option(metavar="NAME", help=f"{help} Repeatable.")


def soak(
    only: Annotated[
        list[str] | None,
        names_option(
            "Only this scenario: crash, fsync, disk, damage, kernel-cache, overload, clients, "
            "embedder, malformed or mixed."
        ),
    ] = None,
    seed: Seed = 0,
    rounds: Annotated[int, typer.Option(min=1, metavar="N", help="Of kill -9.")] = 200,
    rows: Annotated[
        int, typer.Option(min=500, max=200_000, metavar="N", help="Memories in the store.")
    ] = 10_000,
    cases: Annotated[
        int, typer.Option(min=1, metavar="N", help="Damaged files, bad requests of each call, etc.")
    ] = 200,
    burst: Annotated[float, time_option("Of overload.", 0.1)] = typed("30s"),
    duration: Annotated[float, time_option("Of mixed load.", 0.1)] = typed("20m"),
    as_json: AsJson = False,
) -> None:
    """Do harm to servers of its own, and check that they keep their promises.

    Exits with 1 if a scenario fails, or else with 2 if one cannot run on this machine.
    """
    from recalld_bench.soak.rig import Sizes
    from recalld_bench.soak.scenarios import SCENARIOS, run_scenario

    sizes, names = Sizes(rounds, rows, cases, burst, duration), chosen(only, SCENARIOS, "--only")
    outcomes = run_each(names, lambda name: run_scenario(name, seed, sizes), as_json)
    if as_json:
        report = {"seed": seed, "sizes": asdict(sizes), "scenarios": list(map(asdict, outcomes))}
        typer.echo(json.dumps(report, indent=2))
    exit_unless_passed(outcomes)


def chosen(given: list[str] | None, choices: Collection[str], option: str) -> list[str]:
    """All of them, if none is given."""
    if unknown := set(given or ()) - set(choices):
        listed = ", ".join(choices)
        raise typer.BadParameter(f'"{min(unknown)}" is none of {listed}.', param_hint=option)
    return list(dict.fromkeys(given or choices))


def run_each(names: Iterable[str], run: Callable[[str], Outcome], as_json: bool) -> list[Outcome]:
    outcomes = []
    with endings_raised():
        for name in names:
            typer.echo(f"{name}...", err=True)
            outcomes.append(outcome := run(name))
            figures = [f"{what}: {amount:,}" for what, amount in outcome.figures.items()]
            details = [*figures, *outcome.cause.splitlines(), *outcome.server_log.splitlines()]
            heading = f"{name} {outcome.verdict}, in {outcome.seconds:,g} s"
            typer.echo("\n  ".join([heading, *details]), err=as_json)
    return outcomes


def exit_unless_passed(outcomes: Iterable[Outcome]) -> None:
    verdicts = {outcome.verdict for outcome in outcomes}
    if verdicts != {"passed"}:
        raise typer.Exit(_FAILED if "failed" in verdicts else _NOT_RUN)
