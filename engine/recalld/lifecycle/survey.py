"""One look at all of a team's memories, keeping what the stages of a pass decide by."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from sys import intern

from recalld.claims import sessions
from recalld.index import programs
from recalld.index.view import View
from recalld.model.clock import SECOND, micros
from recalld.model.memory import ARCHIVE, MADE_BY, QUOTING, TRUST_OF_SOURCE, home_of, is_live
from recalld.model.steps import in_steps
from recalld.recall.usage import UsageLog
from recalld.storage import tables
from recalld.v1.recalld_pb2 import Memory, Session


@dataclass(slots=True, eq=False)
class Item:
    serial: int
    ordinal: int
    version: int
    user: str
    id: str
    task: str
    agent: str
    session: str
    kind: str
    source: str
    outcome: str
    tier: str
    home: str
    moved_for: str
    moved_at: int  # Or else when it was written.
    made_by: str
    has_key: bool
    is_live: bool
    is_source: bool  # It may be distilled: a live text that will not expire, and that no pass made.
    is_fixed: bool  # Pinned, or a constraint.
    confidence: float
    importance: int
    corroborations: int
    observed: int
    size: int
    active: int  # When it was last written, checked or used.
    recalls: int = 0
    useful: int = 0
    last_useful: int = 0
    references: int = 0
    is_needed: bool = False  # An open session or a live claim refers to it.

    @property
    def is_protected(self) -> bool:
        return self.is_fixed or self.is_needed

    @property
    def trust(self) -> float:
        return TRUST_OF_SOURCE[self.source] * self.confidence


@dataclass(frozen=True, slots=True)
class Survey:
    view: View
    now: int
    items: list[Item]  # In the order of their first writing.
    sessions: dict[tuple[str, str], Session]

    def is_open(self, user: str, session: str) -> bool:
        known = self.sessions.get((user, session))
        return known is not None and not known.HasField("closed_at")

    def memories(self, items: Sequence[Item]) -> list[Memory]:
        """Less any that have gone since."""
        records = self.view.ledger.surviving("records", [item.serial for item in items])
        return list(map(Memory.FromString, filter(None, records)))


def take(view: View, usage: UsageLog, now: int, check: Callable[[], None]) -> Survey:
    """`check` may raise to stop it."""
    stored = (sessions.with_sequence(*row) for row in view.ledger.scan(tables.SESSIONS))
    survey = Survey(view, now, [], {(session.user, session.id): session for session in stored})
    cited: Counter[tuple[str, str]] = Counter()
    for serial, memory in _current(view, check):
        survey.items.append(item := item_of(serial, memory, view.state.dimension, now))
        item.is_needed = survey.is_open(item.user, item.session)
        if item.is_needed or keeps_its_sources(memory, now):
            cited.update((item.user, id) for id in links_of(memory))
    if cited:
        named = {(item.user, item.id): item for item in survey.items}
        for (user, id), count in cited.items():
            if source := named.get((user, id)) or named.get(("", id)):
                source.references, source.is_needed = source.references + count, True
    add_use(survey.items, usage)
    return survey


def item_of(serial: int, memory: Memory, dimension: int, now: int) -> Item:
    notes, recorded = memory.notes, micros(memory.recorded_at)
    names = memory.task, memory.agent, memory.session, memory.kind, memory.source, memory.tier
    task, agent, session, kind, source, tier = map(intern, names)
    return Item(
        serial=serial,
        ordinal=memory.ordinal,
        version=memory.version,
        user=intern(memory.user),
        id=memory.id,
        task=task,
        agent=agent,
        session=session,
        kind=kind,
        source=source,
        outcome=intern(memory.outcome),
        tier=tier,
        home=intern(home_of(memory)),
        moved_for=intern(notes.moved.reason),
        moved_at=micros(notes.moved.at) or recorded,
        made_by=(maker := made_by(memory)),
        has_key=bool(memory.key),
        is_live=(stands := is_live(memory, now)),
        is_source=stands and bool(memory.text) and not maker and not memory.HasField("ttl"),
        is_fixed=is_fixed(memory),
        confidence=memory.confidence,
        importance=memory.importance,
        corroborations=notes.corroborations,
        observed=micros(memory.observed_at),
        size=memory.ByteSize() + 4 * dimension * memory.parts,
        active=max(recorded, micros(notes.checked_at)),
    )


def add_use(items: Sequence[Item], usage: UsageLog) -> None:
    uses = usage.of([item.ordinal for item in items])[["recalls", "useful", "last", "last_useful"]]
    for item, (recalls, useful, last, last_useful) in zip(items, uses.tolist(), strict=True):
        item.recalls, item.useful, item.last_useful = recalls, useful, last_useful * SECOND
        item.active = max(item.active, last * SECOND)


def is_fixed(memory: Memory) -> bool:
    return memory.pinned or "constraint" in (memory.kind, memory.event)


def made_by(memory: Memory) -> str:
    """A caller may use the same key for its own ends, and a correction keeps the metadata."""
    if MADE_BY not in memory.metadata or memory.source not in ("inferred", "synthetic"):
        return ""
    maker = json.loads(memory.metadata).get(MADE_BY)
    return str(maker) if maker in (*QUOTING, "fact", "rule") else ""


def keeps_its_sources(memory: Memory, now: int) -> bool:
    has_links = bool(memory.evidence or memory.relations) and memory.tier != ARCHIVE
    return has_links and is_live(memory, now) and made_by(memory) not in QUOTING


def links_of(memory: Memory) -> set[str]:
    return {*memory.evidence, *(relation.id for relation in memory.relations)} - {memory.id}


def grouped(items: Iterable[Item], *fields: str) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[tuple(getattr(item, field) for field in fields)].append(item)
    return list(groups.values())


def _current(view: View, check: Callable[[], None]) -> Iterator[tuple[int, Memory]]:
    for serials in in_steps(view.serials(programs.EVERYTHING).tolist()):
        check()
        for serial, record in zip(serials, view.ledger.surviving("records", serials), strict=True):
            if record:
                yield serial, Memory.FromString(record)
        time.sleep(0)  # Lets a waiting recall go first.
