"""Calls that delete."""

import logging

from recalld.claims import erasing
from recalld.claims.draft import Draft
from recalld.index import programs
from recalld.index.filters import filter_program, scope_program
from recalld.model import limits
from recalld.model.change import Result
from recalld.model.clock import Deadline
from recalld.model.errors import InvalidArgumentError, UnavailableError
from recalld.node.node import Node
from recalld.node.purging import purge
from recalld.service.reads import owner
from recalld.v1 import recalld_pb2 as pb

_PLACES = ("the database and its log", "index segments and their postings", "traces", "caches")
_OUT_OF_REACH = (
    "backups, snapshots and exports that were made earlier, and files that were imported",
    "copies in memories outside the scope: other users', shared ones, or published topics",
    "freed blocks of the disk and of RAM, until they are reused",
    "what clients and an embedding endpoint were sent",
)

log = logging.getLogger(__name__)


def forget(node: Node, request: pb.ForgetRequest, deadline: Deadline) -> pb.ForgetResponse:
    program = scope_program(request.scope, programs.writable)
    if request.id:
        limits.check_length("id", request.id, limits.NAME_LENGTH)
        program = programs.all_of([programs.named("id", request.id), program])
    elif not _has_filter(request.scope):
        raise InvalidArgumentError(
            "forget needs an id, or a filter that is not empty. To delete all, drop the team."
        )
    team = node.find(request.team)
    if team is None or not team.exists:
        return pb.ForgetResponse()

    def rule(draft: Draft) -> Result:
        count = len(erasing.forget(draft, team.index.view, program))
        node.erasures.note_removals(draft.change, draft.erased_versions)
        return (count,)

    (count,) = team.commit(rule, request.request_id, deadline, reads_index=True)
    node.merger.attend_to(team)
    return pb.ForgetResponse(count=count)


def erase(node: Node, request: pb.EraseRequest, deadline: Deadline) -> pb.Receipt:
    scope = request.scope
    program, user = scope_program(scope, programs.writable), owner(scope.user, scope.all_users)
    if not (_has_filter(scope) or (user and not scope.where)):
        raise InvalidArgumentError(
            "erase needs a user alone, or a filter that is not empty. To delete all, drop the team."
        )
    team = node.find(request.team)
    if team is None or not team.exists:
        return pb.Receipt(purged=_PLACES, out_of_reach=_OUT_OF_REACH)

    def rule(draft: Draft) -> Result:
        draft.state.unpurged = draft.state.sequence
        if user and not scope.task and not _has_filter(scope):
            erased = erasing.erase_user(draft, team.index.view, user)
        else:
            erased = erasing.erase_matching(draft, team.index.view, program, user)
        node.erasures.note_removals(draft.change, draft.erased_versions)
        return erased

    erased = erasing.Erased(*team.commit(rule, request.request_id, deadline, reads_index=True))
    try:
        is_done = purge(team)
    except (OSError, UnavailableError) as error:
        log.warning('an erasure in team "%s" is unfinished: %s', team.name, error)
        is_done = False
    node.merger.attend_to(team)
    purged, pending = (_PLACES, ()) if is_done else ((), _PLACES)
    return pb.Receipt(
        **erased._asdict(), purged=purged, pending=pending, out_of_reach=_OUT_OF_REACH
    )


def _has_filter(scope: pb.Scope) -> bool:
    return filter_program(scope.where) != programs.EVERYTHING
