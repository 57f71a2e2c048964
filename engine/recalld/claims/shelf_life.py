"""When a claim expires or falls due, and how it is renewed or retracted."""

from recalld.claims.draft import Draft, Held, copy_of
from recalld.claims.provenance import undermine
from recalld.claims.rulings import promote_rival
from recalld.index.view import View
from recalld.model.clock import micros, set_micros
from recalld.model.errors import ConflictError
from recalld.model.memory import WRONG, is_live, set_later
from recalld.v1.recalld_pb2 import Memory

# A memory with history keeps a record of each prolonging, so one ttl has at most this many.
_PROLONGINGS = 100


def start_shelf_life(memory: Memory, clock: int) -> None:
    if memory.HasField("ttl"):
        set_later(memory.notes.expires_at, clock, memory.ttl)
    if memory.HasField("verify"):
        _set_due(memory, min(micros(memory.observed_at), clock))


def is_worth_prolonging(memory: Memory, clock: int) -> bool:
    if not (memory.HasField("ttl") and is_live(memory, clock)):
        return False
    ttl = micros(memory.ttl)
    return (clock + ttl - micros(memory.notes.expires_at)) * _PROLONGINGS >= ttl


def prolong(draft: Draft, held: Held) -> None:
    memory = copy_of(held.memory)
    set_later(memory.notes.expires_at, draft.clock, memory.ttl)
    draft.rewrite(held, memory)


def renew(draft: Draft, held: Held, reason: str) -> Held:
    memory = copy_of(held.memory)
    if not is_live(memory, draft.clock):
        raise ConflictError(
            f'"{memory.id}" has expired or was retracted, so it cannot be renewed. Write it again.'
        )
    set_micros(memory.notes.checked_at, draft.now)
    memory.notes.reason = reason
    memory.notes.ClearField("undermined_by")  # It now rests on the check.
    if memory.HasField("verify"):
        _set_due(memory, draft.clock)
    return draft.amend(draft.see_again(held), memory)


def retract(draft: Draft, view: View, held: Held, status: str, reason: str) -> Held:
    """`view` must show all that has been written."""
    memory = copy_of(held.memory)
    if memory.notes.status == WRONG and status != WRONG:
        raise ConflictError(f'"{memory.id}" was retracted as never true. Write it again first.')
    memory.notes.status, memory.notes.reason = status, reason
    undermine(draft, view, memory)
    promote_rival(draft, held := draft.amend(held, memory))
    return held


def _set_due(memory: Memory, checked: int) -> None:
    set_later(memory.notes.due_at, checked, memory.verify.every)
    memory.notes.due_at.nanos = 0  # The index keeps whole seconds.
