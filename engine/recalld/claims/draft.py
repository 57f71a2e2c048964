"""A change in the making, and the few ways in which it can alter a memory."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from recalld.model.change import Change, Version
from recalld.model.clock import micros, set_micros
from recalld.model.errors import ConflictError
from recalld.model.memory import is_live, set_parts
from recalld.storage import tables
from recalld.storage.ledger import Ledger
from recalld.storage.tables import Entry, Head, number
from recalld.v1.recalld_pb2 import Memory
from recalld.v1.storage_pb2 import TeamState


class Claim(NamedTuple):
    """A version on its way in."""

    memory: Memory  # Without its vector.
    vectors: bytes
    slot: bytes
    gist: bytes
    is_dated: bool  # The caller said when it was true.


class Held(NamedTuple):
    """A stored memory, and its current record."""

    key: bytes
    head: Head
    memory: Memory


def copy_of(memory: Memory) -> Memory:
    copy = Memory()
    copy.CopyFrom(memory)
    return copy


class Draft:
    """Reads the ledger through its own writes. It needs the team's write lock while it lives."""

    def __init__(self, ledger: Ledger, state: TeamState, clock: int) -> None:
        self.ledger = ledger
        self.state = TeamState()
        self.state.CopyFrom(state)
        self.state.sequence += 1
        self.clock = clock  # Shelf lives count from this, so that a past jump cannot stretch them.
        self.now = self.state.recorded = clock if clock >= state.recorded else state.recorded + 1
        self.change = Change(self.state)
        self._first_serial = state.last_serial + 1
        self.erased_versions: list[tuple[bytes, int]] = []  # Their heads' keys, and their numbers.
        self._read: dict[bytes, bytes | None] = {}

    def get(self, key: bytes) -> bytes | None:
        if key in self.change.entries:
            return self.change.entries[key]
        if key not in self._read:
            self.read_ahead([key])
        return self._read[key]

    def read_ahead(self, keys: Iterable[bytes]) -> None:
        keys = [key for key in keys if key]
        self._read.update(zip(keys, self.ledger.entries(keys), strict=True))

    def put(self, key: bytes, value: bytes | None) -> None:
        self.change.entries[key] = value

    def clear(self, prefix: bytes) -> list[bytes]:
        """Delete the stored entries under a prefix, and return the rest of their keys."""
        rests = [rest for rest, _ in self.ledger.scan(prefix)]
        self.change.entries.update(dict.fromkeys(prefix + rest for rest in rests))
        return rests

    def head(self, key: bytes) -> Head | None:
        value = self.get(key)
        return None if value is None else Head.decode(value)

    def held(self, key: bytes) -> Held | None:
        head = self.head(key)
        return head and Held(key, head, self.memories([head.serial])[head.serial])

    def own(self, user: str, id: str) -> Held:
        """The memory that a request to change one names."""
        if held := self.held(tables.head_key(user, id)):
            return held
        owner = f'user "{user}"' if user else "the team's shared scope"
        raise ConflictError(f'{owner} has no memory "{id}". A write changes only its own scope.')

    def check_version(self, held: Held | None, expected: int) -> None:
        found = held.memory.version if held and is_live(held.memory, self.clock) else 0
        if found != expected:
            state = f"is at version {found}" if found else "has no current version"
            raise ConflictError(f"the memory {state}, but if_version is {expected}. Read it again.")

    def memories(self, serials: Iterable[int]) -> dict[int, Memory]:
        """By serial, less any that have been erased."""
        found = {}
        for serial in serials:
            if serial >= self._first_serial:
                found[serial] = self.change.stored[serial - self._first_serial].memory
            elif record := self.ledger.surviving("records", [serial])[0]:
                found[serial] = Memory.FromString(record)
        return found

    def vectors(self, serial: int) -> bytes:
        if serial >= self._first_serial:
            return self.change.stored[serial - self._first_serial].vectors
        return self.ledger.vectors([serial])[0]

    def create(self, key: bytes, claim: Claim) -> None:
        memory, serial = claim.memory, self.state.last_serial + 1
        memory.ordinal, memory.version = serial, 1
        self.change.shown.append(self._store(memory, claim.vectors))
        seen = micros(memory.observed_at)
        self.move_head(key, memory.id, None, Head(serial, serial, 1, seen, claim.slot, claim.gist))

    def supersede(self, held: Held, claim: Claim) -> Held:
        memory, head = claim.memory, held.head
        memory.ordinal, memory.version = head.ordinal, head.versions + 1
        seen = micros(memory.observed_at)
        head = Head(head.serial, head.ordinal, memory.version, seen, claim.slot, claim.gist)
        return self._replace(held, head, memory, claim.vectors)

    def amend(self, held: Held, memory: Memory, vectors: bytes = b"") -> Held:
        """Make a copy of the current version, with other notes, its current record."""
        set_micros(memory.notes.amended_at, self.now)
        return self._replace(held, held.head, memory, vectors or self.vectors(held.head.serial))

    def rewrite(self, held: Held, memory: Memory, vectors: bytes = b"") -> Held:
        """As `amend`, for a change that history need not keep. It gives a memory none."""
        head, chronicle = held.head, tables.about(tables.CHRONICLE, memory)
        if not head.is_first and self.get(chronicle + number(head.serial)):
            return self.amend(held, memory, vectors)
        self.change.shown.append(
            version := self._store(memory, vectors or self.vectors(head.serial))
        )
        self.change.retired.append(head.serial)
        self.change.deleted.append(head.serial)
        self.put(held.key, (head := head._replace(serial=version.serial)).encode())
        return Held(held.key, head, memory)

    def see_again(self, held: Held) -> Held:
        """Note that the current version still holds, so that what was observed earlier is late."""
        held = held._replace(head=held.head._replace(seen=max(held.head.seen, self.now)))
        self.put(held.key, held.head.encode())
        return held

    def shelve(self, held: Held, claim: Claim, status: str) -> tuple[Held, int]:
        """Put a version straight into history. Also returns its serial."""
        memory, head = claim.memory, held.head._replace(versions=held.head.versions + 1)
        memory.ordinal, memory.version, memory.notes.status = head.ordinal, head.versions, status
        serial = self._store(memory, claim.vectors).serial
        self._chronicle(head.serial, held.memory)
        self._chronicle(serial, memory)
        self.put(held.key, head.encode())
        return held._replace(head=head), serial

    def adopt(self, key: bytes, head: Head, records: Sequence[tuple[Memory, bytes]]) -> None:
        """Store a whole memory from elsewhere. `head` gives the serials that its records get."""
        for memory, vectors in records:
            version = self._store(memory, vectors)
            if version.serial == head.serial:
                self.change.shown.append(version)
            if memory.notes.status == tables.ERASED:
                self.change.deleted.append(version.serial)
            if len(records) > 1 or head.versions > 1:
                self._chronicle(version.serial, memory)
        self.move_head(key, records[0][0].id, None, head)

    def remove(self, memory: Memory) -> None:
        """Delete a stored memory, with all its records and the rulings on it."""
        key = tables.head_key(memory.user, memory.id)
        if head := self.head(key):
            self.move_head(key, memory.id, head, None)
            self.change.retired.append(head.serial)
            serials = {head.serial}
            if not head.is_first:
                serials.update(
                    map(int.from_bytes, self.clear(tables.about(tables.CHRONICLE, memory)))
                )
                self.clear(tables.about(tables.RULINGS, memory))
            if memory.kind == "summary":
                self.put(tables.about(tables.TOPICS, memory), None)
            self.change.deleted += serials

    def move_head(self, key: bytes, id: str, old: Head | None, new: Head | None) -> None:
        entries = self.change.entries
        for head, holder, sayer in ((old, None, None), (new, id.encode(), key)):
            if head and head.slot:
                entries[head.slot] = holder
            if head and head.gist:
                entries[tables.GISTS + head.gist + tables.inverted(head.ordinal)] = sayer
        entries[key] = new.encode() if new else None

    def _replace(self, held: Held, head: Head, memory: Memory, vectors: bytes) -> Held:
        self.change.shown.append(version := self._store(memory, vectors))
        self.change.retired.append(held.head.serial)
        self._chronicle(held.head.serial, held.memory)
        self._chronicle(version.serial, memory)
        head = head._replace(serial=version.serial)
        self.move_head(held.key, memory.id, held.head, head)
        return Held(held.key, head, memory)

    def _store(self, memory: Memory, vectors: bytes) -> Version:
        set_parts(memory, vectors, self.state.dimension)
        self.state.last_serial = serial = self.state.last_serial + 1
        self.change.stored.append(version := Version(serial, memory, vectors))
        return version

    def _chronicle(self, serial: int, memory: Memory) -> None:
        times = _written_at(memory), micros(memory.observed_at)
        entry = Entry(serial, *times, memory.version, memory.notes.status)
        self.put(tables.about(tables.CHRONICLE, memory) + number(serial), entry.encode())


def _written_at(memory: Memory) -> int:
    notes = memory.notes
    return micros(notes.amended_at if notes.HasField("amended_at") else memory.recorded_at)
