import json

import pytest

from recalld_bench import peers, report, roster
from recalld_bench.peers import run_peers
from recalld_bench.targets import peer_targets
from recalld_bench.workload import RECALL_TARGET, Traffic


def test_a_missing_peer_is_named_and_the_others_are_measured(workload, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = run_peers(roster.select(["faiss hnsw", "redis"]), workload, lambda step: None)
    printed = json.loads(report.as_json(result, peer_targets(result)))
    assert printed["contenders"][roster.FAISS_HNSW]["searches"]["decayed"]["recall"] >= 0.95
    assert "put redis-server" in printed["skipped"][roster.REDIS]


@pytest.mark.parametrize(
    ("name", "traffic"),
    [
        (roster.GRPC, set(Traffic)),
        (roster.REDIS, {Traffic.CONCURRENT, Traffic.BATCHED}),
        (roster.PGVECTOR, {Traffic.CONCURRENT, Traffic.WRITES}),
        (roster.CHROMA, {Traffic.CONCURRENT}),
        (roster.LANCEDB_HNSW, set()),
        (roster.LANCEDB_RABITQ, set()),
    ],
)
@pytest.mark.usefixtures("two_clients")
def test_a_contender_reaches_the_recall_target_alone_and_in_a_crowd(
    name, traffic, workload, monkeypatch
):
    monkeypatch.setattr(peers, "RECALL_SECONDS", 0.2)
    monkeypatch.setattr(peers, "WRITE_SECONDS", 0.1)
    result = run_peers(roster.select([name]), workload, lambda step: None)
    if result.skipped:
        pytest.skip(result.skipped[name])
    found = result.contenders[name]
    assert min(search.recall for search in found.searches.values()) >= RECALL_TARGET
    assert found.rates.keys() == traffic
    # A short turn gets to only some of the queries.
    assert all(found.rates[each].recall > 0.8 for each in traffic - {Traffic.WRITES})


def test_an_unknown_name_lists_the_contenders():
    with pytest.raises(ValueError, match=r"milvus.*Qdrant"):
        roster.select(["milvus"])
