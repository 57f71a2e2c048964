"""A recall request, checked and put in the terms of the index."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from recalld.cache.l1 import NO_SHARE, Share
from recalld.index import programs, terms
from recalld.index.filters import scope_program
from recalld.index.view import View
from recalld.model import limits
from recalld.model.errors import InvalidArgumentError
from recalld.model.memory import DECAY_OF_KIND
from recalld.model.validation import check_duration, check_time
from recalld.model.vectors import Vectors, parse_vector
from recalld.v1.recalld_pb2 import Decay, Diversity, RecallRequest
from recalld_kernels.layout import Reals, Records

MODES = HYBRID, SEMANTIC, KEYWORD = "hybrid", "semantic", "keyword"
NO_VECTOR = np.empty(0, np.float32)
RUNNERS_UP = 10  # Candidates past the first k that are ranked too, for the trace.


class Variety(NamedTuple):
    mmr: float
    minority: float
    per_session: int


class Past(NamedTuple):
    as_of: int | None
    valid_at: int | None


class Plan(NamedTuple):
    mode: str
    text: str
    vector: Vectors  # Empty in keyword mode, and until the text has been embedded.
    program: programs.Program  # The rows that may be hits.
    visible: programs.Program  # The reader's whole user scope, for words' rarity.
    decays: Reals
    now: int
    k: int
    target: float
    least: float  # The lowest relevance of a hit.
    variety: Variety | None
    present: int  # The time at which expiry is judged.
    past: Past | None
    share: Share  # The asking agent's.
    reuses: bool  # Whether it may use what earlier queries left there.
    side: bool | None = None  # The team's, when the text was embedded.
    novelty: float = 1.0  # The factor for rows that `decays` does not weigh down by as much.


Find = Callable[[View, Plan], Records]  # FOUND records, the best first.


def plan_for(
    request: RecallRequest, present: int, share: Share = NO_SHARE, *, needs_query: bool = True
) -> Plan:
    given, text, raw, scope = request.HasField, request.text, request.vector, request.scope
    mode = SEMANTIC
    if needs_query and (text or request.mode or not raw):
        mode = _mode(request.mode, text, raw)
    if agent := request.agent:
        limits.check_length("agent", agent, limits.NAME_LENGTH)
    if follow := request.follow:
        limits.check_range("the length of follow", len(follow), 0, limits.FOLLOWED)
        for kind in follow:
            limits.check_name("an entry of follow", kind)
    k = request.k if given("k") else 10
    limits.check_range("k", k, 1, limits.K)
    target = 0.95
    if given("recall_target"):
        limits.check_range("recall_target", target := request.recall_target, 0.5, 1)
    if least := request.min_relevance:
        limits.check_range("min_relevance", least, 0, 1)
    program = visible = scope_program(scope)
    if mode != SEMANTIC:
        visible = programs.readable(scope.user, scope.all_users, "")
    past = None
    if given("as_of") or given("valid_at"):
        past, present = _past(request)
        program, visible = (programs.all_of([own, by_then(past)]) for own in (program, visible))
    return Plan(
        mode,
        text,
        parse_vector(raw) if raw else NO_VECTOR,
        programs.unexpired(program, present),
        programs.unexpired(visible, present) if mode != SEMANTIC else b"",
        _decays(request.decay) if given("decay") else _KIND_DECAYS,
        check_time("now", request.now) if given("now") else present,
        k,
        target,
        least,
        _variety(request.diversity) if given("diversity") else None,
        present,
        past,
        share,
        not (request.no_cache or past or share is NO_SHARE),
    )


def by_keywords_instead(request: RecallRequest, present: int, share: Share) -> Plan:
    """For a text that could not be embedded."""
    (changed := RecallRequest()).CopyFrom(request)
    changed.mode = KEYWORD
    return plan_for(changed, present, share)


def by_then(past: Past) -> programs.Program:
    """The rows that had been written, and observed, at those times."""
    return programs.all_of(
        programs.until(terms.PREFIXES[field], moment)
        for field, moment in zip(terms.TIME_FIELDS, (past.valid_at, past.as_of), strict=True)
        if moment is not None
    )


def _past(request: RecallRequest) -> tuple[Past, int]:
    """Also the time that then stands for the present."""
    times = {
        name: check_time(name, getattr(request, name))
        for name in Past._fields
        if request.HasField(name)
    }
    return Past(*map(times.get, Past._fields)), [*times.values()][-1]


def _mode(mode: str, text: str, vector: bytes) -> str:
    limits.check_length("the query", text, limits.QUERY_LENGTH)
    limits.check_choice("mode", mode := mode or HYBRID, MODES)
    if not (text.strip() or vector):
        raise InvalidArgumentError("the query is empty. Give it a text or a vector.")
    if mode == KEYWORD and vector:
        raise InvalidArgumentError("a keyword query takes a text, and no vector.")
    return mode if text.strip() else SEMANTIC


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
