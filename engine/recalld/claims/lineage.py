"""A memory with all its records, in a form that any team can take in."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from recalld.claims import history, repeats
from recalld.claims.draft import Draft
from recalld.index.view import View
from recalld.model import limits
from recalld.model.change import Version
from recalld.model.clock import micros, set_micros
from recalld.model.errors import ConflictError, InvalidArgumentError
from recalld.model.memory import LATE, OUTWEIGHED, set_parts
from recalld.model.steps import in_steps
from recalld.model.validation import check_time, complete
from recalld.storage import tables
from recalld.storage.ledger import MissingVersionError
from recalld.storage.tables import ERASED, Entry, Head
from recalld.v1.recalld_pb2 import Lineage, Memory, Ruling

_READ_AT_ONCE = 16  # A page may end early, and long texts have many vectors.
_NOTE_TIMES = ("expires_at", "amended_at", "checked_at", "due_at")
_WORKED_OUT = ("rivals", "overdue", "stale", "in_tension_with")


def lineages_of(view: View, serials: Sequence[int]) -> Iterator[tuple[int, Lineage]]:
    """With each one's ordinal. The serials must be current."""
    for some in in_steps(serials, _READ_AT_ONCE):
        versions = view.ledger.versions(some)
        heads = view.ledger.entries(tables.head_key(m.user, m.id) for _, m, _ in versions)
        for version, raw in zip(versions, heads, strict=True):
            if raw is None or (head := Head.decode(raw)).serial != version.serial:
                raise MissingVersionError  # It has changed since the view was taken.
            yield version.memory.ordinal, _lineage(view, version, head)


def _lineage(view: View, latest: Version, head: Head) -> Lineage:
    ledger, (serial, current, _), is_alone = view.ledger, latest, head.is_first
    entries = [] if is_alone else history.entries_of(ledger, current, view.state.last_serial)
    positions = {entry.serial: position for position, entry in enumerate(entries, 1)}
    stored = [entry.serial for entry in entries if entry.status != ERASED]
    versions = {each.serial: each for each in (ledger.versions(stored) if stored else [latest])}

    lineage = Lineage(versions=head.versions)
    set_micros(lineage.seen_at, head.seen)
    for own in positions or [serial]:
        if own not in versions:
            lineage.records.append(_gap(current, entries[positions[own] - 1]))
            continue
        memory = versions[own].memory
        memory.vector = versions[own].vectors
        set_parts(memory, memory.vector, view.state.dimension)
        if rivals := memory.notes.rival_serials:
            rivals[:] = [positions[rival] for rival in rivals if rival in positions]
        lineage.records.append(memory)
    for key, ruling in () if is_alone else ledger.scan(tables.about(tables.RULINGS, current)):
        lineage.rulings.append(Ruling.FromString(ruling))
        lineage.rulings[-1].sequence = int.from_bytes(key)
    return lineage


def check(lineages: Sequence[Lineage]) -> None:
    """That each is one memory, and could have come about."""
    for each in lineages:
        _check_story(each)
    stored = [m for each in lineages for m in each.records if m.notes.status != ERASED]
    try:
        if stored:
            complete(stored)
    except InvalidArgumentError:
        for memory in stored:  # Again one by one, to name it.
            with _naming(memory.id):
                complete([memory])
        raise


@contextmanager
def _naming(id: str) -> Iterator[None]:
    try:
        yield
    except InvalidArgumentError as error:
        raise InvalidArgumentError(f'the memory "{id}": {error}') from None


def _check_story(lineage: Lineage) -> None:
    records = lineage.records
    if not records or len({(memory.user, memory.id) for memory in records}) > 1:
        raise InvalidArgumentError("a memory's records must all have its user and its id.")
    limits.check_name("a memory's id", id := records[0].id)
    with _naming(id):
        for position, memory in enumerate(records, 1):
            _check_record(memory, position)
        if (current := _current(lineage)) is None or records[current].notes.status == ERASED:
            raise InvalidArgumentError("none of its records is current.")
        limits.check_range(
            "its highest version", lineage.versions, max(m.version for m in records), 1 << 60
        )
        check_time("seen_at", lineage.seen_at)


def adopt(draft: Draft, lineage: Lineage) -> bool:
    """Store a checked lineage, and use it up. Returns False if the team has it already."""
    records, position = lineage.records, _current(lineage) or 0
    current, first = records[position], draft.state.last_serial + 1
    key, slot = tables.head_key(current.user, current.id), tables.slot_key(current)
    if held := draft.held(key):
        has_every_version = held.head.versions >= lineage.versions
        if has_every_version and _signature(held.memory) == _signature(current):
            return False
        raise ConflictError(f'team "{draft.state.name}" has another memory "{current.id}".')
    if slot and draft.get(slot):
        raise ConflictError(f'team "{draft.state.name}" has another claim on "{current.key}".')

    pairs = []
    for memory in records:
        pairs.append((memory, memory.vector))
        memory.vector, memory.ordinal = b"", first
        if rivals := memory.notes.rival_serials:
            rivals[:] = [first + rival - 1 for rival in rivals]
        written = max(micros(memory.recorded_at), micros(memory.notes.amended_at))
        draft.state.recorded = max(draft.state.recorded, written)
    is_stamped = any(m.recorded_at == m.observed_at == current.observed_at for m in records)
    gist = repeats.gist_of_stored(current, pairs[position][1], is_stamped)
    head = Head(first + position, first, lineage.versions, micros(lineage.seen_at), slot, gist)
    draft.adopt(key, head, pairs)
    for ruling in lineage.rulings:
        place = tables.about(tables.RULINGS, current) + tables.number(ruling.sequence)
        ruling.id, ruling.user, ruling.sequence = current.id, current.user, 0
        draft.put(place, ruling.SerializeToString())
    return True


def _gap(current: Memory, entry: Entry) -> Memory:
    gap = Memory(id=current.id, user=current.user, version=entry.version)
    gap.notes.status = ERASED
    set_micros(gap.recorded_at, entry.written)
    set_micros(gap.observed_at, entry.observed)
    return gap


def _check_record(memory: Memory, position: int) -> None:
    notes = memory.notes
    limits.check_choice("a status", notes.status, tables.STATUSES)
    limits.check_range("a version", memory.version, 1, math.inf)
    for name in ("recorded_at", "observed_at"):
        if not memory.HasField(name):
            raise InvalidArgumentError(f"a record has no {name}.")
        check_time(name, getattr(memory, name))
    if notes.status == ERASED:
        return
    if not memory.vector:
        raise InvalidArgumentError("a record has no vector.")
    for name in _NOTE_TIMES:
        check_time(name, getattr(notes, name))
    for rival in notes.rival_serials:
        limits.check_range("a rival's position", rival, 1, position - 1)
    for name in _WORKED_OUT if memory.HasField("notes") else ():
        notes.ClearField(name)


def _current(lineage: Lineage) -> int | None:
    stood = (i for i, m in enumerate(lineage.records) if m.notes.status not in (LATE, OUTWEIGHED))
    return max(stood, default=None)


def _signature(memory: Memory) -> tuple[object, ...]:
    return memory.version, memory.text, memory.recorded_at, memory.notes.amended_at
