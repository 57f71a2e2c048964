"""How well the tension detector tells contradictions from other pairs of sentences."""

import gzip
import json
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from recalld_bench.errors import BadFileError
from recalld_kernels.tension import tensions


@dataclass(frozen=True)
class _Format:
    columns: tuple[str, str, str]  # The two sentences and the label.
    labels: dict[str, str]  # From the file's to the report's. The first ought to be marked.


_FORMATS = (
    _Format(
        ("sentence_A", "sentence_B", "entailment_judgment"),
        {label: label for label in ("contradiction", "neutral", "entailment")},
    ),
    _Format(("sentence1", "sentence2", "label"), {"0": "different meaning", "1": "same meaning"}),
)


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
    rows = _rows(path)
    form, header = _read_header(path, rows)
    pairs, marked = Counter[str](), Counter[str]()
    for place, cells in rows:
        first, second, label = _read_pair(place, cells, form, header)
        pairs[label] += 1
        marked[label] += _is_marked(first, second)
    if not pairs:
        raise BadFileError(f"{path} has a header, but no pairs.")
    wanted = next(iter(form.labels.values()))
    return TensionResult(
        file=str(path),
        wanted=wanted,
        precision=_share(marked[wanted], marked.total()),
        recall=_share(marked[wanted], pairs[wanted]),
        labels={label: Tally(pairs[label], marked[label]) for label in form.labels.values()},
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


def _rows(path: Path) -> Iterator[tuple[str, list[str]]]:
    """The place and the cells of each line that is not blank."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    # Neither format quotes, and sentences hold quotation marks of their own.
                    yield f"{path}, line {number}", [cell.strip() for cell in line.split("\t")]
    except UnicodeDecodeError:
        raise BadFileError(
            f"{path} is not UTF-8. Save it as UTF-8, or if it is gzipped, name it *.gz."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise BadFileError(f"{path} cannot be read: {error}") from None


def _read_header(path: Path, rows: Iterator[tuple[str, list[str]]]) -> tuple[_Format, list[str]]:
    """Consume the rows up to the header, which a title may precede."""
    for _, cells in rows:
        header = [_column_name(cell) for cell in cells]
        for form in _FORMATS:
            if all(header.count(_column_name(column)) == 1 for column in form.columns):
                return form, header
    expected = " or ".join(f"({', '.join(form.columns)})" for form in _FORMATS)
    raise BadFileError(f"{path} needs a header with the tab-separated columns {expected}.")


def _column_name(cell: str) -> str:
    return "".join(filter(str.isalnum, cell)).lower()


def _plain_label(cell: str) -> str:
    label = cell.strip('"').lower()
    with suppress(ValueError):
        return f"{float(label):g}"  # A data frame may write 1 as 1.0.
    return label


def _read_pair(
    place: str, cells: list[str], form: _Format, header: list[str]
) -> tuple[str, str, str]:
    positions = [header.index(_column_name(column)) for column in form.columns]
    if len(cells) <= max(positions) or any(cells[len(header) :]):
        raise BadFileError(
            f"{place} has {len(cells)} cells, but the header has {len(header)}. "
            "Give each pair one line, with no tab inside a sentence."
        )
    first, second, label = (cells[position] for position in positions)
    if not (first and second):
        raise BadFileError(f"{place}: a sentence is blank.")
    if (meaning := form.labels.get(_plain_label(label))) is None:
        raise BadFileError(f'{place}: the label "{label}" is not one of {", ".join(form.labels)}.')
    return first, second, meaning
