"""Distilling ended episodes into digests and, with an LLM, into summaries, facts and rules."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from recalld.claims import writing
from recalld.claims.draft import Draft
from recalld.distilling import proposals
from recalld.distilling.chat import Chat
from recalld.distilling.digests import digest
from recalld.embedding import Embedder
from recalld.lifecycle.clusters import dense_groups
from recalld.lifecycle.survey import Item, Survey, grouped, is_fixed
from recalld.lifecycle.work import OvertakenError, Pass, directions, mark_as_made
from recalld.model.change import fingerprint
from recalld.model.clock import DAY
from recalld.model.errors import ConflictError, InvalidArgumentError, UnavailableError
from recalld.model.memory import ARCHIVE, complete, dimension_of
from recalld.model.vectors import FLOAT
from recalld.storage import tables
from recalld.v1.recalld_pb2 import Memory

Made = list[tuple[str, Memory]]  # Each with what it is.

# The agent of what an LLM infers. Under another's name it would replace that one's claims.
_INFERRER = "recalld"
_QUIET = DAY  # A session that was never opened has ended after this long.
_ASKED = 100  # Episodes, and clusters, that one pass takes to the LLM.
_ALIKE, _FEWEST, _MOST, _OBSERVATIONS = 0.7, 5, 60, 2000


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
    events = (i for i in seen.items if i.kind == "event" and i.is_source and wanted[i.agent].llm)
    _run(work, seen, "rule", _alike(seen, events), partial(_rule, chat), most=_ASKED)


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


def _digest(seen: Survey, sources: Sequence[Memory]) -> Made:
    return [("digest", made)] if (made := digest(sources, seen.view.analyzer)) else []


def _summary_and_facts(chat: Chat, sources: Sequence[Memory]) -> Made:
    summary = proposals.summarize(chat, sources)
    facts = [("fact", fact) for fact in proposals.extract(chat, sources)]
    return [("summary", summary), *facts] if summary else facts


def _rule(chat: Chat, sources: Sequence[Memory]) -> Made:
    return [("rule", made)] if (made := proposals.abstract(chat, sources)) else []


def _run(
    work: Pass,
    seen: Survey,
    stage: str,
    groups: Iterator[list[Item]],
    make: Callable[[Sequence[Memory]], Made],
    most: int,
) -> None:
    due = (own for own in groups if _is_due(seen, stage, own))
    try:
        for own in islice(due, most):
            work.check()
            if work.dry_run and stage != "digest":
                work.note_made(Memory(user=own[0].user), stage, _origin(own))
                continue
            with suppress(OvertakenError):
                making = partial(make, seen.memories(own))
                _write(
                    work, seen, stage, own, making() if stage == "digest" else work.await_(making)
                )
    except (UnavailableError, InvalidArgumentError, ConflictError) as error:
        work.check()
        work.report.failures.append(f"{stage}: {error}")


def _is_due(seen: Survey, stage: str, own: Sequence[Item]) -> bool:
    """Once for each state of its sources, so what is then forgotten is not made again. Sources
    that are on their way out do not replace what was made of the whole."""
    key, state = _mark(stage, own)
    (marked,) = seen.view.ledger.entries([key])
    return marked is None or (marked != state and all(item.tier != ARCHIVE for item in own))


def _mark(stage: str, own: Sequence[Item]) -> tuple[bytes, bytes]:
    first = own[0]
    name = fingerprint(stage, first.task, first.id if stage == "rule" else first.session)
    state = fingerprint(*(f"{item.ordinal} {item.version}" for item in own))
    return tables.owned(tables.MARKS, first.user) + name, b"made" if stage == "rule" else state


def _write(work: Pass, seen: Survey, stage: str, own: Sequence[Item], made: Made) -> None:
    key, state = _mark(stage, own)
    for kind, memory in made:
        mark_as_made(memory, kind, own[0])
        memory.agent = _INFERRER
        if kind in ("digest", "summary"):  # A later one is its next version.
            memory.id, memory.kind = f"{kind}-{key[-8:].hex()}", "summary"
            memory.agent, memory.session, memory.source = own[0].agent, own[0].session, "synthetic"
            memory.observed_at.FromMicroseconds(max(item.observed for item in own))
    memories = [memory for _, memory in made]
    for memory in memories:
        complete([memory])
    if not work.dry_run:
        embedder = _embedded(work, seen, own, memories)

        def rule(draft: Draft) -> None:
            for memory in memories:
                work.node.space.admit(seen.view, draft.state, dimension_of(memory), embedder)
                if _would_contest_a_fixture(draft, memory):
                    memory.key = ""
                with suppress(ConflictError):  # Memory is switched off for its agent or its task.
                    writing.remember(draft, memory, embedded=True)
            draft.put(key, state)

        work.commit(seen, rule, own)
    for kind, memory in made:
        work.note_made(memory, kind, _origin(own))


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
