"""A team's last recalls. They are saved in the background, and a crash may lose some.

A trace holds its request and the serials of what it found, so no memory's text is stored twice.
"""

import os
import re
import threading
import time
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count

import numpy as np

from recalld.index.view import View
from recalld.model.clock import set_micros
from recalld.model.errors import InvalidArgumentError, UnavailableError
from recalld.recall.plan import RUNNERS_UP
from recalld.storage.ledger import Ledger
from recalld.storage.tables import number
from recalld.v1.recalld_pb2 import Hit, Memory, RecallRequest, Trace
from recalld.v1.storage_pb2 import StoredTrace
from recalld_kernels.layout import Integers, Records

Ordinals = Integers | Sequence[int]

KEPT = 1000  # Each has a slot, and the one after the last holds the next trace's number.
_KEPT_FIELDS = ["serial", "ordinal", "score", "relevance", "cosine"]
_CANDIDATE = np.dtype({"names": _KEPT_FIELDS, "formats": ["<i8", "<i8", "<f8", "<f8", "<f8"]})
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
        self._showings: deque[tuple[str, Integers, Ordinals]] = deque(maxlen=_SHOWINGS)
        self._lock = threading.Lock()  # Held to save or to clear.
        self._closed = False
        self._adopted: dict[int, str] = {}  # The ids of other nodes' traces, by their slots.

    def note(self, request: RecallRequest, found: Records, hits: int, at: int) -> str:
        """`found` starts with the hits. Returns the trace's id."""
        self._unsaved.append((serial := next(self._numbers), request, found, hits, at))
        if agent := request.agent:
            self.note_shown(agent, found["serial"][:hits], found["ordinal"][:hits])
        return f"{self._nonce}{serial:x}"

    def note_shown(self, agent: str, serials: Integers, ordinals: Ordinals) -> None:
        self._showings.append((agent, serials, ordinals))

    def adopt(self, traces: Iterable[bytes]) -> None:
        """Keep those that a replica has made."""
        with self._lock:
            by_slot: dict[int, bytes] = {}
            for trace in () if self._closed else traces:
                slot = (serial := next(self._numbers)) % KEPT
                self._adopted[slot] = StoredTrace.FromString(trace).id
                by_slot |= {slot: trace, KEPT: number(serial + 1)}
            self._ledger.write_traces(by_slot)

    def shown_to(self, agent: str) -> Integers:
        """The records that recent recalls and packs gave the agent, and their memories' first."""
        shown = [each for name, *both in self._showings.copy() if name == agent for each in both]
        return np.concatenate([np.empty(0, np.int64), *shown])

    def save(self) -> None:
        for _ in range(0, len(self._unsaved), _SAVED_AT_ONCE):
            with self._lock, suppress(UnavailableError):  # A full disk loses them, and no more.
                self._save_some()
            time.sleep(0)  # Lets a waiting recall go first.

    def get(self, view: View, id: str, user: str | None) -> Trace:
        """Empty unless the log still has it, and it is that user's. None stands for any."""
        self.save()
        try:
            slot = _number_in(id) % KEPT
        except ValueError:
            return Trace()
        with self._lock:  # Another thread may be saving it.
            slot = next((own for own, name in self._adopted.items() if name == id), slot)
            stored = StoredTrace.FromString(self._ledger.surviving("traces", [slot])[0] or b"")
        return _read(view, [stored])[0] if stored.id == id and _is_of(user, stored) else Trace()

    def all(self, view: View) -> list[Trace]:
        return _read(view, self._stored())

    def latest(self, view: View, user: str | None, before: str) -> Iterator[Trace]:
        """That user's, from before the trace of that id if one is given. Each has one hit."""
        if before and not re.fullmatch(rf"[0-9a-f]{{{_NONCE_LENGTH + 1},}}", before):
            raise InvalidArgumentError(f'"{before[:80]}" is not the id of a trace.')
        traces = sorted(self._stored(), key=lambda trace: (-trace.at, -_number_in(trace.id)))
        end = next((n for n, t in enumerate(traces) if t.id == before), len(traces))
        for stored in traces[end + 1 :] if before else traces:
            if _is_of(user, stored):
                stored.candidates = stored.candidates[: min(stored.hits, 1) * _CANDIDATE.itemsize]
                yield from _read(view, [stored])

    def recent(self) -> list[RecallRequest]:
        """Each distinct request that the log has, the latest first."""
        latest_first = sorted(self._stored(), key=lambda trace: -trace.at)
        return list(map(RecallRequest.FromString, dict.fromkeys(t.request for t in latest_first)))

    def clear(self, *, for_good: bool = False) -> None:
        with self._lock:
            self._closed |= for_good
            self._unsaved.clear()
            self._ledger.delete_traces()

    def _stored(self) -> list[StoredTrace]:
        self.save()
        raws = filter(None, self._ledger.surviving("traces", range(KEPT)))
        return list(map(StoredTrace.FromString, raws))

    def _save_some(self) -> None:
        by_slot: dict[int, bytes] = {}
        while self._unsaved and len(by_slot) <= _SAVED_AT_ONCE and not self._closed:
            serial, trace = self._next_unsaved()
            by_slot[serial % KEPT], by_slot[KEPT] = trace, number(serial + 1)
        if by_slot:
            self._ledger.write_traces(by_slot)

    def _next_unsaved(self) -> tuple[int, bytes]:
        serial, request, found, hits, at = self._unsaved.popleft()
        return serial, StoredTrace(
            id=f"{self._nonce}{serial:x}",
            at=at,
            request=request.SerializeToString(),
            candidates=found[: hits + RUNNERS_UP][_KEPT_FIELDS].astype(_CANDIDATE).tobytes(),
            hits=hits,
        ).SerializeToString()


def _number_in(id: str) -> int:
    return int(id[_NONCE_LENGTH:], 16)


def _is_of(user: str | None, stored: StoredTrace) -> bool:
    scope = RecallRequest.FromString(stored.request).scope
    return user is None or (user == scope.user and not scope.all_users)


def _read(view: View, stored: list[StoredTrace]) -> list[Trace]:
    candidates = [np.frombuffer(each.candidates, _CANDIDATE).tolist() for each in stored]
    memories = _memories(view, {row[0]: row[1] for rows in candidates for row in rows})
    traces = []
    for each, rows in zip(stored, candidates, strict=True):
        traces.append(trace := Trace(id=each.id, request=RecallRequest.FromString(each.request)))
        set_micros(trace.at, each.at)
        for place, (serial, _, *scores) in enumerate(rows):
            if serial in memories:
                hit = Hit(memory=memories[serial])
                hit.score, hit.relevance, hit.cosine = scores
                (trace.hits if place < each.hits else trace.runners_up).append(hit)
    return traces


def _memories(view: View, ordinals: dict[int, int]) -> dict[int, Memory]:
    """By serial. A first version that has changed tier is found under its new one."""

    def read(serials: Collection[int]) -> dict[int, Memory]:
        records = zip(serials, view.ledger.surviving("records", serials), strict=True)
        return {serial: Memory.FromString(record) for serial, record in records if record}

    found = read(ordinals)
    missing = {serial: ordinal for serial, ordinal in ordinals.items() if serial not in found}
    current = read(view.serials_by_ordinal([*missing.values()]).values()).values()
    moved = {memory.ordinal: memory for memory in current if memory.version == 1}
    return found | {
        serial: moved[ordinal] for serial, ordinal in missing.items() if ordinal in moved
    }
