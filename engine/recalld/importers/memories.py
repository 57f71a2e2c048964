"""From a record to the fields of a memory, checked as the store will check them."""

import json
from datetime import UTC, datetime
from typing import Any

import numpy as np

from recalld.client import messages
from recalld.importers import values
from recalld.importers.columns import Columns, no_content, squashed
from recalld.importers.options import Options
from recalld.importers.owners import Owners
from recalld.importers.records import Record, is_blank
from recalld.importers.report import Report
from recalld.importers.times import Times
from recalld.model.change import digest
from recalld.model.errors import InvalidArgumentError
from recalld.model.validation import complete

Fields = dict[str, Any]  # As `remember` takes them.

_COLUMNS_REPORTED = 50
# Other products use these names too, with values of their own.
_OFTEN_OTHERWISE = ("kind", "source", "tier", "event", "importance", "confidence")


class Memories:
    def __init__(self, options: Options, columns: Columns, owners: Owners, report: Report) -> None:
        self._options, self._columns, self._owners, self._report = options, columns, owners, report
        self._times = Times(options)
        self._first: tuple[str, int] | None = None  # Its place, and its vector's length or 0.

    def of(self, record: Record) -> tuple[Fields, str]:
        """Also a hash of all that the file says of it, which the options' defaults are not in."""
        self._columns.see(record.values)
        names = tuple(record.values)
        if not self._columns.has_content(names):
            raise no_content(names)
        column_of = self._columns.fields_of(names)
        fields = {
            field: value
            for field, column in column_of.items()
            if (value := self._field(field, column, record)) is not None
        }
        if metadata := self._metadata(record, fields.pop("metadata", {}), {*column_of.values()}):
            fields["metadata"] = metadata
        said = dict(fields)
        self._owners.settle(record, fields, column_of.get("user"))
        if self._options.agent:
            fields.setdefault("agent", self._options.agent)
        _check(fields)
        self._check_vector(record.place, len(fields.get("vector", ())))
        if "observed_at" not in fields:
            self._report.note(record.place, "Dated now, with no time in the file")
        return fields, _hash(said)

    def _field(self, field: str, column: str, record: Record) -> Any:
        if is_blank(value := record.values[column]):
            return None
        if squashed(column) != squashed(field) and len(self._report.columns) < _COLUMNS_REPORTED:
            self._report.columns[column] = field
        try:
            if field == "observed_at":
                return self._time(record.place, value)
            return values.converted(field, value)
        except InvalidArgumentError as error:
            raise InvalidArgumentError(f"{column}: {error}{_way_out(field)}") from None

    def _time(self, place: str, value: Any) -> datetime:
        moment = self._times.read(value)
        if moment.tzinfo is None:
            moment = self._times.in_zone(moment)
            if self._options.zone is None:
                self._report.note(place, "Read as UTC, with no zone in the time and no --zone")
        try:
            return moment.astimezone(UTC)
        except OverflowError:
            raise InvalidArgumentError(f"{moment} is not within the years 1 to 9999.") from None

    def _metadata(self, record: Record, given: Fields, taken: set[str]) -> Fields:
        metadata = dict(given)
        for name, value in sorted(record.values.items()):
            if name in taken or is_blank(value) or self._columns.is_dropped(name):
                continue
            if record.decimal_marks and isinstance(value, str):
                value = values.typed(value, record.decimal_marks)
                if values.looks_numeric(value):
                    self._report.note(
                        f'{record.place}, "{name}"',
                        "Kept as text, since a number would change or guess at its spelling",
                    )
            if name in given and repr(given[name]) != repr(value):
                raise InvalidArgumentError(
                    f'"{name}" is both a column and a key of the metadata, with two values. '
                    f'--drop "{name}" keeps the key.'
                )
            metadata[name] = value
        return metadata

    def _check_vector(self, place: str, length: int) -> None:
        """A team has one space of vectors, so a file's own cannot be mixed with the model's."""
        first_place, expected = self._first = self._first or (place, length)
        if length != expected:
            own, other = (
                f"a vector of {n} numbers" if n else "no vector" for n in (length, expected)
            )
            raise InvalidArgumentError(
                f"it has {own}, but {first_place} has {other}. To embed every text instead, "
                "--drop the vectors' column."
            )


def _check(fields: Fields) -> None:
    try:
        complete([messages.memory(**fields)])
    except InvalidArgumentError as error:
        raise InvalidArgumentError(f"{error}{_way_out(str(error).split()[0])}") from None


def _way_out(field: str) -> str:
    return f" --map {field}= keeps the column as metadata." if field in _OFTEN_OTHERWISE else ""


def _hash(said: Fields) -> str:
    """Stored ids are made of this, so a change to it has files imported a second time."""
    vector = said.pop("vector", None)
    # Saving a file again with another program changes spaces, and writes 12 as 12.0.
    if "text" in said:
        said["text"] = said["text"].split()
    said["metadata"] = {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in said.get("metadata", {}).items()
    }
    content = json.dumps(said, sort_keys=True, default=_spelled).encode()
    # A text is the same memory whatever has embedded it.
    return digest(content if "text" in said or vector is None else content + vector.tobytes()).hex()


def _spelled(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else str(value)
