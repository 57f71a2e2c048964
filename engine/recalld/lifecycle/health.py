"""The ways in which a team's memory goes bad with age, from its memories and its recent recalls."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from recalld.index import programs, terms
from recalld.index.filters import filter_program
from recalld.index.view import View
from recalld.model.clock import micros
from recalld.v1.recalld_pb2 import Finding, Memory, Name, Trace

_ENOUGH = 20
_EXAMPLES = 10
_FEW = 5  # Memories, or fewer in a team that is too small for so many to be few.

_GUESSES = filter_program(  # A published topic has its evidence in another team.
    '{"source": {"$in": ["inferred", "synthetic"]}, "metadata.published_by": {"$exists": false}}'
)
_UNSUPPORTED = filter_program('{"evidence": {"$exists": false}}')
_WITH_OUTCOME = filter_program('{"outcome": {"$exists": true}}')
_HIGH = filter_program('{"importance": {"$gte": 8}}')
_ORDINARY = filter_program('{"pinned": false, "kind": {"$ne": "constraint"}}')
_KEYED = filter_program('{"key": {"$exists": true}}')
_DISPUTED = programs.within(programs.just(terms.DISPUTED))

_LIMITS = {
    "stale_reliance": (0.3, "of recalls led with a claim that is stale, overdue or undermined"),
    "unsupported_inference": (0.2, "of inferred and synthetic memories cite no evidence"),
    "cross_task_recall": (0.2, "of recalls mixed memories of several tasks"),
    "repetition": (0.5, "of different queries led with one of the same few memories"),
    "one_sided_outcomes": (0.9, "of recalled outcomes were the same one, though others are stored"),
    "importance_inflation": (0.25, "of memories state an importance of 8 or more"),
    "conflict_rate": (0.05, "of keyed claims are in an open conflict"),
}


def findings(view: View, traces: Sequence[Trace], now: int) -> Iterator[Finding]:
    view, traces = view.for_reading(b""), [trace for trace in traces if trace.hits]

    def share_of(name: str, among: programs.Program, program: programs.Program) -> Finding:
        cases = programs.unexpired(among, now)
        found = programs.all_of([cases, program])
        examples = view.ledger.memories(view.serials(found, limit=_EXAMPLES).tolist())
        return _finding(name, view.count(found), view.count(cases), examples)

    stale = [t.hits[0].memory for t in traces if _is_stale(view, t.hits[0].memory, micros(t.at))]
    yield _finding("stale_reliance", len(stale), len(traces), stale)
    yield share_of("unsupported_inference", _GUESSES, _UNSUPPORTED)
    strays = [own for trace in traces if (own := _of_other_tasks(trace))]
    yield _finding(
        "cross_task_recall", len(strays), len(traces), (m for own in strays for m in own)
    )
    yield _repetition(view, traces)
    yield _one_sided(view, traces, now)
    yield share_of("importance_inflation", _ORDINARY, _HIGH)
    yield share_of("conflict_rate", _KEYED, _DISPUTED)


def _finding(name: str, count: int, sample: int, examples: Iterable[Memory]) -> Finding:
    (limit, meaning), value = _LIMITS[name], count / max(sample, 1)
    most_often = Counter((memory.id, memory.user) for memory in examples).most_common(_EXAMPLES)
    return Finding(
        name=name,
        value=value,
        sample=sample,
        limit=limit,
        is_concern=sample >= _ENOUGH and value > limit,
        meaning=meaning,
        examples=[Name(id=id, user=user) for (id, user), _ in most_often],
    )


def _is_stale(view: View, memory: Memory, then: int) -> bool:
    notes = memory.notes
    if notes.undermined_by or (notes.HasField("due_at") and micros(notes.due_at) <= then):
        return True
    ages = memory.kind not in ("event", "constraint") and not memory.pinned
    return (
        ages and then - max(micros(memory.observed_at), micros(notes.checked_at)) > view.stale_after
    )


def _of_other_tasks(trace: Trace) -> list[Memory]:
    """Than that of the best hit which has one."""
    tasked = [hit.memory for hit in trace.hits if hit.memory.task]
    return [memory for memory in tasked if memory.task != tasked[0].task]


def _repetition(view: View, traces: Sequence[Trace]) -> Finding:
    """One question that is asked again and again should get one answer."""
    firsts = list({(t.request.text, t.request.vector): t.hits[0].memory for t in traces}.values())
    few = dict(Counter(m.ordinal for m in firsts).most_common(min(_FEW, view.live_rows // 10)))
    again = [memory for memory in firsts if few.get(memory.ordinal, 0) > 1]
    return _finding("repetition", len(again), len(firsts), again)


def _one_sided(view: View, traces: Sequence[Trace], now: int) -> Finding:
    """Its examples are of the outcomes that recalls pass over."""
    outcomes = Counter(o for trace in traces for hit in trace.hits if (o := hit.memory.outcome))
    commonest, count = (outcomes.most_common(1) or [("", 0)])[0]
    others = programs.all_of(
        [_WITH_OUTCOME, programs.negated(programs.named("outcome", commonest))]
    )
    serials = view.serials(programs.unexpired(others, now), limit=_EXAMPLES).tolist()
    unheard = view.ledger.memories(serials) if count else []
    return _finding("one_sided_outcomes", count if unheard else 0, outcomes.total(), unheard)
