"""LangGraph's operations as calls of the SDK. They are written once, to be awaited."""

import warnings
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, cast

from langgraph.store.base import GetOp, Item, ListNamespacesOp, Op, Result, SearchItem, SearchOp

from recalld import aio
from recalld.client.calls import Filter
from recalld.client.records import Hit, Memory
from recalld.integrations.langgraph import layout
from recalld.integrations.langgraph.layout import Namespace
from recalld.integrations.langgraph.plan import Plan
from recalld.model import limits
from recalld.model.errors import AccessDeniedError, UnavailableError
from recalld.model.memory import TIERS
from recalld.model.steps import in_steps

# A hybrid ranking shifts with k. Asking for the same k whatever the offset keeps pages apart.
_FIRST_HITS = 50


@dataclass(frozen=True)
class Operations:
    team: aio.Team
    user: str | None
    dimension: int | None  # Of the caller's own vectors. None if the server embeds.

    async def run(self, plan: Plan) -> list[Result]:
        """As in LangGraph's own stores, a batch's reads see none of its writes."""
        results = [await self._read(op, plan) for op in plan.ops]
        await self._put(plan)
        for ids in in_steps(plan.deletions, limits.BATCH):
            await self.team.forget(where={"id": {"$in": ids}}, user=self.user)
        return results

    async def _read(self, op: Op, plan: Plan) -> Result:
        if isinstance(op, GetOp):
            return await self._get(op)
        if isinstance(op, SearchOp):
            return await self._search(op, plan)
        if isinstance(op, ListNamespacesOp):
            return await self._namespaces(op)
        return None

    async def _get(self, op: GetOp) -> Item | None:
        memory = await self.team.get(layout.id_of(op.namespace, op.key), user=self.user)
        if memory is None or (self.user and not memory.user):  # The SDK falls back on the shared.
            return None
        if op.refresh_ttl:
            await self._prolong([memory])
        return Item(**layout.item_fields(memory))

    async def _search(self, op: SearchOp, plan: Plan) -> list[SearchItem]:
        conditions, wanted = layout.searched_by(op), op.offset + op.limit
        found: list[tuple[Memory, float | None]] = []
        if op.query and not op.query.isspace():
            vector = plan.query_vectors.get(op.query)
            hits = await self._ranked(op.query, vector, conditions, wanted)
            found += [(hit, hit.score if vector is None else hit.cosine) for hit in hits]
            conditions.append({layout.INDEXED: False})  # These come last, with no score.
        found += [(memory, None) for memory in await self._first(conditions, wanted - len(found))]
        page = found[op.offset : wanted]
        if op.refresh_ttl:
            await self._prolong([memory for memory, _ in page])
        return [SearchItem(**layout.item_fields(memory), score=score) for memory, score in page]

    async def _ranked(
        self, query: str, vector: list[float] | None, conditions: list[Filter], wanted: int
    ) -> list[Hit]:
        """At least `wanted` hits, if there are that many."""
        asking: dict[str, Any] = (
            {"text": query} if vector is None else {"vector": vector, "recall_target": 1.0}
        )
        hits: list[Hit] = []
        while len(hits) < wanted:
            k = limits.K if hits else _FIRST_HITS
            unseen = {layout.INDEXED: True, "id": {"$nin": [hit.id for hit in hits]}}
            scope = self._scope([*conditions, unseen])
            hits += (more := await self.team.recall(k=k, decay=False, **asking, **scope))
            if len(more) < k:
                break
        return hits

    async def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = [each for one in op.match_conditions or () for each in layout.matched_by(one)]
        wanted, depth = op.offset + op.limit, op.max_depth
        found: list[Namespace] = []
        if depth is not None:
            field = layout.prefix_field(depth)
            found += await self._distinct(field, conditions, wanted, depth)
            conditions.append({field: {"$exists": False}})  # The shallower ones are left.
        found += await self._distinct(layout.NAMESPACE, conditions, wanted, depth)
        return sorted({*found})[op.offset : wanted]

    async def _distinct(
        self, field: str, conditions: list[Filter], wanted: int, depth: int | None
    ) -> list[Namespace]:
        """The namespaces that a field spells, among them the first `wanted`."""
        found: list[Namespace] = []
        last_start = None
        async with self._listing(conditions, wanted + 1, distinct=field) as memories:
            async for memory in memories:
                namespace = layout.namespace_of(memory)[:depth]
                # Those that start alike come in no order, so all of them are read.
                start = layout.joined(namespace).encode()[: limits.ORDERED_BYTES]
                if len(found) >= wanted and start != last_start:
                    break
                found.append(namespace)
                last_start = start
        return found

    async def _put(self, plan: Plan) -> None:
        earlier = {
            memory.id: memory
            for ids in in_steps(plan.puts, limits.BATCH)
            for memory in await self._first([{"id": {"$in": ids}}], len(ids))
        }
        rows: list[dict[str, Any]] = []
        for id, put in plan.puts.items():
            rows.append(row := layout.fields_of(*put, earlier.get(id)) | {"user": self.user})
            if self.dimension:
                vectors = [plan.text_vectors[text] for text in put.texts]
                row["vector"] = vectors or [[1.0] * self.dimension]
        if len(rows) == 1:
            await self.team.remember(**rows[0])
        elif rows:
            await self.team.load({name: [row[name] for row in rows] for name in rows[0]})

    async def _prolong(self, memories: list[Memory]) -> None:
        for ids in in_steps((memory.id for memory in memories if memory.ttl), limits.BATCH):
            try:
                await self.team.prolong(ids, user=self.user)
            except (AccessDeniedError, UnavailableError) as error:
                # The read has succeeded, and a `read` key or a full disk must not lose it.
                warnings.warn(f"a read did not refresh its items' TTL: {error}", stacklevel=1)
                return

    async def _first(self, conditions: list[Filter], wanted: int) -> list[Memory]:
        found: list[Memory] = []
        if wanted > 0:
            async with self._listing(conditions, wanted) as memories:
                async for memory in memories:
                    found.append(memory)
                    if len(found) == wanted:
                        break
        return found

    def _listing(
        self, conditions: list[Filter], expected: int, distinct: str | None = None
    ) -> aclosing[AsyncGenerator[Memory]]:
        page_size = min(expected, limits.PAGE)
        memories = self.team.list(page_size=page_size, distinct=distinct, **self._scope(conditions))
        return aclosing(cast(AsyncGenerator[Memory], memories))

    def _scope(self, conditions: list[Filter]) -> dict[str, Any]:
        """Every tier, so that an item which a policy has archived is still the store's."""
        own = [*conditions, {"user": self.user}] if self.user else conditions
        return {"user": self.user, "where": {"$and": own} if own else None, "tiers": TIERS}
