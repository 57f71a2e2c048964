"""Memories and hits as the SDK returns them, and the options that it takes."""

import json
import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from operator import attrgetter
from typing import Any, Literal, cast

from recalld.client.fields import READERS, plain, read
from recalld.model.deferred import Vectors, np, vectors
from recalld.v1 import recalld_pb2 as pb

Kind = Literal["fact", "preference", "constraint", "event", "summary"]
Source = Literal["verified", "observed", "inferred", "synthetic"]
Mode = Literal["hybrid", "semantic", "keyword"]
Tier = Literal["episodic", "working", "long_term", "archive"]
Event = Literal[
    "decision", "constraint", "failure", "checkpoint", "observation", "action", "reward"
]
Status = Literal[
    "current", "superseded", "expired", "late", "outweighed", "rival", "wrong", "outdated"
]
Action = Literal[
    "created", "superseded", "corroborated", "repeated", "disputed", "outweighed", "late"
]


@dataclass(frozen=True, slots=True)
class Decay:
    """freshness = floor + (1 - floor) x 2^(-age / half_life). None: as the memory's kind has it."""

    half_life: timedelta | None = None
    floor: float | None = None


@dataclass(frozen=True, slots=True)
class Diversity:
    mmr: float = 0.7
    """1 ranks by score alone, 0 by difference from the hits before."""
    minority: float = 0.25
    """The share of hits kept for outcomes other than the majority's, where relevant ones exist."""
    per_session: int | None = None
    """The most hits from one session."""


@dataclass(frozen=True, slots=True)
class Verify:
    """How to check a perishable claim, and how often."""

    how: str
    every: timedelta


@dataclass(frozen=True, slots=True)
class Explanation:
    """score = relevance x freshness x trust. The proto describes what went into relevance."""

    relevance: float
    freshness: float
    trust: float
    cosine: float | None
    keywords: float | None
    lift: float | None
    identifiers: int
    novelty: float


@dataclass(frozen=True, slots=True)
class Move:
    """Why a memory is not in the tier that it was written to."""

    home: Tier
    at: datetime
    reason: Literal["idle", "overflow", "duplicate", "pruned", "asked", "restored"]
    into: str


def _field(name: str) -> Any:
    """Read straight from the message, so that a hit costs only what is used of it."""
    return property(attrgetter(f"_message.{name}"))


def _converted(name: str) -> Any:
    return property(lambda memory: plain(memory._message, name))


def _note(name: str) -> Any:
    return property(lambda memory: plain(memory._message.notes, name))


