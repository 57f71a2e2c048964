"""Topics: memories that each stand for a cluster of long-term ones, which are their evidence."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import regex

from recalld.claims import writing
from recalld.claims.draft import Draft, copy_of
from recalld.index import programs
from recalld.index.filters import filter_program
from recalld.index.view import View
from recalld.lifecycle.clusters import consolidated, dense_groups
from recalld.lifecycle.survey import Item, Survey, grouped
from recalld.lifecycle.work import OvertakenError, Pass, directions, mark_as_made
from recalld.model import limits
from recalld.model.change import fingerprint
from recalld.model.memory import LONG_TERM, MADE_BY
from recalld.model.validation import complete
from recalld.model.vectors import FLOAT, parse_vectors, unit
from recalld.recall.nearest import nearest
from recalld.recall.plan import Plan
from recalld.storage import tables
from recalld.v1.recalld_pb2 import Memory
from recalld_kernels.layout import Reals

TOPIC = "topic"
_TOPICS = filter_program(f'{{"metadata.{MADE_BY}": "{TOPIC}"}}')
_NEAR = 0.5
_FEWEST = 3
_AT_ONCE = 4000  # Of those that have no topic, the latest.
_ANCHORS = 32
_NAMING_WORDS = 6
_ORDINAL = np.dtype(">u8")
_WORD = regex.compile(r"\w{3,30}")


def consolidate(work: Pass, seen: Survey) -> None:
    agents = {item.agent for item in seen.items}
    wanted = {agent for agent in agents if work.lifecycle_of(seen, agent).topics}
    live = (item for item in seen.items if item.is_live and wanted)
    existing = {item.ordinal for item in seen.items}
    for own in grouped(live, "user", "task"):
        topics = [item for item in own if item.made_by == TOPIC]
        stored = {memory.id: memory for memory in seen.memories(topics)}
        taken = {id for topic in stored.values() for id in topic.evidence}
        placed = _placed(work, seen, own[0], existing)
        free = [i for i in own if i.tier == LONG_TERM and i.is_source and i.agent in wanted]
        roomy = [t for t in topics if t.id in stored and len(stored[t.id].evidence) < limits.LINKS]
        if free := [i for i in free if i.id not in taken and i.ordinal not in placed][-_AT_ONCE:]:
            _assign(work, seen, free, roomy, {item.id: item.ordinal for item in own})


def anchor(draft: Draft, view: View, plan: Plan, user: str) -> None:
    """Have the topic nearest to a useful query resist change along it. Only the asker's own
    topics do, so that no user's queries shape what another sees."""
    own = programs.all_of([_TOPICS, programs.named("user", user)])
    found = nearest(view, plan._replace(program=own, k=1, least=0.0, reuses=False))
    for topic in view.ledger.memories(found["serial"][:1].tolist()):
        anchors = np.vstack([_anchors(draft, topic), unit(plan.vector)])[-_ANCHORS:]
        value = fingerprint(draft.state.model) + anchors.astype(FLOAT).tobytes()
        draft.put(tables.about(tables.TOPICS, topic), value)


def has_topics(view: View, user: str) -> bool:
    return view.count(programs.all_of([_TOPICS, programs.named("user", user)])) > 0


def _marks_of(like: Item) -> bytes:
    """Under it, each topic of this user and task leaves its members' ordinals, which outlast it."""
    return tables.owned(tables.MARKS, like.user) + fingerprint(TOPIC, like.task)


def _placed(work: Pass, seen: Survey, like: Item, existing: set[int]) -> set[int]:
    """The ordinals that have had a topic, so that one which a caller removed is not made again.
    A topic that went because a member did is to be made of the rest, so its mark is dropped."""
    placed: set[int] = set()
    void, prefix = [], _marks_of(like)
    for name, value in seen.view.ledger.scan(prefix):
        if (members := set(np.frombuffer(value, _ORDINAL).tolist())) <= existing:
            placed |= members
        else:
            void.append(prefix + name)

    def drop(draft: Draft) -> None:
        for key in void:
            draft.put(key, None)

    if void and not work.dry_run:
        work.commit(seen, drop)
    return placed


def _assign(
    work: Pass, seen: Survey, free: list[Item], topics: list[Item], ordinals: dict[str, int]
) -> None:
    vectors, homes = directions(seen, free), np.full(len(free), -1)
    if topics:
        cosines = vectors @ directions(seen, topics).T
        homes = np.where(cosines.max(axis=1) >= _NEAR, cosines.argmax(axis=1), -1)
    left = np.flatnonzero(homes < 0)
    joins = [(topics[home], np.flatnonzero(homes == home)) for home in np.unique(homes[homes >= 0])]
    founds = [(None, left[group]) for group in dense_groups(vectors[left], _NEAR, _FEWEST)]
    for topic, members in (*joins, *founds):
        with suppress(OvertakenError):
            _write(work, seen, topic, [free[n] for n in members], vectors[members], ordinals)


def _write(
    work: Pass,
    seen: Survey,
    old: Item | None,
    members: list[Item],
    vectors: Reals,
    ordinals: dict[str, int],
) -> None:
    olds = seen.memories([old] if old else [])
    topic = (
        copy_of(olds[0])
        if olds
        else Memory(id=os.urandom(12).hex(), kind="summary", source="synthetic")
    )
    count = len(topic.evidence)
    members, vectors = members[: limits.LINKS - count], vectors[: limits.LINKS - count]
    topic.evidence.extend(item.id for item in members)
    if not old:  # Its name stays, so that it can be told again.
        mark_as_made(topic, TOPIC, members[0])
        central = members[int((vectors @ vectors.mean(axis=0)).argmax())]
        topic.text = _named(seen, seen.memories(members), seen.memories([central]))
        topic.vector = vectors.mean(axis=0).astype(FLOAT).tobytes()
        complete([topic])

    def rule(draft: Draft) -> None:
        mark = np.array([ordinals[id] for id in topic.evidence if id in ordinals], _ORDINAL)
        draft.put(_marks_of(members[0]) + fingerprint(topic.id), mark.tobytes())
        if not old:
            writing.load(draft, [topic])
            return
        held = draft.own(old.user, old.id)
        before = parse_vectors(draft.vectors(held.head.serial), draft.state.dimension)[0]
        after = consolidated(before.astype(float), count, vectors, _anchors(draft, topic))
        draft.rewrite(held, topic, after.astype(FLOAT).tobytes())

    if not work.dry_run:
        work.commit(seen, rule, [*members, *([old] if old else [])])
    elif not old:
        topic.id = ""  # The real pass draws another.
    work.note_made(topic, TOPIC, f"{'it gains' if old else 'it is of'} {len(members):,} memories")


def _anchors(draft: Draft, topic: Memory) -> Reals:
    value, model = (
        draft.get(tables.about(tables.TOPICS, topic)) or b"",
        fingerprint(draft.state.model),
    )
    own = value.removeprefix(model) if value.startswith(model) else b""
    return np.frombuffer(own, FLOAT).reshape(-1, draft.state.dimension).astype(float)


def _named(seen: Survey, members: Sequence[Memory], central: Sequence[Memory]) -> str:
    """The words that most of them have, and the start of the most central."""
    words = Counter(w for m in members for w in dict.fromkeys(_WORD.findall(m.text[:2000].lower())))
    common = (word for word, _ in words.most_common(200) if seen.view.analyzer.count_subjects(word))
    names = [word for word, _ in zip(common, range(_NAMING_WORDS), strict=False)]
    return f"Topic: {', '.join(names)}. For example: {''.join(m.text[:200] for m in central)}"
