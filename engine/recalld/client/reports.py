"""What an operator's calls return. The proto describes each field."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Literal

from recalld.client.fields import READERS, read
from recalld.client.records import Memory
from recalld.v1 import recalld_pb2 as pb


@dataclass(frozen=True, slots=True)
class Resharding:
    previous_shards: int
    shards: int
    rows: int
    shard_bytes: int
    extra_disk_bytes: int
    extra_ram_bytes: int


@dataclass(frozen=True, slots=True)
class Moved:
    memories: int
    sessions: int


@dataclass(frozen=True, slots=True)
class Difference:
    query: str
    overlap: float
    lost: list[Memory]
    gained: list[Memory]


@dataclass(frozen=True, slots=True)
class Reembedding:
    phase: Literal["none", "filling", "ready", "switched"]
    model: str
    other_model: str
    progress: float
    error: str
    overlap: float | None
    differences: list[Difference]


@dataclass(frozen=True, slots=True)
class Audit:
    queries: int
    target: float
    recall: float
    recalibrated_recall: float
    caution: float


@dataclass(frozen=True, slots=True)
class Diagnosis:
    teams: int
    records: int
    repairs: list[str]
    damage: list[str]


@dataclass(frozen=True, slots=True)
class Backup:
    at: datetime
    files: int
    bytes: int


@dataclass(frozen=True, slots=True)
class Restored:
    teams: int
    records: int
    erased_memories: int
    """By the erasure ledger, as are the teams and the keys."""
    dropped_teams: int
    revoked_keys: int


READERS[pb.Difference] = partial(read, Difference)
