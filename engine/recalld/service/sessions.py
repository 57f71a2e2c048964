"""Calls that open, close and list sessions."""

import os

from recalld.claims import sessions, writing
from recalld.claims.draft import Draft
from recalld.index.view import View
from recalld.model import limits
from recalld.model.change import fingerprint
from recalld.model.clock import Deadline
from recalld.model.errors import ConflictError
from recalld.model.memory import dimension_of
from recalld.model.validation import complete
from recalld.node.node import Node
from recalld.node.space import across_a_switch
from recalld.node.team import Team
from recalld.recall.boot import summary_of
from recalld.service.reads import owner
from recalld.v1 import recalld_pb2 as pb


def open_session(node: Node, request: pb.OpenSessionRequest, deadline: Deadline) -> pb.Session:
    given = request.session
    for name in ("id", "user", "agent", "task"):
        limits.check_length(name, getattr(given, name), limits.NAME_LENGTH)
    # A request that is sent again must come to the same id.
    given.id = given.id or fingerprint(request.request_id or os.urandom(16).hex())[:12].hex()
    team = node.team(request.team)
    team.commit(lambda draft: sessions.begin(draft, given), request.request_id, deadline)
    return _as_stored(node, team, given.user, given.id)


@across_a_switch
def close_session(node: Node, request: pb.CloseSessionRequest, deadline: Deadline) -> pb.Session:
    user, id, outcome = request.user, request.id, request.outcome
    limits.check_name("the session's id", id)
    for name in ("user", "outcome"):
        limits.check_length(name, getattr(request, name), limits.NAME_LENGTH)
    team = node.team(request.team)
    if summary := sessions.summary_memory(user, id, outcome, request.summary):
        summary.vector, summary.id = request.vector, os.urandom(12).hex()
        complete([summary])
        embedder = node.space.embed_missing(team, [summary], deadline)

    def rule(draft: Draft) -> None:
        if summary:
            node.space.admit(team.index.view, draft.state, dimension_of(summary), embedder)
            sessions.append(draft, summary)
            writing.remember(draft, summary, embedded=bool(embedder))
        sessions.close(draft, user, id, outcome, summary.id if summary else "")

    team.commit(rule, request.request_id, deadline)
    node.merger.attend_to(team)
    return _as_stored(node, team, user, id)


def list_sessions(
    node: Node, request: pb.ListSessionsRequest, deadline: Deadline
) -> pb.ListSessionsResponse:
    user, limit = owner(request.user, request.all_users), 100
    limits.check_length("agent", request.agent, limits.NAME_LENGTH)
    if request.HasField("limit"):
        limits.check_range("limit", limit := request.limit, 1, limits.PAGE)

    def reader(view: View) -> pb.ListSessionsResponse:
        newest = sessions.newest(view.ledger, user, request.agent, limit)
        return pb.ListSessionsResponse(sessions=[_whole(view, s, node.clock()) for s in newest])

    team = node.find(request.team)
    return team.read(reader) if team else pb.ListSessionsResponse()


def _as_stored(node: Node, team: Team, user: str, id: str) -> pb.Session:
    if (session := sessions.find(team.index.view.ledger, user, id)) is None:
        raise ConflictError("this write was applied, but has since been erased.")
    return team.read(lambda view: _whole(view, session, node.clock()))


def _whole(view: View, session: pb.Session, clock: int) -> pb.Session:
    if memory := summary_of(view, session, clock):
        session.summary.CopyFrom(sessions.summary_in(memory))
    return session
