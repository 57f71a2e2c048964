"""Writes to a key that is taken: which version stands, and which stay beside it as rivals."""

from collections.abc import Mapping

from recalld.claims.actions import Action, Outcome
from recalld.claims.draft import Claim, Draft, Held, copy_of
from recalld.claims.weighing import CLOSE, margin
from recalld.model import limits
from recalld.model.clock import micros, set_micros
from recalld.model.memory import ARCHIVE, LATE, OUTWEIGHED, WRONG, bring_home, is_live
from recalld.v1.recalld_pb2 import Memory

_MOST_RIVALS = 8  # The newest. Others are still in history.


def contest(draft: Draft, held: Held, claim: Claim, is_echo: bool) -> Outcome:
    """With `is_echo`, its writer may have learnt from this memory what it now says."""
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

    for rival in rivals.values():
        _join(memory, rival, is_echo)
    if stands and memory.agent != holder.agent:
        lead = margin(draft.state, memory, _as_last_seen(held) if is_late else holder)
        if lead < (CLOSE if is_late else 0):
            return _lose(draft, held, claim, rivals, is_late, is_close=lead > -CLOSE)
        rivals[held.head.serial] = holder
    if stands:
        _join(memory, holder, is_echo)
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
    draft: Draft,
    held: Held,
    claim: Claim,
    rivals: Mapping[int, Memory],
    is_late: bool,
    is_close: bool,
) -> Outcome:
    memory = claim.memory
    held, serial = draft.shelve(held, claim, LATE if is_late else OUTWEIGHED)
    # It takes the place of its agent's earlier claim, and of those that it speaks for.
    others = {s: r for s, r in rivals.items() if r.agent != memory.agent and not _agree(r, memory)}
    keep_open(
        draft, holder := copy_of(held.memory), others | ({serial: memory} if is_close else {})
    )
    if holder.tier == ARCHIVE:  # Else neither claim could be recalled.
        bring_home(holder)
    if holder != held.memory:
        held = draft.amend(held, holder)
    if serial in holder.notes.rival_serials:
        return Outcome(Action.DISPUTED, serial, held.head.serial)
    return Outcome(Action.LATE if is_late else Action.OUTWEIGHED, serial, held.head.serial)


def _as_last_seen(held: Held) -> Memory:
    """A claim that has been repeated or checked is as recent as that."""
    memory = copy_of(held.memory)
    if held.head.seen > micros(memory.observed_at):
        set_micros(memory.observed_at, held.head.seen)
        set_micros(memory.recorded_at, held.head.seen)
    return memory


def _join(memory: Memory, other: Memory, is_echo: bool) -> None:
    """Those who have said the same are its witnesses."""
    if not _agree(memory, other):
        return
    voices = {other.agent, *other.notes.witnesses} - {""}
    is_new_voice = bool(memory.agent) and memory.agent not in voices and not is_echo
    if count := other.notes.corroborations + is_new_voice:
        notes = memory.notes
        notes.corroborations = max(notes.corroborations, count)
        notes.witnesses[:] = sorted({*notes.witnesses, *voices} - {memory.agent})[: limits.LINKS]


def _agree(memory: Memory, other: Memory) -> bool:
    return bool(memory.text) and memory.text == other.text


def _is_before(claim: Claim, moment: int) -> bool:
    return claim.is_dated and micros(claim.memory.observed_at) < moment
