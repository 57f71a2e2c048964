"""The second half of an erasure: removing the bytes. Each step can be run again."""

from contextlib import suppress

from recalld.claims.draft import Draft
from recalld.model.clock import Deadline
from recalld.model.memos import clear_memos
from recalld.node.team import Team
from recalld.recall.novelty import Novelty


class _OvertakenError(Exception):
    """A purge ended after a later erasure, or after the team was dropped."""


def purge(team: Team) -> bool:
    """Remove the bytes of all that has been erased. Return False if the index closed first."""
    with team.purge_lock:
        index = team.index
        if not (erasure := index.view.state.unpurged):
            return True
        team.traces.clear()  # Any query may quote what was erased.
        team.novelty = Novelty()
        team.cache.clear()
        team.standby.discard(index.view.state)
        clear_memos()
        if not index.shed_retired():
            return False
        team.usage.keep_only(index.view)
        index.view.ledger.purge()
        team.log.purge()

        def mark_done(draft: Draft) -> None:
            if draft.state.unpurged != erasure:
                raise _OvertakenError
            draft.state.unpurged = 0

        with suppress(_OvertakenError):
            team.commit(mark_done, "", Deadline())
        return True
