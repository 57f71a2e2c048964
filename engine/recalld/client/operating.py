"""What the SDK returns to an operator. The proto describes each field."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from itertools import accumulate
from math import inf
from typing import Literal

from recalld.client.fields import READERS, read
from recalld.client.results import CacheStats
from recalld.v1 import recalld_pb2 as pb

Role = Literal["read", "write", "admin"]


@dataclass(frozen=True, slots=True)
class ApiKey:
    id: str
    name: str
    role: Role
    teams: list[str]
    all_teams: bool
    user: str
    created_at: datetime
    revoked_at: datetime | None


@dataclass(frozen=True, slots=True)
class NewKey:
    key: ApiKey
    secret: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Act:
    at: datetime
    call: str
    key: str
    peer: str
    teams: list[str]
    detail: str
    outcome: str


@dataclass(frozen=True, slots=True)
class TierSize:
    tier: str
    memories: int


@dataclass(frozen=True, slots=True)
class FailureCount:
    status: str
    count: int


@dataclass(frozen=True, slots=True)
class CallStats:
    call: str
    seconds: float
    counts: list[int]
    bounds: list[float]
    failures: list[FailureCount]

    def within(self, share: float) -> float:
        """The least bound, in seconds, that this share of the calls kept to."""
        steps, wanted = zip(self.bounds, accumulate(self.counts), strict=False), sum(self.counts)
        return next((bound for bound, count in steps if count >= share * wanted), inf)


@dataclass(frozen=True, slots=True)
class Status:
    version: str
    uptime: timedelta
    keys: int
    teams: int
    teams_in_ram: int
    tiers: list[TierSize]
    caches: list[CacheStats]
    calls: list[CallStats]
    calls_in_flight: int
    calls_waiting: int
    streams: int
    merges_due: int
    merges_done: int
    merges_failed: int
    erasures_pending: int
    problems: list[str]


for _kind in (ApiKey, Act, TierSize, FailureCount, CallStats):
    READERS[getattr(pb, _kind.__name__)] = partial(read, _kind)
