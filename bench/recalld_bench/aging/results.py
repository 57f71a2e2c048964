"""What `recalld bench aging` reports. Shares are in percent."""

from dataclasses import dataclass

BASELINE_DAY = 7
NO_UPKEEP, DEFAULTS = "no upkeep", "defaults"
WHOLE_RUN = "the run so far"


@dataclass(frozen=True)
class Standing:
    """One policy's store at the end of one day. A share of no cases is None."""

    live: int
    recall: float  # Of facts that are still true.
    kept: float | None  # Of the memories that are later asked for.
    vital_kept: float | None  # Of the vital ones among those.
    p95_ms: float


@dataclass(frozen=True)
class Milestone:
    memories: int
    later_asked: int
    vital_later_asked: int
    kept_knowing_demand: float | None  # By a pruner that is told the hidden demand.
    policies: dict[str, Standing]


@dataclass(frozen=True)
class Routing:
    """The share of queries whose own topic is the nearest."""

    anchored: float  # Old queries that were reported useful.
    old: float  # Old queries that no method has seen.
    new: float


@dataclass(frozen=True)
class CheckpointBytes:
    checkpoints: int
    plain: int
    zstd_alone: int
    stored: int

    def saved_against(self, other: int) -> float:
        return 100 * (1 - self.stored / other)


@dataclass(frozen=True)
class AgingResult:
    per_day: int
    seed: int
    days: dict[int, Milestone]
    consolidation: dict[str, Routing]  # By how topics are updated.
    checkpoints: dict[str, CheckpointBytes]  # By what a checkpoint holds.
