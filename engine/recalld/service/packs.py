"""Calls that make context packs."""

from functools import partial

from recalld.cache.l1 import NO_SHARE
from recalld.claims.switches import is_off
from recalld.index import programs
from recalld.index.view import View
from recalld.model import limits
from recalld.model.clock import Deadline, set_micros
from recalld.model.errors import ConflictError, UnavailableError
from recalld.node.node import Node
from recalld.node.space import across_a_switch
from recalld.packs.packing import DEFAULT_BUDGET, pack
from recalld.packs.tokens import estimate_within
from recalld.packs.wording import HITS
from recalld.recall import boot, traces
from recalld.recall.context import gather, mark_tensions, recall_request
from recalld.recall.plan import by_keywords_instead, plan_for
from recalld.recall.standing import by_earned_importance
from recalld.service.planning import fitting, with_novelty, with_vector
from recalld.service.recalls import note_recall
from recalld.v1 import recalld_pb2 as pb
from recalld_kernels.layout import Records


def context(node: Node, request: pb.ContextRequest, deadline: Deadline) -> pb.ContextResponse:
    candidates = gather_context(node, request, deadline)
    return pack(candidates, partial(estimate_within, candidates.budget))


@across_a_switch
def gather_context(
    node: Node, request: pb.ContextRequest, deadline: Deadline
) -> pb.ContextCandidates:
    node.recalls += 1
    recall, clock = recall_request(request), node.clock()
    limits.check_length("session", request.session, limits.NAME_LENGTH)
    has_query = bool(recall.text.strip() or recall.vector) or not request.boot
    team = node.find(request.team)
    share = team.cache.share(request.agent) if team else NO_SHARE
    plan = plan_for(recall, clock, share, needs_query=has_query)
    budget = request.budget if request.HasField("budget") else DEFAULT_BUDGET
    candidates = pb.ContextCandidates(budget=budget, trace_id=traces.new_id())
    set_micros(candidates.now, plan.now)
    if team and is_off(team.index.view.state, request.agent, request.task):
        candidates.off = True
        return candidates
    if request.boot:
        candidates.boot.SetInParent()
    if team is None or not team.exists:
        return candidates
    try:
        if has_query and team.index.view.state.dimension:
            plan = with_vector(node, team, plan, recall.scope, deadline)
    except (UnavailableError, ConflictError) as error:  # Constraints need no model.
        candidates.failures.add(part=HITS, message=str(error))
        if isinstance(error, UnavailableError):
            plan, candidates.fallback = by_keywords_instead(recall, clock, share), str(error)

    if team.index.view.state.has_novelty:
        plan = with_novelty(team, plan, recall)

    def reader(view: View) -> tuple[pb.ContextCandidates, Records]:
        scope = programs.unexpired(programs.readable(request.user, False, request.task), clock)
        view = fitting(view, plan) if len(plan.vector) else view
        gathered, found = (
            boot.gather(view, scope, plan, request) if request.boot else gather(view, scope, plan)
        )
        if request.agent and gathered.standing:  # Its trace notes the hits.
            serials = view.serials(programs.exactly(gathered.standing))
            team.traces.note_shown(request.agent, serials, [m.ordinal for m in gathered.standing])
        return gathered, found

    gathered, found = team.read(reader)
    if gathered.standing:
        by_earned_importance(gathered, team.usage)
        team.usage.note([memory.ordinal for memory in gathered.standing], clock)
    mark_tensions(gathered)
    candidates.MergeFrom(gathered)
    candidates.trace_id = note_recall(team, plan, recall, found, len(gathered.hits), clock)
    return candidates
