"""Where a cluster keeps its teams."""

from collections.abc import Callable, Sequence
from functools import partial

from recalld.client.calls import Call, Script
from recalld.client.fields import plain, read
from recalld.client.messages import build
from recalld.client.placement import Cluster, Relocation
from recalld.model import limits
from recalld.model.errors import InvalidArgumentError
from recalld.v1 import recalld_pb2 as pb

Progress = Callable[[int, int], None]  # Told how many are done, and of how many.


def cluster() -> Call[Cluster]:
    """The nodes, and each team's owner and replicas."""
    return Call("GetCluster", pb.ClusterRequest(), partial(read, Cluster))


def move(team: str, /, node: str, *, dry_run: bool = False) -> Call[Relocation]:
    """Give the team to another node. Calls go on meanwhile."""
    limits.check_name("the node's name", str(node or ""))
    return _place(team=team, owner=node, dry_run=dry_run)


def replicate(team: str, /, nodes: Sequence[str], *, dry_run: bool = False) -> Call[Relocation]:
    """Have just these nodes keep read replicas. Returns once they have caught up."""
    if isinstance(nodes, str):
        raise InvalidArgumentError("nodes must be a list of names, not one name.")
    return _place(team=team, replicas=nodes, sets_replicas=True, dry_run=dry_run)


def drain(
    node: str,
    *,
    undo: bool = False,
    remove: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Script[list[Relocation]]:
    """Move everything off a node, and give it no more until this is undone.

    `remove` is for one that is gone for good, with its disk.
    """
    limits.check_name("the node's name", str(node or ""))
    request = build(pb.PlanRequest, drain=node, undo=undo, remove=remove, dry_run=dry_run)
    return _carry_out(request, progress)


def rebalance(
    *, dry_run: bool = False, progress: Progress | None = None
) -> Script[list[Relocation]]:
    """Move teams until the nodes own about as many bytes each."""
    return _carry_out(build(pb.PlanRequest, dry_run=dry_run), progress)


def _carry_out(request: pb.PlanRequest, progress: Progress | None) -> Script[list[Relocation]]:
    plan: list[Relocation] = yield Call("PlanPlaces", request, partial(plain, name="relocations"))
    for done, step in enumerate([] if request.dry_run else plan, 1):
        before, after = step.before, step.after
        yield _place(
            team=after.team,
            owner=after.owner if after.owner != before.owner else None,
            replicas=after.replicas,
            sets_replicas=after.replicas != before.replicas,
        )
        if progress:
            progress(done, len(plan))
    return plan


def _place(**fields: object) -> Call[Relocation]:
    return Call("Place", build(pb.PlaceRequest, **fields), partial(read, Relocation))
