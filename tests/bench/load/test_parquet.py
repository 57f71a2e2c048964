import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from recalld_bench.errors import BadFileError
from recalld_bench.load.parquet import read_pool
from recalld_bench.load.population import Population
from recalld_bench.load.spec import Spec

VECTORS = np.random.default_rng(0).integers(1, 100, (200, 4)).tolist()
TEXTS = [str(row) for row in range(200)]


@pytest.fixture
def spec_of(tmp_path):
    def write(columns, **keys):
        pq.write_table(pa.table(columns), path := tmp_path / "rows.parquet", row_group_size=64)
        return Spec(corpus=str(path), **keys)

    return write


@pytest.mark.parametrize(
    "kind", [pa.list_(pa.float64()), pa.large_list(pa.int8()), pa.list_(pa.float16(), 4)], ids=str
)
def test_texts_keep_their_vectors_and_queries_are_not_stored(spec_of, kind):
    columns = {"body": pa.array(TEXTS).dictionary_encode(), "v": pa.array(VECTORS).cast(kind)}
    pool = read_pool(spec_of(columns, text_column="body", vector_column="v"), 500)
    rows = list(map(int, pool.texts + pool.query_texts))
    assert (sorted(rows), len(pool.query_texts)) == (list(range(200)), 20)
    expected = np.array(VECTORS)[rows] / np.linalg.norm(VECTORS, axis=1)[rows, None]
    assert np.vstack([pool.vectors, pool.query_vectors]) == pytest.approx(expected, abs=1e-6)


def test_a_short_file_with_no_texts_is_stretched_and_the_report_says_so(spec_of):
    pool = Population(spec_of({"vector": VECTORS}, memories=500), 0).pool
    assert len(pool.texts) == len(np.unique(pool.vectors, axis=0)) == 500
    assert "texts are made up" in pool.origin
    assert "drawn from a mixture" in pool.origin


def but(values, row_7):
    return [*values[:7], row_7, *values[8:]]


@pytest.mark.parametrize(
    ("columns", "send", "cause"),
    [
        ({"embedding": VECTORS}, "vector", "but has embedding. Name yours with vector_column"),
        ({"vector": VECTORS}, "text", 'one column "text"'),
        ({"vector": VECTORS[:5]}, "vector", "has 5 rows"),
        ({"vector": TEXTS}, "vector", "holds string, not lists of numbers"),
        ({"vector": VECTORS, "text": VECTORS}, "vector", "not text"),
        ({"vector": but(VECTORS, None)}, "vector", "row 7 .* no vector"),
        ({"vector": but(VECTORS, [1, 2])}, "vector", "row 7 .* another length"),
        ({"vector": but(VECTORS, [0] * 4)}, "vector", "row 7 .* all zeros"),
        ({"vector": but(VECTORS, [1, None, 1, 1])}, "vector", "row 7 .* a null"),
        ({"vector": but(VECTORS, [1, np.inf, 1, 1])}, "vector", "row 7 .* infinity"),
        ({"text": but(TEXTS, " ")}, "text", "row 7 .* no text"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(spec_of, columns, send, cause):
    with pytest.raises(BadFileError, match=f"rows.parquet.*{cause}"):
        read_pool(spec_of(columns, send=send), 500)


def test_a_file_that_is_not_parquet_is_refused(tmp_path):
    (path := tmp_path / "rows.csv").write_text("text\nhello\n")
    with pytest.raises(BadFileError, match="cannot be read as Parquet"):
        read_pool(Spec(corpus=str(path)), 10)
