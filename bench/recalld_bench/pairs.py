"""Reading labelled pairs of sentences, in the format of SICK or of PAWS."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from recalld_bench.errors import BadFileError


@dataclass(frozen=True)
class _Format:
    columns: tuple[str, str, str]  # The two sentences and the label.
    labels: dict[str, str]  # From the file's to the report's. The first is for a clash.


_FORMATS = (
    _Format(
        ("sentence_A", "sentence_B", "entailment_judgment"),
        {label: label for label in ("contradiction", "neutral", "entailment")},
    ),
    _Format(("sentence1", "sentence2", "label"), {"0": "different meaning", "1": "same meaning"}),
)


def read_pairs(path: Path) -> tuple[list[str], list[tuple[str, str, str]]]:
    """The format's labels, the one for a clash first, and each pair of sentences with its label."""
    rows = _rows(path)
    form, header = _read_header(path, rows)
    pairs = [_read_pair(place, cells, form, header) for place, cells in rows]
    if not pairs:
        raise BadFileError(f"{path} has a header, but no pairs.")
    return list(form.labels.values()), pairs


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
