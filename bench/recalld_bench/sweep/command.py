"""`recalld bench sweep`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from recalld.model.extras import needing
from recalld_bench.load.commands import AsJson
from recalld_bench.load.interrupts import endings_raised
from recalld_bench.soak.command import chosen, names_option

_SIZES = [1_000, 100_000, 1_000_000]
_LARGEST_OF_OTHER_SHAPES = 100_000


def sweep(
    rows: Annotated[
        list[int] | None,
        typer.Option(min=200, metavar="N", help="A size, in place of the usual ones. Repeatable."),
    ] = None,
    only: Annotated[list[str] | None, names_option("Only calls whose name has this in it.")] = None,
    shape: Annotated[
        list[str] | None, names_option("Only this team: usual, 768, 1536, documents or superseded.")
    ] = None,
    door: Annotated[
        list[str] | None, names_option("Only this door: embedded, grpc, http, mcp or cli.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Time every call through every door at 1,000, 100,000 and 1,000,000 rows, the worst first.

    Only the usual team grows to a million, unless --rows says otherwise.
    """
    from rich.console import Console

    from recalld_bench.sweep.doors import DOORS, MCP
    from recalld_bench.sweep.run import run_sweep
    from recalld_bench.sweep.scenes import SHAPES, USUAL
    from recalld_bench.sweep.tables import print_sweep

    smaller = [size for size in _SIZES if size <= _LARGEST_OF_OTHER_SHAPES]
    sizes = {
        SHAPES[name]: sorted(set(rows or (_SIZES if name == USUAL.name else smaller)))
        for name in chosen(shape, SHAPES, "--shape")
    }
    doors = chosen(door, DOORS, "--door")
    if MCP in doors:
        with needing("mcp"):
            import mcp  # noqa: F401  Now, and not after minutes of work.
    with endings_raised():
        result = run_sweep(
            sizes, only or [], doors, lambda step: typer.echo(f"{step}...", err=True)
        )
    if not result.costs:
        raise typer.BadParameter("no call matches, on those teams and doors.", param_hint="--only")
    if as_json:
        costs = [asdict(each) | {"excess": each.excess} for each in result.costs]
        typer.echo(json.dumps(asdict(result) | {"costs": costs}, indent=2))
    else:
        print_sweep(Console(highlight=False), result)
