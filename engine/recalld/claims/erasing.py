"""What an erasure deletes. `node/purging.py` then removes the bytes. Views here show all writes."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import NamedTuple

from recalld.claims import history, rulings, sessions
from recalld.claims.draft import Draft
from recalld.claims.provenance import citing_any, owner_of
from recalld.index import merging, programs
from recalld.index.filters import filter_program
from recalld.index.tail import read_into_tail
from recalld.index.view import View
from recalld.model import limits
from recalld.model.memory import ARCHIVE, LATE, MADE_BY, OUTWEIGHED, QUOTING
from recalld.storage import tables
from recalld.storage.tables import ERASED, Entry
from recalld.v1.recalld_pb2 import Memory

_DERIVED = filter_program(
    '{"$or": [{"kind": "summary"}, {"source": {"$in": ["inferred", "synthetic"]}}],'
    ' "evidence": {"$exists": true}}'
)

_QUOTING = filter_program(
    json.dumps({f"metadata.{MADE_BY}": {"$in": QUOTING}, "source": "synthetic"})
)

Name = tuple[str, str]  # A user and an id.


class Erased(NamedTuple):
    memories: int
    derived: int = 0
    versions: int = 0
    sessions: int = 0
    guards: int = 0


def forget(draft: Draft, view: View, program: programs.Program) -> list[Memory]:
    memories = view.ledger.memories(view.serials(program).tolist())
    _remove(draft, [*memories, *_quoting(draft, view, memories)])
    return memories


def _quoting(draft: Draft, view: View, gone: Sequence[Memory]) -> list[Memory]:
    """The digests, summaries and topics that the lifecycle made of any of these."""
    if not gone or not view.count(_QUOTING):
        return []
    names = set(map(_name, gone))
    serials = view.serials(programs.all_of([_QUOTING, citing_any(gone)])).tolist()
    return [
        memory
        for memory in view.ledger.memories(serials)
        if any((owner_of(draft, memory, id), id) in names for id in memory.evidence)
    ]


def erase_user(draft: Draft, view: View, user: str) -> Erased:
    memories = forget(draft, view, programs.writable(user, False, ""))
    leave_tombstones(draft, (tables.head_key(*_name(memory)) for memory in memories))
    for table in (tables.SESSION_NAMES, tables.MARKS):
        draft.clear(tables.owned(table, user))
    return Erased(
        len(memories),
        sessions=len(draft.clear(tables.owned(tables.SESSIONS, user))),
        guards=len(draft.clear(tables.owned(tables.GUARDS, user))),
    )


def erase_matching(draft: Draft, view: View, program: programs.Program, user: str | None) -> Erased:
    """`user` is whose memories the program can match, or None for everyone's."""
    matched = view.ledger.memories(view.serials(program).tolist())
    found, earlier_by_source = list(matched), defaultdict(list)
    for earlier in _earlier_versions(view, user):
        found += view.ledger.memories(earlier.serials(program).tolist())
        for memory in view.ledger.memories(earlier.serials(_DERIVED).tolist()):
            for id in memory.evidence:
                earlier_by_source[owner_of(draft, memory, id), id].append(memory)

    doomed = _Doomed(draft, view)
    derivable = programs.all_of([programs.writable(user or "", user is None, ""), _DERIVED])
    while found := doomed.add(found):
        serials = view.serials(programs.all_of([derivable, citing_any(found)]))
        citing = view.ledger.memories(serials.tolist())
        citing += [memory for source in found for memory in earlier_by_source[_name(source)]]
        found = [*filter(doomed.supports, citing), *_collapsed_into(view, found)]

    draft.clear(tables.owned(tables.TOPICS, user))  # Their anchors are queries, as traces are.
    gone = list(doomed.memories.values())
    cut = [versions for name, versions in doomed.versions.items() if name not in doomed.memories]
    for versions in cut:
        _erase_versions(draft, view, next(iter(versions.values())), set(versions))
    _remove(draft, gone)
    leave_tombstones(draft, (tables.head_key(*_name(memory)) for memory in gone))
    emptied = _erase_from_sessions(draft, view, gone)
    return Erased(len(matched), len(gone) - len(matched), sum(map(len, cut)), emptied)


def erase_again(
    draft: Draft, view: View, keys: set[bytes], versions: set[tuple[bytes, int]]
) -> int:
    """In a store from a backup, delete what has been deleted since. Returns how many memories."""
    numbers = defaultdict(set)
    for key, number in versions:
        numbers[key].add(number)
    gone = []
    for key in keys | numbers.keys():
        if key.startswith(tables.HEADS) and (held := draft.held(key)):
            if key in keys or held.memory.version in numbers[key]:
                gone.append(held.memory)
            else:
                _erase_versions(draft, view, held.memory, numbers[key])
    _remove(draft, [*gone, *_quoting(draft, view, gone)])
    for memory in gone:
        sessions.clear_outcome(draft, memory)
    for key in keys:
        if key.startswith(tables.SESSION_NAMES) and (session_key := draft.get(key)):
            draft.put(session_key, None)
        if not key.startswith(tables.HEADS):
            draft.put(key, None)
    return len(gone)


