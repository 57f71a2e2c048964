"""Which teams should move, to empty a node or to even out all of them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from recalld.model.errors import ConflictError
from recalld.v1.recalld_pb2 import ClusterNode, Placement, Relocation

_LEAST_WEIGHT = 1 << 20  # Even a tiny team costs RAM and calls.
_EVEN_ENOUGH = 0.1  # Of the heaviest node's weight.


def draining(
    node: str, nodes: Sequence[ClusterNode], teams: Sequence[Placement]
) -> Iterator[Relocation]:
    loads = _loads([each for each in nodes if each.name != node], teams)

    def lightest(choices: set[str], team: Placement) -> str:
        loads[name := min(sorted(choices), key=loads.__getitem__)] += _weight(team)
        return name

    for team in sorted(teams, key=_weight, reverse=True):
        owner, replicas = team.owner, [name for name in team.replicas if name != node]
        if owner == node:
            if not loads:
                raise ConflictError(
                    f'no other node is live and takes teams, so "{node}" must stay.'
                )
            owner = lightest(loads.keys() & replicas or set(loads), team)
        is_short = len({owner, *replicas}) < len({team.owner, *team.replicas})
        if is_short and (others := loads.keys() - {owner, *replicas}):
            replicas.append(lightest(others, team))
        if (owner, replicas) != (team.owner, list(team.replicas)):
            yield relocation(team, owner, replicas)


def evening_out(nodes: Sequence[ClusterNode], teams: Sequence[Placement]) -> Iterator[Relocation]:
    """Each move narrows the gap between the heaviest node and the lightest. No team moves twice."""
    loads = _loads(nodes, teams)
    movable = {name: [team for team in teams if team.owner == name] for name in loads}
    while movable:
        heavy, light = max(movable, key=loads.__getitem__), min(loads, key=loads.__getitem__)
        gap = loads[heavy] - loads[light]
        fitting = [team for team in movable[heavy] if _weight(team) <= gap * (1 - _EVEN_ENOUGH)]
        if not fitting or gap <= _EVEN_ENOUGH * loads[heavy]:
            del movable[heavy]
            continue
        team = min(fitting, key=lambda team: abs(gap - 2 * _weight(team)))
        movable[heavy].remove(team)
        loads[heavy] -= _weight(team)
        loads[light] += _weight(team)
        yield relocation(team, light, team.replicas)


def relocation(team: Placement, owner: str, replicas: Sequence[str]) -> Relocation:
    moved = Relocation(before=team, after=team)
    moved.after.owner, moved.after.replicas[:] = owner, replicas
    return moved


def _loads(nodes: Sequence[ClusterNode], teams: Sequence[Placement]) -> Counter[str]:
    """Of the nodes that take teams."""
    loads = Counter({node.name: 0 for node in nodes if node.is_live and not node.is_draining})
    for team in teams:
        if team.owner in loads:
            loads[team.owner] += _weight(team)
    return loads


def _weight(team: Placement) -> int:
    return _LEAST_WEIGHT + team.snapshot_bytes + team.log_bytes
