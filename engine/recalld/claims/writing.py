"""What a write does: add a memory, corroborate one, or become its next version."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from recalld.claims import conflicts, repeats, sessions, switches
from recalld.claims.actions import Action, Outcome
from recalld.claims.draft import Claim, Draft, Held, copy_of
from recalld.claims.provenance import note_retracted_sources
from recalld.claims.shelf_life import start_shelf_life
from recalld.model.clock import set_micros
from recalld.model.errors import ConflictError
from recalld.model.memory import bring_home
from recalld.model.validation import complete
from recalld.storage import tables
from recalld.storage.tables import Head
from recalld.v1.recalld_pb2 import Memory

# A correction is a new claim on the same subject. Who makes it, and on what grounds, is its own.
_NOT_KEPT = {"text", "parts", "agent", "session", "source", "confidence", "evidence", "observed_at"}
_KEPT_BY_KIND = {"event": {"session", "observed_at"}, "summary": {"session"}}

HasRecalled = Callable[[Held], bool]  # Whether the writer has just been shown this memory.


def _never(held: Held) -> bool:
    return False


def remember(
    draft: Draft,
    memory: Memory,
    *,
    embedded: bool,
    if_version: int | None = None,
    has_recalled: HasRecalled = _never,
) -> Outcome:
    """Stamps the memory in place."""
    if memory.event:
        sessions.append(draft, memory)
    switches.check_on(draft.state, memory.agent, memory.task)
    claim = claim_of(memory)
    may_yield = not memory.id and if_version is None
    if may_yield and (original := repeats.original_of(draft, claim, embedded)):
        return repeats.corroborate(draft, original, claim, _is_echo(memory, original, has_recalled))
    key = _settle_id(draft, memory, claim.slot)
    if if_version is not None:
        draft.check_version(draft.held(key), if_version)
    return _write(draft, key, claim, _stamp(draft), may_yield, has_recalled)


def load(draft: Draft, memories: Sequence[Memory]) -> None:
    claims, stamp = list(map(claim_of, memories)), _stamp(draft)
    may_yield = [not memory.id for memory in memories]
    keys = _settle_ids(draft, memories, [claim.slot for claim in claims])
    for key, claim, yields in zip(keys, claims, may_yield, strict=True):
        _write(draft, key, claim, stamp, yields)


def load_new(draft: Draft, memories: Sequence[Memory]) -> int:
    """Write those that have no incumbent, and return how many."""
    stamp, count = _stamp(draft), 0
    memories = [m for m, gone in zip(memories, erased(draft, memories), strict=True) if not gone]
    for memory, incumbent in zip(memories, incumbents(draft, memories), strict=True):
        if incumbent is None:
            claim = claim_of(memory)
            _write(draft, _settle_id(draft, memory, claim.slot), claim, stamp, False)
            count += 1
    return count


def erased(draft: Draft, memories: Sequence[Memory]) -> list[bool]:
    """Whether each one's id was once erased. Reading a file again must not undo that."""
    keys = [tables.tombstone_key(tables.head_key(m.user, m.id)) for m in memories]
    draft.read_ahead(keys)
    return [draft.get(key) is not None for key in keys]


def incumbents(draft: Draft, memories: Sequence[Memory]) -> Iterator[Head | None]:
    """What each would displace, unless it is a later version. Lazily, as for `_settle_ids`."""
    keys = [tables.head_key(memory.user, memory.id) for memory in memories]
    slots = list(map(tables.slot_key, memories))
    draft.read_ahead([*keys, *slots])
    for memory, key, slot in zip(memories, keys, slots, strict=True):
        if (holder := _holder(draft, slot)) not in ("", memory.id):
            yield draft.head(tables.head_key(memory.user, holder))
        else:
            head = draft.head(key)
            yield head if head and head.versions >= memory.version else None


