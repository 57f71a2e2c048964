"""What the SDK returns besides memories and packs. The proto describes each field."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Literal, Self

from google.protobuf.json_format import MessageToDict

from recalld.client.fields import READERS, plain, read
from recalld.client.records import Hit, Memory
from recalld.model.deferred import Vectors, vectors
from recalld.v1 import recalld_pb2 as pb

Stage = Literal[
    "off",
    "scope",
    "time",
    "archived",
    "retracted",
    "expired",
    "filter",
    "returned",
    "diversity",
    "not_probed",
    "superseded",
    "min_relevance",
    "outranked",
]


@dataclass(frozen=True, slots=True)
class Weights:
    source: float
    confidence: float
    corroboration: float
    recency: float


@dataclass(frozen=True, slots=True)
class CacheStats:
    name: str
    hits: int
    misses: int
    bytes: int
    budget: int

    @property
    def hit_rate(self) -> float | None:
        return self.hits / asked if (asked := self.hits + self.misses) else None


@dataclass(frozen=True, slots=True)
class TeamStats:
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
    stale_after: timedelta
    weights: Weights
    agents_off: list[str]
    tasks_off: list[str]
    reshard_progress: float | None
    tiers: dict[str, int]
    max_memories: int
    max_rate: int
    caches: list[CacheStats] = field(compare=False)


@dataclass(frozen=True, slots=True)
class ClockJump:
    at: datetime
    by: timedelta


@dataclass(frozen=True, slots=True)
class Health:
    problems: list[str]
    clock_jumps: list[ClockJump]

    @property
    def ok(self) -> bool:
        return not self.problems


@dataclass(frozen=True, slots=True)
class Ruling:
    id: str
    user: str
    winner: int
    losers: list[int]
    reason: str
    at: datetime


@dataclass(frozen=True, slots=True)
class Ground:
    id: str
    memory: Memory | None
    depth: int
    supports: str


@dataclass(frozen=True, slots=True)
class Provenance:
    grounds: list[Ground]
    truncated: bool

    @property
    def sources(self) -> list[Memory]:
        """Where the evidence ends: the grounds that cite nothing."""
        found = (ground.memory for ground in self.grounds if ground.depth)
        return [memory for memory in found if memory and not memory.evidence]


@dataclass(frozen=True, slots=True)
class Verdict:
    stage: Stage
    detail: str


@dataclass(frozen=True, slots=True, eq=False)
class Trace:
    id: str
    at: datetime
    query: str
    vector: Vectors | None
    options: dict[str, Any]
    """The rest of the request, in protobuf's JSON form."""
    hits: list[Hit]
    runners_up: list[Hit]

    @classmethod
    def of(cls, trace: pb.Trace) -> Self:
        request = trace.request
        options = MessageToDict(request, preserving_proto_field_name=True)
        return cls(
            trace.id,
            plain(trace, "at"),
            request.text,
            vectors.parse_vector(request.vector) if request.vector else None,
            {name: options[name] for name in options if name not in ("team", "text", "vector")},
            plain(trace, "hits"),
            plain(trace, "runners_up"),
        )


@dataclass(frozen=True, slots=True)
class Loaded:
    count: int  # How many rows were written.
    differing: list[int]  # The rows, from 0, that were left out for a memory with another text.


@dataclass(frozen=True, slots=True)
class Receipt:
    memories: int
    derived: int
    versions: int
    sessions: int
    guards: int
    purged: list[str]
    pending: list[str]
    out_of_reach: list[str]


@dataclass(frozen=True, slots=True)
class Summary:
    done: list[str]
    decided: list[str]
    open: list[str]


@dataclass(frozen=True, slots=True)
class Session:
    id: str
    user: str
    agent: str
    task: str
    opened_at: datetime
    active_at: datetime | None
    closed_at: datetime | None
    outcome: str
    summary_id: str
    summary: Summary | None


for _kind in (Weights, CacheStats, ClockJump, Ground, Summary):
    READERS[getattr(pb, _kind.__name__)] = partial(read, _kind)
