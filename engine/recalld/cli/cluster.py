"""`recalld cluster`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from recalld.cli.connection import Server, connect
from recalld.cli.options import Yes
from recalld.cli.output import AsJson, confirm, counted, print_result, sized
from recalld.cli.progress import counting_bar
from recalld.cli.store import existing_team
from recalld.client.placement import Cluster, ClusterNode, Placement, Relocation
from recalld.model.errors import InvalidArgumentError
from recalld.model.extras import needing

app = typer.Typer(help="See and change which nodes hold which teams.", no_args_is_help=True)

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only say what would be done.")]
TeamName = Annotated[str, typer.Argument(metavar="TEAM")]
NodeName = Annotated[str, typer.Argument(metavar="NODE", help="As `cluster status` names it.")]


@app.command()
def status(server: Server = None, as_json: AsJson = False) -> None:
    """Print the nodes, and each team's owner and replicas."""
    with connect(server) as client:
        cluster = client.cluster()
    print_result(cluster, _status_lines(cluster), as_json)


@app.command()
def move(
    *,
    team: TeamName,
    node: NodeName,
    dry_run: DryRun = False,
    server: Server = None,
    as_json: AsJson = False,
) -> None:
    """Give a team to another node while it serves."""
    with connect(server) as client, counting_bar("Moving"):
        step = existing_team(client, team).move(node, dry_run=dry_run)
    print_result(step, _report([step], dry_run), as_json)


@app.command()
def replicate(
    *,
    team: TeamName,
    nodes: Annotated[list[str] | None, typer.Argument(metavar="NODE...")] = None,
    none: Annotated[bool, typer.Option("--none", help="Keep no replicas.")] = False,
    dry_run: DryRun = False,
    server: Server = None,
    as_json: AsJson = False,
) -> None:
    """Have just these nodes keep read replicas of a team."""
    if none == bool(nodes):
        raise InvalidArgumentError("name the nodes that are to keep replicas, or give --none.")
    with connect(server) as client, counting_bar("Replicating"):
        step = existing_team(client, team).replicate(nodes or [], dry_run=dry_run)
    print_result(step, _report([step], dry_run), as_json)


@app.command()
def drain(
    *,
    node: NodeName,
    undo: Annotated[bool, typer.Option("--undo", help="Let it take teams again.")] = False,
    remove: Annotated[
        bool, typer.Option("--remove", help="It is gone for good, with its disk: strike it off.")
    ] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    server: Server = None,
    as_json: AsJson = False,
) -> None:
    """Move all teams and replicas off a node, and give it no more."""
    if undo and remove:
        raise InvalidArgumentError("give --undo or --remove, not both.")
    with connect(server) as client:
        if remove and not (yes or dry_run):
            client.drain(node, remove=True, dry_run=True)  # What it would refuse needs no question.
            confirm(f'Erasures will no longer count the disk of "{node}". Has it been wiped?')
        with counting_bar("Draining") as progress:
            steps = client.drain(node, undo=undo, remove=remove, dry_run=dry_run, progress=progress)
    fate = "open to teams again" if undo else "removed" if remove else "drained"
    outcome = f'The node "{node}" {"would be" if dry_run else "is"} {fate}.'
    print_result(steps, [*(_report(steps, dry_run) if steps else []), outcome], as_json)


@app.command()
def rebalance(dry_run: DryRun = False, server: Server = None, as_json: AsJson = False) -> None:
    """Move teams until the nodes own about as many bytes each."""
    with connect(server) as client, counting_bar("Rebalancing") as progress:
        steps = client.rebalance(dry_run=dry_run, progress=progress)
    print_result(steps, _report(steps, dry_run), as_json)


@app.command()
def adopt(
    *,
    data: Annotated[Path, typer.Option(metavar="DIR", help="The store. No server may have it.")],
    cluster: Annotated[
        str,
        typer.Option(metavar="URL", envvar="RECALLD_CLUSTER", help="The postgresql:// database."),
    ],
    objects: Annotated[
        str,
        typer.Option(metavar="URL", envvar="RECALLD_OBJECTS", help="The cluster's object store."),
    ],
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Copy a store's teams and keys into a cluster.

    It needs no running node, and can be run again after a failure.
    """
    from recalld.cli.compiling import announce_compiling

    with needing("cluster"), announce_compiling():
        from recalld.cluster import adoption

    with counting_bar("Copying") as progress:
        adopted = adoption.adopt(data, cluster, objects, dry_run=dry_run, progress=progress)
    teams, keys = counted(len(adopted.teams), "team", "teams"), counted(adopted.keys, "key", "keys")
    total = f"{'It would copy' if dry_run else 'Copied'} {teams} and {keys}."
    print_result(adopted._asdict(), [*adopted.teams, total], as_json)


def _status_lines(cluster: Cluster) -> Iterator[str]:
    nodes = [_node_row(node, cluster.teams) for node in cluster.nodes]
    yield from _table(["NODE", "ADDRESS", "STATE", "TEAMS", "SIZE", "REPLICAS"], nodes)
    if cluster.teams:
        yield ""
        teams = [_team_row(team) for team in cluster.teams]
        yield from _table(["TEAM", "OWNER", "REPLICAS", "POSITION", "SNAPSHOT", "LOG"], teams)


def _node_row(node: ClusterNode, teams: Sequence[Placement]) -> list[str]:
    owned = [team for team in teams if team.owner == node.name]
    state = ("live" if node.is_live else "down") + (", draining" if node.is_draining else "")
    size, replicas = sum(map(_bytes, owned)), sum(node.name in team.replicas for team in teams)
    return [node.name, node.address, state, f"{len(owned):,}", sized(size), f"{replicas:,}"]


def _team_row(team: Placement) -> list[str]:
    sizes = sized(team.snapshot_bytes), sized(team.log_bytes)
    return [team.team, team.owner or "-", _replicas(team), f"{team.position:,}", *sizes]


def _table(headings: list[str], rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    for row in [headings, *rows]:
        yield "  ".join(map(str.ljust, row, widths, strict=True)).rstrip()


def _report(steps: Sequence[Relocation], dry_run: bool) -> list[str]:
    lines = [
        f"{step.after.team} ({sized(_bytes(step.after))}): {changes}"
        for step in steps
        if (changes := "; ".join(_changes(step.before, step.after)))
    ]
    teams = counted(len(lines), "team", "teams")
    total = f"{'It would change' if dry_run else 'Changed'} {teams}."
    return [*lines, total] if lines else ["There is nothing to change."]


def _changes(before: Placement, after: Placement) -> Iterator[str]:
    if before.owner != after.owner:
        yield f"owner {before.owner or '-'} -> {after.owner}"
    if before.replicas != after.replicas:
        yield f"replicas {_replicas(before)} -> {_replicas(after)}"


def _replicas(team: Placement) -> str:
    return ",".join(team.replicas) or "none"


def _bytes(team: Placement) -> int:
    return team.snapshot_bytes + team.log_bytes
