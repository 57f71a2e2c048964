"""A pool from the user's Parquet file."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from recalld_bench.corpus import Vectors
from recalld_bench.errors import BadFileError
from recalld_bench.load.pool import QUERY_COUNT, Pool, coined_word, normalized
from recalld_bench.load.spec import Spec

_FEWEST_ROWS = 100


def read_pool(spec: Spec, rows: int) -> Pool:
    """From the file's first rows. A tenth of them, up to QUERY_COUNT, are kept back as queries."""
    path = Path(spec.corpus)
    if not path.is_file():
        raise BadFileError(f'the corpus "{path}" is not "builtin", "reference" or a Parquet file.')
    try:
        table = _first_rows(path, spec, rows + QUERY_COUNT)
        texts = (
            _texts(table[spec.text_column], spec)
            if spec.text_column in table.column_names
            else [coined_word(row) for row in range(len(table))]
        )
        vectors = (
            np.empty((len(table), 0), np.float32)
            if spec.send == "text"
            else _vectors(table[spec.vector_column], spec.vector_column)
        )
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise BadFileError(f"{path} cannot be read as Parquet: {error}") from None
    except BadFileError as error:
        raise BadFileError(f"{path}: {error}") from None
    order = np.random.default_rng(0).permutation(len(table))  # Files are often sorted by topic.
    queries = min(QUERY_COUNT, len(table) // 10)
    origin = f"The first {len(table):,} rows of {path.name}, of which {queries:,} are the queries."
    if spec.text_column not in table.column_names:
        origin += f' It has no column "{spec.text_column}", so the texts are made up.'
    return Pool.split([texts[row] for row in order], vectors[order], queries, origin)


def _first_rows(path: Path, spec: Spec, count: int) -> Any:
    with pq.ParquetFile(path) as file:
        names = file.schema_arrow.names
        wanted = {"text_column": spec.text_column, "vector_column": spec.vector_column}
        if spec.send == "text":
            del wanted["vector_column"]
        elif spec.send == "vector" and spec.text_column not in names:
            del wanted["text_column"]
        for key, name in wanted.items():
            if names.count(name) != 1:
                raise BadFileError(
                    f'it needs one column "{name}", but has {", ".join(names)}. Name yours with '
                    f"{key}{', or set send to text' if key == 'vector_column' else ''}."
                )
        if file.metadata.num_rows < _FEWEST_ROWS:
            raise BadFileError(f"it has {file.metadata.num_rows} rows, and needs {_FEWEST_ROWS}.")
        batches = []
        for batch in file.iter_batches(QUERY_COUNT, columns=list(set(wanted.values()))):
            batches.append(batch[:count])
            if (count := count - len(batch)) <= 0:
                break
    return pa.Table.from_batches(batches)


def _texts(column: Any, spec: Spec) -> list[str]:
    texts: list[str] = []
    for row, text in enumerate(column.to_pylist()):
        if not isinstance(text, str | None):
            raise BadFileError(f'column "{spec.text_column}" holds {column.type}, not text.')
        texts.append(text or "")
        if spec.send != "vector" and not texts[-1].strip():
            raise BadFileError(f"row {row} (counting from 0) has no text.")
    return texts


def _vectors(column: Any, name: str) -> Vectors:
    item = getattr(column.type, "value_type", pa.null())
    is_numeric = pa.types.is_floating(item) or pa.types.is_integer(item)
    if not (pa.types.is_nested(column.type) and is_numeric):
        raise BadFileError(f'column "{name}" holds {column.type}, not lists of numbers.')
    lists = column.combine_chunks()
    lengths = lists.value_lengths().fill_null(0).to_numpy()
    _refuse(lengths == 0, "has no vector")
    _refuse(lengths != lengths[0], f"has a vector of another length than row 0's {lengths[0]}")
    values = lists.flatten().to_numpy(zero_copy_only=False).reshape(len(lists), -1)
    with np.errstate(all="ignore"):
        vectors = normalized(values.astype(np.float32))
        is_unit = np.isclose(np.linalg.norm(vectors, axis=1), 1, atol=0.01)
    _refuse(~is_unit, "has a vector that is all zeros, or holds a null, NaN or infinity")
    return vectors


def _refuse(is_bad: Any, fault: str) -> None:
    if is_bad.any():
        raise BadFileError(f"row {is_bad.argmax()} (counting from 0) {fault}.")
