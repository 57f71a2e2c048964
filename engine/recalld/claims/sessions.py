"""Sessions. Their events and summaries are memories; a session's own record holds only names."""

import heapq
import json
from collections.abc import Iterator
from itertools import islice

from recalld.claims import switches
from recalld.claims.draft import Draft
from recalld.index import programs
from recalld.index.view import View
from recalld.model import limits
from recalld.model.change import fingerprint
from recalld.model.clock import set_micros
from recalld.model.errors import ConflictError
from recalld.storage import tables
from recalld.storage.ledger import Ledger
from recalld.v1.recalld_pb2 import Memory, Session, Summary

_PARTS = ("done", "decided", "open")


def begin(draft: Draft, given: Session) -> None:
    switches.check_on(draft.state, given.agent, given.task)
    if draft.get(_name_key(given.user, given.id)):
        _, session = _open(draft, given.user, given.id)
        if given.agent not in ("", session.agent) or given.task not in ("", session.task):
            raise ConflictError(f'session "{given.id}" is open for another agent or task.')
        return
    session = Session(id=given.id, user=given.user, agent=given.agent, task=given.task)
    set_micros(session.opened_at, draft.now)
    _store(draft, session, draft.state.sequence)


def adopt(draft: Draft, session: Session) -> None:
    """Store a session from elsewhere, unless one has its name."""
    if not draft.get(_name_key(session.user, session.id)):
        sequence, session.sequence = session.sequence, 0
        session.ClearField("summary")
        _store(draft, session, sequence)


def find(ledger: Ledger, user: str, id: str) -> Session | None:
    (key,) = ledger.entries([_name_key(user, id)])
    raw = key and ledger.entries([key])[0]
    return with_sequence(key, raw) if key and raw else None


def with_sequence(key: bytes, raw: bytes) -> Session:
    session = Session.FromString(raw)
    session.sequence = int.from_bytes(tables.inverted(int.from_bytes(key[-8:])))
    return session


def append(draft: Draft, memory: Memory) -> None:
    """Note that the memory's session is active, and give the memory its agent and task."""
    key, session = _open(draft, memory.user, memory.session)
    memory.agent, memory.task = memory.agent or session.agent, memory.task or session.task
    set_micros(session.active_at, draft.now)
    draft.put(key, session.SerializeToString())


def close(draft: Draft, user: str, id: str, outcome: str, summary_id: str) -> None:
    key, session = _open(draft, user, id)
    session.outcome, session.summary_id = outcome, summary_id
    set_micros(session.closed_at, draft.now)
    draft.put(key, session.SerializeToString())


def remove_if_emptied(draft: Draft, view: View, user: str, id: str, leaving: int) -> bool:
    """If the memories that are leaving it are all that the view has in it."""
    members = programs.all_of([programs.named("user", user), programs.named("session", id)])
    if view.count(members) > leaving:
        return False
    if key := draft.get(_name_key(user, id)):
        draft.put(key, None)
        draft.put(_name_key(user, id), None)
    return key is not None


def clear_outcome(draft: Draft, summary: Memory) -> None:
    """The summary's text quotes it, so it is erased with that."""
    key = draft.get(_name_key(summary.user, summary.session))
    if key and (session := Session.FromString(draft.get(key) or b"")).summary_id == summary.id:
        session.outcome = session.summary_id = ""
        draft.put(key, session.SerializeToString())


def newest(ledger: Ledger, user: str | None, agent: str, limit: int) -> list[Session]:
    """With no user, every user's; with an empty agent, every agent's."""
    rows: Iterator[tuple[bytes, bytes]]
    if user is not None and agent:
        rows = islice(ledger.scan(_agent_prefix(user, agent)), limit)
    else:
        rows, wanted = ledger.scan(tables.owned(tables.SESSIONS, user)), fingerprint(agent)
        rows = (row for row in rows if not agent or row[0][:-8].endswith(wanted))
    return [with_sequence(*row) for row in heapq.nsmallest(limit, rows, lambda r: r[0][-8:])]


def summary_memory(user: str, id: str, outcome: str, summary: Summary) -> Memory | None:
    """Its text is for prompts and recall, and its metadata keeps the structure."""
    parts = {part: list(getattr(summary, part)) for part in _PARTS}
    for part, items in parts.items():
        limits.check_range(f'the length of "{part}"', len(items), 0, limits.LINKS)
    told = [f"{part.title()}: {'; '.join(items)}." for part, items in parts.items() if items]
    if not told:
        return None
    return Memory(
        text=" ".join([f"Outcome: {outcome}.", *told] if outcome else told),
        kind="summary",
        user=user,
        session=id,
        outcome=outcome,
        metadata=json.dumps(parts, ensure_ascii=False),
    )


def summary_in(memory: Memory) -> Summary:
    """The memory may have been rewritten since, with any metadata."""
    document = json.loads(memory.metadata or "{}")
    parts = {part: items for part in _PARTS if isinstance(items := document.get(part), list)}
    # JSON can spell half a surrogate pair, which protobuf refuses.
    return Summary(
        **{
            part: [str(item).encode(errors="replace").decode() for item in items]
            for part, items in parts.items()
        }
    )


def _store(draft: Draft, session: Session, sequence: int) -> None:
    prefix = _agent_prefix(session.user, session.agent)
    while draft.get(key := prefix + tables.inverted(sequence)):  # Another team's numbers can clash.
        sequence += 1
    draft.put(_name_key(session.user, session.id), key)
    draft.put(key, session.SerializeToString())


def _open(draft: Draft, user: str, id: str) -> tuple[bytes, Session]:
    key = draft.get(_name_key(user, id))
    if not (key and (raw := draft.get(key))):
        owner = f' for user "{user}"' if user else " without a user"
        raise ConflictError(f'there is no session "{id}"{owner}. Open it first.')
    session = Session.FromString(raw)
    if session.HasField("closed_at"):
        raise ConflictError(f'session "{id}" is closed. Open another.')
    return key, session


def _name_key(user: str, id: str) -> bytes:
    return tables.owned(tables.SESSION_NAMES, user) + fingerprint(id)


def _agent_prefix(user: str, agent: str) -> bytes:
    return tables.owned(tables.SESSIONS, user) + fingerprint(agent)
