"""A team's keys in the database, and how a change is written to them.

    default   "T" fingerprint(name)         TeamState
    default   "t" uid "h" identity          Head
    default   "t" uid "k" slot              the id that holds the key
    default   "t" uid "o" ordinal version   the serial of a version that was replaced
    default   "t" uid "l" page              a bit for each of 1,024 serials: is it current?
    default   "t" uid "q" era request       the result of a request that may be repeated
    records   "t" uid serial                Memory, without its vector
    vectors   "t" uid serial                float32 vectors

Integers are 64-bit and big-endian, so that they sort.
"""

import struct
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from recalld.model.change import Change, Head, Version, fingerprint
from recalld.storage.database import Batch, Database, Family
from recalld.v1.recalld_pb2 import Memory
from recalld.v1.storage_pb2 import TeamState

_PAGE = 1024
_ERA = 1 << 17  # Changes. A request is remembered for its own era and the next.
_number = struct.Struct(">Q").pack
_HEAD = struct.Struct(">QQQ")


class MissingVersionError(Exception):
    """A version is not stored: it was forgotten after the reader took its view."""


def stored_teams(database: Database) -> Iterator[TeamState]:
    return (TeamState.FromString(value) for _, value in database.scan("default", b"T"))


def stored_team(database: Database, name: str) -> TeamState | None:
    (value,) = database.get("default", [_team_key(name)])
    return None if value is None else TeamState.FromString(value)


def _team_key(name: str) -> bytes:
    return b"T" + fingerprint(name)


class Ledger:
    """Reads are safe from any thread. Writes need the team's write lock."""

    def __init__(self, database: Database, state: TeamState) -> None:
        self._database = database
        self._state_key = _team_key(state.name)
        self._prefix = b"t" + state.uid

    def records(self, serials: Iterable[int]) -> list[bytes]:
        """Serialized memories."""
        return self._by_serial("records", serials)

    def memories(self, serials: Iterable[int]) -> list[Memory]:
        """Without their vectors."""
        return list(map(Memory.FromString, self.records(serials)))

    def vectors(self, serials: Iterable[int]) -> list[bytes]:
        return self._by_serial("vectors", serials)

    def surviving_vectors(self, serials: Iterable[int]) -> list[bytes | None]:
        """None for a version that has been forgotten."""
        return self._database.get("vectors", [self._prefix + _number(serial) for serial in serials])

    def versions(self, serials: Sequence[int]) -> list[Version]:
        return list(map(Version, serials, self.memories(serials), self.vectors(serials)))

    def heads(self, identities: Iterable[bytes]) -> list[Head | None]:
        return [
            None if value is None else Head(*_HEAD.unpack_from(value), value[_HEAD.size :])  # type: ignore[call-arg]
            for value in self._get(b"h", identities)
        ]

    def holders(self, slots: Iterable[bytes]) -> list[str | None]:
        return [None if value is None else value.decode() for value in self._get(b"k", slots)]

    def current_serials(self) -> NDArray[np.int64]:
        """In rising order."""
        pages = [np.empty(0, np.int64)]
        for page, bitmap in self._database.scan("default", self._prefix + b"l"):
            bits = np.unpackbits(np.frombuffer(bitmap, np.uint8), bitorder="little")
            pages.append(int.from_bytes(page) * _PAGE + np.flatnonzero(bits))
        return np.concatenate(pages)

    def result_of(self, request_id: str, sequence: int) -> int | None:
        """What the request gave, if it has been applied."""
        request, era = fingerprint(request_id), sequence // _ERA
        for value in self._get(b"q", (_number(e) + request for e in (era, max(era - 1, 0)))):
            if value is not None:
                return int.from_bytes(value)
        return None

    def write(self, change: Change, request_id: str) -> int:
        """Write the change, unsynced, and return its ticket."""
        batch, prefix = self._database.batch(), self._prefix
        batch.put("default", self._state_key, change.state.SerializeToString())
        for (serial, memory, vectors), identity, head, old in change.writes:
            key = prefix + _number(serial)
            batch.put("records", key, memory.SerializeToString())
            batch.put("vectors", key, vectors)
            batch.put("default", prefix + b"h" + identity, _HEAD.pack(*head[:3]) + head.slot)
            if old:
                batch.put("default", self._older(old) + _number(old.version), _number(old.serial))
                if old.slot:
                    batch.delete("default", prefix + b"k" + old.slot)
            if head.slot:
                batch.put("default", prefix + b"k" + head.slot, memory.id.encode())
        for identity, head in change.removals:
            self._remove(batch, identity, head)
        self._flip(batch, [write.head.serial for write in change.writes] + change.retired())

        era, into_era = divmod(change.state.sequence, _ERA)
        requests = prefix + b"q"
        if request_id:
            key = requests + _number(era) + fingerprint(request_id)
            batch.put("default", key, _number(change.result))
        if era > 1 and not into_era:
            batch.delete_range("default", requests, requests + _number(era - 1))
        return self._database.write(batch)

    def drop(self) -> None:
        """Delete the whole team, unsynced."""
        batch = self._database.batch()
        batch.delete("default", self._state_key)
        for family in get_args(Family):
            batch.delete_range(family, self._prefix, self._prefix + b"\xff")
        self._database.write(batch)

    def reclaim(self) -> None:
        self._database.reclaim(self._prefix, self._prefix + b"\xff")

    def _remove(self, batch: Batch, identity: bytes, head: Head) -> None:
        serials = [_number(head.serial)]
        if head.version > 1:
            for version, serial in self._database.scan("default", self._older(head)):
                batch.delete("default", self._older(head) + version)
                serials.append(serial)
        for serial in serials:
            batch.delete("records", self._prefix + serial)
            batch.delete("vectors", self._prefix + serial)
        batch.delete("default", self._prefix + b"h" + identity)
        if head.slot:
            batch.delete("default", self._prefix + b"k" + head.slot)

    def _flip(self, batch: Batch, serials: list[int]) -> None:
        """Toggle the serials' bits. One that is written and replaced at once ends up clear."""
        flips: dict[int, int] = {}
        for serial in serials:
            page, bit = divmod(serial, _PAGE)
            flips[page] = flips.get(page, 0) ^ (1 << bit)
        stored = self._get(b"l", map(_number, flips))
        for (page, flip), bitmap in zip(flips.items(), stored, strict=True):
            key = self._prefix + b"l" + _number(page)
            if bits := int.from_bytes(bitmap or b"", "little") ^ flip:
                batch.put("default", key, bits.to_bytes(_PAGE // 8, "little"))
            else:
                batch.delete("default", key)

    def _older(self, head: Head) -> bytes:
        return self._prefix + b"o" + _number(head.ordinal)

    def _get(self, table: bytes, names: Iterable[bytes]) -> list[bytes | None]:
        prefix = self._prefix + table
        keys = [prefix + name for name in names]
        return self._database.get("default", keys) if keys else []

    def _by_serial(self, family: Family, serials: Iterable[int]) -> list[bytes]:
        prefix = self._prefix
        values = self._database.get(family, [prefix + _number(serial) for serial in serials])
        if None in values:
            raise MissingVersionError
        return values  # type: ignore[return-value]
