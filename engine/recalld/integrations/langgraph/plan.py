"""A batch of operations, checked and embedded before any of it reaches the team."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from langchain_core.embeddings import Embeddings
from langgraph.store.base import (
    GetOp,
    ListNamespacesOp,
    Op,
    PutOp,
    SearchOp,
    get_text_at_path,
    validate_op_namespace,
)

from recalld.integrations.langgraph import layout
from recalld.model.errors import InvalidArgumentError


class Put(NamedTuple):
    op: PutOp
    stored_value: Any
    texts: list[str]  # Those of its indexed fields.


class Plan:
    def __init__(self, ops: Iterable[Op], fields: Sequence[str]) -> None:
        self.ops = list(ops)
        for op in self.ops:
            _check(op)
        last = {layout.id_of(op.namespace, op.key): op for op in self.ops if isinstance(op, PutOp)}
        self.deletions = [id for id, op in last.items() if op.value is None]
        self.puts = {
            id: Put(op, layout.stored_value(op.value), _texts(op, fields))
            for id, op in last.items()
            if op.value is not None
        }
        # These two stay empty if the server does the embedding.
        self.text_vectors: dict[str, list[float]] = {}
        self.query_vectors: dict[str, list[float]] = {}

    def embed(self, embeddings: Embeddings) -> None:
        if texts := self._texts():
            self.text_vectors = dict(zip(texts, embeddings.embed_documents(texts), strict=True))
        self.query_vectors = {query: embeddings.embed_query(query) for query in self._queries()}

    async def aembed(self, embeddings: Embeddings) -> None:
        if texts := self._texts():
            vectors = await embeddings.aembed_documents(texts)
            self.text_vectors = dict(zip(texts, vectors, strict=True))
        queries = self._queries()
        vectors = await asyncio.gather(*map(embeddings.aembed_query, queries))
        self.query_vectors = dict(zip(queries, vectors, strict=True))

    def _texts(self) -> list[str]:
        return list(dict.fromkeys(text for put in self.puts.values() for text in put.texts))

    def _queries(self) -> list[str]:
        return list({op.query for op in self.ops if isinstance(op, SearchOp) and op.query})


def checked_paths(name: str, paths: Any) -> Sequence[str]:
    if not isinstance(paths, list | tuple):  # A string would be read as a path for each character.
        raise InvalidArgumentError(f"{name} must be a list of paths, not {paths!r:.80}.")
    return paths


def _check(op: Op) -> None:
    if not isinstance(op, GetOp | PutOp | SearchOp | ListNamespacesOp):
        raise InvalidArgumentError(f"{op!r:.80} is no operation of a store.")
    validate_op_namespace(op)
    for name in ("limit", "offset", "max_depth"):
        if (number := getattr(op, name, None) or 0) < 0:
            raise InvalidArgumentError(f"{name} must be 0 or more, not {number}.")


def _texts(op: PutOp, fields: Sequence[str]) -> list[str]:
    if op.index is False:
        return []
    paths = fields if op.index is None else checked_paths("index", op.index)
    texts = (text for path in paths for text in get_text_at_path(op.value, path))
    return list(dict.fromkeys(filter(str.strip, texts)))
