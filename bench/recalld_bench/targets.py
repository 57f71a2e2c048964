"""recalld's performance targets, each set beside what a run measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from recalld_bench.aging.results import BASELINE_DAY, DEFAULTS, WHOLE_RUN, AgingResult
from recalld_bench.measure import Measurement
from recalld_bench.results import HybridResult, PeersResult, ScaleResult
from recalld_bench.roster import (
    CHROMA,
    EMBEDDED,
    FAISS_INDEXES,
    GRPC,
    INDEX_ALONE,
    PGVECTOR,
    QDRANT,
    REDIS,
)
from recalld_bench.throughput import Rate
from recalld_bench.workload import RECALL_TARGET, Kind, Traffic

Bound = Literal["at least", "at most"]
Verdict = Literal["met", "missed", "recall too low", "not measured"]


@dataclass(frozen=True)
class Target:
    name: str
    bound: Bound
    goal: float
    measured: float | None
    verdict: Verdict


def peer_targets(result: PeersResult) -> list[Target]:
    return [
        _speed_up(result, Kind.DECAYED, EMBEDDED, [QDRANT], 5),
        _speed_up(result, Kind.DECAYED, INDEX_ALONE, FAISS_INDEXES, 3),
        _speed_up(result, Kind.DECAYED, GRPC, [REDIS], 2.5),
        _speed_up(result, Kind.PLAIN, INDEX_ALONE, FAISS_INDEXES, 1.3),
        _speed_up(result, Kind.PLAIN, EMBEDDED, [QDRANT], 1),
        _speed_up(result, Kind.FILTERED, EMBEDDED, [QDRANT], 1),
        _speed_up(result, Kind.FILTERED, GRPC, [PGVECTOR], 2),
        _rate_ratio(result, Traffic.CONCURRENT, [REDIS, PGVECTOR, CHROMA], 3),
        _rate_ratio(result, Traffic.BATCHED, [REDIS], 2),
        _rate_ratio(result, Traffic.WRITES, [PGVECTOR], 2),
        *(_load_speed_up(result, ours, [QDRANT, REDIS, PGVECTOR], 4) for ours in (EMBEDDED, GRPC)),
        *_size_targets(result),
    ]


def scale_targets(result: ScaleResult) -> list[Target]:
    growth = [
        judge(
            f"{kind} p50: times that at a tenth of the rows",
            "at most",
            4,
            large.p50_ms / result.small[kind].p50_ms,
            [large, result.small[kind]],
        )
        for kind, large in result.large.items()
    ]
    # The team grows tenfold during the load, so "idle" has two readings.
    slowdown = [
        judge(
            f"p99 during the load: times idle {when} it",
            "at most",
            5,
            result.during_load.p99_ms / idle.p99_ms,
        )
        for when, idle in (("before", result.idle_before_load), ("after", result.idle_after_load))
    ]
    restart = judge("seconds from restart to first recall", "at most", 5, result.restart_seconds)
    return [*growth, *slowdown, restart]


def hybrid_targets(result: HybridResult) -> list[Target]:
    added = result.together.p50_ms - result.embedding.p50_ms
    saving = result.repeated_uncached.p50_ms / result.repeated.p50_ms
    return [
        judge("hybrid p50: ms, given the vector", "at most", 0.6, result.hybrid.p50_ms),
        judge("hybrid p50: ms on top of embedding", "at most", 0.6, added),
        judge("repeated text p50, under writes: times faster cached", "at least", 5, saving),
    ]


def aging_targets(result: AgingResult) -> list[Target]:
    slowdown = lost = None
    if 90 in result.days:
        young, old = (result.days[day].policies[DEFAULTS] for day in (BASELINE_DAY, 90))
        slowdown, lost = old.p95_ms / young.p95_ms, young.recall - old.recall
    kept = {day: m.policies["utility"].kept for day, m in result.days.items() if day > BASELINE_DAY}
    sizes = result.checkpoints.get(WHOLE_RUN)
    saved = sizes.saved_against(sizes.plain) if sizes else None
    return [
        judge("defaults, day 90: p95, times day 7's", "at most", 1.3, slowdown),
        judge("defaults, day 90: points of recall lost", "at most", 2, lost),
        *(judge(f"utility, day {day}: % kept", "at least", 89, kept[day]) for day in kept),
        judge(f"checkpoints of {WHOLE_RUN}: % saved", "at least", 73, saved),
    ]


def _speed_up(
    result: PeersResult, kind: Kind, ours: str, rivals: Sequence[str], goal: float
) -> Target:
    name = f"{kind} p50, {ours}: times faster than {_fastest_of(rivals)}"
    if not {ours, *rivals} <= result.contenders.keys():
        return judge(name, "at least", goal, None)
    own = result.contenders[ours].searches[kind]
    fastest = min(result.contenders[rival].searches[kind].p50_ms for rival in rivals)
    return judge(name, "at least", goal, fastest / own.p50_ms, [own])


def _rate_ratio(
    result: PeersResult, traffic: Traffic, rivals: Sequence[str], goal: float
) -> Target:
    name = f"{traffic.description}, {GRPC}: times {_fastest_of(rivals)}"
    rates = result.rates(traffic)
    if not {GRPC, *rivals} <= rates.keys():
        return judge(name, "at least", goal, None)
    fastest = max(rates[rival].per_second for rival in rivals)
    return judge(name, "at least", goal, rates[GRPC].per_second / fastest, [rates[GRPC]])


def _load_speed_up(result: PeersResult, ours: str, rivals: Sequence[str], goal: float) -> Target:
    name = f"durable load, {ours}: times faster than {_fastest_of(rivals)}"
    seconds = result.load_seconds()
    if not {ours, *rivals} <= seconds.keys():
        return judge(name, "at least", goal, None)
    return judge(name, "at least", goal, min(seconds[rival] for rival in rivals) / seconds[ours])


def _size_targets(result: PeersResult) -> list[Target]:
    size = result.index_size()
    codes = size.float32 / size.codes if size else None
    all_columns = size.float32 / size.all_columns if size else None
    return [
        judge("index codes: times smaller than float32", "at least", 5, codes),
        judge("index with every column: times smaller than float32", "at least", 3, all_columns),
    ]


def _fastest_of(rivals: Sequence[str]) -> str:
    return rivals[0] if len(rivals) == 1 else f"the fastest of {', '.join(rivals)}"


def judge(
    name: str,
    bound: Bound,
    goal: float,
    measured: float | None,
    searches: Sequence[Measurement | Rate] = (),
) -> Target:
    """A speed counts only if recalld's `searches` behind it reached the recall target."""
    verdict: Verdict
    if measured is None:
        verdict = "not measured"
    elif any(each.recall is not None and each.recall < RECALL_TARGET for each in searches):
        verdict = "recall too low"
    else:
        is_met = measured >= goal if bound == "at least" else measured <= goal
        verdict = "met" if is_met else "missed"
    return Target(name, bound, goal, measured, verdict)
