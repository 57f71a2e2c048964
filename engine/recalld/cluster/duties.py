"""What a node does for its cluster in the background."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from recalld.cluster.copy import Copy
from recalld.cluster.directory import Duty
from recalld.cluster.node import Member
from recalld.model.errors import MovedError
from recalld.storage.ledger import stored_teams

_EVERY = 0.5  # Seconds.
_QUIET = 5.0
_PAUSE_AFTER_FAILURE = 5.0
# A snapshot is due when the log has so many bytes, and such a share of the last one's.
_WHEN_QUIET, _WHEN_BUSY = (256 << 10, 1 / 16), (16 << 20, 1 / 4)

log = logging.getLogger(__name__)


class Duties:
    def __init__(self, node: Member) -> None:
        self._node = node
        self._unswept: set[str] = set()
        self._resting: dict[tuple[str, str], float] = {}  # Until then, after a failure.
        for state in stored_teams(node.database):
            node.copies.rows_of(state.name).note_stray_copy()
        node.repeat("recalld-placement", _EVERY, self._keep_to_placement)
        node.repeat("recalld-replicas", _EVERY, partial(self._for_each_own, self._keep_up))
        node.repeat("recalld-snapshots", _EVERY, partial(self._for_each_own, self._keep_log_short))

    def _keep_to_placement(self) -> None:
        with suppress(MovedError):
            self._node.lease.check()
            self._node.lease.reap()
            for duty in self._node.directory.duties():
                self._try("placing", duty.team, partial(self._see_to, duty))

    def _see_to(self, duty: Duty) -> None:
        node, name, me = self._node, duty.team, self._node.lease.name
        needs_an_owner = duty.is_unfinished or duty.is_unswept or duty.replicas
        if duty.owner is None and needs_an_owner:
            node.directory.owner_of(name, create=False)
        elif duty.owner == me and needs_an_owner:
            node.resume_work(node.copies.lead(name).team.state)
            if duty.is_unswept:
                self._unswept.add(name)
        elif me in duty.replicas:
            _ = node.copies.follow(name).team.index  # In RAM, ready to read or to take over.
        else:
            node.copies.delete_unless_wanted(name)

    def _for_each_own(self, job: Callable[[Copy], None]) -> None:
        for name, copy in self._node.copies.open.copy().items():
            if copy.log.leads:
                self._try(job.__name__.strip("_"), name, partial(job, copy))

    def _keep_up(self, copy: Copy) -> None:
        if copy.log.is_behind:  # Its writers gave up during an outage.
            copy.team.finish()
        self._node.gather_notes(copy)

    def _keep_log_short(self, copy: Copy) -> None:
        if _is_snapshot_due(copy):
            self._node.take_snapshot(copy)
        elif copy.team.name in self._unswept:
            self._unswept.discard(copy.team.name)
            copy.sweep()

    def _try(self, job: str, team: str, step: Callable[[], None]) -> None:
        """A team that fails holds up no other."""
        if self._node.is_stopping or self._resting.get((job, team), 0.0) > time.monotonic():
            return
        try:
            step()
            self._resting.pop((job, team), None)
        except MovedError:
            pass
        except Exception:
            log.exception('%s failed for team "%s", and will run again', job, team)
            self._resting[job, team] = time.monotonic() + _PAUSE_AFTER_FAILURE


def _is_snapshot_due(copy: Copy) -> bool:
    """It is worth most once the index is built, so a bulk load or a merge puts it off."""
    if copy.log.bytes < _WHEN_QUIET[0] or copy.team.is_building or copy.is_taking_snapshot:
        return False
    is_quiet = time.monotonic() - copy.log.written_at > _QUIET
    least, share = _WHEN_QUIET if is_quiet else _WHEN_BUSY
    return copy.log.bytes >= max(least, share * copy.snapshot_bytes)
