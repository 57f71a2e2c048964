"""Running a team's real queries again: to measure recall, or to compare two models."""

from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean

from recalld.claims.draft import Draft
from recalld.index import programs
from recalld.index.view import View
from recalld.model import limits
from recalld.model.clock import Deadline
from recalld.model.errors import InvalidArgumentError
from recalld.node import reembedding
from recalld.node.node import Node
from recalld.node.space import across_a_switch
from recalld.node.team import Team
from recalld.recall.plan import KEYWORD, SEMANTIC, Plan, plan_for
from recalld.recall.ranking import ranking
from recalld.service.planning import fitting, with_vector
from recalld.storage.ledger import MissingVersionError
from recalld.v1 import recalld_pb2 as pb
from recalld.v1.storage_pb2 import TeamState

_AUDITED = 300
_ENOUGH = 20  # Fewer queries say too little to change anything by.
_MOST_CAUTION = 6
_COMPARED = 50


@across_a_switch
def audit(node: Node, request: pb.AuditRequest, deadline: Deadline) -> pb.Audit:
    team = node.find(request.team)
    if team is None or not (plans := _dense_plans(node, team, deadline)):
        return pb.Audit(caution=1 << team.index.view.state.caution if team else 1)
    target, before = fmean(plan.target for plan in plans), team.index.view.state.caution
    adjusts = len(plans) >= _ENOUGH and not request.dry_run

    def reader(view: View) -> tuple[float, float, int]:
        truths = [_hits(view, plan._replace(target=1.0)) for plan in plans]

        def recall_at(caution: int) -> float:
            (state := TeamState()).CopyFrom(view.state)
            state.caution = caution
            trial = view.following(state, view.segments)
            return fmean(
                _overlap(_hits(trial, p), truth) for p, truth in zip(plans, truths, strict=True)
            )

        recall = recall_at(before)
        for caution in range(_MOST_CAUTION + 1) if adjusts else [before]:
            if (after := recall if caution == before else recall_at(caution)) >= target:
                break
        return recall, after, caution

    recall, after, caution = team.read(reader)

    def rule(draft: Draft) -> None:
        draft.state.caution = caution

    if caution != before:
        team.commit(rule, "", deadline)
    return pb.Audit(
        queries=len(plans),
        target=target,
        recall=recall,
        recalibrated_recall=after,
        caution=1 << caution,
    )


def compare_models(node: Node, team: Team, queries: Sequence[str], status: pb.Reembedding) -> None:
    limits.check_range("the number of queries", len(queries), 0, limits.BATCH)
    requests = [_for_all_users(query) for query in queries] or _text_queries(team)
    views = team.index.view, reembedding.other_view(node.space, team)
    differences = []
    for request in requests:
        try:
            differences.append(_difference(node, views, request))
        except MissingVersionError:  # A forget came between. Once more, where none can.
            with team.held_still() as view:
                views = view, reembedding.other_view(node.space, team)
                differences.append(_difference(node, views, request))
    if differences:
        status.overlap = fmean(difference.overlap for difference in differences)
        status.differences.extend(sorted(differences, key=lambda difference: difference.overlap))


def _difference(node: Node, views: tuple[View, View], request: pb.RecallRequest) -> pb.Difference:
    plan = plan_for(request, node.clock())
    ours, theirs = (
        _hits(view, plan._replace(vector=node.space.embed_for(view, plan.text))) for view in views
    )
    lost, gained = (
        views[0].ledger.memories(serial for serial in one if serial not in other)
        for one, other in ((ours, theirs), (theirs, ours))
    )
    return pb.Difference(
        query=request.text, overlap=_overlap(theirs, ours), lost=lost, gained=gained
    )


def _dense_plans(node: Node, team: Team, deadline: Deadline) -> list[Plan]:
    """The target is a promise about the search by vector, before fusion and diversity."""
    plans: list[Plan] = []
    for request in team.traces.recent():
        with suppress(InvalidArgumentError):  # A pack with no query, or a vector of an old model.
            plan = plan_for(request, node.clock())
            if plan.mode != KEYWORD and plan.target < 1 and not plan.past:
                plan = with_vector(node, team, plan, request.scope, deadline)
                fitting(team.index.view, plan)
                plans.append(plan._replace(mode=SEMANTIC, variety=None))
        if len(plans) == _AUDITED:
            break
    return plans


def _text_queries(team: Team) -> list[pb.RecallRequest]:
    texts = (r for r in team.traces.recent() if r.text.strip() and r.mode != KEYWORD)
    if recent := [pb.RecallRequest(text=r.text, scope=r.scope, mode=r.mode) for r in texts]:
        return recent[:_COMPARED]

    def reader(view: View) -> list[pb.Memory]:
        serials = view.serials(programs.EVERYTHING)
        return view.ledger.memories(
            serials[:: max(len(serials) // _COMPARED, 1)][:_COMPARED].tolist()
        )

    return [_for_all_users(m.text[:1000]) for m in team.read(reader) if m.text[:1000].strip()]


def _for_all_users(text: str) -> pb.RecallRequest:
    return pb.RecallRequest(text=text, scope=pb.Scope(all_users=True))


def _hits(view: View, plan: Plan) -> list[int]:
    found, count = ranking(fitting(view, plan).for_reading(plan.program), plan)
    return list(found["serial"][:count].tolist())


def _overlap(hits: list[int], truth: list[int]) -> float:
    return len({*hits} & {*truth}) / len(truth) if truth else 1.0
