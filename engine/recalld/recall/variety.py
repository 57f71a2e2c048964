"""Diverse hits: gathering a pool that can satisfy the rules, then picking from it."""

import math
from collections import Counter

import numpy as np

from recalld.index import programs
from recalld.index.view import View
from recalld.model.vectors import unit
from recalld.recall.plan import Find, Plan, Variety
from recalld.v1.recalld_pb2 import Memory
from recalld_kernels.diversity import pick
from recalld_kernels.layout import Integers, Records
from recalld_kernels.ranking import FOUND, standings

_POOL_PER_HIT = 4
_SMALLEST_POOL = 40
_HOLDING = 100.0  # No likeness to other hits outweighs holding an identifier of the query.
_RELEVANT = 0.5  # A minority hit needs this share of the best relevance.


def varied(view: View, plan: Plan, find: Find, variety: Variety) -> tuple[Records, int]:
    """The picks and then the rest of the pool, each in order of score; and how many are picks."""
    pool = _Pool(view, plan, find, variety)
    pool.gather(programs.EVERYTHING)
    picks = pool.pick()
    memories = pool.memories
    outcomes = Counter(outcome for i in picks if (outcome := memories[i].outcome))
    quota = min(math.ceil(variety.minority * len(picks)), len(picks) // 2)
    if outcomes and outcomes.total() - max(outcomes.values()) < quota:
        ((majority, _),) = outcomes.most_common(1)
        least = _RELEVANT * pool.found["relevance"].max()
        pool.gather(programs.negated(programs.named("outcome", majority, "")), least)
        picks = pool.pick(majority, least, quota)
    return put_first(pool.found, picks), len(picks)


def put_first(found: Records, chosen: Integers | list[int]) -> Records:
    is_left = np.ones(len(found), np.bool_)
    is_left[chosen] = False
    return found[is_left.argsort(kind="stable")]


class _Pool:
    def __init__(self, view: View, plan: Plan, find: Find, variety: Variety) -> None:
        self._view, self._plan, self._find, self._variety = view, plan, find, variety
        self.found = np.empty(0, FOUND)
        self._by_serial: dict[int, Memory] = {}

    @property
    def memories(self) -> list[Memory]:
        return [self._by_serial[serial] for serial in self.found["serial"].tolist()]

    def gather(self, program: programs.Program, least: float = 0.0) -> None:
        """Add the best that pass, and look past any session that crowds the others out."""
        plan, cap = self._plan, self._variety.per_session
        size = max(_POOL_PER_HIT * plan.k, _SMALLEST_POOL)
        program, usable = programs.all_of([plan.program, program]), 0
        while True:
            wider = plan._replace(program=program, k=size)
            found = self._find(self._view, wider)[:size]
            found = found[found["relevance"] >= least]
            pooled = np.concatenate(
                [self.found, found[~np.isin(found["serial"], self.found["serial"])]]
            )
            self.found = pooled[standings(pooled)]
            serials = found["serial"].tolist()
            memories = self._view.ledger.memories(serials)
            self._by_serial.update(zip(serials, memories, strict=True))
            sessions = Counter(memory.session for memory in memories)
            crowded = [name for name, count in sessions.items() if name and count > cap]
            usable += cap * len(crowded)
            others = len(found) - sum(sessions[name] for name in crowded)
            if len(found) < size or usable + others >= plan.k:
                break
            program = programs.all_of(
                [program, programs.negated(programs.named("session", *crowded))]
            )

    def pick(self, majority: str = "", least: float = 0.0, quota: int = 0) -> Integers:
        first: dict[str, int] = {}
        sessions = [
            first.setdefault(memory.session, i) if memory.session else i
            for i, memory in enumerate(self.memories)
        ]
        dissents = np.array([m.outcome not in ("", majority) for m in self.memories], np.bool_)
        return pick(
            unit(self._view.originals(self.found)),
            self.found["score"] + _HOLDING * self.found["holds"],
            np.array(sessions, np.int64),
            dissents & (self.found["relevance"] >= least),
            self._variety.mmr,
            min(self._plan.k, len(sessions)),
            self._variety.per_session,
            quota,
        )
