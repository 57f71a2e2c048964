"""Copying a single node's store into a cluster. The store stays as it is."""

from collections.abc import Callable
from contextlib import closing
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from recalld.cluster.backing import Backing, is_set_up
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
from recalld.node.purging import purge
from recalld.node.team import Team
from recalld.storage.folder import holds_store
from recalld.v1.storage_pb2 import TeamState

_STANDING = """
    SELECT (SELECT sequence FROM recalld.adopted WHERE uid = %(uid)s),
        EXISTS (SELECT FROM recalld.teams WHERE key = %(key)s AND state IS NOT NULL)
"""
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
    ), adopted AS (INSERT INTO recalld.adopted SELECT %(uid)s, %(sequence)s FROM head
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
    with closing(Node(data, open_embedder(), system_clock, Budgets())) as node:
        node.reembedder.stop()
        states, keys = sorted(node.stored(), key=attrgetter("name")), node.keys.stored()
        if dry_run and not is_set_up(url):  # Setting it up would tie it to this object store.
            return Adopted([state.name for state in states], len(keys))
        with closing(Backing(url, objects)) as backing:
            names = [state.name for state in states if _is_missing(backing, state)]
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
    ((copied_at, is_taken),) = backing.postgres.rows(
        _STANDING, uid=state.uid, key=fingerprint(state.name)
    )
    if copied_at not in (None, state.sequence):
        raise ConflictError(
            f'team "{state.name}" has been written in the store since the cluster adopted it. '
            "Export it from there, and import what you need."
        )
    if copied_at is None and is_taken:
        raise ConflictError(
            f'the cluster has a different team "{state.name}". Drop it there, or export this one.'
        )
    return copied_at is None


def _copy(backing: Backing, snapshots: Snapshots, team: Team) -> None:
    postgres, key = backing.postgres, fingerprint(team.name)
    taken = ConflictError(f'team "{team.name}" was written in the cluster meanwhile.')
    purge(team)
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
        uid=snapshot.state.uid,
        sequence=snapshot.state.sequence,
        is_unfinished=is_unfinished(snapshot.state),
        names=[*uses],
        values=[*uses.values()],
    ):
        raise taken
