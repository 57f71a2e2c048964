"""A recall request, checked and put in the terms of the index."""

from typing import NamedTuple

import numpy as np

from recalld.index import programs
from recalld.index.filters import scope_program
from recalld.model import limits
from recalld.model.errors import InvalidArgumentError
from recalld.model.memory import DECAY_OF_KIND, check_duration, check_time
from recalld.model.vectors import Vectors, parse_vector
from recalld.v1.recalld_pb2 import Decay, Diversity, RecallRequest
from recalld_kernels.layout import Reals


class Variety(NamedTuple):
    mmr: float
    minority: float
    per_session: int


class Plan(NamedTuple):
    vector: Vectors | None  # None: the text is to be embedded.
    program: programs.Program
    decays: Reals
    now: int
    k: int
    target: float
    variety: Variety | None


def plan_for(request: RecallRequest, clock_now: int) -> Plan:
    given = request.HasField
    vector = None
    if raw := request.vector:
        vector = parse_vector(raw)
    elif not request.text.strip():
        raise InvalidArgumentError("the query is empty. Give it a text or a vector.")
    limits.check_length("the query", request.text, limits.QUERY_LENGTH)
    k = request.k if given("k") else 10
    limits.check_range("k", k, 1, limits.K)
    target = request.recall_target if given("recall_target") else 0.95
    limits.check_range("recall_target", target, 0.5, 1)
    return Plan(
        vector,
        programs.unexpired(scope_program(request.scope), clock_now),
        _decays(request.decay) if given("decay") else _KIND_DECAYS,
        check_time("now", request.now) if given("now") else clock_now,
        k,
        target,
        _variety(request.diversity) if given("diversity") else None,
    )


def _decays(decay: Decay) -> Reals:
    """The table that `recalld_kernels.weights` describes."""
    half_life = decay.HasField("half_life") and check_duration("half_life", decay.half_life)
    floor = decay.floor if decay.HasField("floor") else None
    if floor == 1.0:
        return _NO_DECAY
    table = _KIND_DECAYS.copy()
    if half_life:
        table[:, 0] = 1 / half_life
    if floor is not None:
        limits.check_range("the decay's floor", floor, 0, 1)
        table[:, 1] = floor
    return table


def _variety(diversity: Diversity) -> Variety:
    mmr = diversity.mmr if diversity.HasField("mmr") else 0.7
    minority = diversity.minority if diversity.HasField("minority") else 0.25
    limits.check_range("mmr", mmr, 0, 1)
    limits.check_range("minority", minority, 0, 0.5)
    return Variety(mmr, minority, diversity.per_session or limits.K)


def _kind_decays() -> Reals:
    kinds = np.array([(1 / half_life, floor) for half_life, floor in DECAY_OF_KIND.values()])
    return np.vstack([(kinds[:, 0].min(), kinds[:, 1].max()), kinds])


_KIND_DECAYS = _kind_decays()
_NO_DECAY = np.zeros_like(_KIND_DECAYS)