class _Doomed:
    """What an erasure will take: whole memories, and earlier versions of others."""

    def __init__(self, draft: Draft, view: View) -> None:
        self._draft, self._view = draft, view
        self.memories: dict[Name, Memory] = {}
        self.versions: dict[Name, dict[int, Memory]] = defaultdict(dict)
        self._entries: dict[Name, list[Entry]] = {}  # Many may cite one long history.

    def add(self, versions: Sequence[Memory]) -> list[Memory]:
        """A current version takes its whole memory with it. Returns those that are new."""
        added = []
        self._draft.read_ahead(tables.head_key(*_name(memory)) for memory in versions)
        for memory in versions:
            if not self._has(memory):
                added.append(memory)
                if memory.version == self._draft.own(*_name(memory)).memory.version:
                    self.memories[_name(memory)] = memory
                else:
                    self.versions[_name(memory)][memory.version] = memory
        return added

    def supports(self, citing: Memory) -> bool:
        """Whether a version that is not doomed yet cites one that is."""
        if self._has(citing):
            return False
        sources = [(owner_of(self._draft, citing, id), id) for id in citing.evidence]
        return any(name in self.memories or self._is_cited(name, citing) for name in sources)

    def _has(self, memory: Memory) -> bool:
        name = _name(memory)
        return name in self.memories or memory.version in self.versions.get(name, ())

    def _is_cited(self, name: Name, citing: Memory) -> bool:
        if not (versions := self.versions.get(name)):
            return False
        view, source = self._view, next(iter(versions.values()))
        if name not in self._entries:
            self._entries[name] = history.entries_of(view.ledger, source, view.state.last_serial)
        cited_by = history.citations(view, citing)[source.id]
        return history.version_cited(self._entries[name], cited_by) in versions


def _name(memory: Memory) -> Name:
    return memory.user, memory.id


def _collapsed_into(view: View, keepers: Sequence[Memory]) -> Iterator[Memory]:
    """The archived duplicates, which hold the same text where no recall shows it."""
    for keeper in keepers:
        if ids := keeper.notes.duplicates:
            is_cut = len(ids) == limits.LINKS  # It lists only the latest.
            among = programs.named("tier", ARCHIVE) if is_cut else programs.named("id", *ids)
            serials = view.serials(programs.all_of([programs.named("user", keeper.user), among]))
            archived = view.ledger.memories(serials.tolist())
            yield from (memory for memory in archived if memory.notes.moved.into == keeper.id)


def leave_tombstones(draft: Draft, heads: Iterable[bytes]) -> None:
    for head in heads:
        draft.put(tables.tombstone_key(head), b"")


def _remove(draft: Draft, memories: Sequence[Memory]) -> None:
    draft.read_ahead(tables.head_key(memory.user, memory.id) for memory in memories)
    for memory in memories:
        draft.remove(memory)


def _earlier_versions(view: View, user: str | None) -> Iterator[View]:
    """Views of the last record of each version that is not current, a few at a time."""
    serials, prefix = [], tables.owned(tables.CHRONICLE, user)
    for entries in history.chronicles(view.ledger, prefix, view.state.last_serial):
        current, last = history.current_of(entries), {e.version: e for e in entries}
        serials += [e.serial for e in last.values() if e != current and e.status != ERASED]
    serials.sort()
    for some in batched(serials, merging.TAIL_ROWS, strict=False):
        yield view.following(view.state, read_into_tail(view, view.state, some))


def _erase_versions(draft: Draft, view: View, memory: Memory, numbers: set[int]) -> None:
    """Every record of these versions of one memory, and the rulings that name them."""
    for entry in history.entries_of(view.ledger, memory, view.state.last_serial):
        if entry.version in numbers:
            draft.change.deleted.append(entry.serial)
            key = tables.about(tables.CHRONICLE, memory) + tables.number(entry.serial)
            never_stood = entry.status in (LATE, OUTWEIGHED)
            draft.put(key, None if never_stood else entry._replace(status=ERASED).encode())
    rulings.remove_naming(draft, memory, numbers)
    draft.erased_versions += [(tables.head_key(*_name(memory)), number) for number in numbers]


def _erase_from_sessions(draft: Draft, view: View, gone: Sequence[Memory]) -> int:
    """Returns how many sessions were left with no memory, and went too."""
    for memory in gone:
        if memory.kind == "summary":
            sessions.clear_outcome(draft, memory)
    members = Counter((memory.user, memory.session) for memory in gone if memory.session)
    return sum(sessions.remove_if_emptied(draft, view, *name, n) for name, n in members.items())
