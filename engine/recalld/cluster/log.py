"""A team's log in PostgreSQL.

A change goes to the node's own database first, where the next change can read it. It is shown and
acknowledged only once PostgreSQL has committed it.
"""

import threading
import time
from collections import deque
from collections.abc import Callable

from recalld.cluster.entries import encode
from recalld.cluster.lease import Lease
from recalld.cluster.rows import TeamRows
from recalld.model.change import Change
from recalld.model.errors import MovedError
from recalld.recall.usage import UseStore
from recalld.storage.ledger import Ledger
from recalld.v1.storage_pb2 import TeamState


class SharedLog:
    def __init__(
        self, rows: TeamRows, lease: Lease, position: int, purge: Callable[[], None]
    ) -> None:
        self.rows, self.purge = rows, purge
        self.position = position  # Of the last entry that is both committed and here.
        self.erasure_at = 0  # The last position at which an erasure was under way.
        self.bytes = 0  # Since the snapshot.
        self.written_at = time.monotonic()
        self._lease = lease
        self._token = ""  # Of the lease under which it takes writes.
        self._written = position  # Guarded by the team's write lock.
        self._pending: deque[tuple[bytes, TeamState]] = deque()
        self._append_lock = threading.Lock()

    @property
    def leads(self) -> bool:
        return self._token == self._lease.token and self.rows.epoch > 0

    @property
    def durable(self) -> int:
        return self.position

    @property
    def is_behind(self) -> bool:
        return bool(self._pending)

    def open(self, token: str, epoch: int, size: int) -> None:
        """Take writes from here on. It must have all of the log."""
        self._written = self.erasure_at = self.position
        self.bytes, self.rows.epoch, self._token = size, epoch, token

    def close(self) -> None:
        """Take no more. Those that are pending can still be committed."""
        self._token = ""

    def write(self, ledger: Ledger, change: Change, request_id: str) -> int:
        self._check_leads()
        state = change.state
        state.position, state.epoch = self._written + 1, self.rows.epoch
        entry = encode(change, request_id)
        try:
            ledger.write(change, request_id)
        except BaseException:
            self.close()  # Opening the team again finds out whether the copy took it.
            raise
        self._pending.append((entry, state))
        self._written = state.position
        if state.unpurged:
            self.erasure_at = state.position
        return state.position

    def sync(self) -> int:
        """One statement serves every writer that queued during the one before."""
        ticket = self._written
        while ticket > self.position:
            if not self._append_lock.acquire(timeout=0.5):
                self._lease.check()
                continue
            try:
                if ticket > self.position:
                    self._append_pending()
            finally:
                self._append_lock.release()
        return self.position

    def drop(self, ledger: Ledger) -> None:
        self._check_leads()
        try:
            self.position = self._written = self.erasure_at = self.rows.drop()
            self.bytes = 0
            ledger.drop()
        except BaseException:
            self.close()
            raise

    def uses(self, ledger: Ledger) -> UseStore:
        return self.rows

    def _append_pending(self) -> None:
        entries, states = zip(*self._pending.copy(), strict=True)
        self.rows.append(list(entries), states[-1])
        for _ in entries:
            self._pending.popleft()
        self.position, self.written_at = states[-1].position, time.monotonic()
        self.bytes += sum(map(len, entries))

    def _check_leads(self) -> None:
        self._lease.check()
        if not self.leads:
            raise MovedError(f'this node does not own team "{self.rows.team}".')