class Memory:
    """A stored memory. The proto describes its fields; a name that is not set is empty."""

    __slots__ = ("_message",)

    def __init__(self, message: pb.Memory) -> None:
        self._message = message

    id: str = _field("id")
    text: str = _field("text")
    user: str = _field("user")
    task: str = _field("task")
    agent: str = _field("agent")
    session: str = _field("session")
    key: str = _field("key")
    kind: Kind = _field("kind")
    source: Source = _field("source")
    confidence: float = _field("confidence")
    importance: int = _field("importance")
    outcome: str = _field("outcome")
    pinned: bool = _field("pinned")
    tier: Tier = _field("tier")
    sequence: int = _field("sequence")
    version: int = _field("version")
    event: Event | Literal[""] = _field("event")
    evidence: list[str] = _converted("evidence")
    entities: list[str] = _converted("entities")
    observed_at: datetime = _converted("observed_at")
    recorded_at: datetime = _converted("recorded_at")
    ttl: timedelta | None = _converted("ttl")
    reason: str = _note("reason")
    expires_at: datetime | None = _note("expires_at")
    corroborations: int = _note("corroborations")
    witnesses: list[str] = _note("witnesses")
    checked_at: datetime | None = _note("checked_at")
    due_at: datetime | None = _note("due_at")
    undermined_by: list[str] = _note("undermined_by")
    moved: Move | None = _note("moved")
    duplicates: list[str] = _note("duplicates")
    overdue: bool = _note("overdue")
    stale: bool = _note("stale")
    in_tension_with: list[str] = _note("in_tension_with")

    @property
    def status(self) -> Status:
        return cast(Status, self._message.notes.status or "current")

    @property
    def rivals(self) -> list[Memory]:
        return list(map(Memory, self._message.notes.rivals))

    @property
    def metadata(self) -> dict[str, Any]:
        return dict(json.loads(self._message.metadata or "{}"))

    @property
    def relations(self) -> dict[str, list[str]]:
        ids: dict[str, list[str]] = {}
        for relation in self._message.relations:
            ids.setdefault(relation.type, []).append(relation.id)
        return ids

    @property
    def verify(self) -> Verify | None:
        return read(Verify, self._message.verify) if self._message.HasField("verify") else None

    @property
    def vector(self) -> Vectors | None:
        """From `get`, or a read with `with_vectors=True`. [parts, dimension] if it has several."""
        raw, parts = self._message.vector, self._message.parts
        if not raw:
            return None
        values = np.frombuffer(raw, vectors.FLOAT)
        return values if parts == 1 else values.reshape(parts, -1)

    def to_dict(self) -> dict[str, Any]:
        """Every field but the vector, by name."""
        return {
            name: getattr(self, name)
            for owner in reversed(type(self).__mro__)
            for name, member in vars(owner).items()
            if isinstance(member, property) and name != "vector"
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Memory) and self._compared() == other._compared()

    def _compared(self) -> dict[str, Any]:
        return self.to_dict()

    def __hash__(self) -> int:
        return hash((self.user, self.id, self.version))

    def __repr__(self) -> str:
        user = f", user={self.user!r}" if self.user else ""
        return f"{type(self).__name__}(id={self.id!r}{user}, text={self.text[:80]!r})"


class Written(Memory):
    """The memory that a write stored, or that it repeated."""

    __slots__ = ("_response",)

    def __init__(self, response: pb.RememberResponse) -> None:
        self._response = response
        self._message = response.memory

    @property
    def action(self) -> Action:
        return cast(Action, self._response.action)

    @property
    def current(self) -> Memory | None:
        """The version that stayed current, if this one did not take its place."""
        return Memory(self._response.current) if self._response.HasField("current") else None

    def _compared(self) -> dict[str, Any]:
        return Memory(self._message).to_dict()


class Hit(Memory):
    """A recalled memory."""

    __slots__ = ("_hit",)

    def __init__(self, hit: pb.Hit) -> None:
        self._hit = hit
        self._message = hit.memory

    @property
    def score(self) -> float:
        """relevance x freshness x trust"""
        return self._hit.score

    @property
    def relevance(self) -> float:
        """From 0 to 1, and comparable from query to query."""
        return self._hit.relevance

    @property
    def cosine(self) -> float | None:
        """None in keyword mode, which has no query vector."""
        return None if math.isnan(cosine := self._hit.cosine) else cosine

    @property
    def explanation(self) -> Explanation | None:
        """From a recall with `explain=True`."""
        hit = self._hit
        return read(Explanation, hit.explanation) if hit.HasField("explanation") else None

    @property
    def via(self) -> str:
        """If `follow` reached it: the id of the hit that it is linked to."""
        return self._hit.via

    @property
    def link(self) -> str:
        """If `follow` reached it: the relation's type, "entities" or "evidence"."""
        return self._hit.link

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, score={self.score:.3f})"


class Hits(list[Hit]):
    """A recall's hits, the best first."""

    __slots__ = ("_response",)

    def __init__(self, response: pb.RecallResponse) -> None:
        self._response = response
        self.extend(map(Hit, response.hits))

    @property
    def trace_id(self) -> str:
        return self._response.trace_id

    @property
    def off(self) -> bool:
        """Memory is switched off for the agent or the task."""
        return self._response.off

    @property
    def fallback(self) -> str:
        """Empty, unless these are by keywords alone: then why the query could not be embedded."""
        return self._response.fallback


READERS.update({pb.Memory: Memory, pb.Hit: Hit, pb.Move: partial(read, Move)})
