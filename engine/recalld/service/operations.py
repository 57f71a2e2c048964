"""Calls by which an operator reshapes a team, or looks after the whole store."""

from typing import NoReturn

from recalld.index import merging, resharding
from recalld.model import limits
from recalld.model.clock import Deadline, set_micros
from recalld.model.errors import ConflictError, UnavailableError
from recalld.node import doctor as examination
from recalld.node import reembedding
from recalld.node.node import Node
from recalld.service import audits, teams
from recalld.storage.folder import FORMAT
from recalld.v1 import recalld_pb2 as pb

_PIECE = 1 << 20  # Copying more would hold the GIL too long.
_ACTIONS = ("status", "start", "compare", "switch", "rollback", "commit")


def reshard(node: Node, request: pb.ReshardRequest, deadline: Deadline) -> pb.ReshardResponse:
    team, shards = node.existing(request.team), request.shards
    if request.cancel:
        if resharding.progress(team.index) is None:
            raise ConflictError(f'team "{team.name}" is not being resharded.')
        shards = team.index.view.state.previous_shards or 1
    limits.check_range("shards", shards, 1, limits.SHARDS)
    sizes = resharding.estimate(team.index.view, shards)
    if request.dry_run:
        return sizes
    policy = pb.SetPolicyRequest(team=team.name, policy=pb.Policy(shards=shards))
    teams.set_policy(node, policy, deadline)
    while merging.shard_count(view := node.team(team.name).index.view) == shards:
        if not merging.misplaced(view, shards):
            return sizes
        deadline.check()
        try:
            if not team.index.merge(merging.STEADY) and node.is_stopping:
                raise UnavailableError("the store is closing. The reshard goes on when it opens.")
        except OSError as error:
            raise UnavailableError(f"the index could not be written: {error}") from error
    raise ConflictError("the reshard was cancelled, or overtaken by another.")


def reembed(node: Node, request: pb.ReembedRequest, deadline: Deadline) -> pb.Reembedding:
    limits.check_choice("action", action := request.action or "status", _ACTIONS)
    team, status = node.existing(request.team), pb.Reembedding()
    if action == "start":
        limits.check_name("the model", request.model)
        limits.check_length("the URL", request.url, limits.NAME_LENGTH)
        reembedding.start(node.space, team, request.model, request.url)
        node.reembedder.errors.pop(team, None)
        node.reembedder.attend_to(team)
    elif action == "compare":
        audits.compare_models(node, team, request.queries, status)
    elif action == "switch":
        reembedding.switch(node.space, team)
    elif action == "rollback":
        reembedding.roll_back(node.space, team)
    elif action == "commit":
        reembedding.commit(team)
    state = team.index.view.state
    status.phase, status.model = reembedding.phase_of(state), state.model
    status.other_model, status.progress = (
        state.other.model,
        state.other.filled / (state.last_serial or 1),
    )
    if reembedding.is_filling(state):
        status.error = node.reembedder.errors.get(team, "")
    return status


def backup(node: Node, request: pb.BackupRequest, deadline: Deadline) -> pb.BackupResponse:
    if not request.id:
        response = pb.BackupResponse(format=FORMAT)
        set_micros(response.at, node.clock())
        response.id, sizes = node.snapshots.begin()
        response.files.update(sizes)
        return response
    if not request.file:
        node.snapshots.end(request.id)
        return pb.BackupResponse()
    limits.check_range("offset", request.offset, 0, 1 << 60)
    return pb.BackupResponse(
        data=node.snapshots.read(request.id, request.file, request.offset, _PIECE)
    )


def read_erasures(
    node: Node, request: pb.ReadErasuresRequest, deadline: Deadline
) -> pb.ReadErasuresResponse:
    return pb.ReadErasuresResponse(data=node.erasures.read(request.offset, _PIECE))


def without_a_cluster(node: Node, request: object, deadline: Deadline) -> NoReturn:
    raise ConflictError("this store is not part of a cluster. `recalld serve --cluster` makes one.")


def doctor(node: Node, request: pb.DoctorRequest, deadline: Deadline) -> pb.Diagnosis:
    diagnosis = pb.Diagnosis()
    names = sorted(state.name for state in node.stored() if request.team in ("", state.name))
    if request.team and not names:  # Asked of the database, since a damaged team may not open.
        raise ConflictError(f'there is no team "{request.team}".')
    for name in names:
        deadline.check()
        if team := node.find(name):
            examination.examine(team, request.rebuild, diagnosis)
            node.merger.attend_to(team)
    return diagnosis
