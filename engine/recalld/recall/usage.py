"""How each memory has been used, by ordinal. It is outside the log, and a crash may lose some.

A read only appends to a queue. The counts are brought up to date by whoever needs them.
"""

import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Protocol

import numpy as np

from recalld.index.view import View
from recalld.model.clock import SECOND
from recalld.storage.tables import number
from recalld.v1.recalld_pb2 import Memory
from recalld_kernels.layout import Integers, Records

USE = np.dtype(
    [
        ("recalls", "<u4"),
        ("last", "<u4"),  # The times are seconds since the epoch, or 0 for never.
        ("before", "<u4"),  # The use before the last.
        ("last_useful", "<u4"),
        ("useful", "<u2"),
        ("stated", "u1"),  # The importance from which the next was worked out.
        ("importance", "u1"),
    ]
)
_PAGE = 1024
_PAGES, _NOTES = b"p", b"n"
_QUEUE = 20_000
_SAVE_EVERY = 30.0  # Seconds.


def in_seconds(moment: int) -> int:
    return min(max(moment // SECOND, 1), (1 << 32) - 1)


class UseStore(Protocol):
    def usage(self) -> Iterable[tuple[bytes, bytes]]: ...

    def write_usage(self, by_name: Mapping[bytes, bytes]) -> None: ...


class UsageLog:
    def __init__(self, store: UseStore) -> None:
        self._store = store
        self._hits: deque[tuple[Records, int, int]] = deque(maxlen=_QUEUE)
        self._others: deque[tuple[Sequence[int], int, bool]] = deque(maxlen=_QUEUE)
        self._save_lock = threading.Lock()  # Held while writing, which no reader may wait for.
        self._lock = threading.Lock()  # Held to touch any of the below.
        self._uses: Records | None = None
        self._notes: dict[bytes, bytes] = {}
        self._unsaved: set[bytes] = set()
        self._saved_at = time.monotonic()
        self._closed = False

    def note_hits(self, found: Records, hits: int, at: int) -> None:
        self._hits.append((found, hits, at))

    def note(self, ordinals: Sequence[int], at: int, *, counts: bool = True) -> None:
        """Without `counts`, they only stop being idle."""
        self._others.append((ordinals, at, counts))

    def of(self, ordinals: Integers | Sequence[int]) -> Records:
        with self._lock:
            return self._reaching(ordinals := np.asarray(ordinals, np.int64))[ordinals]

    @contextmanager
    def editing(self, ordinals: Integers | Sequence[int]) -> Iterator[Records]:
        with self._lock:
            uses = self._reaching(ordinals := np.asarray(ordinals, np.int64))
            yield (edited := uses[ordinals])
            self._mark(ordinals[edited != uses[ordinals]])
            uses[ordinals] = edited

    def kept(self, name: bytes) -> bytes:
        """What has been learnt beside the counts. It must hold nothing of any user's."""
        with self._lock:
            self._reaching(np.empty(0, np.int64))
            return self._notes.get(name, b"")

    def keep(self, name: bytes, value: bytes) -> None:
        with self._lock:
            self._reaching(np.empty(0, np.int64))
            self._notes[name] = value
            self._unsaved.add(_NOTES + name)

    def keep_only(self, view: View) -> None:
        """Wipe the use of every memory that the view, which has no retired rows, has lost."""
        with self._lock:
            uses = self._reaching(np.empty(0, np.int64))[: view.state.last_serial + 1]
            is_lost = uses != np.zeros(1, USE)
            for segment in view.segments:
                ordinals = segment.columns.rows["ordinal"]
                is_lost[ordinals[ordinals < len(uses)]] = False
            uses[is_lost] = 0
            self._mark(np.flatnonzero(is_lost))
        self._save()

    def save_if_due(self) -> None:
        if self._hits or self._others:
            self.of([])
        if self._unsaved and time.monotonic() - self._saved_at > _SAVE_EVERY:
            self._save()

    def leave_ram(self) -> None:
        if self._hits or self._others:
            self.of([])
        self._save()
        with self._save_lock, self._lock:
            if not self._unsaved:
                self._uses, self._notes = None, {}

    def close(self) -> None:
        with self._save_lock:
            self._closed = True

    def _reaching(self, ordinals: Integers) -> Records:
        """The table, up to date and long enough for these."""
        queued = [self._hits.popleft() for _ in range(len(self._hits))]
        events = [(found["ordinal"][:hits], at, True) for found, hits, at in queued]
        for _ in range(len(self._others)):
            own, at, counts = self._others.popleft()
            events.append((np.array(own, np.int64), at, counts))
        used = np.concatenate([np.empty(0, np.int64), *(event[0] for event in events)])
        uses = self._grown(int(max(ordinals.max(initial=0), used.max(initial=0))))
        if len(used):
            sizes = [len(event[0]) for event in events]
            times = np.repeat([in_seconds(event[1]) for event in events], sizes).astype(np.uint32)
            uses["before"][used] = uses["last"][used]
            np.maximum.at(uses["last"], used, times)
            np.add.at(uses["recalls"], used[np.repeat([event[2] for event in events], sizes)], 1)
            self._mark(used)
        return uses

    def _grown(self, highest: int) -> Records:
        if self._uses is None:
            stored = dict(self._store.usage())
            self._notes = {name[1:]: raw for name, raw in stored.items() if name[:1] == _NOTES}
            pages = {int.from_bytes(n[1:]): raw for n, raw in stored.items() if n[:1] == _PAGES}
            self._uses = np.zeros((max(pages, default=0) + 1) * _PAGE, USE)
            for page, raw in pages.items():
                self._uses[page * _PAGE : (page + 1) * _PAGE] = np.frombuffer(raw, USE)
        if highest >= len(self._uses):
            uses = np.zeros((highest * 5 // 4 // _PAGE + 1) * _PAGE, USE)
            uses[: len(self._uses)], self._uses = self._uses, uses
        return self._uses

    def _mark(self, ordinals: Integers) -> None:
        self._unsaved.update(
            _PAGES + number(page) for page in np.unique(ordinals // _PAGE).tolist()
        )

    def _save(self) -> None:
        with self._save_lock:
            with self._lock:
                values = {name: self._value(name) for name in self._unsaved}
                self._unsaved, self._saved_at = set(), time.monotonic()
            try:
                if values and not self._closed:
                    self._store.write_usage(values)
            except BaseException:
                with self._lock:
                    self._unsaved.update(values)
                raise

    def _value(self, name: bytes) -> bytes:
        if name[:1] == _NOTES:
            return self._notes[name[1:]]
        return bytes(self._grown(0).reshape(-1, _PAGE)[int.from_bytes(name[1:])].tobytes())


def effective_importance(usage: UsageLog, memories: Sequence[Memory]) -> list[int]:
    """As the last pass settled it, unless a memory has stated another since."""
    uses = usage.of([memory.ordinal for memory in memories])[["stated", "importance"]].tolist()
    return [
        settled if stated == memory.importance else memory.importance
        for memory, (stated, settled) in zip(memories, uses, strict=True)
    ]
