"""Resolving writes against what a team holds. Each function needs the team's write lock."""

import os
from collections.abc import Sequence

from recalld.model.change import Change, Head, Version, Write, identity_of, slot_of
from recalld.model.clock import set_micros
from recalld.model.errors import ConflictError
from recalld.storage.ledger import Ledger
from recalld.v1.recalld_pb2 import Memory, Policy
from recalld.v1.storage_pb2 import TeamState


def next_state(state: TeamState, now: int) -> TeamState:
    following = TeamState()
    following.CopyFrom(state)
    following.sequence += 1
    following.recorded = max(state.recorded, now)  # Recorded time never runs backwards.
    return following


def write(ledger: Ledger, state: TeamState, memories: Sequence[Memory], now: int) -> Change:
    """Make each memory the next version of its id or key, in order. Stamps them in place."""
    state = next_state(state, now)
    stamp = Memory(sequence=state.sequence)
    set_micros(stamp.recorded_at, state.recorded)
    slots = [slot_of(memory) for memory in memories]
    claims = _Claims(ledger, memories, slots)
    writes = []
    for serial, (memory, slot) in enumerate(
        zip(memories, slots, strict=True), state.last_serial + 1
    ):
        identity, old = claims.place(memory, slot)
        ordinal, version = (old.ordinal, old.version + 1) if old else (serial, 1)
        head = claims.heads[identity] = Head(serial, ordinal, version, slot)
        vectors = memory.vector
        memory.vector = b""
        memory.ClearField("recorded_at")
        memory.MergeFrom(stamp)
        memory.ordinal, memory.version = ordinal, version
        if not memory.HasField("observed_at"):
            set_micros(memory.observed_at, now)
        writes.append(Write(Version(serial, memory, vectors), identity, head, old))
    state.last_serial += len(writes)
    return Change(state, writes, result=state.last_serial)


def remove(ledger: Ledger, state: TeamState, serials: Sequence[int], now: int) -> Change:
    """Delete the memories whose current versions these are."""
    identities = [identity_of(Memory.FromString(record)) for record in ledger.records(serials)]
    heads = zip(identities, ledger.heads(identities), strict=True)
    removals = [(identity, head) for identity, head in heads if head]
    return Change(next_state(state, now), removals=removals, result=len(removals))


def set_policy(state: TeamState, policy: Policy, now: int) -> Change:
    state = next_state(state, now)
    state.policy.MergeFrom(policy)
    return Change(state)


class _Claims:
    """Who holds each id and key, as a batch of writes goes along."""

    def __init__(self, ledger: Ledger, memories: Sequence[Memory], slots: list[bytes]) -> None:
        self._ledger = ledger
        keyed = [slot for slot in slots if slot]
        self._holders = dict(zip(keyed, ledger.holders(keyed), strict=True))
        named = [identity_of(memory) for memory in memories if memory.id]
        self.heads = dict(zip(named, ledger.heads(named), strict=True))
        self._named = iter(named)

    def place(self, memory: Memory, slot: bytes) -> tuple[bytes, Head | None]:
        """Settle the next memory's id. Return its identity and the head that it replaces."""
        holder = self._holders.get(slot)
        if memory.id:
            if holder not in (None, memory.id):
                raise ConflictError(
                    f'the key "{memory.key}" belongs to the memory "{holder}", not to '
                    f'"{memory.id}". Leave out the id to replace that memory, or forget it first.'
                )
            identity = next(self._named)
        else:
            memory.id = holder or os.urandom(12).hex()
            identity = identity_of(memory)
            if identity not in self.heads:
                self.heads[identity] = self._ledger.heads([identity])[0] if holder else None
        old = self.heads[identity]
        if old and old.slot:
            self._holders[old.slot] = None
        if slot:
            self._holders[slot] = memory.id
        return identity, old
