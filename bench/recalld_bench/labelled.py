"""Reads labelled sets: JSON Lines, plain or gzipped, with one store and its questions a line."""

import gzip
import json
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from recalld_bench.errors import BadFileError

UNITS = MEMORY, SESSION = "memory", "session"


@dataclass(frozen=True)
class LabelledMemory:
    label: str  # What evidence calls it: its id or its session, by the store's unit.
    text: str
    session: str
    agent: str
    observed_at: datetime | None


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]
    asked_at: datetime | None
    category: str
    answer: str


@dataclass(frozen=True)
class LabelledStore:
    place: str  # Its file and line, for messages.
    unit: str
    memories: list[LabelledMemory]
    questions: list[Question]
    ignored_fields: set[str]


def read_stores(path: Path, chosen: slice) -> list[LabelledStore]:
    """The chosen stores, which all have one unit. Blank lines do not count."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            lines = [(number, line) for number, line in enumerate(file, 1) if line.strip()]
    except (OSError, EOFError, zlib.error) as error:
        raise BadFileError(f"{path} cannot be read: {error}") from None
    stores = [_store(line, f"{path}, line {number}") for number, line in lines[chosen]]
    if not any(store.questions for store in stores):
        raise BadFileError(
            f"{path} has no questions to score: {len(stores)} of its {len(lines)} stores were read."
        )
    for store in stores:
        if store.unit != stores[0].unit:
            raise BadFileError(
                f'{store.place}: the unit is "{store.unit}", but earlier it is "{stores[0].unit}". '
                "Their scores do not add up, so give each unit its own file."
            )
    return stores


def _store(line: bytes, place: str) -> LabelledStore:
    ignored: set[str] = set()
    record = _Record(_parse(line, place), place)
    if (unit := record.name("unit")) not in UNITS:
        raise record.fault(f'"unit" must be "{MEMORY}" or "{SESSION}", not "{unit}".')
    memories, ids = [], Counter[str]()
    for each in record.records("memories"):
        ids[id_ := each.name("id")] += 1
        if unit == MEMORY and ids[id_] > 1:
            raise each.fault(f'an earlier memory has the id "{id_}" too.')
        session = each.name("session", required=unit == SESSION)
        label, agent = session if unit == SESSION else id_, each.name("agent", required=False)
        memories.append(
            LabelledMemory(label, each.text(), session, agent, each.time("observed_at"))
        )
        ignored |= each.unread()
    labels, questions = {memory.label for memory in memories}, []
    for each in record.records("questions"):
        questions.append(_question(each, unit, labels))
        ignored |= each.unread()
    return LabelledStore(place, unit, memories, questions, ignored | record.unread() - {"name"})


def _parse(line: bytes, place: str) -> Any:
    try:
        return json.loads(line)
    except UnicodeDecodeError:
        raise BadFileError(
            f"{place}: this is not UTF-8. Save it as UTF-8, or if it is gzipped, name it *.gz."
        ) from None
    except json.JSONDecodeError as error:
        raise BadFileError(
            f"{place}: bad JSON at character {error.pos + 1} ({error.msg}). "
            "Each line must hold one whole store."
        ) from None


def _question(record: _Record, unit: str, labels: set[str]) -> Question:
    if not (text := record.text()).strip():
        raise record.fault('"text" is blank.')
    if not (evidence := record.names("evidence")):
        raise record.fault('"evidence" is empty, so there is nothing to find.')
    if unknown := sorted(evidence - labels):
        raise record.fault(f'the evidence "{unknown[0]}" names no {unit} of this store.')
    category = record.name("category", required=False)
    return Question(text, evidence, record.time("asked_at"), category, record.wording("answer"))


class _Record:
    """A JSON object whose faults say where it is. A null counts as a missing field."""

    def __init__(self, fields: Any, place: str) -> None:
        self._place = place
        if not isinstance(fields, dict):
            raise self.fault(f"expected an object, not {_shown(fields)}.")
        self._fields: dict[str, Any] = fields
        self._read: set[str] = set()

    def fault(self, cause: str) -> BadFileError:
        return BadFileError(f"{self._place}: {cause}")

    def unread(self) -> set[str]:
        return self._fields.keys() - self._read

    def text(self) -> str:
        return self._string("text", self._get("text"))

    def name(self, field: str, *, required: bool = True) -> str:
        value = self._get(field, required=required)
        return "" if value is None else self._name(field, value)

    def wording(self, field: str) -> str:
        """An optional text or number. Sets give answers in other shapes too, which are no fault."""
        value = self._get(field, required=False)
        return str(value) if type(value) in (str, int, float) else ""

    def names(self, field: str) -> frozenset[str]:
        return frozenset(self._name(field, value) for value in self._list(field))

    def records(self, field: str) -> Iterator[_Record]:
        for position, fields in enumerate(self._list(field)):
            yield _Record(fields, f"{self._place}, {field}[{position}]")

    def time(self, field: str) -> datetime | None:
        if (value := self._get(field, required=False)) in (None, ""):
            return None
        try:
            moment = datetime.fromisoformat(value)
        except TypeError, ValueError:
            cause = "is not an ISO 8601 time"
        else:
            if moment.tzinfo:
                return moment
            cause = "has no UTC offset"
        raise self.fault(f'"{field}" {cause}: {_shown(value)}. Write it as "2030-01-31T09:00:00Z".')

    def _get(self, field: str, *, required: bool = True) -> Any:
        self._read.add(field)
        if (value := self._fields.get(field)) is None and required:
            raise self.fault(f'"{field}" is missing.')
        return value

    def _list(self, field: str) -> list[Any]:
        if not isinstance(values := self._get(field), list):
            raise self.fault(f'"{field}" must be a list, not {_shown(values)}.')
        return values

    def _name(self, field: str, value: Any) -> str:
        return str(value) if type(value) is int else self._string(field, value)

    def _string(self, field: str, value: Any) -> str:
        if not isinstance(value, str):
            raise self.fault(f'"{field}" takes text, not {_shown(value)}.')
        try:
            value.encode()
        except UnicodeEncodeError:
            raise self.fault(f'"{field}" holds half of a surrogate pair.') from None
        return value


def _shown(value: Any) -> str:
    return json.dumps(value)[:60]
