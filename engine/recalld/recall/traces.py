"""A team's last recalls. They are saved in the background, and a crash may lose some.

A trace holds its request and the serials of what it found, so no memory's text is stored twice.
"""

import os
import threading
import time
from collections import deque
from contextlib import suppress
from itertools import count

import numpy as np

from recalld.model.clock import set_micros
from recalld.model.errors import UnavailableError
from recalld.recall.plan import RUNNERS_UP
from recalld.storage.ledger import Ledger
from recalld.storage.tables import number
from recalld.v1.recalld_pb2 import Hit, Memory, RecallRequest, Trace
from recalld.v1.storage_pb2 import StoredTrace
from recalld_kernels.layout import Integers, Records

KEPT = 1000  # Each has a slot, and the one after the last holds the next trace's number.
_KEPT_FIELDS = ["serial", "score", "relevance", "cosine"]
_CANDIDATE = np.dtype({"names": _KEPT_FIELDS, "formats": ["<i8", "<f8", "<f8", "<f8"]})
_NONCE_LENGTH = 8
_SAVED_AT_ONCE = 16  # This holds the GIL.
_SHOWINGS = 256


def new_id() -> str:
    return os.urandom(_NONCE_LENGTH // 2).hex()


class TraceLog:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._nonce = new_id()  # A crash can make numbers repeat.
        self._numbers = count(int.from_bytes(ledger.surviving("traces", [KEPT])[0] or b""))
        self._unsaved: deque[tuple[int, RecallRequest, Records, int, int]] = deque(maxlen=KEPT)
        self._showings: deque[tuple[str, Integers]] = deque(maxlen=_SHOWINGS)
        self._lock = threading.Lock()  # Held to save or to clear.
        self._closed = False

    def note(self, request: RecallRequest, found: Records, hits: int, at: int) -> str:
        """`found` starts with the hits. Returns the trace's id."""
        self._unsaved.append((serial := next(self._numbers), request, found, hits, at))
        if agent := request.agent:
            self.note_shown(agent, found["serial"][:hits])
        return f"{self._nonce}{serial:x}"

    def note_shown(self, agent: str, serials: Integers) -> None:
        self._showings.append((agent, serials))

    def shown_to(self, agent: str) -> Integers:
        """The records that recent recalls and packs gave the agent."""
        shown = [serials for name, serials in self._showings.copy() if name == agent]
        return np.concatenate([np.empty(0, np.int64), *shown])

    def save(self) -> None:
        for _ in range(0, len(self._unsaved), _SAVED_AT_ONCE):
            with self._lock, suppress(UnavailableError):  # A full disk loses them, and no more.
                self._save_some()
            time.sleep(0)  # Lets a waiting recall go first.

    def get(self, id: str, user: str | None) -> Trace:
        """Empty unless the log still has it, and it is that user's. None stands for any."""
        self.save()
        try:
            slot = int(id[_NONCE_LENGTH:], 16) % KEPT
        except ValueError:
            return Trace()
        with self._lock:  # Another thread may be saving it.
            stored = StoredTrace.FromString(self._ledger.surviving("traces", [slot])[0] or b"")
        request = RecallRequest.FromString(stored.request)
        is_theirs = user is None or (user == request.scope.user and not request.scope.all_users)
        return self._read(stored) if stored.id == id and is_theirs else Trace()

    def _read(self, stored: StoredTrace) -> Trace:
        trace = Trace(id=stored.id, request=RecallRequest.FromString(stored.request))
        set_micros(trace.at, stored.at)
        rows = np.frombuffer(stored.candidates, _CANDIDATE).tolist()
        records = self._ledger.surviving("records", [row[0] for row in rows])
        for place, (record, row) in enumerate(zip(records, rows, strict=True)):
            if record:
                hit = Hit(memory=Memory.FromString(record))
                hit.score, hit.relevance, hit.cosine = row[1:]
                (trace.hits if place < stored.hits else trace.runners_up).append(hit)
        return trace

    def all(self) -> list[Trace]:
        self.save()
        stored = filter(None, self._ledger.surviving("traces", range(KEPT)))
        return [self._read(trace) for trace in map(StoredTrace.FromString, stored)]

    def recent(self) -> list[RecallRequest]:
        """Each distinct request that the log has, the latest first."""
        self.save()
        stored = map(
            StoredTrace.FromString, filter(None, self._ledger.surviving("traces", range(KEPT)))
        )
        latest_first = sorted(stored, key=lambda trace: -trace.at)
        return list(map(RecallRequest.FromString, dict.fromkeys(t.request for t in latest_first)))

    def clear(self, *, for_good: bool = False) -> None:
        with self._lock:
            self._closed |= for_good
            self._unsaved.clear()
            self._ledger.delete_traces()

    def _save_some(self) -> None:
        by_slot: dict[int, bytes] = {}
        while self._unsaved and len(by_slot) <= _SAVED_AT_ONCE and not self._closed:
            serial, request, found, hits, at = self._unsaved.popleft()
            candidates = found[: hits + RUNNERS_UP][_KEPT_FIELDS].astype(_CANDIDATE)
            by_slot[serial % KEPT] = StoredTrace(
                id=f"{self._nonce}{serial:x}",
                at=at,
                request=request.SerializeToString(),
                candidates=candidates.tobytes(),
                hits=hits,
            ).SerializeToString()
            by_slot[KEPT] = number(serial + 1)
        if by_slot:
            self._ledger.write_traces(by_slot)
