"""RecalldStore answers as LangGraph's InMemoryStore does."""

import asyncio
import itertools
import json
from random import Random

import pytest
from langgraph.store import memory
from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp

from recalld.integrations.langgraph import RecalldStore
from tests.integrations.embeddings import INDEX

LABELS = ["kim", "kim-lee", "kim/x", "*", "é" * 40, "é" * 41]
NAMES = ["a", "b", "a.b", "0", "", "#keys", "%2E", "x$"]
SCALARS = [None, True, False, 0, 1, 1.0, 2.5, 10, -3, 2**70, "", "x", "3", "10", "1e1", "y" * 70]
BOUNDS = [0, 1, True, 2.5, 10, "3"]
EVERYTHING = 10_000


class Reference(memory.InMemoryStore):
    """Less two leftovers: namespaces that hold nothing, and the vectors of overwritten values."""

    def _handle_list_namespaces(self, op):
        for namespace in [name for name, items in self._data.items() if not items]:
            del self._data[namespace]
        return super()._handle_list_namespaces(op)

    def _extract_texts(self, put_ops):
        for namespace, key in put_ops:
            self._vectors[namespace].pop(key, None)
        return super()._extract_texts(put_ops)


@pytest.fixture(autouse=True)
def what_is_no_number_fails_a_comparison(monkeypatch):
    """InMemoryStore raises instead, so that one odd item would spoil every such search."""
    apply = memory._apply_operator

    def lenient(*arguments):
        try:
            return apply(*arguments)
        except TypeError, ValueError:
            return False

    monkeypatch.setattr(memory, "_apply_operator", lenient)


class Draws(Random):
    def __init__(self, seed):
        super().__init__(seed)
        self._texts = (f"text {number}" for number in itertools.count())  # So no scores tie.

    def namespace(self, least=1, most=3):
        return tuple(self.choices(LABELS, [6, 2, 1, 2, 1, 1], k=self.randint(least, most)))

    def json(self, depth=2):
        if not depth or self.random() < 0.6:
            return self.choice(SCALARS)
        if self.random() < 0.5:
            return self.object(lambda: self.json(depth - 1), self.randint(0, 2))
        return [self.json(depth - 1) for _ in range(self.randint(0, 2))]

    def object(self, child, size):
        return {name: child() for name in self.choices(NAMES, [8, 4] + [1] * 6, k=size)}

    def condition(self, near):
        """Mostly made from a stored value, since a wholly random one would seldom match."""
        roll = self.random()
        if roll < 0.15:
            return {self.choice(["$gt", "$gte", "$lt", "$lte"]): self.choice(BOUNDS)}
        if roll < 0.35:
            return {self.choice(["$eq", "$ne"]): near}
        if roll < 0.45:
            return self.json(1)
        if isinstance(near, dict):
            return {name: self.condition(v) for name, v in near.items() if self.random() < 0.8}
        if isinstance(near, list) and near:
            return self.condition(near[0]) if roll < 0.6 else list(map(self.condition, near))
        return near

    def filter(self, values):
        near = self.choice(values)
        return {name: self.condition(near.get(name)) for name in self.object(dict, 1)}

    def put(self):
        texts = {"text": next(self._texts), "notes": [next(self._texts), next(self._texts)]}
        index = self.choice([None, None, False, ["notes[*]", "text"], ["missing"]])
        return PutOp(self.namespace(), self.choice("jk"), self.object(self.json, 3) | texts, index)

    def listing(self):
        kinds = self.sample(["prefix", "suffix"], self.randint(0, 2))
        conditions = tuple(MatchCondition(kind, self.namespace(1, 2)) for kind in kinds)
        depth = self.choice([None, None, 0, 1, 2, 5])
        return ListNamespacesOp(conditions, depth, self.choice([0, 1, 3, 100]), self.randint(0, 2))

    def op(self, values):
        kind = self.choice(["put", "put", "delete", "get", "search", "search", "list"])
        if kind == "put":
            values.append((op := self.put()).value)
            return op
        if kind == "search":
            where, query = self.choice([None, self.filter(values)]), self.choice([None, "query"])
            return SearchOp(self.namespace(0, 2), where, EVERYTHING, 0, query)
        place = self.namespace(1, 2), self.choice("jk")
        return {"delete": PutOp(*place, None), "get": GetOp(*place), "list": self.listing()}[kind]


def seen(item):
    """Through JSON, which tells True from 1 and from 1.0."""
    return item and (item.namespace, item.key, json.dumps(item.value))


def assert_alike(op, ours, theirs):
    if isinstance(op, GetOp):
        assert seen(ours) == seen(theirs), op
    elif isinstance(op, SearchOp):  # LangGraph's stores differ in the order of what has no score.
        assert sorted(map(seen, ours)) == sorted(map(seen, theirs)), op
        scores = [item.score for item in theirs]
        assert [item.score for item in ours] == pytest.approx(scores, abs=1e-5), op
        scored = len(scores) - scores.count(None)
        assert list(map(seen, ours[:scored])) == list(map(seen, theirs[:scored])), op
    else:
        assert ours == theirs, op


@pytest.mark.parametrize("awaits", [False, True])
def test_random_batches_get_the_answers_of_the_store_in_memory(each_team, awaits, request):
    draws, values = Draws(request.node.name), [{}]
    store, reference = RecalldStore(each_team, index=INDEX), Reference(index=INDEX)

    async def compare():
        for _ in range(60):
            ops = [draws.op(values) for _ in range(draws.choice([1, 1, 6]))]
            answers = await store.abatch(ops) if awaits else store.batch(ops)
            for compared in zip(ops, answers, reference.batch(ops), strict=True):
                assert_alike(*compared)

    asyncio.run(compare())


def test_random_filters_and_listings_get_the_answers_of_the_store_in_memory(team):
    draws, store, reference = (
        Draws(0),
        RecalldStore(team, index=INDEX),
        Reference(index=INDEX),
    )
    puts = [draws.put() for _ in range(100)]
    store.batch(puts)
    reference.batch(puts)
    team.optimize()
    values = [put.value for put in puts]
    searches = [SearchOp((), draws.filter(values), EVERYTHING) for _ in range(400)]
    ops = [*searches, *(draws.listing() for _ in range(150))]
    answers = store.batch(ops)
    for compared in zip(ops, answers, reference.batch(ops), strict=True):
        assert_alike(*compared)
    assert sum(0 < len(found) < 30 for found in answers[: len(searches)]) > 100
