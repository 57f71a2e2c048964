"""Embeddings kept between runs, since making them takes far longer than any benchmark."""

import hashlib
import io
import sqlite3
from collections.abc import Sequence
from contextlib import closing

import numpy as np

from recalld.embedding import Embedder
from recalld_bench.corpus import Vectors, cache_folder

_BATCH = 256  # An interrupted run loses no more than this.


def embed_cached(embedder: Embedder, texts: Sequence[str]) -> list[Vectors]:
    """As `embedder.embed`. The cache holds hashes of the texts, and never the texts."""
    keys = {text: hashlib.sha256(f"{embedder.name}\0{text}".encode()).digest() for text in texts}
    with closing(sqlite3.connect(cache_folder() / "embeddings.sqlite")) as db:
        db.execute("CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, npy BLOB)")
        found = {
            text: np.load(io.BytesIO(npy))
            for text, key in keys.items()
            for (npy,) in db.execute("SELECT npy FROM embeddings WHERE key = ?", [key])
        }
        missing = [text for text in keys if text not in found]
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            found.update(zip(batch, embedder.embed(batch), strict=True))
            with db:
                rows = [(keys[text], _npy(found[text])) for text in batch]
                db.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?)", rows)
    return [found[text] for text in texts]


def _npy(vectors: Vectors) -> bytes:
    np.save(buffer := io.BytesIO(), vectors)
    return buffer.getvalue()
