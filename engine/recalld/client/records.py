"""What the SDK takes and returns."""

import json
import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Any, Literal

import numpy as np

from recalld.model.clock import micros, to_datetime
from recalld.model.vectors import FLOAT, Vectors
from recalld.v1 import recalld_pb2 as pb

Kind = Literal["fact", "preference", "constraint", "event", "summary"]
Source = Literal["verified", "observed", "inferred", "synthetic"]
Mode = Literal["hybrid", "semantic", "keyword"]
Tier = Literal["episodic", "working", "long_term"]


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
class TeamStats:
    """The fields of `TeamStats` in the proto."""

    team: str
    memories: int
    vectors: int
    dimension: int
    model: str
    shards: int
    memory_budget: int
    segments: int
    code_bytes: int
    index_bytes: int
    sequence: int
    language: str


def _field(name: str) -> Any:
    """Read straight from the message, so that a hit costs only what is used of it."""
    return property(attrgetter(f"_message.{name}"))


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

    @property
    def evidence(self) -> list[str]:
        return list(self._message.evidence)

    @property
    def entities(self) -> list[str]:
        return list(self._message.entities)

    @property
    def metadata(self) -> dict[str, Any]:
        return dict(json.loads(self._message.metadata or "{}"))

    @property
    def observed_at(self) -> datetime:
        return to_datetime(micros(self._message.observed_at))

    @property
    def recorded_at(self) -> datetime:
        return to_datetime(micros(self._message.recorded_at))

    @property
    def ttl(self) -> timedelta | None:
        return self._message.ttl.ToTimedelta() if self._message.HasField("ttl") else None

    @property
    def vector(self) -> Vectors | None:
        """From `get`, or a read with `with_vectors=True`. [parts, dimension] if it has several."""
        raw, parts = self._message.vector, self._message.parts
        if not raw:
            return None
        values = np.frombuffer(raw, FLOAT)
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
        return isinstance(other, Memory) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash((self.user, self.id, self.version))

    def __repr__(self) -> str:
        user = f", user={self.user!r}" if self.user else ""
        return f"{type(self).__name__}(id={self.id!r}{user}, text={self.text[:80]!r})"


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

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, score={self.score:.3f})"
