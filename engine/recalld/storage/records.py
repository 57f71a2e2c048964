"""A team's records: each in its tier's column family, and checkpoints as deltas.

A value is a serialized Memory, or else a zero byte, the serial of the session's checkpoint before
it, and the Memory compressed with that one as zstd's prefix. Two tables keep the chains:

    default   "t" uid "c" (user, session)   the serial of its last checkpoint, and that one's depth
    default   "t" uid "x" serial            its chain, and the serial of any that is built on it
"""

import heapq
import struct
from collections.abc import Iterator, Sequence
from compression import zstd

from recalld.model.change import Version, fingerprint
from recalld.model.errors import CorruptionError
from recalld.storage.database import Batch, Database, Family
from recalld.storage.tables import number
from recalld.v1.recalld_pb2 import Memory

_TIERS: tuple[Family, ...] = ("long_term", "working", "episodic", "archive")
_FAMILY: dict[str, Family] = {tier: tier for tier in _TIERS}
_DELTA = struct.Struct(">xQ")
_LAST = struct.Struct(">QB")
_LINK = struct.Struct(">16sQ")
_DEEPEST = 15  # A read undoes at most this many deltas.
_SMALLEST = 256


class Records:
    def __init__(self, database: Database, prefix: bytes) -> None:
        self._database, self._prefix = database, prefix
        self._likeliest = _TIERS

    def read(self, serials: list[int]) -> list[bytes | None]:
        """None for one that has been deleted."""
        values = self._stored(serials)
        for position, value in enumerate(values):
            if value and not value[0]:
                values[position] = self._undone(serials[position], value)
        return values

    def scan(self, after: int) -> Iterator[tuple[int, bytes]]:
        tiers = (self._database.scan(tier, self._prefix, number(after + 1)) for tier in _TIERS)
        for key, value in heapq.merge(*tiers):
            serial = int.from_bytes(key)
            if record := (self._undone(serial, value) if value[:1] == b"\0" else value):
                yield serial, record

    def write(self, batch: Batch, stored: Sequence[Version], deleted: Sequence[int]) -> None:
        """Needs the team's write lock."""
        gone, checkpoints = set(deleted), []
        for version in stored:
            serial, memory, _ = version
            if serial in gone:
                continue
            if memory.event == "checkpoint":
                checkpoints.append(version)
            else:
                batch.put(_FAMILY[memory.tier], self._key(serial), memory.SerializeToString())
        if gone:
            self._delete(batch, gone)
        if checkpoints:
            self._chain(batch, checkpoints, gone)

    def _stored(self, serials: list[int]) -> list[bytes | None]:
        keys, (first, *others) = list(map(self._key, serials)), self._likeliest
        values = self._database.get(first, keys)
        for tier in others:
            if None not in values:
                break
            missing = [position for position, value in enumerate(values) if value is None]
            found = self._database.get(tier, [keys[position] for position in missing])
            for position, value in zip(missing, found, strict=True):
                values[position] = value
            if 2 * (len(found) - found.count(None)) > len(keys):
                self._likeliest = (tier, *(other for other in _TIERS if other != tier))
        return values

    def _undone(self, serial: int, value: bytes) -> bytes | None:
        while True:
            (base,) = self.read(list(_DELTA.unpack_from(value)))
            if base:
                return zstd.decompress(value[_DELTA.size :], zstd_dict=_as_prefix(base))
            # The change that deleted its base has deleted it too, or stored it whole.
            (anew,) = self._stored([serial])
            if anew == value:
                raise CorruptionError(f"the checkpoint before record {serial} is missing.")
            if anew is None or (value := anew)[0]:
                return anew

    def _delete(self, batch: Batch, gone: set[int]) -> None:
        keys = [self._link_key(serial) for serial in gone]
        for serial, key, link in zip(gone, keys, self._database.get("default", keys), strict=True):
            for tier in _TIERS:
                batch.delete(tier, self._key(serial))
            if link is None:
                continue
            batch.delete("default", key)
            chain, follower = _LINK.unpack(link)
            if not follower:
                batch.delete("default", self._chain_key(chain))
            elif follower not in gone and (whole := self.read([follower])[0]):
                batch.put(_FAMILY[Memory.FromString(whole).tier], self._key(follower), whole)

    def _chain(self, batch: Batch, checkpoints: Sequence[Version], gone: set[int]) -> None:
        lasts: dict[bytes, tuple[int, int, bytes | None]] = {}
        for serial, memory, _ in checkpoints:
            chain, record = fingerprint(memory.user, memory.session), memory.SerializeToString()
            base, depth, before = lasts.get(chain) or self._last_of(chain, gone)
            if before and depth < _DEEPEST and len(record) >= _SMALLEST:
                delta = zstd.compress(record, zstd_dict=_as_prefix(before))
                value, depth = _DELTA.pack(base) + delta, depth + 1
            else:
                value, depth = record, 0
            if before:
                batch.put("default", self._link_key(base), _LINK.pack(chain, serial))
            batch.put(_FAMILY[memory.tier], self._key(serial), value)
            batch.put("default", self._link_key(serial), _LINK.pack(chain, 0))
            batch.put("default", self._chain_key(chain), _LAST.pack(serial, depth))
            lasts[chain] = serial, depth, record

    def _last_of(self, chain: bytes, gone: set[int]) -> tuple[int, int, bytes | None]:
        (last,) = self._database.get("default", [self._chain_key(chain)])
        serial, depth = _LAST.unpack(last) if last else (0, 0)
        return serial, depth, self.read([serial])[0] if serial and serial not in gone else None

    def _key(self, serial: int) -> bytes:
        return self._prefix + number(serial)

    def _link_key(self, serial: int) -> bytes:
        return self._prefix + b"x" + number(serial)

    def _chain_key(self, chain: bytes) -> bytes:
        return self._prefix + b"c" + chain


def _as_prefix(record: bytes) -> tuple[zstd.ZstdDict, int]:
    return zstd.ZstdDict(record, is_raw=True).as_prefix
