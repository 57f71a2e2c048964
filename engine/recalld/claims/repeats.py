"""Telling a write that says what a current memory says, and counting it as a witness."""

import json
from itertools import islice

import xxhash

from recalld.claims.actions import Action, Outcome
from recalld.claims.conflicts import keep_open, rivals_of
from recalld.claims.draft import Claim, Draft, Held, copy_of
from recalld.claims.provenance import retracted_under
from recalld.model import limits
from recalld.model.change import digest
from recalld.model.memory import ARCHIVE, bring_home, is_live, set_later
from recalld.model.memos import memo
from recalld.storage import tables
from recalld.v1.recalld_pb2 import Memory

_NOT_SAID = ("id", "parts", "agent", "session", "evidence", "sequence", "version", "ordinal")
_VECTOR_HASH = 8
_MOST_TRIED = 16  # The newest come first, and any number of expired ones may follow.


def gist_of(memory: Memory, vectors: bytes) -> bytes:
    """A hash of what it says, then one of its vectors. Empty if it cannot be said again."""
    if memory.kind == "event" or not memory.text:
        return b""
    said = copy_of(memory)
    for field in _NOT_SAID:
        said.ClearField(field)
    if metadata := said.metadata:
        said.metadata = _canonical(metadata)
    return digest(said.SerializeToString()) + xxhash.xxh3_64_digest(vectors)


def gist_of_stored(memory: Memory, vectors: bytes, is_stamped: bool) -> bytes:
    """`is_stamped`: its `observed_at` is the server's, and so no part of what it says."""
    bring_home(said := copy_of(memory))
    for field in ("recorded_at", "notes", *(["observed_at"] if is_stamped else [])):
        said.ClearField(field)
    return gist_of(said, vectors)


@memo(256)
def _canonical(metadata: str) -> str:
    return json.dumps(document, sort_keys=True) if (document := json.loads(metadata)) else ""


def original_of(draft: Draft, claim: Claim, embedded: bool) -> Held | None:
    """A vector counts only if the caller gave it: a model need not give the same one twice."""
    if not claim.gist:
        return None
    gist = claim.gist[:-_VECTOR_HASH] if embedded else claim.gist
    for _, key in islice(draft.ledger.scan(tables.GISTS + gist), _MOST_TRIED):
        if (held := draft.held(key)) and is_live(held.memory, draft.clock):
            return held
    return None


def corroborate(draft: Draft, held: Held, claim: Claim, is_echo: bool) -> Outcome:
    """An echo shows nothing about the world, so only its evidence can count."""
    repeat, memory = claim.memory, copy_of(held.memory)
    notes, known = memory.notes, {memory.id, *memory.evidence}
    evidence = [
        id
        for id in dict.fromkeys(repeat.evidence)
        if id not in known and not retracted_under(draft, memory, id)
    ]
    is_witness = not is_echo and repeat.agent not in ("", memory.agent, *notes.witnesses)
    has_room = max(len(memory.evidence) + len(evidence), len(notes.witnesses) + 1) <= limits.LINKS
    counts = has_room and bool(evidence or is_witness)
    if counts:
        notes.corroborations += 1
        memory.evidence.extend(evidence)
        if is_witness:
            notes.witnesses.append(repeat.agent)
    if memory.tier == ARCHIVE:  # Its writer expects to recall it.
        bring_home(memory)
    if memory.HasField("ttl"):  # The writer expects its whole ttl.
        set_later(notes.expires_at, draft.clock, memory.ttl)
    if notes.rival_serials:
        keep_open(draft, memory, rivals_of(draft, memory), conceded_by=repeat.agent)

    if not claim.is_dated and (counts or not is_echo):
        held = draft.see_again(held)
    if memory != held.memory:
        held = draft.amend(held, memory)
    action = Action.CORROBORATED if counts else Action.REPEATED
    return Outcome(action, held.head.serial, held.head.serial)
