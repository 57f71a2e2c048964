"""Calls that recall, or ask about a recall."""

from itertools import batched

from recalld.cache.l1 import NO_SHARE
from recalld.claims.switches import is_off
from recalld.index import programs
from recalld.index.filters import scope_program
from recalld.index.view import View
from recalld.model import limits
from recalld.model.clock import Deadline
from recalld.model.crew import share_out
from recalld.model.errors import InvalidArgumentError, UnavailableError
from recalld.node.node import Node
from recalld.node.space import across_a_switch
from recalld.node.team import Team
from recalld.recall import traces
from recalld.recall import why_not as stages
from recalld.recall.answer import answer
from recalld.recall.notes import annotate
from recalld.recall.plan import Plan, by_keywords_instead, plan_for
from recalld.recall.ranking import search
from recalld.recall.standing import working_set
from recalld.service.planning import fitting, with_novelty, with_vector
from recalld.service.reads import owner, page_of
from recalld.storage.ledger import MissingVersionError
from recalld.v1 import recalld_pb2 as pb
from recalld_kernels.layout import Records

_SEARCHED_AT_ONCE = 64
_TRACES = 50


class _Recall:
    """In three steps, so that a batch can run the middle one on several cores."""

    __slots__ = ("_clock", "_fallback", "_node", "_off", "_plan", "_request", "_searched", "_team")

    def __init__(self, node: Node, request: pb.RecallRequest) -> None:
        node.recalls += 1
        team, agent, self._clock = node.find(request.team), request.agent, node.clock()
        self._plan = plan_for(request, self._clock, team.cache.share(agent) if team else NO_SHARE)
        self._node, self._request, self._off = node, request, False
        if team:
            state = team.index.view.state
            self._off = is_off(state, agent, request.scope.task)
            if state.has_novelty:
                self._plan = with_novelty(team, self._plan, request)
            team = None if self._off or not state.dimension else team
        self._team, self._fallback = team, ""

    def search(self, deadline: Deadline) -> None:
        if team := self._team:
            request, plan = self._request, self._plan
            try:
                self._plan = with_vector(self._node, team, plan, request.scope, deadline)
            except UnavailableError as error:
                self._plan = by_keywords_instead(request, self._clock, plan.share)
                self._fallback = str(error)
            self._searched = team.read(self._search)

    def respond(self) -> pb.RecallResponse:
        team, plan, request = self._team, self._plan, self._request
        if team is None:
            return pb.RecallResponse(trace_id=traces.new_id(), off=self._off)
        try:
            response, found = answer(plan, request, *self._searched)
        except MissingVersionError:  # A forget came between.
            response, found = team.read(lambda view: answer(plan, request, *self._search(view)))
        response.trace_id = note_recall(team, plan, request, found, len(response.hits), self._clock)
        if self._fallback:
            response.fallback = self._fallback
        return response

    def _search(self, view: View) -> tuple[View, Records, int]:
        return search(fitting(view, self._plan), self._plan, self._request)


@across_a_switch
def recall(node: Node, request: pb.RecallRequest, deadline: Deadline) -> pb.RecallResponse:
    (call := _Recall(node, request)).search(deadline)
    return call.respond()


@across_a_switch
def recall_batch(
    node: Node, request: pb.RecallBatchRequest, deadline: Deadline
) -> pb.RecallBatchResponse:
    limits.check_range("the number of queries", len(request.requests), 0, limits.BATCH)
    response, size = pb.RecallBatchResponse(), 0
    for some in batched(request.requests, _SEARCHED_AT_ONCE, strict=False):
        deadline.give_way()
        deadline.check()
        calls = [_Recall(node, each) for each in some]
        share_out(lambda call: call.search(deadline), calls)
        for call in calls:
            response.responses.append(one := call.respond())
            if (size := size + one.ByteSize()) > limits.BATCH_BYTES:
                raise InvalidArgumentError(
                    f"the batch's hits pass {limits.BATCH_BYTES >> 20} MiB. Send fewer queries."
                )
    return response


@across_a_switch
def why_not(node: Node, request: pb.WhyNotRequest, deadline: Deadline) -> pb.Verdict:
    limits.check_name("the id", request.id)
    plan, scope = plan_for(request.recall, node.clock()), request.recall.scope
    team = node.find(request.recall.team)
    if team is None:
        return pb.Verdict(stage="scope", detail="The team has no memories.")
    if is_off(team.index.view.state, request.recall.agent, scope.task):
        return pb.Verdict(stage="off", detail="Memory is switched off for the agent or the task.")
    plan = with_vector(node, team, plan, scope, deadline)
    recall, id = request.recall, request.id
    plan = with_novelty(team, plan, recall)
    return team.read(lambda view: stages.why_not(fitting(view, plan), plan, recall, id))


def get_trace(node: Node, request: pb.GetTraceRequest, deadline: Deadline) -> pb.Trace:
    limits.check_name("the id", request.id)
    user, team = owner(request.user, request.all_users), node.find(request.team)
    if team is None:
        return pb.Trace()
    trace = team.traces.get(team.index.view, request.id, user)
    memories, then = [h.memory for h in (*trace.hits, *trace.runners_up)], trace.at.ToMicroseconds()
    annotate(team.index.view, memories, then, then)
    return trace


def list_traces(
    node: Node, request: pb.ListTracesRequest, deadline: Deadline
) -> pb.ListTracesResponse:
    size = request.page_size if request.HasField("page_size") else _TRACES
    limits.check_range("page_size", size, 1, traces.KEPT)
    limits.check_length("after", request.after, limits.NAME_LENGTH)
    user, team = owner(request.user, request.all_users), node.find(request.team)
    if team is None:
        return pb.ListTracesResponse()
    page, has_more = page_of(team.traces.latest(team.index.view, user, request.after), size)
    return pb.ListTracesResponse(traces=page, next=page[-1].id if has_more else "")


def prewarm(node: Node, request: pb.PrewarmRequest, deadline: Deadline) -> pb.PrewarmResponse:
    limits.check_length("agent", request.agent, limits.NAME_LENGTH)
    scope = scope_program(pb.Scope(user=request.user, task=request.task))
    if (team := node.find(request.team)) is None:
        return pb.PrewarmResponse()

    def reader(view: View) -> int:
        serials = working_set(
            view.for_reading(scope), programs.unexpired(scope, node.clock()), request
        )
        return team.cache.share(request.agent).admit(serials, view.ledger.records(serials))

    memories = team.read(reader)
    node.space.load_model(team)
    return pb.PrewarmResponse(memories=memories)


def note_recall(
    team: Team, plan: Plan, request: pb.RecallRequest, found: Records, hits: int, clock: int
) -> str:
    """`found` starts with the hits. Returns the trace's id."""
    team.usage.note_hits(found, hits, clock)
    if plan.novelty != 1:
        team.novelty.note(request, found["ordinal"][:hits])
    return team.traces.note(request, found, hits, clock)
