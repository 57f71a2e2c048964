"""The calls that only a cluster has, and those that mean more in one."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NoReturn

from google.protobuf.message import Message

from recalld.cluster import planning
from recalld.cluster.copy import Copy
from recalld.cluster.node import Member
from recalld.model import limits
from recalld.model.clock import Deadline
from recalld.model.errors import ConflictError, InvalidArgumentError, MovedError, UnavailableError
from recalld.service import calls as single
from recalld.v1 import recalld_pb2 as pb

_PLACES = ("the cluster's log", "its snapshots in the object store")
_OUT_OF_REACH = (
    "PostgreSQL's dead rows, write-ahead log and backups, until it vacuums and reuses them",
    "earlier versions of objects, if the bucket keeps them",
)
_PURGE_PATIENCE = 30.0  # Seconds, for the copies on live nodes.


def get_cluster(node: Member, request: pb.ClusterRequest, deadline: Deadline) -> pb.Cluster:
    return pb.Cluster(nodes=node.directory.nodes(), teams=node.directory.placements())


def place(node: Member, request: pb.PlaceRequest, deadline: Deadline) -> pb.Relocation:
    name, me = request.team, node.lease.name
    if not node.find(name):
        raise ConflictError(f'there is no team "{name}".')
    copy = node.copies.lead(name)
    if found := node.directory.placements(name):
        before = found[0]
    elif request.sets_replicas:
        raise ConflictError(f'there is no team "{name}".')
    else:  # Its first write will be made there.
        before = pb.Placement(team=name, owner=me)
    owner = request.owner or me
    replicas = sorted(set(request.replicas)) if request.sets_replicas else list(before.replicas)
    added = [replica for replica in replicas if replica not in before.replicas]
    _check_takers(node, {*added, owner} - {me})
    if not request.dry_run:
        copy.rows.set_replicas(replicas)
        for replica in set(added) - {me}:
            node.peers.have_follow(replica, name, deadline)
        if owner != me:
            _move(node, copy, owner, deadline)
    return planning.relocation(before, owner, replicas)


def plan_places(node: Member, request: pb.PlanRequest, deadline: Deadline) -> pb.Plan:
    directory, name = node.directory, request.drain
    nodes, teams = directory.nodes(), directory.placements()
    if not name:
        if request.undo or request.remove:
            raise InvalidArgumentError("undo and remove need the name of a node.")
        return pb.Plan(relocations=planning.evening_out(nodes, teams))
    if _named(nodes, name).is_live and request.remove:
        raise ConflictError(f'the node "{name}" is live. Drain it and stop it first.')
    plan = pb.Plan(relocations=[] if request.undo else planning.draining(name, nodes, teams))
    if not request.dry_run:
        directory.set_draining(name, not request.undo)
        if request.remove and not request.undo:
            directory.remove(name)
    return plan


def follow(node: Member, request: pb.FollowRequest, deadline: Deadline) -> pb.FollowResponse:
    limits.check_team(request.team)
    copy = node.copies.follow(request.team, patience=min(deadline.left(), 3600))
    if not copy.team.loaded_view:
        with suppress(UnavailableError):
            node.space.load_model(copy.team)  # Which loads its index too.
    copy.team.used = time.monotonic()
    return copy.take_notes()


def erase(node: Member, request: pb.EraseRequest, deadline: Deadline) -> Message:
    receipt: Any = single.CALLS["Erase"](node, request, deadline)
    receipt.out_of_reach.extend(_OUT_OF_REACH)
    if receipt.pending:
        receipt.pending.extend([*_PLACES, "the copies on other nodes"])
        return receipt  # type: ignore[no-any-return]
    rows, patience = node.copies.rows_of(request.team), Deadline.after(_PURGE_PATIENCE)
    while any((unpurged := rows.unpurged_copies()).values()) and patience.left():
        time.sleep(0.05)
    receipt.purged.extend(_PLACES if unpurged else [*_PLACES, "the copies on other nodes"])
    receipt.pending.extend(
        f'the copy on the node "{name}", which deletes it before it serves the team again'
        for name in unpurged
    )
    return receipt  # type: ignore[no-any-return]


def refuse_backup(node: Member, request: object, deadline: Deadline) -> NoReturn:
    raise ConflictError(
        "a node's folder is only a cache. Back up PostgreSQL and the object store, or export teams."
    )


def _after_gathering(name: str) -> Callable[[Member, Any, Deadline], Message]:
    def run(node: Member, request: Any, deadline: Deadline) -> Message:
        if copy := node.copies.open.get(request.team):
            node.gather_notes(copy)
        return single.CALLS[name](node, request, deadline)

    return run


def _before_a_snapshot(name: str) -> Callable[[Member, Any, Deadline], Message]:
    def run(node: Member, request: Any, deadline: Deadline) -> Message:
        response = single.CALLS[name](node, request, deadline)
        if (copy := node.copies.open.get(request.team)) and not getattr(request, "dry_run", False):
            with suppress(UnavailableError):  # Another node would only have to build it again.
                node.take_snapshot(copy)
        return response

    return run


def _move(node: Member, copy: Copy, heir: str, deadline: Deadline) -> None:
    """The heir fetches the team while it is served here, and has little left to take over."""
    try:
        copy.rows.name_heir(heir)
        for _ in range(2):
            copy.keep_notes(node.peers.have_follow(heir, copy.team.name, deadline))
        node.copies.hand_over(copy, heir)
    except BaseException:
        with suppress(MovedError):
            copy.rows.name_heir(None)
        raise


def _check_takers(node: Member, names: Iterable[str]) -> None:
    nodes = node.directory.nodes()
    for name in names:
        if not (found := _named(nodes, name)).is_live or found.is_draining:
            raise ConflictError(f'the node "{name}" is {"draining" if found.is_live else "down"}.')
        node.lease.addresses.setdefault(name, found.address)  # It may have joined just now.


def _named(nodes: Iterable[pb.ClusterNode], name: str) -> pb.ClusterNode:
    for node in nodes:
        if node.name == name:
            return node
    raise ConflictError(f'there is no node "{name[:80]}". `recalld cluster status` lists them.')


_READ_NOTES = ("GetTrace", "ListTraces", "Feedback", "GetUsage", "GetTeamHealth", "Compact")
CALLS: dict[str, Callable[[Member, Any, Deadline], Message]] = {
    "GetCluster": get_cluster,
    "Place": place,
    "PlanPlaces": plan_places,
    "Follow": follow,
    "Erase": erase,
    "Backup": refuse_backup,
    "ReadErasures": refuse_backup,
    **{name: _after_gathering(name) for name in _READ_NOTES},
    **{name: _before_a_snapshot(name) for name in ("Optimize", "Reshard")},
}
