"""What a memory rests on, and what rests on it.

An id in `evidence` names the same user's memory or, if there is none, the shared one.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence

from recalld.claims import history
from recalld.claims.draft import Draft, copy_of
from recalld.index import programs
from recalld.index.view import View
from recalld.model import limits
from recalld.model.memory import RETRACTED
from recalld.storage.tables import head_key
from recalld.v1.recalld_pb2 import Ground, Memory


def note_retracted_sources(draft: Draft, memory: Memory) -> None:
    for id in memory.evidence:
        _flag(memory, retracted_under(draft, memory, id))


def retracted_under(draft: Draft, citing: Memory, id: str) -> list[str]:
    """What has been retracted, of a source and of all that it rests on."""
    held = draft.held(head_key(owner_of(draft, citing, id), id))
    if not held or (held.memory.user, id) == (citing.user, citing.id):
        return []
    notes = held.memory.notes
    return [id, *notes.undermined_by] if notes.status in RETRACTED else [*notes.undermined_by]


def undermine(draft: Draft, view: View, source: Memory) -> None:
    for memory in _resting_on(draft, view, source):
        _flag(flagged := copy_of(memory), [source.id])
        if flagged != memory and memory.notes.status not in RETRACTED:
            draft.amend(draft.own(memory.user, memory.id), flagged)


def _resting_on(draft: Draft, view: View, source: Memory) -> Iterator[Memory]:
    """The memories that cite the source, those that cite these, and so on."""
    sources, reached = [source], {(source.user, source.id)}
    while sources:
        sources = [
            memory
            for memory in view.ledger.memories(view.serials(citing_any(sources)).tolist())
            if (memory.user, memory.id) not in reached
            and any((owner_of(draft, memory, id), id) in reached for id in memory.evidence)
        ]
        reached.update((memory.user, memory.id) for memory in sources)
        yield from sources


def grounds(view: View, memory: Memory, clock: int) -> Iterator[Ground]:
    """The memory and its sources, breadth first, each once."""
    seen = {(memory.user, memory.id)}
    yield Ground(id=memory.id, memory=memory)
    waiting = deque([(memory, 1)])
    while waiting:
        citing, depth = waiting.popleft()
        for id, cited_by in history.citations(view, citing).items():
            if (citing.user, id) in seen:
                continue
            seen.add((citing.user, id))
            latest = history.latest(view, programs.named("id", id), citing.user)
            if latest and latest.user != citing.user:
                if (latest.user, id) in seen:
                    continue
                seen.add((latest.user, id))
            source = latest and history.as_cited(view, latest, cited_by, clock)
            yield Ground(id=id, memory=source, depth=depth, supports=citing.id)
            if source:
                waiting.append((source, depth + 1))


def owner_of(draft: Draft, citing: Memory, id: str) -> str:
    """The user whose memory a cited id names."""
    return citing.user if citing.user and draft.get(head_key(citing.user, id)) else ""


def citing_any(sources: Iterable[Memory]) -> programs.Program:
    """Rows that may cite them. A user's own memory of the same id hides a shared one."""
    ids = defaultdict(list)
    for memory in sources:
        ids[memory.user].append(memory.id)
    return programs.any_of(
        programs.all_of([programs.writable(user, not user, ""), programs.named("evidence", *own)])
        for user, own in ids.items()
    )


def _flag(memory: Memory, sources: Sequence[str]) -> None:
    if sources:
        ids = dict.fromkeys([*memory.notes.undermined_by, *sources])
        memory.notes.undermined_by[:] = list(ids)[: limits.LINKS]
