"""Calls that recall, or ask about a recall."""

from recalld.cache.l1 import NO_SHARE
from recalld.claims.switches import is_off
from recalld.index import programs
from recalld.index.filters import scope_program
from recalld.index.view import View
from recalld.model import limits
from recalld.model.clock import Deadline
from recalld.model.errors import InvalidArgumentError
from recalld.node.node import Node
from recalld.node.space import check_dimension
from recalld.node.team import Team
from recalld.recall import traces
from recalld.recall import why_not as stages
from recalld.recall.answer import answer
from recalld.recall.notes import annotate
from recalld.recall.plan import KEYWORD, Plan, plan_for
from recalld.recall.standing import working_set
from recalld.service.reads import owner
from recalld.v1 import recalld_pb2 as pb


def recall(node: Node, request: pb.RecallRequest, deadline: Deadline) -> pb.RecallResponse:
    node.recalls += 1
    team, clock = node.find(request.team), node.clock()
    plan = plan_for(request, clock, team.cache.share(request.agent) if team else NO_SHARE)
    if team is None:
        return pb.RecallResponse(trace_id=traces.new_id())
    state = team.index.view.state
    off = is_off(state, request.agent, request.scope.task)
    if off or not state.dimension:
        return pb.RecallResponse(trace_id=traces.new_id(), off=off)
    plan = with_vector(node, team, plan, request.scope, deadline)
    response, found = team.read(lambda view: answer(fitting(view, plan), plan, request))
    response.trace_id = team.traces.note(request, found, len(response.hits), clock)
    return response


def recall_batch(
    node: Node, request: pb.RecallBatchRequest, deadline: Deadline
) -> pb.RecallBatchResponse:
    limits.check_range("the number of queries", len(request.requests), 0, limits.BATCH)
    response, size = pb.RecallBatchResponse(), 0
    for each in request.requests:
        deadline.check()
        response.responses.append(one := recall(node, each, deadline))
        if (size := size + one.ByteSize()) > limits.BATCH_BYTES:
            raise InvalidArgumentError(
                f"the batch's hits pass {limits.BATCH_BYTES >> 20} MiB. Send fewer queries."
            )
    return response


def why_not(node: Node, request: pb.WhyNotRequest, deadline: Deadline) -> pb.Verdict:
    limits.check_name("the id", request.id)
    plan, scope = plan_for(request.recall, node.clock()), request.recall.scope
    team = node.find(request.recall.team)
    if team is None:
        return pb.Verdict(stage="scope", detail="The team has no memories.")
    if is_off(team.index.view.state, request.recall.agent, scope.task):
        return pb.Verdict(stage="off", detail="Memory is switched off for the agent or the task.")
    plan = with_vector(node, team, plan, scope, deadline)
    return team.read(lambda view: stages.why_not(fitting(view, plan), plan, scope, request.id))


def get_trace(node: Node, request: pb.GetTraceRequest, deadline: Deadline) -> pb.Trace:
    limits.check_name("the id", request.id)
    user, team = owner(request.user, request.all_users), node.find(request.team)
    if team is None:
        return pb.Trace()
    trace = team.traces.get(request.id, user)
    memories, then = [h.memory for h in (*trace.hits, *trace.runners_up)], trace.at.ToMicroseconds()
    annotate(team.index.view, memories, then, then)
    return trace


def prewarm(node: Node, request: pb.PrewarmRequest, deadline: Deadline) -> pb.PrewarmResponse:
    limits.check_length("agent", request.agent, limits.NAME_LENGTH)
    scope = scope_program(pb.Scope(user=request.user, task=request.task))
    if (team := node.find(request.team)) is None:
        return pb.PrewarmResponse()

    def reader(view: View) -> int:
        serials = working_set(view, programs.unexpired(scope, node.clock()), request)
        return team.cache.share(request.agent).admit(serials, view.ledger.records(serials))

    memories = team.read(reader)
    node.space.load_model(team)
    return pb.PrewarmResponse(memories=memories)


def with_vector(node: Node, team: Team, plan: Plan, scope: pb.Scope, deadline: Deadline) -> Plan:
    if len(plan.vector) or plan.mode == KEYWORD:
        return plan
    share = plan.share if plan.reuses else None
    plan = plan._replace(vector=node.space.embed_query(team, plan.text, scope, share))
    deadline.check()
    return plan


def fitting(view: View, plan: Plan) -> View:
    """Kernels trust the dimension, and the team may have been dropped and made anew."""
    if plan.mode != KEYWORD:
        check_dimension(view.state, len(plan.vector))
    return view