def rehearse(draft: Draft, memories: Sequence[Memory]) -> Iterator[None]:
    """Move ids and keys as a load would, a step for each memory. The draft is then of no use."""
    slots = list(map(tables.slot_key, memories))
    for key, memory, slot in zip(_settle_ids(draft, memories, slots), memories, slots, strict=True):
        draft.move_head(key, memory.id, draft.head(key), Head(0, 0, 0, 0, slot, b""))
        yield


def corrected(draft: Draft, given: Memory) -> Memory:
    """The memory that `given` names, with what `given` sets in place of what it had."""
    memory = copy_of(draft.own(given.user, given.id).memory)
    bring_home(memory)
    fields = [field.name for field, _ in given.ListFields()]
    for name in (*_NOT_KEPT - _KEPT_BY_KIND.get(memory.kind, set()), *fields):
        memory.ClearField(name)
    memory.MergeFrom(given)
    complete([memory])
    return memory


def correct(draft: Draft, memory: Memory, if_version: int | None) -> Outcome:
    switches.check_on(draft.state, memory.agent, memory.task)
    if if_version is not None:
        draft.check_version(draft.own(memory.user, memory.id), if_version)
    claim = claim_of(memory)
    return _write(draft, _settle_id(draft, memory, claim.slot), claim, _stamp(draft), False)


def claim_of(memory: Memory) -> Claim:
    vectors, memory.vector = memory.vector, b""
    memory.ClearField("recorded_at")
    memory.ClearField("notes")
    slot, gist = tables.slot_key(memory), repeats.gist_of(memory, vectors)
    return Claim(memory, vectors, slot, gist, memory.HasField("observed_at"))


def _is_echo(memory: Memory, held: Held, has_recalled: HasRecalled) -> bool:
    return {*memory.evidence} == {held.memory.id} or has_recalled(held)


def _stamp(draft: Draft) -> Memory:
    stamp = Memory(sequence=draft.state.sequence)
    set_micros(stamp.recorded_at, draft.now)
    return stamp


def _write(
    draft: Draft,
    key: bytes,
    claim: Claim,
    stamp: Memory,
    may_yield: bool,
    has_recalled: HasRecalled = _never,
) -> Outcome:
    memory = claim.memory
    memory.MergeFrom(stamp)
    if not claim.is_dated:
        memory.observed_at.CopyFrom(stamp.recorded_at)
    start_shelf_life(memory, draft.clock)
    if memory.evidence:
        note_retracted_sources(draft, memory)
    held = draft.held(key)
    if held is None:
        draft.create(key, claim)
        return Outcome(Action.CREATED, memory.ordinal, memory.ordinal)
    if may_yield:
        return conflicts.contest(draft, held, claim, _is_echo(memory, held, has_recalled))
    serial = draft.supersede(held, claim).head.serial
    return Outcome(Action.SUPERSEDED, serial, serial)


def _settle_ids(draft: Draft, memories: Sequence[Memory], slots: list[bytes]) -> Iterable[bytes]:
    """Lazily, since each write can change who holds a key."""
    keys = [tables.head_key(memory.user, memory.id) if memory.id else b"" for memory in memories]
    draft.read_ahead([*keys, *slots])
    for memory, key, slot in zip(memories, keys, slots, strict=True):
        yield key if key and not slot else _settle_id(draft, memory, slot)


def _holder(draft: Draft, slot: bytes) -> str:
    return ((slot and draft.get(slot)) or b"").decode()


def _settle_id(draft: Draft, memory: Memory, slot: bytes) -> bytes:
    """Give the memory its key's id or a new one, if it has none. Return its head's key."""
    holder = _holder(draft, slot)
    if holder and memory.id not in ("", holder):
        raise ConflictError(
            f'the key "{memory.key}" belongs to the memory "{holder}" (even if that has expired '
            f'or was retracted), not to "{memory.id}". Leave out the id, or forget that memory.'
        )
    is_new = not (memory.id or holder)
    memory.id = memory.id or holder or os.urandom(12).hex()
    key = tables.head_key(memory.user, memory.id)
    if is_new:
        draft.put(key, None)  # Spares a read.
    return key
