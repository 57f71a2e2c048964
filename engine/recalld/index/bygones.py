"""What time travel has read of a team's past, kept in RAM for the next call."""

import threading
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from recalld.index.segment import Segment
from recalld.storage import tables
from recalld.storage.ledger import Ledger
from recalld_kernels.chronicles import ENTRY
from recalld_kernels.layout import Integers, Records

_OWNERS = 256  # Whose chronicles are kept.
_CHANGED = 10_000  # Memories. After more, an owner's chronicles are read whole.
_SPARE_ROWS = 50_000  # Indexed for earlier times, and not needed for the latest.


class _Chronicles(NamedTuple):
    entries: list[Records]  # Just one, once they have been read.
    changed: set[bytes]  # The prefixes of the memories whose entries are out of date.


class Bygones:
    """Writers never wait for it."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._lock = threading.Lock()  # Held to read or to clear.
        self._chronicles: dict[bytes, _Chronicles] = {}  # By their keys' prefix.
        self._segments: list[Segment] = []

    @property
    def heap_bytes(self) -> int:
        entries = [each for kept in self._chronicles.copy().values() for each in kept.entries[:]]
        return sum(e.nbytes for e in entries) + sum(s.total_bytes for s in self._segments)

    def note(self, keys: Iterable[bytes]) -> None:
        """Of table entries that have changed, before any view shows that."""
        for key in keys if self._chronicles else ():
            if key.startswith(tables.CHRONICLE):
                for prefix in (tables.CHRONICLE, key[:-16]):
                    if kept := self._chronicles.get(prefix):
                        kept.changed.add(key[:-8])
                        if len(kept.changed) > _CHANGED:
                            self._chronicles.pop(prefix, None)

    def clear(self) -> None:
        with self._lock:
            self._chronicles, self._segments = {}, []

    def entries(self, user: str | None) -> Records:
        """The ENTRY records of a user's memories, or with None of everyone's."""
        prefix = tables.owned(tables.CHRONICLE, user)
        with self._lock:
            if len(self._chronicles) >= _OWNERS and prefix not in self._chronicles:
                self._chronicles = {}
            # It is listed before it is read, so that it hears of what changes meanwhile.
            entries, changed = self._chronicles.setdefault(prefix, _Chronicles([], set()))
            # Should the reading fail, none are left, and the next call reads them whole.
            known, stale = entries.pop() if entries else None, []
            while changed:
                stale.append(changed.pop())
            entries.append(self._read([prefix]) if known is None else self._renewed(known, stale))
            return entries[0]

    def rows(
        self, serials: Integers, extend: Callable[[list[Segment], list[int]], list[Segment]]
    ) -> list[Segment]:
        """Segments in which just these records are current. `extend` adds any that they lack."""
        with self._lock:
            kept = self._segments
            have = [np.empty(0, np.int64), *(each.columns.rows["serial"] for each in kept)]
            if len(missing := serials[~np.isin(serials, np.concatenate(have))]):
                kept = extend(kept, np.sort(missing).tolist())
            shown = [segment.with_only(serials) for segment in kept]
            spare = sum(segment.size - segment.live_rows for segment in shown)
            self._segments = kept if spare <= _SPARE_ROWS else []
            return [segment for segment in shown if segment.live_rows]

    def _renewed(self, known: Records, stale: list[bytes]) -> Records:
        if not stale:
            return known
        ordinals = [int.from_bytes(prefix[-8:]) for prefix in stale]
        return np.concatenate([known[~np.isin(known["ordinal"], ordinals)], self._read(stale)])

    def _read(self, prefixes: list[bytes]) -> Records:
        scan = self._ledger.scan
        rows = ((prefix + key)[-16:] + value for prefix in prefixes for key, value in scan(prefix))
        stored = np.frombuffer(b"".join(rows), tables.STORED_ENTRY)
        return stored[list(ENTRY.names or ())].astype(ENTRY)
