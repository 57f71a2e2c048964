"""One team: its single writer, and the path from a change to the readers."""

import os
import shutil
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from recalld.cache.l1 import L1
from recalld.cache.l2 import EmbeddingStore
from recalld.cache.team import TeamCache
from recalld.claims.draft import Draft
from recalld.claims.quota import check_room
from recalld.index import merging
from recalld.index.index import Index
from recalld.index.view import View
from recalld.model.change import Change, Result
from recalld.model.clock import Clock, Deadline
from recalld.model.errors import ConflictError, CorruptionError, MovedError, RecalldError
from recalld.node.log import Log
from recalld.node.standby import Standby, folder_of
from recalld.recall.novelty import Novelty
from recalld.recall.traces import TraceLog
from recalld.recall.usage import UsageLog
from recalld.storage.database import Database
from recalld.storage.ledger import Ledger, MissingVersionError, stored_team
from recalld.text.words import analyzer_for
from recalld.v1.storage_pb2 import TeamState

Rule = Callable[[Draft], Result | None]


class Home(NamedTuple):
    """What a node lends each of its teams."""

    database: Database
    segments: Path
    clock: Clock
    l1: L1
    l2: EmbeddingStore
    on_load: Callable[[Team], None]


class Team:
    """A change is resolved and written under the lock, then synced and shown outside it, so that
    concurrent writers share one fsync and one new view."""

    traces: TraceLog
    usage: UsageLog
    novelty: Novelty
    cache: TeamCache
    _state: TeamState  # After the last change written, shown or not. Guarded by _write_lock.

    def __init__(self, name: str, home: Home, log: Log) -> None:
        self.name, self.log = name, log
        self.has_left = False  # Another object, or another node, has the team now.
        self.used = 0.0  # When it was last asked for, on the monotonic clock.
        self._home = home
        self._database = home.database
        self._index: Index | None = None  # While it is in RAM.
        self._index_lock = threading.Lock()  # Held to open or to close that.
        self.standby = Standby(home.database, home.segments)
        self._write_lock = threading.RLock()
        self._show_lock = threading.Lock()
        self._staged: deque[tuple[int, Change]] = deque()  # Written, not yet shown; with tickets.
        self._in_doubt = False  # A write was cut short, and only the ledger knows its fate.
        self._loads: list[object] = []
        self.has_just_loaded = False  # The next merge is then a thorough one.
        self._asked_at = 0
        self.purge_lock = threading.Lock()  # Held through a purge.
        self.upkeep_lock = threading.Lock()  # Held through a pass of the lifecycle.
        self._open()

    @property
    def index(self) -> Index:
        return self._index or self._load()

    @property
    def loaded_view(self) -> View | None:
        return index.view if (index := self._index) else None

    @property
    def state(self) -> TeamState:
        """After the last change written, shown or not. It brings nothing into RAM."""
        return self._state

    @property
    def is_loading(self) -> bool:
        """A bulk load is under way."""
        return bool(self._loads)

    @property
    def is_building(self) -> bool:
        return self.is_loading or bool((index := self._index) and index.is_merging)

    @property
    def folder(self) -> Path:
        return folder_of(self._home.segments, self._state)

    @property
    def exists(self) -> bool:
        return self.index.view.state.sequence > 0

    def read[Answer](self, reader: Callable[[View], Answer]) -> Answer:
        try:
            return reader(self.index.view)
        except MissingVersionError:
            pass
        # A forget overtook the reader. Once more, where none can.
        with self.held_still() as view:
            return reader(view)

    @contextmanager
    def held_still(self) -> Iterator[View]:
        """A view of all that has been written, while no other thread can write."""
        with self._write_lock, self._reporting_gaps():
            self._settle()
            yield self.index.view

    def commit(
        self, rule: Rule, request_id: str, deadline: Deadline, *, reads_index: bool = False
    ) -> Result:
        """Apply a request, once, and return its result."""
        try:
            result = self.stage(rule, request_id, deadline, reads_index=reads_index)
        except ConflictError:
            self.finish()  # The change that it lost to may not be durable yet, and might never be.
            raise
        self.finish()
        return result

    def stage(
        self, rule: Rule, request_id: str, deadline: Deadline, *, reads_index: bool = False
    ) -> Result:
        """The first half of `commit`: the change is written, but neither durable nor shown."""
        with self._write_lock, self._reporting_gaps():
            deadline.check()
            if reads_index or self._in_doubt:
                self._settle()
            if (earlier := self.result_of(request_id)) is not None:
                return earlier
            draft = self.draft()
            change = draft.change
            change.result = rule(draft) or ()
            if change.state.policy.max_memories:
                check_room(change, [staged for _, staged in self._staged.copy()], self.index.view)
            self._in_doubt = True
            ticket = self.log.write(draft.ledger, change, request_id)
            self._state = change.state
            self._staged.append((ticket, change))
            self._in_doubt = False
            return change.result

    def draft(self) -> Draft:
        return Draft(self.index.view.ledger, self._state, self._home.clock())

    def result_of(self, request_id: str) -> Result | None:
        """What a request gave, if it has been written."""
        ledger = self.index.view.ledger
        return ledger.result_of(request_id, self._state.sequence) if request_id else None

    def finish(self) -> None:
        """Make all that is staged durable, then visible."""
        awaited = self.log.sync()
        with self._show_lock:
            if not self._staged or self._staged[0][0] > awaited:
                return  # Already shown. Later changes gather until their own writer comes.
            durable = self.log.durable  # Those that were synced during the wait share the view.
            changes = [change for ticket, change in self._staged.copy() if ticket <= durable]
            self._follow_side(changes[-1].state)
            self.index.apply(changes)
            for _ in changes:
                self._staged.popleft()

    def replay(self, changes: Sequence[tuple[Change, str]]) -> None:
        """Take the owner's durable changes and their request ids. None may switch sides."""
        with self._write_lock:
            index = self.index
            for change, request_id in changes:
                index.view.ledger.write(change, request_id)
                self._state = change.state
            index.apply([change for change, _ in changes])
        self.follow_language()

    def switch_sides(self, rule: Rule) -> None:
        """Commit a change that swaps the two spaces. The team must be held still."""
        try:
            self.commit(rule, "", Deadline())
        except BaseException:
            self._in_doubt = True  # No write may use either side before the ledger is asked.
            raise

    def _follow_side(self, state: TeamState) -> None:
        if (old := self.index).view.state.side != state.side:
            self._index = self.standby.take(state)
            old.close()

    def _settle(self) -> None:
        """Make the view match all that was written. Needs the write lock."""
        self.finish()
        if self._in_doubt:
            self._state = stored_team(self._database, self.name) or self._state
            self._follow_side(self._state)
            self.index.reconcile(self._state)
            self._in_doubt = False

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Hold back merges that the rest of a bulk load would undo."""
        self._loads.append(token := object())
        try:
            yield
        finally:
            self._loads.remove(token)
            if merging.tail_rows(self.index.view) >= merging.TAIL_ROWS:
                self.has_just_loaded = True
                self._database.start_flush()

    def take_news(self) -> bool:
        """Whether it has been written since the last call."""
        last, self._asked_at = self._asked_at, self._state.sequence
        return last != self._asked_at

    def follow_language(self) -> None:
        """Index the texts again if the policy names another language. Reads go on meanwhile."""
        with self.held_still() as view:
            if view.analyzer is not analyzer_for(view.state.policy.language):
                self.index_anew()

    def index_anew(self) -> None:
        """The team must be held still."""
        self.index.delete()
        self._index = self._new_index()

    def drop(self, announce: Callable[[TeamState], None]) -> bool:
        """Delete everything. The next write makes the team anew."""
        with self._write_lock:
            self._settle()
            if not self.exists:
                return False
            announce(self._state)
            index = self.index
            try:
                self.traces.clear(for_good=True)
                self.usage.close()
                self.cache.clear()
                self.log.drop(index.view.ledger)
            finally:
                index.close()
                with self._index_lock:
                    self._open()
                    self._index = None
        index.delete()
        self.standby.discard(index.view.state)
        with suppress(RecalldError):  # The team is gone, and this only gives its space back.
            index.view.ledger.purge()
            self.log.purge()
        return True

    def leave(self) -> None:
        """Once this returns, nothing writes to the team's keys or files through this object."""
        with self._write_lock, self._index_lock:
            self.has_left, index, self._index = True, self._index, None
        if index:
            index.close()
        self.standby.close()
        self.usage.close()
        self.cache.clear()
        with suppress(RecalldError):
            self.traces.clear(for_good=True)

    def stop_merging(self) -> None:
        if index := self._index:
            index.close()
        self.standby.close()

    def unload(self) -> bool:
        """Leave RAM, unless it is at work. Readers that have a view go on with it."""
        if not self._write_lock.acquire(blocking=False):
            return False
        try:
            index = self._index
            if not index or self.is_building or self._state.unpurged:
                return False
            self._settle()
            index.close()
            with suppress(OSError):  # The rows are then indexed again.
                index.save_tail()
            self._index = None
            self.standby.close()
            self.cache.leave_ram()
            self.usage.leave_ram()
            return True
        finally:
            self._write_lock.release()

    def delete_segments(self) -> None:
        """Give back their disk, unless they are in use."""
        with self._index_lock:
            if not self._index:
                shutil.rmtree(self.folder, ignore_errors=True)

    def _open(self) -> None:
        state = stored_team(self._database, self.name)
        self._state = state = state or TeamState(name=self.name, uid=os.urandom(8))
        self.traces = TraceLog(ledger := Ledger(self._database, state))
        self.usage, self.novelty = UsageLog(self.log.uses(ledger)), Novelty()
        self.cache = TeamCache(state.uid, self._home.l1, self._home.l2)

    def _load(self) -> Index:
        """No write can be under way, since each needs the index first."""
        with self._index_lock:
            if index := self._index:
                return index
            if self.has_left:
                raise MovedError(f'team "{self.name}" has left this node.')
            self._index = index = self._new_index()
        self.cache.count_load(index.was_stored)
        self._home.on_load(self)
        return index

    def _new_index(self) -> Index:
        with self._reporting_gaps():
            return Index(Ledger(self._database, self._state), self._state, self.folder)

    @contextmanager
    def _reporting_gaps(self) -> Iterator[None]:
        try:
            yield
        except MissingVersionError:
            raise CorruptionError(
                f'team "{self.name}" lists a memory that is not stored. Restore it from a backup.'
            ) from None
