"""RAM for records, embeddings and candidates, shared fairly between agents.

Any agent may use all that is free. When none is, the largest shares give up their oldest entries,
so a busy agent never pushes out one that holds less.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

Tallies = dict[str, list[int]]  # For each cache, its hits and its misses.

_ENTRY_BYTES = 130  # What Python spends on a key, a value's header and a slot of a dict.
_SHARE_BYTES = 600
_ROOM_MADE = 0.01  # Of the budget, each time. The GIL is held meanwhile.


def new_tallies() -> Tallies:
    return defaultdict(lambda: [0, 0])


class Share:
    """One agent's entries in one team. Records go by serial, and so are never stale."""

    __slots__ = ("_l1", "_record_tally", "entries", "name", "size", "tallies")

    def __init__(self, l1: L1, name: tuple[Hashable, str], tallies: Tallies) -> None:
        self._l1 = l1
        self.name = name
        self.tallies = tallies
        self._record_tally = tallies["l1_records"]
        self.entries: dict[Hashable, bytes] = {}  # The oldest first. Changed under the L1's lock.
        self.size = 0

    def records(self, serials: list[int], read: Callable[[list[int]], list[bytes]]) -> list[bytes]:
        records = list(map(self.entries.get, serials))
        if all(records):
            self._record_tally[0] += len(records)
            return records  # type: ignore[return-value]
        missing = [serial for serial, record in zip(serials, records, strict=True) if not record]
        self.admit(missing, fetched := read(missing))
        self._record_tally[0] += len(records) - len(missing)
        self._record_tally[1] += len(missing)
        fetched.reverse()
        return [record or fetched.pop() for record in records]

    def admit(self, keys: Sequence[Hashable], values: Iterable[bytes]) -> int:
        """Add or renew them. Return how many it holds afterwards."""
        self._l1.admit(self, keys, values)
        return sum(map(self.entries.__contains__, keys))


class L1:
    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.size = 0
        self.shares: dict[tuple[Hashable, str], Share] = {}  # By team and agent.
        self._lock = threading.Lock()

    def admit(self, share: Share, keys: Iterable[Hashable], values: Iterable[bytes]) -> None:
        largest = self.budget * _ROOM_MADE
        with self._lock:
            # A share is listed only while it holds something, so names alone take no room.
            if not self.budget or self.shares.setdefault(share.name, share) is not share:
                return
            entries, added = share.entries, 0 if share.size else _SHARE_BYTES
            for key, value in zip(keys, values, strict=True):
                if (old := entries.pop(key, None)) is not None:
                    added -= len(old) + _ENTRY_BYTES
                if len(value) <= largest:
                    entries[key] = value
                    added += len(value) + _ENTRY_BYTES
            share.size += added
            self.size += added
            if self.size > self.budget:
                self._make_room()

    def release(self, team: Hashable) -> None:
        with self._lock:
            for share in [share for name, share in self.shares.items() if name[0] == team]:
                self._trim(share, 0)

    def _make_room(self) -> None:
        """Cut every share down to one level."""
        shares = sorted(self.shares.values(), key=lambda share: share.size)
        room = int(self.budget * (1 - _ROOM_MADE))
        for position, share in enumerate(shares):
            self._trim(share, room // (len(shares) - position))
            room -= share.size

    def _trim(self, share: Share, level: int) -> None:
        size, oldest = share.size, []
        for key, value in share.entries.items():
            if size <= level:
                break
            oldest.append(key)
            size -= len(value) + _ENTRY_BYTES
        for key in oldest:
            del share.entries[key]
        if not share.entries:
            del self.shares[share.name]
            size = 0
        self.size -= share.size - size
        share.size = size


NO_SHARE = Share(L1(0), ("", ""), new_tallies())
