"""`recalld bench cluster`."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from recalld.model.extras import needing
from recalld_bench.load.commands import AsJson, time_option, typed
from recalld_bench.soak.command import Seed, chosen, exit_unless_passed, names_option, run_each


def cluster(
    only: Annotated[
        list[str] | None,
        names_option(
            "Only this: faults, failover, move, recall, first-recall, log, or speed for all "
            "but the faults."
        ),
    ] = None,
    faults: Annotated[int, typer.Option(min=1, metavar="N", help="How many faults.")] = 50,
    kind: Annotated[
        list[str] | None,
        names_option(
            "Only this fault: kill, pause, stall-link, drop-link, restart-postgres, "
            "promote-standby, lose-disk, lose-objects or down-replica."
        ),
    ] = None,
    lease: Annotated[float, time_option("Of the nodes under faults.", 0.5, 30)] = typed("1s"),
    rows: Annotated[
        int, typer.Option(min=5_000, metavar="N", help="Of the moved team. Others have a tenth.")
    ] = 100_000,
    repeats: Annotated[int, typer.Option(min=1, metavar="N", help="Of each measurement.")] = 5,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Do harm to a cluster of its own and check its history, and then measure its speed.

    Needs postgres and SeaweedFS's weed. Exits with 1 if a part fails, or 2 if one cannot run.
    """
    with needing("cluster"):
        from recalld_bench.cluster.faults import FAULTS
        from recalld_bench.cluster.scenarios import MEASUREMENTS, cluster_targets
        from recalld_bench.cluster.speed import Sizes
        from recalld_bench.cluster.trial import plan_faults, run_faults
    from rich.console import Console

    from recalld_bench.report import print_targets
    from recalld_bench.soak.outcomes import outcome_of

    plan = plan_faults(chosen(kind, FAULTS, "--kind"), faults, seed)
    parts = ["faults", *MEASUREMENTS]
    asked = chosen(only, [*parts, "speed"], "--only")
    names = [name for name in parts if name in asked or ("speed" in asked and name != "faults")]

    def run(name: str, folder: Path) -> dict[str, float]:
        if name == "faults":
            return run_faults(folder, plan, seed, lease, partial(typer.echo, err=True))
        return MEASUREMENTS[name](folder, Sizes(rows, repeats), seed)

    outcomes = run_each(names, lambda name: outcome_of(name, partial(run, name)), as_json)
    targets = cluster_targets(outcomes)
    if as_json:
        report = {"scenarios": list(map(asdict, outcomes)), "targets": list(map(asdict, targets))}
        typer.echo(json.dumps({"seed": seed} | report, indent=2))
    else:
        print_targets(Console(highlight=False), targets, "Targets")
    exit_unless_passed(outcomes)
