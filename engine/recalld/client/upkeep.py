"""A lifecycle, and what its calls return. The proto describes each field."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Literal, TypedDict

from recalld.client.fields import READERS, plain, read
from recalld.v1 import recalld_pb2 as pb

Preset = Literal["default", "ephemeral", "yearly"]
Strategy = Literal["utility", "recency", "frequency", "confidence"]


class Settings(TypedDict, total=False):
    """The fields of a `Lifecycle` that are to change."""

    episodic_sessions: int
    episodic_idle: timedelta
    working_claims: int
    working_idle: timedelta
    archive_after: timedelta
    delete_after: timedelta
    dedupe: bool
    distil: bool
    llm: bool
    keep: int
    prune_by: Strategy
    topics: bool
    novelty: float
    novelty_sessions: int


@dataclass(frozen=True, slots=True)
class Policy:
    """Every setting, for the team and for each agent that has some of its own."""

    team: Settings
    agents: dict[str, Settings]


@dataclass(frozen=True, slots=True)
class Step:
    id: str
    user: str
    source: str
    target: str
    reason: str
    detail: str


@dataclass(frozen=True, slots=True)
class Compaction:
    counts: dict[str, int]
    steps: list[Step]
    failures: list[str]


@dataclass(frozen=True, slots=True)
class Usage:
    recalls: int
    useful: int
    last_used_at: datetime | None
    importance: int


@dataclass(frozen=True, slots=True)
class Name:
    id: str
    user: str


@dataclass(frozen=True, slots=True)
class Finding:
    name: str
    value: float
    sample: int
    limit: float
    is_concern: bool
    meaning: str
    examples: list[Name]


READERS[pb.Lifecycle] = lambda given: {
    name: plain(given, name) for name in Settings.__annotations__
}
for _kind in (Step, Name, Finding):
    READERS[getattr(pb, _kind.__name__)] = partial(read, _kind)
