"""Made-up memories for `make bench`, so that it needs no download and no model."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
import pytest

from recalld.model.clock import system_clock, to_datetime
from recalld_bench.corpus import Corpus
from recalld_bench.workload import Query, Workload, make_workload

_DIMENSION = 384
_ROWS_IN_A_TOPIC = 50
_VOCABULARY = 20_000
_WORDS_IN_A_TEXT = 12
_QUERIES = 200


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--rows", type=int, default=20_000, help="How many memories the team holds.")


@pytest.fixture(scope="session")
def workload(pytestconfig: pytest.Config) -> Workload:
    """Vectors lie around topics, and words are as unevenly common as in a language."""
    rows: int = pytestconfig.getoption("--rows")
    total, random = rows + 2 * _QUERIES, np.random.default_rng(0)
    topics = random.standard_normal((total // _ROWS_IN_A_TOPIC, _DIMENSION), np.float32)
    vectors = random.choice(topics, total) + random.standard_normal((total, _DIMENSION), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    ranks = (_VOCABULARY ** random.random((total, _WORDS_IN_A_TEXT))).astype(int)
    texts = [" ".join(f"word{rank}" for rank in text) for text in ranks.tolist()]
    stored, measured, tuning = np.split(vectors, [rows, rows + _QUERIES])
    corpus = Corpus(texts[:rows], stored, measured, tuning, texts[rows:])
    return make_workload(corpus, rows, to_datetime(system_clock()))


@pytest.fixture
def queries(workload: Workload) -> Iterator[Query]:
    """Asking one query again and again would time the processor's caches."""
    return cycle(workload.measured.queries)
