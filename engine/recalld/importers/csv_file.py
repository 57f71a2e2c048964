"""CSV, as spreadsheets save it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from typing import NamedTuple

from recalld.importers.columns import Columns, no_content
from recalld.importers.records import Bad, Found, Record, Remark
from recalld.importers.source import RECORD_LENGTH, Source
from recalld.model.errors import InvalidArgumentError

_SEPARATORS = ",;\t|"
_HEAD_LINES = 30  # The header is among these.
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def read(source: Source, columns: Columns) -> Found:
    csv.field_size_limit(RECORD_LENGTH)
    lines = source.lines()
    head = list(islice(lines, _HEAD_LINES))
    if not any(map(str.strip, head)):
        return
    start, separator, names = _find_header(head, columns)
    for number, line in enumerate(head[: start - 1], 1):
        if line.strip(_SEPARATORS + ' "\n'):
            yield Remark(f"line {number}", "Left out, as lines above the header")
    rows = csv.reader(
        chain(head[start:], lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    place, marks = f"line {start + 1}", "." if separator == "," else ".,"
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            if not any(cells):
                pass
            elif len(cells) < len(names) or any(cells[len(names) :]):
                yield Bad(place, f"it has {len(cells)} cells, but the header has {len(names)}.")
            elif len(names) > 1 and cells[0].lower() == names[0] and _names(cells) == names:
                yield Remark(place, "Left out, as repeats of the header")
            elif _TOTAL.fullmatch(cells[0]) and not all(cells[: len(names)]):
                yield Remark(place, "Left out, as totals")
            else:
                yield Record(place, dict(zip(names, cells, strict=False)), marks)
            place = f"line {start + rows.line_num + 1}"
    except csv.Error as error:
        raise InvalidArgumentError(f"{place}: a quote is out of place ({error}).") from None


def _find_header(head: list[str], columns: Columns) -> _Header:
    """The first line that names the text, unless a wider one names more, as under a title."""
    readings = [
        _Header(
            number, mark, _names(next(csv.reader([line], delimiter=mark, skipinitialspace=True)))
        )
        for number, line in enumerate(head, 1)
        for mark in _SEPARATORS
    ]

    def fields(reading: _Header) -> int:
        return len(columns.fields_of(tuple(reading.names)))

    widest = max(readings, key=lambda reading: len(reading.names))
    if not (fit := [reading for reading in readings if columns.has_content(reading.names)]):
        raise _no_header(readings, widest.separator)
    header = fit[0]
    for reading in fit:
        if fields(reading) > fields(header) and len(reading.names) > len(header.names):
            header = reading
    above = (r for r in readings if r.line < header.line and r.separator == header.separator)
    if fields(header) == 1 and any(len(r.names) >= len(header.names) > 1 for r in above):
        raise _no_header(readings, header.separator)  # It is a row with a cell such as "note".
    for name, count in Counter(header.names).items():
        if count > 1:
            raise InvalidArgumentError(f'line {header.line}: two columns are named "{name}".')
    return header


def _no_header(readings: list[_Header], separator: str) -> InvalidArgumentError:
    names = max((r.names for r in readings if r.separator == separator), key=len)
    return no_content(names)


def _names(cells: Iterable[str]) -> list[str]:
    """In one spelling, since they become the keys of metadata."""
    names = ["_".join(cell.lower().split()) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return [name or f"column_{number}" for number, name in enumerate(names, 1)]
