"""JSON Lines, and JSON: records alone, in an array, or in an array that an object wraps."""

import json
from collections.abc import Iterator
from typing import Any

import ijson

from recalld.importers.columns import Columns
from recalld.importers.owners import owner_among
from recalld.importers.records import Bad, Found, Private, Record, Remark
from recalld.importers.source import RECORD_LENGTH, Source, too_long
from recalld.model import limits
from recalld.model.documents import too_deep
from recalld.model.errors import InvalidArgumentError

Event = tuple[str, Any]

_WRAPPING = ("results", "memories", "conversations", "entities", "relations", "data", "items")
_END_OF_ARRAY, _END_OF_OBJECT = ("end_array", None), ("end_map", None)
_PIECE = 1 << 16
_NOT_AN_OBJECT = "it is not a JSON object."


def read_lines(source: Source, columns: Columns) -> Found:
    for line in source.lines():
        if line.strip():
            yield _parsed(f"line {source.line}", line)


def _parsed(place: str, line: str) -> Record | Bad:
    hint = "If the whole file is one JSON document, give --format json."
    try:
        values = json.loads(line)  # orjson would round large integers.
    except json.JSONDecodeError as error:
        return Bad(place, f"it is not JSON at column {error.pos + 1}: {error.msg}. {hint}")
    except ValueError:
        return Bad(place, "a number in it has too many digits.")
    except RecursionError:
        return Bad(place, str(too_deep("it")))
    if isinstance(values, dict):
        return Record(place, values)
    return Bad(place, f"{_NOT_AN_OBJECT} {hint}")


def read(source: Source, columns: Columns) -> Found:
    try:
        yield from _Document(source, columns).records()
    except ijson.JSONError as error:
        cause = (
            error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        )
        raise InvalidArgumentError(
            f"line {source.line}: it is not JSON ({str(cause).splitlines()[0].rstrip('.')})."
        ) from None
    except UnicodeError:
        raise InvalidArgumentError(f"line {source.line}: a \\u escape is no character.") from None


class _Document:
    """Builds one record at a time. ijson's own builder has no bounds, and knows no lines."""

    def __init__(self, source: Source, columns: Columns) -> None:
        self._source, self._columns = source, columns
        self._pieces = source.pieces(_PIECE)
        self._length = 0  # Of the record that is being built.
        self._count, self._last_line = 0, 0
        self._events: Iterator[Event] = ijson.basic_parse(
            self, multiple_values=True, use_float=True
        )

    def read(self, size: int) -> bytes:
        """For ijson. A line at a time, so that the source's line is that of the latest event."""
        piece = next(self._pieces, "") if size else ""
        self._length += len(piece)
        if self._length > RECORD_LENGTH:
            raise too_long(self._source.line)
        return piece.encode()

    def records(self) -> Found:
        for event in self._events:
            if event[0] == "start_array":
                yield from self._array(next(self._events))
            elif event[0] == "start_map":
                yield from self._object()
            else:
                yield Bad(self._place(), _NOT_AN_OBJECT)

    def _object(self) -> Found:
        place, wraps = self._place(), False
        rest: dict[str, Any] = {}
        for _, key in iter(self._events.__next__, _END_OF_OBJECT):
            event = next(self._events)
            if key not in _WRAPPING or event[0] != "start_array" or self._columns.has_content(rest):
                rest[key] = self._value(event, 1)
            elif (first := next(self._events))[0] == "start_map":
                wraps = True
                yield from self._array(first)
            else:
                rest[key] = self._items(first, 2)
        rest_with_values = [key for key, value in rest.items() if value not in (None, [])]
        if wraps:
            yield from (
                Remark(f'"{key:.80}"', "Left out, as beside the records")
                for key in rest_with_values
            )
            if key := owner_among(rest):
                yield Private(f'the file as a whole has "{key}"')
        elif rest_with_values:
            yield Record(place, rest)

    def _array(self, event: Event) -> Found:
        while event != _END_OF_ARRAY:
            place, value = self._place(), self._value(event, 0)
            yield Record(place, value) if isinstance(value, dict) else Bad(place, _NOT_AN_OBJECT)
            event = next(self._events)

    def _place(self) -> str:
        """Of a record that begins. A whole file can be on one line."""
        line, self._length = self._source.line, 0
        self._count, self._last_line = self._count + 1 if line == self._last_line else 1, line
        return f"line {line}" if self._count == 1 else f"line {line}, object {self._count}"

    def _value(self, event: Event, depth: int) -> Any:
        if depth > 2 * limits.NESTING:  # Metadata's own limit is checked later, as a bad row.
            raise too_deep(f"line {self._source.line}: a record")
        if event[0] == "start_array":
            return self._items(next(self._events), depth + 1)
        if event[0] == "start_map":
            keys = iter(self._events.__next__, _END_OF_OBJECT)
            return {key: self._value(next(self._events), depth + 1) for _, key in keys}
        return event[1]

    def _items(self, first: Event, depth: int) -> list[Any]:
        if first == _END_OF_ARRAY:
            return []
        head, rest = self._value(first, depth), iter(self._events.__next__, _END_OF_ARRAY)
        # Sparing a vector's numbers the call halves the time of a file that has them.
        return [head, *[e[1] if e[0] == "number" else self._value(e, depth) for e in rest]]
