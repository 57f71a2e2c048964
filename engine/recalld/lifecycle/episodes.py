"""Distilling ended episodes into digests and, with an LLM, into summaries, facts and rules."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from recalld.claims import writing
from recalld.claims.draft import Draft
from recalld.claims.switches import is_off
from recalld.distilling import proposals
from recalld.distilling.chat import Chat
from recalld.distilling.digests import digest
from recalld.embedding import Embedder
from recalld.lifecycle.clusters import dense_groups
from recalld.lifecycle.survey import Item, Survey, grouped, is_fixed, made_by
from recalld.lifecycle.work import OvertakenError, Pass, directions, mark_as_made
from recalld.model.change import fingerprint
from recalld.model.clock import DAY, micros
from recalld.model.errors import ConflictError, InvalidArgumentError, UnavailableError
from recalld.model.memory import ARCHIVE, dimension_of
from recalld.model.validation import complete
from recalld.model.vectors import FLOAT
from recalld.storage import tables
from recalld.storage.tables import head_key
from recalld.v1.recalld_pb2 import Memory

Made = list[tuple[str, Memory]]  # Each with what it is.

# The agent of what an LLM infers. Under another's name it would replace that one's claims.
_INFERRER = "recalld"
_QUIET = DAY  # A session that was never opened has ended after this long.
_ASKED = 100  # Episodes, and clusters, that one pass takes to the LLM.
_ALIKE, _FEWEST, _MOST, _OBSERVATIONS = 0.7, 5, 60, 2000


class _Mark(NamedTuple):
    """How far a stage has got with some sources."""

    key: bytes
    state: bytes  # A fingerprint of their versions. Empty if it has never seen them.
    read: int  # When the last of them was written.

    def encode(self) -> bytes:
        return self.read.to_bytes(8, signed=True) + self.state


def distil(work: Pass, seen: Survey) -> None:
    episodes = list(_ended(seen))
    wanted = {a: work.lifecycle_of(seen, a) for a in {item.agent for item in seen.items}}
    digested = (own for own in episodes if wanted[own[0].agent].distil)
    _run(work, seen, "digest", digested, partial(_digest, seen), most=len(episodes))
    if not any(lifecycle.llm for lifecycle in wanted.values()):
        return
    if (chat := work.node.chat) is None:
        work.report.failures.append("the lifecycle asks for an LLM, and the store has none.")
        return
    told = (own for own in episodes if wanted[own[0].agent].llm)
    _run(work, seen, "summary", told, partial(_summary_and_facts, chat), most=_ASKED)
    events = (i for i in _shown(seen.items) if i.kind == "event" and wanted[i.agent].llm)
    _run(work, seen, "rule", _alike(seen, events), partial(_rule, chat), most=_ASKED)


def _shown(items: Sequence[Item]) -> list[Item]:
    """What was put away must not come back as a quotation."""
    return [item for item in items if item.is_source and item.tier != ARCHIVE]


def _ended(seen: Survey) -> Iterator[list[Item]]:
    members = (item for item in seen.items if item.session and item.is_source)
    for own in grouped(members, "user", "session", "task"):
        name = own[0].user, own[0].session
        is_quiet = seen.now - max(item.observed for item in own) >= _QUIET
        if not seen.is_open(*name) and (name in seen.sessions or is_quiet):
            yield own


def _alike(seen: Survey, events: Iterator[Item]) -> Iterator[list[Item]]:
    for own in grouped(events, "user", "task"):
        latest = own[-_OBSERVATIONS:]
        for group in dense_groups(directions(seen, latest), _ALIKE, _FEWEST):
            yield [latest[member] for member in group[:_MOST]]


def _digest(seen: Survey, sources: Sequence[Memory], read: int) -> Made:
    return [("digest", made)] if (made := digest(sources, seen.view.analyzer)) else []


def _summary_and_facts(chat: Chat, sources: Sequence[Memory], read: int) -> Made:
    """Each source is read for facts once, so that a fact which is then forgotten stays so."""
    summary = proposals.summarize(chat, sources)
    unread = [memory for memory in sources if micros(memory.recorded_at) > read]
    facts = [("fact", fact) for fact in proposals.extract(chat, unread)]
    return [("summary", summary), *facts] if summary else facts


def _rule(chat: Chat, sources: Sequence[Memory], read: int) -> Made:
    return [("rule", made)] if (made := proposals.abstract(chat, sources)) else []


def _run(
    work: Pass,
    seen: Survey,
    stage: str,
    groups: Iterator[list[Item]],
    make: Callable[[Sequence[Memory], int], Made],
    most: int,
) -> None:
    marked = ((own, _mark(seen, stage, own[0])) for own in groups)
    due = ((own, mark) for own, mark in marked if _is_due(seen, stage, own, mark))
    for own, mark in islice(due, most):
        work.check()
        shown = _shown(own)
        if work.dry_run and stage != "digest":
            work.note_made(Memory(user=own[0].user), stage, _origin(shown))
            continue
        making = partial(make, sources := seen.memories(shown), mark.read)
        read = max([mark.read, *(micros(memory.recorded_at) for memory in sources)])
        try:
            made = making() if stage == "digest" else work.await_(making)
            _write(work, seen, shown, made, _Mark(mark.key, _state(own), read))
        except OvertakenError:
            continue
        except (InvalidArgumentError, ConflictError, UnavailableError) as error:
            work.check()
            if (failure := f"{stage}: {error}") not in work.report.failures:
                work.report.failures.append(failure)
            if isinstance(error, UnavailableError):  # The others may be of these sources alone.
                return


def _mark(seen: Survey, stage: str, first: Item) -> _Mark:
    name = fingerprint(stage, first.task, first.id if stage == "rule" else first.session)
    key = tables.owned(tables.MARKS, first.user) + name
    value = seen.view.ledger.entries([key])[0] or b""
    return _Mark(key, value[8:], int.from_bytes(value[:8], signed=True))


def _state(own: Sequence[Item]) -> bytes:
    return fingerprint(*(f"{item.ordinal} {item.version}" for item in own))


def _id(kind: str, mark: _Mark) -> str:
    return f"{kind}-{mark.key[-8:].hex()}"


def _is_due(seen: Survey, stage: str, own: Sequence[Item], mark: _Mark) -> bool:
    """Once for each state of its sources, so what is then forgotten is not made again. Sources
    that are on their way out, or have expired, do not replace what was made of the whole."""
    if not mark.state:
        return bool(_shown(own))
    if stage == "rule" or mark.state == _state(own) or len(_shown(own)) < len(own):
        return False
    ledger, user = seen.view.ledger, own[0].user
    (head,) = ledger.entries([head_key(user, _id(stage, mark))])
    record = head and ledger.surviving("records", [tables.Head.decode(head).serial])[0]
    return all(
        ledger.entries(head_key(user, id) for id in Memory.FromString(record or b"").evidence)
    )


def _write(work: Pass, seen: Survey, own: Sequence[Item], made: Made, mark: _Mark) -> None:
    for kind, memory in made:
        mark_as_made(memory, kind, own[0])
        memory.agent = _INFERRER
        if kind in ("digest", "summary"):
            memory.id, memory.kind = _id(kind, mark), "summary"
            memory.agent, memory.session, memory.source = own[0].agent, own[0].session, "synthetic"
            memory.observed_at.FromMicroseconds(max(item.observed for item in own))
        complete([memory])
    made = [(k, m) for k, m in made if not is_off(seen.view.state, m.agent, m.task)]
    if not work.dry_run:
        embedder = _embedded(work, seen, own, [memory for _, memory in made])

        def rule(draft: Draft) -> None:
            made[:] = [(kind, memory) for kind, memory in made if _clear_the_way(draft, memory)]
            for _, memory in made:
                work.node.space.admit(seen.view, draft.state, dimension_of(memory), embedder)
                if _would_contest_a_fixture(draft, memory):
                    memory.key = ""
                writing.remember(draft, memory, embedded=True)
            draft.put(mark.key, mark.encode())

        work.commit(seen, rule, own)
    for kind, memory in made:
        work.note_made(memory, kind, _origin(own))


def _clear_the_way(draft: Draft, memory: Memory) -> bool:
    """An earlier digest goes whole: in history it would outlive a source that only it quotes.
    False if a caller has corrected, pinned, retracted or archived that one."""
    if not (held := memory.id and draft.held(head_key(memory.user, memory.id))):
        return True
    old = held.memory
    if not made_by(old) or is_fixed(old) or old.notes.status or old.notes.moved.reason == "asked":
        return False
    draft.remove(old)
    return True


def _would_contest_a_fixture(draft: Draft, memory: Memory) -> bool:
    holder = draft.get(slot) if (slot := tables.slot_key(memory)) else None
    return holder is not None and is_fixed(draft.own(memory.user, holder.decode()).memory)


def _embedded(
    work: Pass, seen: Survey, own: Sequence[Item], memories: list[Memory]
) -> Embedder | None:
    if seen.view.state.model:
        return work.node.space.embed_missing(work.team, memories, work.deadline)
    for memory in memories:  # The team brings its own vectors, so there is only its sources'.
        cited = [item for item in own if item.id in memory.evidence] or own
        memory.vector = directions(seen, cited).mean(axis=0).astype(FLOAT).tobytes()
        complete([memory])
    return None


def _origin(own: Sequence[Item]) -> str:
    sessions = {item.session for item in own}
    place = f' of session "{own[0].session}"' if len(sessions) == 1 and own[0].session else ""
    return f"it is made of {len(own):,} memories{place}"
