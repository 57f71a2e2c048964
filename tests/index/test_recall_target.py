"""The index meets `recall_target` on data, queries and settings that nothing was tuned to."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest

import recalld

NOW = datetime(2030, 1, 1, tzinfo=UTC)
QUERIES = 120


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def clustered(random, count, dimension, clusters, spread):
    centres = random.standard_normal((clusters, dimension))
    noise = spread * random.standard_normal((count, dimension))
    return centres[random.integers(clusters, size=count)] + noise


def low_rank(random, count, dimension, rank):
    return random.standard_normal((count, rank)) @ random.standard_normal((rank, dimension))


# Each gives rows and then queries.
DATA = {
    "8 dimensions": lambda r: r.standard_normal((20_000, 8)),
    "no structure": lambda r: r.standard_normal((12_000, 96)),
    "loose clusters": lambda r: clustered(r, 20_000, 100, 300, 1.2),
    "tight clusters": lambda r: clustered(r, 12_000, 128, 12, 0.05),
    "near copies": lambda r: clustered(r, 12_000, 64, 600, 0.02),
    "one narrow cone": lambda r: low_rank(r, 12_000, 256, 20) + 10.0,
    "4,096 dimensions": lambda r: low_rank(r, 4_500, 4096, 16),
}


class Store:
    def __init__(self, team, vectors, random):
        self.team, self.random = team, random
        self.rows, self.queries = unit(vectors[QUERIES:]), unit(vectors[:QUERIES])
        self.ages = random.uniform(0, 365, len(self.rows))
        self.ages[random.random(len(self.rows)) < 0.001] = -400  # Far fresher than the others.
        self.ages += 400
        self.labels = random.integers(10, size=len(self.rows))
        table = {
            "id": list(map(str, range(len(self.rows)))),
            "vector": pa.FixedSizeListArray.from_arrays(self.rows.ravel(), self.rows.shape[1]),
            "observed_at": [NOW - timedelta(days=age) for age in self.ages],
            "metadata": [{"label": label} for label in self.labels.tolist()],
        }
        team.load(table)
        team.optimize()

    def recall(self, queries, weights, k=10, **options):
        """The share of the exact top k that is found. Every score must be within 0.02."""
        found = 0
        all_scores = np.maximum(queries.astype(np.float64) @ self.rows.T, 0) * weights
        for query, exact in zip(queries, all_scores, strict=True):
            hits = self.team.recall(vector=query, k=k, **options)
            scores = exact[[int(hit.id) for hit in hits]]
            assert [hit.score for hit in hits] == pytest.approx(scores, abs=0.02)
            found += (scores >= np.sort(exact)[-k] * (1 - 1e-7)).sum()
        return found / k / len(queries)

    def decayed(self, half_life, floor, days_ago):
        decay = recalld.Decay(timedelta(days=half_life), floor)
        weights = floor + (1 - floor) * 2 ** (-np.maximum(self.ages - days_ago, 0) / half_life)
        return self.recall(self.queries, weights, decay=decay, now=NOW - timedelta(days=days_ago))


@pytest.fixture(scope="module", params=DATA)
def store(request, tmp_path_factory):
    random = np.random.default_rng(1)
    with recalld.open(tmp_path_factory.mktemp("store")) as db:
        yield Store(db.team("t"), DATA[request.param](random), random)


@pytest.mark.parametrize(("target", "k"), [(None, 10), (None, 50), (0.8, 10), (0.99, 10)])
def test_plain_recall_meets_its_target(store, target, k):
    found = store.recall(store.queries, 1, k, decay=False, recall_target=target)
    assert found >= (target or 0.95)


def test_a_target_of_one_misses_nothing(store):
    assert store.recall(store.queries[:15], 1, decay=False, recall_target=1) == 1


@pytest.mark.parametrize(("half_life", "floor"), [(30, 0.5), (3, 0.0), (200, 0.2)])
def test_decayed_recall_meets_the_target(store, half_life, floor):
    assert store.decayed(half_life, floor, days_ago=400) >= 0.95


def test_a_few_fresh_rows_among_old_ones_are_found(store):
    assert store.decayed(30, 0.5, days_ago=0) >= 0.95


def test_filtered_recall_meets_the_target(store):
    where = {"metadata.label": {"$lt": 2}}
    assert store.recall(store.queries, store.labels < 2, decay=False, where=where) >= 0.95


def test_queries_unlike_the_rows_meet_the_target(store):
    stray = unit(store.random.standard_normal(store.queries.shape))
    assert store.recall(unit(stray + 0.5 * store.queries), 1, decay=False) >= 0.95
