from recalld_bench import roster
from recalld_bench.contender import IndexSize
from recalld_bench.measure import Latency, Measurement
from recalld_bench.results import ContenderResult, PeersResult, ScaleResult
from recalld_bench.targets import peer_targets, scale_targets
from recalld_bench.throughput import Rate
from recalld_bench.workload import Kind, Traffic


def searches(p50_ms, recall=0.96):
    return {kind: Measurement(p50_ms, 2 * p50_ms, recall, "default") for kind in Kind}


def rates(recall=0.96, **per_second):
    return {
        Traffic(name): Rate(rate, None if name == "writes" else recall, "default")
        for name, rate in per_second.items()
    }


def outcomes(targets):
    return [(target.measured, target.verdict) for target in targets]


def test_peer_targets_compare_with_the_fastest_rival():
    contenders = {
        roster.EMBEDDED: ContenderResult(2, searches(1), IndexSize(256, 768, 1536)),
        roster.GRPC: ContenderResult(
            4, searches(2), rates=rates(concurrent=900, batched=300, writes=80)
        ),
        roster.INDEX_ALONE: ContenderResult(None, searches(0.5)),
        roster.FAISS_PQ96: ContenderResult(1, searches(3)),
        roster.FAISS_PQ192: ContenderResult(1, searches(1)),
        roster.FAISS_HNSW: ContenderResult(1, searches(2)),
        roster.QDRANT: ContenderResult(20, searches(5)),
        roster.REDIS: ContenderResult(30, searches(3), rates=rates(concurrent=200, batched=200)),
        roster.PGVECTOR: ContenderResult(10, searches(8), rates=rates(concurrent=300, writes=20)),
        roster.CHROMA: ContenderResult(60, searches(9), rates=rates(concurrent=100)),
    }
    assert outcomes(peer_targets(PeersResult(100, contenders, {}))) == [
        (5, "met"),  # decayed, against Qdrant
        (2, "missed"),  # the index alone, against FAISS
        (1.5, "missed"),  # decayed, against Redis
        (2, "met"),  # plain, the index alone, against FAISS
        (5, "met"),  # plain, against Qdrant
        (5, "met"),  # filtered, against Qdrant
        (4, "met"),  # filtered, against pgvector
        (3, "met"),  # many clients, against pgvector
        (1.5, "missed"),  # batches, against Redis
        (4, "met"),  # writes, against pgvector
        (5, "met"),  # load, embedded
        (2.5, "missed"),  # load, gRPC
        (6, "met"),  # codes
        (2, "missed"),  # every column
    ]


def test_no_target_is_met_with_low_recall_or_an_absent_rival():
    contenders = {
        roster.EMBEDDED: ContenderResult(1, searches(1, recall=0.94)),
        roster.QDRANT: ContenderResult(100, searches(100)),
        roster.GRPC: ContenderResult(
            1, searches(1, 0.94), rates=rates(0.94, concurrent=9, batched=9)
        ),
        roster.REDIS: ContenderResult(100, searches(100), rates=rates(concurrent=1, batched=1)),
    }
    verdicts = {target.verdict for target in peer_targets(PeersResult(100, contenders, {}))}
    assert verdicts == {"recall too low", "not measured"}


def test_scale_targets_are_upper_bounds():
    result = ScaleResult(
        rows=100,
        small_rows=10,
        data="",
        small=searches(1),
        large=searches(4),
        idle_before_load=Latency(1, 2),
        during_load=Latency(2, 12),
        idle_after_load=Latency(1, 3),
        load_seconds=9,
        restart_seconds=5.5,
        peak_resident_bytes=None,
    )
    growth, rest = [(4, "met")] * 3, [(6, "missed"), (4, "met"), (5.5, "missed")]
    assert outcomes(scale_targets(result)) == growth + rest
