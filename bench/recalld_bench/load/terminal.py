"""Reports on a terminal."""

from collections.abc import Iterable

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from recalld_bench.load.tables import TONES, Table
from recalld_bench.load.units import show_text

_COLOURS = {"good": "green", "bad": "red", "doubtful": "yellow", None: ""}


def print_findings(tables: Iterable[Table], warnings: Iterable[str], conclusion: str) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    for table in tables:
        grid = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False)
        for column, header in enumerate(table.headers):
            is_prose = column in table.prose
            grid.add_column(header, justify="left" if is_prose else "right", overflow="fold")
        for row in table.rows:
            grid.add_row(*(Text(show_text(cell), _COLOURS[TONES.get(cell)]) for cell in row))
        console.print(Text(table.title, "bold"), grid, sep="\n")
        for note in table.notes:
            console.print(show_text(note), style="dim")
        console.print()
    for warning in warnings:
        console.print(f"Warning: {show_text(warning)}", style="yellow")
    console.print(show_text(conclusion), style="bold")
