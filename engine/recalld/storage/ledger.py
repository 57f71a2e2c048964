"""A team's keys in the database, and how a change is written to them.

    default   "T" fingerprint(name)     TeamState
    default   "W" link                  the chain of `witness.py`, which is no team's
    default   "t" uid "l" page          a bit for each of 1,024 serials: is it current?
    default   "t" uid "q" era request   the result of a request that may be repeated
    default   "t" uid ...               the tables of `tables.py`
    each tier "t" uid serial            a record: see `records.py`
    vectors   "t" uid serial            float32 vectors. The serial's top byte is the team's side
    traces    "t" uid slot              StoredTrace
    traces    "t" uid "u" name          pages of use counts, and what feedback has taught

Integers are 64-bit and big-endian, so that they sort.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from recalld.model.change import Change, Result, Version, fingerprint
from recalld.storage.database import Batch, Database, Family
from recalld.storage.records import Records
from recalld.storage.tables import number
from recalld.v1.recalld_pb2 import Memory
from recalld.v1.storage_pb2 import TeamState

Holding = Literal["records", "vectors", "traces"]

_PAGE = 1024
_SIDE = 1 << 56
_ERA = 1 << 17  # Changes. A request is remembered for its own era and the next.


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
        self._records = Records(database, self._prefix)
        self._side, self._other_side = (_SIDE, 0) if state.side else (0, _SIDE)

    def records(self, serials: Iterable[int]) -> list[bytes]:
        """Serialized memories."""
        return self._by_serial("records", serials)

    def memories(self, serials: Iterable[int]) -> list[Memory]:
        """Without their vectors."""
        return list(map(Memory.FromString, self.records(serials)))

    def vectors(self, serials: Iterable[int]) -> list[bytes]:
        return self._by_serial("vectors", serials)

    def surviving(self, family: Holding, serials: Iterable[int]) -> list[bytes | None]:
        """None for one that has been deleted."""
        if family == "records":
            return self._records.read(list(serials))
        prefix, side = self._prefix, self._side if family == "vectors" else 0
        return self._database.get(family, [prefix + number(side | serial) for serial in serials])

    def all_records(self, after: int = 0) -> Iterator[tuple[int, bytes]]:
        """By rising serial, current or not."""
        return self._records.scan(after)

    def versions(self, serials: Sequence[int]) -> list[Version]:
        return list(
            map(Version, serials, self.memories(serials), self.vectors(serials), strict=True)
        )

    def entries(self, keys: Iterable[bytes]) -> list[bytes | None]:
        prefix = self._prefix
        return self._database.get("default", [prefix + key for key in keys])

    def scan(self, prefix: bytes, start: bytes = b"") -> Iterator[tuple[bytes, bytes]]:
        """The entries under a prefix, without it. No bytes can be purged until it is used up."""
        return self._database.scan("default", self._prefix + prefix, start)

    def current_serials(self) -> NDArray[np.int64]:
        """In rising order."""
        pages = [np.empty(0, np.int64)]
        for page, bitmap in self.scan(b"l"):
            bits = np.unpackbits(np.frombuffer(bitmap, np.uint8), bitorder="little")
            pages.append(int.from_bytes(page) * _PAGE + np.flatnonzero(bits))
        return np.concatenate(pages)

    def result_of(self, request_id: str, sequence: int) -> Result | None:
        """What the request gave, if it has been applied."""
        request, era = fingerprint(request_id), sequence // _ERA
        for value in self.entries(b"q" + number(e) + request for e in (era, max(era - 1, 0))):
            if value is not None:
                return tuple(np.frombuffer(value, ">u8").tolist())
        return None

    def write(self, change: Change, request_id: str) -> int:
        """Write the change, unsynced, and return its ticket."""
        batch, prefix = self._database.batch(), self._prefix
        batch.put("default", self._state_key, change.state.SerializeToString())
        self._records.write(batch, change.stored, change.deleted)
        for serial, _, vectors in change.stored:
            batch.put("vectors", prefix + number(self._side | serial), vectors)
        other = self._other_side
        for serial, vectors in change.other_vectors.items():
            batch.put("vectors", prefix + number(other | serial), vectors)
        if change.clears_other:
            batch.delete_range("vectors", prefix + number(other), prefix + number(other + _SIDE))
        for serial in change.deleted:
            batch.delete("vectors", prefix + number(self._side | serial))
            if change.state.HasField("other"):
                batch.delete("vectors", prefix + number(other | serial))
        for key, value in change.entries.items():
            if value is None:
                batch.delete("default", prefix + key)
            else:
                batch.put("default", prefix + key, value)
        self._flip(batch, [version.serial for version in change.shown] + change.retired)

        era, into_era = divmod(change.state.sequence, _ERA)
        requests = prefix + b"q"
        if request_id:
            key = requests + number(era) + fingerprint(request_id)
            batch.put("default", key, b"".join(map(number, change.result)))
        if era > 1 and not into_era:
            batch.delete_range("default", requests, requests + number(era - 1))
        return self._database.write(batch)

    def write_state(self, state: TeamState) -> None:
        """For a team whose other keys come as whole tables."""
        batch = self._database.batch()
        batch.put("default", self._state_key, state.SerializeToString())
        self._database.write(batch)

    def contents(self) -> dict[Family, Iterator[tuple[bytes, bytes]]]:
        """All that changes have written but the state, with whole keys, as of this call."""
        families, prefix = [f for f in get_args(Family) if f != "traces"], self._prefix
        return {
            family: ((prefix + key, value) for key, value in self._database.scan(family, prefix))
            for family in families
        }

    def write_traces(self, by_slot: Mapping[int, bytes]) -> None:
        batch = self._database.batch()
        for slot, trace in by_slot.items():
            batch.put("traces", self._prefix + number(slot), trace)
        self._database.write_unlogged(batch)

    def usage(self) -> Iterator[tuple[bytes, bytes]]:
        return self._database.scan("traces", self._prefix + b"u")

    def write_usage(self, by_name: Mapping[bytes, bytes]) -> None:
        batch = self._database.batch()
        for name, value in by_name.items():
            batch.put("traces", self._prefix + b"u" + name, value)
        self._database.write(batch)  # Logged: a memory whose uses were lost would look idle.
        self._database.sync()

    def delete_traces(self) -> None:
        batch = self._database.batch()
        batch.delete_range("traces", self._prefix, self._prefix + b"u")
        self._database.write(batch)

    def drop(self, mark: TeamState | None = None) -> None:
        """Delete the whole team, unsynced. A `mark` is left as its state."""
        batch = self._database.batch()
        batch.delete("default", self._state_key)
        if mark:
            batch.put("default", self._state_key, mark.SerializeToString())
        for family in get_args(Family):
            batch.delete_range(family, self._prefix, self._prefix + b"\xff")
        self._database.write(batch)

    def purge(self) -> None:
        self._database.purge(self._prefix, self._prefix + b"\xff")

    def _flip(self, batch: Batch, serials: list[int]) -> None:
        """Toggle the serials' bits. One that is written and replaced at once ends up clear."""
        flips: dict[int, int] = {}
        for serial in serials:
            page, bit = divmod(serial, _PAGE)
            flips[page] = flips.get(page, 0) ^ (1 << bit)
        stored = self.entries(b"l" + number(page) for page in flips)
        for (page, flip), bitmap in zip(flips.items(), stored, strict=True):
            key = self._prefix + b"l" + number(page)
            if bits := int.from_bytes(bitmap or b"", "little") ^ flip:
                batch.put("default", key, bits.to_bytes(_PAGE // 8, "little"))
            else:
                batch.delete("default", key)

    def _by_serial(self, family: Holding, serials: Iterable[int]) -> list[bytes]:
        values = self.surviving(family, serials)
        if None in values:
            raise MissingVersionError
        return values  # type: ignore[return-value]
