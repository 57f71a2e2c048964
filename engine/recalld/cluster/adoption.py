"""Copying a single node's store into a cluster. The store stays as it is."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from recalld.cluster.backing import Backing
from recalld.cluster.directory import CREATE
from recalld.cluster.registry import save_key
from recalld.cluster.rows import WRITE_USES, is_unfinished
from recalld.cluster.snapshots import Snapshots
from recalld.embedding import open_embedder
from recalld.model.budgets import Budgets
from recalld.model.change import fingerprint
from recalld.model.clock import system_clock
from recalld.model.errors import ConflictError, InvalidArgumentError
from recalld.node.node import Node
from recalld.node.team import Team
from recalld.storage.folder import holds_store
from recalld.v1.storage_pb2 import TeamState

_RESERVE = """
    UPDATE recalld.teams SET generation = generation + 1 WHERE key = %(key)s AND state IS NULL
    RETURNING generation, position + 1
"""
_ADOPT = f"""
    WITH head AS (
        UPDATE recalld.teams SET
            owner = NULL, epoch = epoch + 1, position = %(position)s, base = %(position)s,
            erased = %(position)s, state = %(state)s, snapshot = %(snapshot)s,
            is_unfinished = %(is_unfinished)s, is_unswept = %(generation)s > 1
        WHERE key = %(key)s AND generation = %(generation)s AND position = %(position)s - 1
        RETURNING key
    ), uses AS ({WRITE_USES})
    SELECT FROM head
"""


class Adopted(NamedTuple):
    teams: list[str]  # Less those that an earlier run copied.
    keys: int


def adopt(
    data: Path,
    url: str,
    objects: str,
    *,
    dry_run: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Adopted:
    """It can be run again after a failure."""
    if not holds_store(data):
        raise InvalidArgumentError(f'"{data}" holds no store.')
    with (
        closing(Node(data, open_embedder(), system_clock, Budgets())) as node,
        closing(Backing(url, objects)) as backing,
    ):
        node.reembedder.stop()
        names = sorted(state.name for state in node.stored() if _is_missing(backing, state))
        keys = node.keys.stored()
        if not dry_run:
            for key in keys:  # First, so that no team is ever open to all.
                save_key(backing.postgres, key)
            snapshots = Snapshots(backing, node.home)
            for done, name in enumerate(names):
                progress(done, len(names))
                _copy(backing, snapshots, team := node.team(name))
                team.unload()
            progress(len(names), len(names))
        return Adopted(names, len(keys))


def _is_missing(backing: Backing, state: TeamState) -> bool:
    query = "SELECT state FROM recalld.teams WHERE key = %(key)s AND state IS NOT NULL"
    if not (row := backing.postgres.row(query, key=fingerprint(state.name))):
        return True
    theirs = TeamState.FromString(row[0])
    if theirs.uid != state.uid or (theirs.sequence != state.sequence and not theirs.epoch):
        raise ConflictError(
            f'the cluster has a different team "{state.name}". Drop it there, or export this one.'
        )
    return False


def _copy(backing: Backing, snapshots: Snapshots, team: Team) -> None:
    postgres, key = backing.postgres, fingerprint(team.name)
    taken = ConflictError(f'team "{team.name}" was written in the cluster meanwhile.')
    team.purge()
    postgres.rows(CREATE, key=key, name=team.name.encode())
    if not (reserved := postgres.row(_RESERVE, key=key)):
        raise taken
    generation, position = reserved
    snapshot, uses = snapshots.write(team, generation), dict(team.index.view.ledger.usage())
    snapshot.state.position = position
    if not postgres.rows(
        _ADOPT,
        key=key,
        generation=generation,
        position=position,
        state=snapshot.state.SerializeToString(),
        snapshot=snapshot.SerializeToString(),
        is_unfinished=is_unfinished(snapshot.state),
        names=[*uses],
        values=[*uses.values()],
    ):
        raise taken
