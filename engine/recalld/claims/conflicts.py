"""Writes to a key that is taken: which version stands, and which stay beside it as rivals."""

from collections.abc import Iterable, Mapping

from recalld.claims.actions import Action, Outcome
from recalld.claims.draft import Claim, Draft, Held, copy_of
from recalld.claims.weighing import CLOSE, margin
from recalld.model.clock import micros
from recalld.model.memory import LATE, OUTWEIGHED, WRONG, is_live
from recalld.v1.recalld_pb2 import Memory

_MOST_RIVALS = 8  # The newest. Others are still in history.


def contest(draft: Draft, held: Held, claim: Claim) -> Outcome:
    holder, memory = held.memory, claim.memory
    memory.version = held.head.versions + 1  # Of two claims of one instant, this is the newer.
    is_late = holder.notes.status != WRONG and _is_before(claim, held.head.seen)
    stands = is_live(holder, draft.clock)
    rivals = rivals_of(draft, holder)
    own = [rival for rival in rivals.values() if rival.agent == memory.agent]
    if any(_is_before(claim, micros(rival.observed_at)) for rival in own) or (
        is_late and (memory.agent == holder.agent or not stands)
    ):
        held, serial = draft.shelve(held, claim, LATE)
        return Outcome(Action.LATE, serial, held.head.serial)

    _join(memory, rivals.values())
    if stands and memory.agent != holder.agent:
        lead = margin(draft.state, memory, holder)
        if lead < (CLOSE if is_late else 0):
            return _lose(draft, held, claim, rivals, is_late)
        rivals[held.head.serial] = holder
    _join(memory, [holder] if stands else [])
    keep_open(draft, memory, rivals, conceded_by=memory.agent)
    serial = draft.supersede(held, claim).head.serial
    action = Action.DISPUTED if memory.notes.rival_serials else Action.SUPERSEDED
    return Outcome(action, serial, serial)


def rivals_of(draft: Draft, memory: Memory) -> dict[int, Memory]:
    rivals = draft.memories(memory.notes.rival_serials)
    return {serial: rival for serial, rival in rivals.items() if is_live(rival, draft.clock)}


def keep_open(
    draft: Draft, current: Memory, contenders: Mapping[int, Memory], conceded_by: str | None = None
) -> None:
    """Make rivals of the contenders that say otherwise and are not clearly beaten."""
    serials = [
        serial
        for serial, other in sorted(contenders.items())
        if other.agent != conceded_by
        and not _agree(current, other)
        and margin(draft.state, current, other) < CLOSE
    ]
    if serials or current.notes.rival_serials:  # Empty notes would cost every read a look.
        current.notes.rival_serials[:] = serials[-_MOST_RIVALS:]


def _lose(
    draft: Draft, held: Held, claim: Claim, rivals: Mapping[int, Memory], is_late: bool
) -> Outcome:
    memory = claim.memory
    held, serial = draft.shelve(held, claim, LATE if is_late else OUTWEIGHED)
    # It takes the place of its agent's earlier claim, and of those that it speaks for.
    others = {s: r for s, r in rivals.items() if r.agent != memory.agent and not _agree(r, memory)}
    keep_open(draft, holder := copy_of(held.memory), others | {serial: memory})
    if holder != held.memory:
        held = draft.amend(held, holder)
    if serial in holder.notes.rival_serials:
        return Outcome(Action.DISPUTED, serial, held.head.serial)
    return Outcome(Action.LATE if is_late else Action.OUTWEIGHED, serial, held.head.serial)


def _join(memory: Memory, others: Iterable[Memory]) -> None:
    """Those who have said the same are its witnesses."""
    notes = memory.notes
    for ally in others:
        if _agree(memory, ally):
            agents = {*notes.witnesses, ally.agent, *ally.notes.witnesses} - {"", memory.agent}
            if count := max(notes.corroborations, ally.notes.corroborations, len(agents)):
                notes.witnesses[:], notes.corroborations = sorted(agents), count


def _agree(memory: Memory, other: Memory) -> bool:
    return bool(memory.text) and memory.text == other.text


def _is_before(claim: Claim, moment: int) -> bool:
    return claim.is_dated and micros(claim.memory.observed_at) < moment
