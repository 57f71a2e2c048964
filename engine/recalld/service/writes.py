"""Calls that write memories: validate, embed, then commit."""

from collections.abc import Callable

from recalld.claims import history, writing
from recalld.claims.actions import Action, Outcome
from recalld.claims.draft import Draft, Held, copy_of
from recalld.model import limits
from recalld.model.change import Result, fingerprint
from recalld.model.clock import Deadline
from recalld.model.errors import ConflictError, InvalidArgumentError
from recalld.model.memory import dimension_of
from recalld.model.validation import complete
from recalld.node.node import Node
from recalld.node.space import across_a_switch
from recalld.node.team import Team
from recalld.recall.notes import annotate
from recalld.storage import tables
from recalld.storage.ledger import MissingVersionError
from recalld.v1 import recalld_pb2 as pb


@across_a_switch
def remember(node: Node, request: pb.RememberRequest, deadline: Deadline) -> pb.RememberResponse:
    memory, if_version = copy_of(request.memory), expected_version(request)
    complete([memory])
    if if_version is not None and not (memory.id or memory.key):
        raise InvalidArgumentError("if_version needs the id or the key that it is about.")
    team = node.team(request.team)
    embedder = node.space.embed_missing(team, [memory], deadline)

    def has_recalled(held: Held) -> bool:
        return history.is_among(team.index.view.ledger, held, team.traces.shown_to(memory.agent))

    def rule(draft: Draft) -> Outcome:
        node.space.admit(team.index.view, draft.state, dimension_of(memory), embedder)
        return writing.remember(
            draft, memory, embedded=bool(embedder), if_version=if_version, has_recalled=has_recalled
        )

    return commit_and_read(node, team, rule, request.request_id, deadline)


@across_a_switch
def correct(node: Node, request: pb.RememberRequest, deadline: Deadline) -> pb.RememberResponse:
    given = copy_of(request.memory)
    limits.check_name("the id", given.id)
    checked = copy_of(given)
    complete([checked])
    team = node.team(request.team)
    embedder = node.space.embed_missing(team, [checked], deadline)
    given.vector, given.parts = checked.vector, checked.parts

    def rule(draft: Draft) -> Outcome:
        memory = writing.corrected(draft, given)
        node.space.admit(team.index.view, draft.state, dimension_of(memory), embedder)
        return writing.correct(draft, memory, expected_version(request))

    return commit_and_read(node, team, rule, request.request_id, deadline)


def once(node: Node, request: pb.OnceRequest, deadline: Deadline) -> pb.OnceResponse:
    limits.check_name("the key", request.key)
    limits.check_length("user", request.user, limits.NAME_LENGTH)
    key = tables.owned(tables.GUARDS, request.user) + fingerprint(request.key)

    def rule(draft: Draft) -> Result:
        is_first = draft.get(key) is None
        draft.put(key, b"")
        return (is_first,)

    (first,) = node.team(request.team).commit(rule, request.request_id, deadline)
    return pb.OnceResponse(first=bool(first))


def expected_version(
    request: pb.RememberRequest | pb.RetractRequest | pb.VerifyRequest | pb.RuleRequest,
) -> int | None:
    return request.if_version if request.HasField("if_version") else None


def commit_and_read(
    node: Node,
    team: Team,
    rule: Callable[[Draft], Outcome],
    request_id: str,
    deadline: Deadline,
    *,
    reads_index: bool = False,
) -> pb.RememberResponse:
    """The records are taken under the lock, since a forget may follow at once."""
    records: dict[int, pb.Memory] = {}

    def recording(draft: Draft) -> Outcome:
        outcome = rule(draft)
        records.update(draft.memories({outcome.serial, outcome.current}))
        return outcome

    action, serial, current = team.commit(recording, request_id, deadline, reads_index=reads_index)
    view, clock = team.index.view, node.clock()
    if not records:  # The request had been applied before.
        try:
            records.update(
                zip([serial, current], view.ledger.memories([serial, current]), strict=True)
            )
        except MissingVersionError:
            raise ConflictError(
                "this write was applied, but has since been forgotten, prolonged or archived."
            ) from None
    response = pb.RememberResponse(memory=records[serial], action=Action(action).name.lower())
    if serial != current:
        response.current.CopyFrom(records[current])
        history.with_status(response.memory, serial, response.current, clock)
    if action in (Action.REPEATED, Action.CORROBORATED):
        team.usage.note([response.memory.ordinal], clock)
    annotate(view, [response.memory, response.current], clock, clock)
    return response
