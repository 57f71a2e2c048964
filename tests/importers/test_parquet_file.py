from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.fixture
def write(tmp_path):
    return lambda **columns: pq.write_table(pa.table(columns), tmp_path / "t.parquet")


def test_arrow_types_become_fields_and_metadata(write, read):
    write(
        id=[1.0, 2.0],
        content=pa.array(["a", "b"]).dictionary_encode(),
        embedding=pa.array([[1, 2], [3, 4]], pa.list_(pa.float32(), 2)),
        created_at=pa.array([1_710_495_000_000_000_123] * 2, pa.timestamp("ns", "Europe/Berlin")),
        metadata=[{"x": 1}, {"y": 2}],
        due=[date(2024, 1, 2), None],
        price=[Decimal("1.10"), None],
        scores=[[0.5], None],
    )
    found = read("t.parquet")
    assert (found.column("id"), found.column("text")) == (["1", "2"], ["a", "b"])
    assert [vector.tolist() for vector in found.column("vector")] == [[1, 2], [3, 4]]
    assert set(found.column("observed_at")) == {datetime(2024, 3, 15, 9, 30, tzinfo=UTC)}
    assert found.column("metadata") == [
        {"x": 1, "due": "2024-01-02", "price": "1.10", "scores": [0.5]},
        {"y": 2},
    ]


def test_vectors_are_all_of_one_length_or_dropped(write, read, refusal):
    write(text=list("abcd"), vector=[[1.0, 2.0], None, [1.0], [0.0, 0.0]])
    assert refusal("t.parquet").split("\n")[1:3] == [
        "row 3: it has a vector of 1 numbers, but row 1 has a vector of 2 numbers. To embed every "
        "text instead, --drop the vectors' column.",
        "row 4: the vector is all zeros, so it has no direction.",
    ]
    assert read("t.parquet", drop=["vector"]).column("vector") == [None] * 4


def test_what_cannot_be_read_is_named(write, refusal):
    write(text=["a"], image=[b"\x00"])
    assert "row 1: metadata is not valid JSON: JSON has no bytes" in refusal("t.parquet")
    assert "not sound Parquet" in refusal("t.parquet", b"PAR1 and no more")
