"""Finding the stage at which a recall drops a memory, by running it again with stages left out."""

import numpy as np

from recalld.claims import history
from recalld.index import programs
from recalld.index.filters import scope_program
from recalld.index.tail import exchanging
from recalld.index.view import View
from recalld.model.memory import RETRACTED, is_live
from recalld.recall import links, past
from recalld.recall.plan import Plan, by_then
from recalld.recall.ranking import ranking
from recalld.v1.recalld_pb2 import Memory, RecallRequest, Verdict

_VERSIONS_TRIED = 32


def why_not(view: View, plan: Plan, request: RecallRequest, id: str) -> Verdict:
    scope, named = request.scope, programs.named("id", id)
    serials = view.serials(
        programs.all_of([named, programs.readable(scope.user, scope.all_users, "")])
    )
    if not len(serials):  # Whether another user has one is not for this reader to know.
        return Verdict(stage="scope", detail="No memory of that id is this user's, or shared.")
    memory = max(view.ledger.memories(serials.tolist()), key=lambda memory: memory.user)
    itself = programs.exactly([memory])
    if plan.past:
        view = past.view_of(view, plan.past, scope)
        itself = programs.all_of([itself, by_then(plan.past)])
    if not (then := view.serials(itself).tolist()):
        return Verdict(stage="time", detail="It had no version then.")
    (memory,) = view.ledger.memories(then)

    if scope.task and memory.task not in ("", scope.task):
        return Verdict(stage="scope", detail=f'It belongs to the task "{memory.task}".')
    if memory.notes.status in RETRACTED:
        detail = f"It was retracted as {memory.notes.status}: {memory.notes.reason}"
        return Verdict(stage="retracted", detail=detail)
    if not is_live(memory, plan.present):
        detail = f"It expired at {memory.notes.expires_at.ToJsonString()}."
        return Verdict(stage="expired", detail=detail)
    if not plan.past and not (view := view.for_reading(plan.program)).count(itself):
        detail = f"It is in the archive ({memory.notes.moved.reason or 'as written'})."
        return Verdict(stage="archived", detail=detail)
    if not view.count(programs.all_of([itself, scope_program(scope)])):
        return Verdict(stage="filter", detail="It does not pass the filter.")
    return _in_the_search(view, plan, set(request.follow), memory, then[0])


def _in_the_search(
    view: View, plan: Plan, follow: set[str], memory: Memory, serial: int
) -> Verdict:
    if serial in (hits := _hits(view, plan)):
        return Verdict(stage="returned", detail=f"It is hit {hits.index(serial) + 1}.")
    sources = view.ledger.memories(hits if follow else [])
    if sources and serial in links.linked(view, plan, sources, follow)["serial"]:
        return Verdict(stage="returned", detail="It is linked to a hit.")
    if plan.variety and serial in _hits(view, plan := plan._replace(variety=None)):
        return Verdict(stage="diversity", detail="It scores well, but gave way to other hits.")
    if plan.target < 1 and serial in _hits(view, plan := plan._replace(target=1.0)):
        detail = "The approximate search passed it by. A higher recall_target finds it."
        return Verdict(stage="not_probed", detail=detail)

    records = history.last_records(view.ledger, memory, view.state.last_serial)
    earlier = {s: v for v, s in list(records.items())[-_VERSIONS_TRIED:] if v != memory.version}
    with_earlier = exchanging(view, np.empty(0, np.int64), np.fromiter(earlier, np.int64))
    if earlier and (found := [s for s in _hits(with_earlier, plan) if s in earlier]):
        detail = f"Version {earlier[found[0]]} would be a hit, but {memory.version} is current."
        return Verdict(stage="superseded", detail=detail)
    if plan.least and serial in _hits(view, plan._replace(least=0.0)):
        return Verdict(stage="min_relevance", detail=f"Its relevance is under {plan.least:g}.")
    return Verdict(stage="outranked", detail=_shortfall(view, plan, serial))


def _hits(view: View, plan: Plan) -> list[int]:
    found, count = ranking(view, plan)
    return list(found["serial"][:count].tolist())


def _shortfall(view: View, plan: Plan, serial: int) -> str:
    found, count = ranking(view, plan._replace(k=10 * plan.k, least=0.0))
    serials = found["serial"][:count].tolist()
    if serial not in serials:
        is_cut = count == 10 * plan.k
        return (
            f"It is not among the best {count}." if is_cut else "It has none of the query's words."
        )
    own, last = found[place := serials.index(serial)], found[min(plan.k, count) - 1]
    return (
        f"It comes at {place + 1} with {own['score']:.3f} (relevance {own['relevance']:.3f} x "
        f"freshness and trust {own['weight']:.3f}), and the last hit has {last['score']:.3f}."
    )
