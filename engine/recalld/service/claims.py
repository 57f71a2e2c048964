"""Calls that pass judgement on a stored claim."""

from collections.abc import Callable

from recalld.claims import rulings, shelf_life, weighing
from recalld.claims.actions import Action, Outcome
from recalld.claims.draft import Draft, Held
from recalld.index import programs
from recalld.index.view import View
from recalld.model import limits
from recalld.model.change import Result
from recalld.model.clock import Deadline
from recalld.model.memory import OUTDATED, WRONG
from recalld.node.node import Node
from recalld.service.reads import owner
from recalld.service.writes import commit_and_read, expected_version
from recalld.v1 import recalld_pb2 as pb


def retract(node: Node, request: pb.RetractRequest, deadline: Deadline) -> pb.AmendResponse:
    def amend(draft: Draft, view: View, held: Held) -> Held:
        status = OUTDATED if request.outdated else WRONG
        return shelf_life.retract(draft, view, held, status, request.reason)

    return _amended(node, request, amend, deadline)


def verify(node: Node, request: pb.VerifyRequest, deadline: Deadline) -> pb.AmendResponse:
    def amend(draft: Draft, view: View, held: Held) -> Held:
        if request.refuted:
            return shelf_life.retract(draft, view, held, OUTDATED, request.reason)
        return shelf_life.renew(draft, held, request.reason)

    return _amended(node, request, amend, deadline)


def prolong(node: Node, request: pb.ProlongRequest, deadline: Deadline) -> pb.CountResponse:
    limits.check_range("the number of ids", len(request.ids), 0, limits.BATCH)
    limits.check_length("user", request.user, limits.NAME_LENGTH)
    for id in request.ids:
        limits.check_name("an id", id)
    user = request.user
    program = programs.all_of([programs.named("id", *request.ids), programs.named("user", user)])

    def worth_it(view: View) -> list[str]:
        memories, clock = view.ledger.memories(view.serials(program).tolist()), node.clock()
        return [memory.id for memory in memories if shelf_life.is_worth_prolonging(memory, clock)]

    # Callers prolong on every read, and most such calls need no write.
    if (team := node.find(request.team)) is None or not team.read(worth_it):
        return pb.CountResponse()

    def change(draft: Draft) -> Result:
        for id in (ids := worth_it(team.index.view)):
            shelf_life.prolong(draft, draft.own(user, id))
        return (len(ids),)

    (count,) = team.commit(change, "", deadline, reads_index=True)
    return pb.CountResponse(count=count)


def rule(node: Node, request: pb.RuleRequest, deadline: Deadline) -> pb.AmendResponse:
    def amend(draft: Draft, view: View, held: Held) -> Held:
        return rulings.rule(draft, held, request.winner, request.reason)

    return _amended(node, request, amend, deadline)


def list_rulings(
    node: Node, request: pb.ListRulingsRequest, deadline: Deadline
) -> pb.ListRulingsResponse:
    user, team = owner(request.user, request.all_users), node.find(request.team)
    if team is None:
        return pb.ListRulingsResponse()
    view, users = team.index.view, [None] if user is None else [*{user, ""}]
    return pb.ListRulingsResponse(rulings=rulings.made(view.ledger, users, view.state.sequence))


def refit(node: Node, request: pb.TeamRequest, deadline: Deadline) -> pb.Weights:
    team = node.find(request.team)
    if team is None or not team.exists:
        return weighing.DEFAULT_WEIGHTS
    team.commit(rulings.refit, "", deadline)
    return weighing.weights_of(team.index.view.state)


def _amended(
    node: Node,
    request: pb.RetractRequest | pb.VerifyRequest | pb.RuleRequest,
    amend: Callable[[Draft, View, Held], Held],
    deadline: Deadline,
) -> pb.AmendResponse:
    limits.check_name("the id", request.id)
    limits.check_length("user", request.user, limits.NAME_LENGTH)
    limits.check_length("the reason", request.reason, limits.NOTE_LENGTH)
    team, if_version = node.team(request.team), expected_version(request)

    def change(draft: Draft) -> Outcome:
        held = draft.own(request.user, request.id)
        if if_version is not None:
            draft.check_version(held, if_version)
        serial = amend(draft, team.index.view, held).head.serial
        current = draft.own(request.user, request.id).head.serial  # A rival may have stepped up.
        return Outcome(Action.SUPERSEDED, serial, current)

    written = commit_and_read(node, team, change, request.request_id, deadline, reads_index=True)
    return pb.AmendResponse(memory=written.memory)
