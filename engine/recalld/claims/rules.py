"""Resolving writes against what a team holds. Each function needs the team's write lock."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import TypeVar

from recalld.model.change import Change, Head, Version, Write, identity_of, slot_of
from recalld.model.clock import set_micros
from recalld.model.errors import ConflictError
from recalld.storage.ledger import Ledger
from recalld.v1.recalld_pb2 import Memory, Policy
from recalld.v1.storage_pb2 import TeamState

Value = TypeVar("Value")


def next_state(state: TeamState) -> TeamState:
    following = TeamState()
    following.CopyFrom(state)
    following.sequence += 1
    return following


def write(ledger: Ledger, state: TeamState, memories: Sequence[Memory], now: int) -> Change:
    """Make each memory the next version of its id or key, in order. Stamps them in place."""
    state = next_state(state)
    stamp = Memory(sequence=state.sequence)
    set_micros(stamp.recorded_at, now)
    writes = []
    for memory, identity, head, old in Claims(ledger).place(memories, state.last_serial + 1):
        vectors = memory.vector
        memory.vector = b""
        memory.ClearField("recorded_at")
        memory.MergeFrom(stamp)
        serial, memory.ordinal, memory.version, _ = head
        if not memory.HasField("observed_at"):
            set_micros(memory.observed_at, now)
        writes.append(Write(Version(serial, memory, vectors), identity, head, old))
    state.last_serial += len(writes)
    return Change(state, writes, result=state.last_serial)


def remove(ledger: Ledger, state: TeamState, serials: Sequence[int]) -> Change:
    """Delete the memories whose current versions these are."""
    identities = list(map(identity_of, ledger.memories(serials)))
    heads = zip(identities, ledger.heads(identities), strict=True)
    removals = [(identity, head) for identity, head in heads if head]
    return Change(next_state(state), removals=removals, result=len(removals))


def set_policy(state: TeamState, policy: Policy) -> Change:
    state = next_state(state)
    state.policy.MergeFrom(policy)
    return Change(state)


class Claims:
    """Who holds each id and key, as writes go along."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._holders: dict[bytes, str | None] = {}
        self._heads: dict[bytes, Head | None] = {}

    def place(
        self, memories: Sequence[Memory], first_serial: int
    ) -> Iterator[tuple[Memory, bytes, Head, Head | None]]:
        """Settle each memory's id. Give its identity, its head and the head that it replaces."""
        heads, holders = self._heads, self._holders
        slots = list(map(slot_of, memories))
        identities = [identity_of(memory) if memory.id else b"" for memory in memories]
        _look_up(holders, slots, self._ledger.holders)
        _look_up(heads, identities, self._ledger.heads)
        for serial, memory, slot, identity in zip(count(first_serial), memories, slots, identities):
            holder = holders.get(slot)
            if not identity:
                memory.id = holder or os.urandom(12).hex()
                identity = identity_of(memory)
                if holder:
                    _look_up(heads, [identity], self._ledger.heads)
            elif holder and holder != memory.id:
                raise ConflictError(
                    f'the key "{memory.key}" belongs to the memory "{holder}" (even if that has '
                    f'expired), not to "{memory.id}". Leave out the id, or forget that memory.'
                )
            old = heads.get(identity)
            if old and old.slot:
                holders[old.slot] = None
            if slot:
                holders[slot] = memory.id
            head = (
                Head(serial, old.ordinal, old.version + 1, slot)
                if old
                else Head(serial, serial, 1, slot)
            )
            heads[identity] = head
            yield memory, identity, head, old


def _look_up(
    known: dict[bytes, Value], names: list[bytes], read: Callable[[list[bytes]], list[Value]]
) -> None:
    unknown = [name for name in names if name and name not in known]
    known.update(zip(unknown, read(unknown), strict=True))
