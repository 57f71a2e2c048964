from datetime import UTC, datetime

import numpy as np
import pytest

from recalld_bench.corpus import Corpus
from recalld_bench.workload import Traffic, make_workload


@pytest.fixture(scope="session")
def corpus():
    vectors = np.random.default_rng(1).standard_normal((2_120, 16), dtype=np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return Corpus([f"text {row}" for row in range(2_000)], *np.split(vectors, [2_000, 2_060]))


@pytest.fixture(scope="session")
def present():
    return datetime(2030, 1, 1, tzinfo=UTC)


@pytest.fixture(scope="session")
def workload(corpus, present):
    return make_workload(corpus, 2_000, present)


@pytest.fixture
def two_clients(monkeypatch):
    """Each client is a process, and takes a second to start."""
    monkeypatch.setattr(Traffic, "clients", 2)
