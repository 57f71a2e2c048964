"""The tier that each memory belongs in, by its use. What has left comes back when it is used."""

from collections.abc import Iterator, Sequence

from recalld.lifecycle.moves import DELETED, Move
from recalld.lifecycle.survey import Item, Survey, grouped
from recalld.model.clock import DAY, micros
from recalld.model.memory import ARCHIVE, EPISODIC, LONG_TERM, WORKING
from recalld.v1.recalld_pb2 import Lifecycle

Place = tuple[str, str, str]  # A tier, the reason for being there, and that in words.


def moves_of_agent(survey: Survey, items: Sequence[Item], lifecycle: Lifecycle) -> Iterator[Move]:
    """`items` are all that one agent wrote."""
    staying = []
    for item in items:
        if move := _forgetting(survey.now, item, lifecycle):
            yield move
        elif item.is_live and (item.tier != ARCHIVE or _is_wanted_back(item)):
            staying.append(item)
    places = _episodic(survey, staying, lifecycle) | _working(survey.now, staying, lifecycle)
    for item in staying:
        tier, reason, detail = places.get(item, (item.home, "used", "it is in use again"))
        if tier != item.tier:
            yield Move(item, tier, "used" if item.tier == ARCHIVE else reason, detail)


def _forgetting(now: int, item: Item, lifecycle: Lifecycle) -> Move | None:
    archives, deletes = micros(lifecycle.archive_after), micros(lifecycle.delete_after)
    idle = now - item.active
    if not archives or idle < archives or item.is_protected:
        return None
    if item.tier != ARCHIVE:
        return Move(item, ARCHIVE, "idle", _idle_for(idle))
    # Always by way of the archive, or a store that was down or restored would lose all at once.
    if deletes and idle >= deletes and now - item.moved_at >= deletes - archives:
        return Move(item, DELETED, "expired", _idle_for(idle))
    return None


def _is_wanted_back(item: Item) -> bool:
    """What a pass put away comes back by itself. What a caller did, or a duplicate, stays."""
    return item.moved_for in ("idle", "pruned") and (item.active > item.moved_at or item.is_needed)


def _episodic(survey: Survey, items: Sequence[Item], lifecycle: Lifecycle) -> dict[Item, Place]:
    """A session moves whole. An event with none moves alone, and takes no session's place."""
    events = [item for item in items if item.home == EPISODIC]
    sessions = grouped((item for item in events if item.session), "user", "session")
    sessions.sort(key=lambda own: (max(item.active for item in own), own[-1].ordinal), reverse=True)
    alone = ((0, [item]) for item in events if not item.session)
    places: dict[Item, Place] = {}
    for rank, own in (*enumerate(sessions, 1), *alone):
        idle = survey.now - max(item.active for item in own)
        if survey.is_open(own[0].user, own[0].session):
            continue
        if idle >= micros(lifecycle.episodic_idle):
            places |= dict.fromkeys(own, (LONG_TERM, "idle", _idle_for(idle)))
        elif rank > lifecycle.episodic_sessions:
            detail = f"its agent has {rank - 1:,} sessions that were used later"
            places |= dict.fromkeys(own, (LONG_TERM, "overflow", detail))
    return places


def _working(now: int, items: Sequence[Item], lifecycle: Lifecycle) -> dict[Item, Place]:
    claims, limit = [item for item in items if item.home == WORKING], micros(lifecycle.working_idle)
    places: dict[Item, Place] = {
        item: (LONG_TERM, "idle", _idle_for(now - item.active))
        for item in claims
        if now - item.active >= limit
    }
    in_use = [item for item in claims if item not in places]
    in_use.sort(key=lambda item: (item.confidence, item.active, item.ordinal), reverse=True)
    detail = f"its agent has {lifecycle.working_claims:,} claims that are as confident or more"
    return places | dict.fromkeys(
        in_use[lifecycle.working_claims :], (LONG_TERM, "overflow", detail)
    )


def _idle_for(idle: int) -> str:
    return f"it has been idle for {idle / DAY:.0f} days"
