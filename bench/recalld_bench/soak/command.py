"""`recalld bench soak`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from recalld_bench.load.commands import AsJson, time_option, typed
from recalld_bench.load.interrupts import endings_raised

_FAILED, _NOT_RUN = 1, 2


def soak(
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Only this scenario: crash, fsync, disk, damage, kernel-cache, overload, clients, "
            "embedder, malformed or mixed. Repeatable.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Of every random choice.")] = 0,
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

    if unknown := set(only or ()) - SCENARIOS.keys():
        choices = ", ".join(SCENARIOS)
        raise typer.BadParameter(f'"{min(unknown)}" is none of {choices}.', param_hint="--only")
    sizes, outcomes = Sizes(rounds, rows, cases, burst, duration), []
    with endings_raised():
        for name in dict.fromkeys(only or SCENARIOS):
            typer.echo(f"{name}...", err=True)
            outcomes.append(outcome := run_scenario(name, seed, sizes))
            figures = [f"{what}: {amount:,}" for what, amount in outcome.figures.items()]
            details = [*figures, *outcome.cause.splitlines(), *outcome.server_log.splitlines()]
            heading = f"{name} {outcome.verdict}, in {outcome.seconds:,g} s"
            typer.echo("\n  ".join([heading, *details]), err=as_json)
    if as_json:
        report = {"seed": seed, "sizes": asdict(sizes), "scenarios": list(map(asdict, outcomes))}
        typer.echo(json.dumps(report, indent=2))
    verdicts = {outcome.verdict for outcome in outcomes}
    if verdicts != {"passed"}:
        raise typer.Exit(_FAILED if "failed" in verdicts else _NOT_RUN)
