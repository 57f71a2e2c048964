"""Calls about a team's lifecycle."""

from contextlib import suppress

from recalld.claims import history
from recalld.claims.draft import Draft
from recalld.index import programs
from recalld.index.filters import filter_program, scope_program
from recalld.index.view import View
from recalld.lifecycle import feedback as learning
from recalld.lifecycle import health, moves, passes, policies, topics
from recalld.model import limits
from recalld.model.change import Result
from recalld.model.clock import Deadline
from recalld.model.errors import InvalidArgumentError, ModelChangedError
from recalld.model.memory import ARCHIVE
from recalld.node.node import Node
from recalld.node.team import Team
from recalld.recall.plan import plan_for
from recalld.recall.usage import effective_importance
from recalld.service.planning import fitting, with_vector
from recalld.service.reads import owner
from recalld.v1 import recalld_pb2 as pb
from recalld.v1.storage_pb2 import TeamState

_STEP = 128
_REASONS = ("idle", "duplicate", "pruned", "asked")


def get_lifecycle(node: Node, request: pb.TeamRequest, deadline: Deadline) -> pb.Lifecycles:
    team = node.find(request.team)
    return policies.all_of(team.index.view.state if team else TeamState())


def set_lifecycle(node: Node, request: pb.LifecycleRequest, deadline: Deadline) -> pb.Lifecycles:
    limits.check_length("agent", request.agent, limits.NAME_LENGTH)
    team = node.team(request.team)
    change = request.agent, request.preset, request.lifecycle
    team.commit(lambda draft: policies.change(draft.state, *change), "", deadline)
    return policies.all_of(team.index.view.state)


def compact(node: Node, request: pb.CompactRequest, deadline: Deadline) -> pb.Compaction:
    if (team := node.find(request.team)) is None or not team.exists:
        policies.check(policies.all_of(TeamState(), request.lifecycle))
        return pb.Compaction()
    return passes.run(node, team, request.lifecycle, request.dry_run, deadline)


def archive(node: Node, request: pb.ArchiveRequest, deadline: Deadline) -> pb.ArchiveResponse:
    program, restores, reason = _named(request), request.restore, request.reason
    team, total, after = node.find(request.team), 0, 0
    if team is None or not team.exists:
        return pb.ArchiveResponse()

    def move_some(draft: Draft) -> Result:
        view = team.index.view
        memories = view.ledger.memories(view.serials(program, after, _STEP).tolist())
        chosen = [memory for memory in memories if reason in ("", memory.notes.moved.reason)]
        if restores:
            moves.restore(draft, chosen)
            team.usage.note([memory.ordinal for memory in chosen], draft.clock, counts=False)
        else:
            chosen = moves.archive(draft, view, chosen)
        return len(chosen), memories[-1].ordinal if len(memories) == _STEP else 0

    while True:
        count, after = team.commit(move_some, "", deadline, reads_index=True)
        total += count
        if not after:
            return pb.ArchiveResponse(count=total)


def feedback(node: Node, request: pb.FeedbackRequest, deadline: Deadline) -> pb.FeedbackResponse:
    limits.check_name("the trace's id", request.trace_id)
    limits.check_range("the length of used", len(request.used), 0, 2 * limits.K)
    user, team = owner(request.user, request.all_users), node.find(request.team)
    if team is None or not (trace := team.traces.get(team.index.view, request.trace_id, user)).id:
        return pb.FeedbackResponse()
    # By id and not from the trace, since a pack's standing memories are no hits.
    scope = trace.request.scope
    program = programs.all_of(
        [programs.named("id", *request.used), programs.readable(scope.user, scope.all_users, "")]
    )
    success = request.success or not request.HasField("success")

    def reader(view: View) -> list[pb.Memory]:
        return view.ledger.memories(view.serials(program, limit=2 * limits.K).tolist())

    hits = {(hit.memory.user, hit.memory.id) for hit in trace.hits}
    found = sorted(team.read(reader), key=lambda m: ((m.user, m.id) in hits, m.user))
    used = list({memory.id: memory for memory in found}.values())
    learning.take(team.index.view, team.usage, used, success, node.clock())
    if used and success and not scope.all_users and topics.has_topics(team.index.view, scope.user):
        _anchor_topic(node, team, trace.request, deadline)
    return pb.FeedbackResponse(taken=True)


def get_usage(node: Node, request: pb.GetRequest, deadline: Deadline) -> pb.Usage:
    limits.check_name("the id", request.id)
    limits.check_length("user", request.user, limits.NAME_LENGTH)
    team, named = node.find(request.team), programs.named("id", request.id)
    if not (team and (memory := team.read(lambda view: history.latest(view, named, request.user)))):
        return pb.Usage()
    (use,), (importance,) = (
        team.usage.of([memory.ordinal]),
        effective_importance(team.usage, [memory]),
    )
    usage = pb.Usage(recalls=int(use["recalls"]), useful=int(use["useful"]), importance=importance)
    if use["last"]:
        usage.last_used_at.seconds = int(use["last"])
    return usage


def get_team_health(node: Node, request: pb.TeamRequest, deadline: Deadline) -> pb.TeamHealth:
    if (team := node.find(request.team)) is None or not team.exists:
        return pb.TeamHealth()
    traces = team.traces.all(team.index.view)
    return team.read(
        lambda view: pb.TeamHealth(findings=health.findings(view, traces, node.clock()))
    )


def _anchor_topic(node: Node, team: Team, recall: pb.RecallRequest, deadline: Deadline) -> None:
    # A pack may have had no query, and the team may have changed its model since.
    with suppress(InvalidArgumentError, ModelChangedError):
        plan = plan_for(recall, node.clock(), team.cache.share(recall.agent))
        if len((plan := with_vector(node, team, plan, recall.scope, deadline)).vector):

            def rule(draft: Draft) -> None:
                topics.anchor(draft, fitting(team.index.view, plan), plan, recall.scope.user)

            team.commit(rule, "", deadline, reads_index=True)


def _named(request: pb.ArchiveRequest) -> programs.Program:
    scope = pb.Scope(
        user=request.user, all_users=request.all_users, task=request.task, where=request.where
    )
    conditions = [scope_program(scope, programs.writable)]
    if request.reason:
        limits.check_choice("reason", request.reason, _REASONS if request.restore else ())
    if request.id:
        limits.check_length("id", request.id, limits.NAME_LENGTH)
        conditions.append(programs.named("id", request.id))
    elif not request.restore and filter_program(request.where) == programs.EVERYTHING:
        raise InvalidArgumentError("archive needs an id, or a filter that is not empty.")
    archived = programs.named("tier", ARCHIVE)
    return programs.all_of(
        [*conditions, archived if request.restore else programs.negated(archived)]
    )
