from dataclasses import replace
from types import SimpleNamespace

from recalld.node.space import Space
from recalld_bench import hybrid
from recalld_bench.contenders.recalld_engine import TEAM
from recalld_bench.hybrid import run_hybrid
from recalld_bench.workload import make_workload


def test_the_measured_queries_are_timed_with_their_own_texts_on_conversations(
    corpus, present, store, monkeypatch
):
    texts = [f"text {number}" for number in range(10)]
    few = {"measured_queries": corpus.vectors[:5], "tuning_queries": corpus.vectors[5:10]}
    workload = make_workload(replace(corpus, query_texts=texts, **few), 2_000, present)
    assert [query.text for query in workload.measured.queries + workload.tuning.queries] == texts

    monkeypatch.setattr(hybrid, "_ROUNDS", 2)
    monkeypatch.setattr(Space, "_reproduces", lambda *_: True)
    monkeypatch.setattr(Space, "_embed_query", lambda _, __, text: corpus.vectors[int(text[-1])])
    embedded = set()
    result = run_hybrid(workload, store.db, SimpleNamespace(embed=embedded.update), lambda _: None)
    assert (result.rows, embedded) == (2_000, set(texts))
    memories = list(store.db.team(TEAM).list())
    hits = {cache.name: cache.hits for cache in store.db.team(TEAM).stats().caches}
    assert (len(memories), hits["l1_embeddings"], hits["l1_candidates"]) == (2_005, 15, 10)
    assert 15 < len(memories) / len({memory.session for memory in memories}) < 25
    assert len({memory.agent for memory in memories}) > 1
