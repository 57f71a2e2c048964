"""A memory's records, read together: its versions, and which of them stood when."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import batched, groupby
from operator import attrgetter

from recalld.claims.draft import Held
from recalld.index import programs
from recalld.index.view import View
from recalld.model.memory import LATE, OUTWEIGHED, is_live
from recalld.storage import tables
from recalld.storage.ledger import Ledger
from recalld.storage.tables import ERASED, Entry
from recalld.v1.recalld_pb2 import Memory
from recalld_kernels.layout import Integers

_READ_AT_ONCE = 64


def latest(view: View, program: programs.Program, user: str) -> Memory | None:
    """The current record of the user's memory that passes, else of the shared one."""
    serials = view.serials(programs.all_of([program, programs.readable(user, False, "")]))
    return max(view.ledger.memories(serials.tolist()), key=lambda m: m.user, default=None)


def chronicles(ledger: Ledger, prefix: bytes, last_serial: int) -> Iterator[list[Entry]]:
    """Each memory's entries, in order. Those past `last_serial` are not durable yet."""
    for _, rows in groupby(ledger.scan(prefix), key=lambda row: row[0][:-8]):
        entries = (Entry.decode(key, value) for key, value in rows)
        if shown := [entry for entry in entries if entry.serial <= last_serial]:
            yield shown


def entries_of(ledger: Ledger, memory: Memory, last_serial: int) -> list[Entry]:
    """Empty for a memory that has only ever had one record."""
    return next(chronicles(ledger, tables.about(tables.CHRONICLE, memory), last_serial), [])


def is_among(ledger: Ledger, held: Held, serials: Integers) -> bool:
    """Whether any of the serials is that of a record of the current version."""
    head = held.head
    possible = set(serials[(head.ordinal <= serials) & (serials <= head.serial)].tolist())
    if not possible or head.serial in possible:
        return bool(possible)
    if held.memory.version == 1 and head.ordinal in possible:  # A move may have replaced it.
        return True
    if not held.memory.notes.HasField("amended_at"):  # It has no other record.
        return False
    prefix = tables.about(tables.CHRONICLE, held.memory)
    keys = [prefix + tables.number(serial) for serial in possible]
    return any(
        value and Entry.decode(key, value).version == held.memory.version
        for key, value in zip(keys, ledger.entries(keys), strict=True)
    )


def last_records(ledger: Ledger, memory: Memory, last_serial: int) -> dict[int, int]:
    """The serial of each version's last record, by rising version."""
    entries = entries_of(ledger, memory, last_serial)
    last = {entry.version: entry for entry in entries}
    return {version: e.serial for version, e in sorted(last.items()) if e.status != ERASED}


def versions(view: View, current: Memory, after: int, clock: int) -> Iterator[Memory]:
    records = last_records(view.ledger, current, view.state.last_serial)
    if not records and current.version > after:
        yield with_status(current, 0, current, clock)
    serials = [serial for version, serial in records.items() if version > after]
    for some in batched(serials, _READ_AT_ONCE, strict=False):
        for serial, memory in zip(some, view.ledger.memories(some), strict=True):
            yield with_status(memory, serial, current, clock)


def citations(view: View, citing: Memory) -> dict[str, int]:
    """For each id in a version's evidence, the serial of the record that first cited it."""
    first: dict[str, int] = {}
    if wanted := len({*citing.evidence}):
        entries = entries_of(view.ledger, citing, view.state.last_serial)
        serials = [entry.serial for entry in entries if entry.version == citing.version]
        for serial in serials:  # A repeat can add evidence.
            # A move may have given the first record a later serial.
            written = citing.ordinal if serial == entries[0].serial else serial
            first = dict.fromkeys(view.ledger.memories([serial])[0].evidence, written) | first
            if len(first) >= wanted:
                break
    return {id: first.get(id, citing.ordinal) for id in citing.evidence}


def version_cited(entries: Sequence[Entry], cited_by: int) -> int:
    """The one that was current when that serial was written or, if none was yet, the first."""
    before = range(bisect_left(entries, cited_by, key=attrgetter("serial")))
    earlier = (entries[position] for position in reversed(before))
    return next((entry.version for entry in earlier if entry.status not in (LATE, OUTWEIGHED)), 1)


def as_cited(view: View, current: Memory, cited_by: int, clock: int) -> Memory | None:
    """The version that a record cited, with the notes that it has now."""
    entries = entries_of(view.ledger, current, view.state.last_serial)
    if not entries or (version := version_cited(entries, cited_by)) == current.version:
        return with_status(current, 0, current, clock)
    last = max(entry for entry in entries if entry.version == version)
    if last.status == ERASED:
        return None
    return with_status(view.ledger.memories([last.serial])[0], last.serial, current, clock)


def with_status(memory: Memory, serial: int, current: Memory, clock: int) -> Memory:
    """Fills in the status that a version has by its place in history."""
    if memory.version == current.version:
        if not memory.notes.status and not is_live(memory, clock):
            memory.notes.status = "expired"
        return memory
    memory.notes.ClearField("rival_serials")
    if serial in current.notes.rival_serials and is_live(memory, clock):
        memory.notes.status = "rival"
    elif not memory.notes.status:
        memory.notes.status = "superseded"
    return memory


def current_of(entries: Sequence[Entry]) -> Entry | None:
    """It may be a retraction."""
    return next((e for e in reversed(entries) if e.status not in (LATE, OUTWEIGHED)), None)
