"""Choosing the reader for a file, and for each record that another product wrote."""

from collections.abc import Callable

from recalld.importers import chatgpt, csv_file, graphs, json_file, markdown_file, parquet_file
from recalld.importers.columns import Columns
from recalld.importers.options import Format
from recalld.importers.records import Bad, Found, Record
from recalld.importers.source import Source
from recalld.model.errors import InvalidArgumentError

_READERS: dict[Format, tuple[Callable[[Source, Columns], Found], tuple[str, ...]]] = {
    "csv": (csv_file.read, (".csv", ".tsv")),
    "json": (json_file.read, (".json",)),
    "jsonl": (json_file.read_lines, (".jsonl", ".ndjson")),
    "markdown": (markdown_file.read, (".md", ".markdown")),
    "parquet": (parquet_file.read, (".parquet",)),
}
_PRODUCTS = (
    ("a ChatGPT conversation", chatgpt.claims, chatgpt.expand),
    ("a part of a graph", graphs.claims, graphs.expand),
)


def read(source: Source, columns: Columns, format: Format | None) -> Found:
    format = format or _by_ending(source.path.suffix.lower())
    for found in _READERS[format][0](source, columns):
        if format in ("json", "jsonl") and isinstance(found, Record):
            yield from _expanded(found)
        else:
            yield found


def _by_ending(ending: str) -> Format:
    for format, (_, endings) in _READERS.items():
        if ending in endings:
            return format
    raise InvalidArgumentError(
        f"its ending is not one that recalld reads. If it is {', '.join(_READERS)} under another "
        "name, give --format. Unpack an archive, and save a spreadsheet as CSV."
    )


def _expanded(record: Record) -> Found:
    for what, claims, expand in _PRODUCTS:
        if claims(record.values):
            try:
                yield from list(expand(record))  # Whole or not at all.
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else error
                yield Bad(record.place, f"it looks like {what}, but {cause}.")
            return
    yield record
