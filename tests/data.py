"""Vectors and tables to write."""

import json
import zlib
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa

from tests.plain.recall import unit

START = datetime(2030, 1, 1, tzinfo=UTC)
NAIVE = START.replace(tzinfo=None)
DAY = timedelta(days=1)
HOUR = timedelta(hours=1)
DIMENSION = 32
QUERY = np.eye(DIMENSION, dtype=np.float32)[0]


def scattered(count, dimension=DIMENSION, seed=0):
    """Unit vectors that point anywhere."""
    return unit(np.random.default_rng(seed).normal(size=(count, dimension))).astype(np.float32)


def at_cosines(cosines, seed=0):
    """Unit vectors with these cosines to QUERY, and otherwise unrelated."""
    along = np.asarray(cosines)[:, None]
    across = np.sqrt(1 - along**2) * scattered(len(along), DIMENSION - 1, seed)
    return np.hstack([along, across]).astype(np.float32)


def letters(count):
    return "é" * count


def numbered(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def table(vectors, prefix="m", **columns):
    """A row for each vector, with ids m0, m1... A column is a list, or one value for all."""
    count, dimension = vectors.shape
    columns = {name: v if isinstance(v, list) else [v] * count for name, v in columns.items()}
    flat = pa.FixedSizeListArray.from_arrays(vectors.ravel(), dimension)
    return pa.table({"id": numbered(prefix, count), "vector": flat} | columns)


def table_of_rows(rows):
    """From the keyword arguments of `remember`, which may differ from row to row."""
    rows = [
        row
        | {"vector": np.atleast_2d(row["vector"]).tolist()}
        | {"metadata": json.dumps(row.get("metadata", {}))}
        for row in rows
    ]
    return pa.table({name: [row.get(name) for row in rows] for name in set().union(*rows)})


def ids(memories):
    return [memory.id for memory in memories]


def texts(memories):
    return [memory.text for memory in memories]


def saying(text):
    """The arguments of a write whose vector is near QUERY, and the same for the same text."""
    return {"text": text, "vector": at_cosines([0.8], seed=zlib.crc32(text.encode()))[0]}


def say(team, text, **fields):
    return team.remember(**saying(text) | fields)


def write_texts(team, each, **columns):
    """With vectors that say nothing of them, so that no model is needed."""
    team.load(table(at_cosines([0.0] * len(each)), text=each, **columns))


def asking(text, mode):
    """The arguments of `recall` for a text whose vector is QUERY."""
    return {"text": text, "mode": mode, "vector": None if mode == "keyword" else QUERY}
