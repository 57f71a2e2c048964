"""What an erasure deletes. `Team.purge` then removes the bytes. Views here show all writes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from recalld.claims import sessions
from recalld.claims.draft import Draft
from recalld.claims.provenance import resting_on
from recalld.index import merging, programs
from recalld.index.filters import filter_program
from recalld.index.tail import read_into_tail
from recalld.index.view import View
from recalld.model.memory import LATE, OUTWEIGHED
from recalld.storage import tables
from recalld.storage.tables import ERASED, Entry
from recalld.v1.recalld_pb2 import Memory

_DERIVED = filter_program(
    '{"$or": [{"kind": "summary"}, {"source": {"$in": ["inferred", "synthetic"]}}]}'
)


class Erased(NamedTuple):
    memories: int
    derived: int = 0
    versions: int = 0
    sessions: int = 0
    guards: int = 0


def forget(draft: Draft, view: View, program: programs.Program) -> list[Memory]:
    memories = view.ledger.memories(view.serials(program).tolist())
    _remove(draft, memories)
    return memories


def erase_user(draft: Draft, view: View, user: str) -> Erased:
    memories = forget(draft, view, programs.writable(user, False, ""))
    draft.clear(tables.owned(tables.SESSION_NAMES, user))
    return Erased(
        len(memories),
        sessions=len(draft.clear(tables.owned(tables.SESSIONS, user))),
        guards=len(draft.clear(tables.owned(tables.GUARDS, user))),
    )


def erase_matching(draft: Draft, view: View, program: programs.Program, user: str | None) -> Erased:
    """`user` is whose memories the program can match, or None for everyone's."""
    matched = view.ledger.memories(view.serials(program).tolist())
    scope = programs.writable(user or "", user is None, "")
    derived = list(resting_on(draft, view, matched, programs.all_of([scope, _DERIVED])))
    _remove(draft, gone := matched + derived)
    versions = _erase_earlier_versions(draft, view, program, user)
    return Erased(len(matched), len(derived), versions, _erase_emptied_sessions(draft, view, gone))


def _remove(draft: Draft, memories: Sequence[Memory]) -> None:
    draft.read_ahead(tables.head_key(memory.user, memory.id) for memory in memories)
    for memory in memories:
        draft.remove(memory)


def _erase_earlier_versions(
    draft: Draft, view: View, program: programs.Program, user: str | None
) -> int:
    prefix, gone = tables.owned(tables.CHRONICLE, user), set(draft.change.deleted)
    entries = {
        entry.serial: (prefix + rest, entry)
        for rest, value in view.ledger.scan(prefix)
        if (entry := Entry.decode(rest, value)).status != ERASED and entry.serial not in gone
    }
    serials, erased = sorted(entries), set()  # No current one among them can match.
    for start in range(0, len(serials), merging.TAIL_ROWS):
        some = read_into_tail(view, view.state, serials[start : start + merging.TAIL_ROWS])
        matching = view.following(view.state, some).serials(program).tolist()
        for serial, memory in zip(matching, view.ledger.memories(matching), strict=True):
            draft.change.deleted.append(serial)
            key, entry = entries[serial]
            never_stood = entry.status in (LATE, OUTWEIGHED)
            draft.put(key, None if never_stood else entry._replace(status=ERASED).encode())
            erased.add((memory.ordinal, memory.version))
    return len(erased)


def _erase_emptied_sessions(draft: Draft, view: View, gone: Sequence[Memory]) -> int:
    erased = 0
    for (user, id), count in Counter((m.user, m.session) for m in gone if m.session).items():
        members = programs.all_of([programs.named("user", user), programs.named("session", id)])
        erased += view.count(members) == count and sessions.remove(draft, user, id)
    return erased
