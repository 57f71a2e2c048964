"""How well the tension detector tells contradictions from other pairs of sentences."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from recalld_bench.pairs import read_pairs
from recalld_kernels.tension import tensions


@dataclass(frozen=True)
class Tally:
    pairs: int
    marked: int


@dataclass(frozen=True)
class TensionResult:
    file: str
    wanted: str  # The label that precision and recall are for.
    precision: float | None  # None if nothing was marked.
    recall: float | None  # None if no pair has the label.
    labels: dict[str, Tally]


def run_tension(path: Path) -> TensionResult:
    labels, rows = read_pairs(path)
    pairs, marked = Counter[str](), Counter[str]()
    for first, second, label in rows:
        pairs[label] += 1
        marked[label] += _is_marked(first, second)
    wanted = labels[0]
    return TensionResult(
        file=str(path),
        wanted=wanted,
        precision=_share(marked[wanted], marked.total()),
        recall=_share(marked[wanted], pairs[wanted]),
        labels={label: Tally(pairs[label], marked[label]) for label in labels},
    )


def as_json(results: list[TensionResult]) -> str:
    return json.dumps(list(map(asdict, results)), indent=2)


def print_tension(console: Console, result: TensionResult) -> None:
    columns = [Column(header, justify="right") for header in ("pairs", "marked", "share")]
    table = Table("", *columns, box=box.SIMPLE_HEAD)
    for label, tally in result.labels.items():
        share = _shown(_share(tally.marked, tally.pairs))
        table.add_row(label, f"{tally.pairs:,}", f"{tally.marked:,}", share)
    console.print(Text(result.file, "bold"), soft_wrap=True)
    console.print(table)
    precision, recall = _shown(result.precision), _shown(result.recall)
    console.print(f"For {result.wanted}: precision {precision}, recall {recall}.\n")


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _shown(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.3f}"


def _is_marked(first: str, second: str) -> bool:
    data, middle = (first + second).encode(), len(first.encode())
    spans = np.array([[0, middle, 0], [middle, len(data), 0]], np.int64)
    return bool(tensions(np.frombuffer(data, np.uint8), spans)[0, 0] == 1)
