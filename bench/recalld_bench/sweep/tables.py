"""A sweep, for the terminal."""

from statistics import median

from rich.console import Console

from recalld_bench.report import figures_table
from recalld_bench.sweep.doors import DOORS, EMBEDDED
from recalld_bench.sweep.results import Costs, Sweep
from recalld_bench.sweep.scenes import USUAL


def print_sweep(console: Console, sweep: Sweep) -> None:
    sizes = sorted({rows for costs in sweep.costs for rows in costs.by_rows})
    title = "Median ms by rows, the worst first. An excess over 1 grew faster than its job needs"
    growth = figures_table(title, *(f"{rows:,}" for rows in sizes), "job", "excess")
    for costs in sweep.costs:
        times = (_ms(costs.by_rows.get(rows)) for rows in sizes)
        growth.add_row(_label(costs), *times, costs.need.lower(), f"{costs.excess:.2f}")
    console.print(growth)

    title = "Ms that a door adds: gRPC to the embedded call, and the others to gRPC"
    doors = figures_table(title, "median", "worst")
    doors.add_column("at")
    for door in DOORS:
        added = [(ms, _label(c)) for c in sweep.costs if (ms := c.added_by(door)) is not None]
        if added and door != EMBEDDED:
            worst, where = max(added)
            doors.add_row(door, _ms(median(ms for ms, _ in added)), _ms(worst), where)
    console.print(doors)
    console.print(f"recalld --help takes {sweep.help_ms:.0f} ms.")


def _label(costs: Costs) -> str:
    return costs.call if costs.shape == USUAL.name else f"{costs.call} ({costs.shape})"


def _ms(ms: float | None) -> str:
    return "" if ms is None else f"{ms:,.{2 if ms < 10 else 0}f}"
