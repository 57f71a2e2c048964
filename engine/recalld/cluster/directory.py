"""Which nodes there are, and which of them has each team."""

from typing import NamedTuple

from recalld.cluster.lease import Lease
from recalld.cluster.postgres import Postgres
from recalld.model import limits
from recalld.model.change import fingerprint
from recalld.model.errors import MovedError
from recalld.v1.recalld_pb2 import ClusterNode, Placement
from recalld.v1.storage_pb2 import Snapshot, TeamState

_OWNER = """
    SELECT owner, address, until < clock_timestamp() FROM recalld.teams
    LEFT JOIN recalld.leases ON node = owner LEFT JOIN recalld.nodes ON nodes.name = owner
    WHERE key = %(key)s
"""
CREATE = "INSERT INTO recalld.teams (key, name) VALUES (%(key)s, %(name)s) ON CONFLICT DO NOTHING"
_ASSIGN = """
    UPDATE recalld.teams AS team SET epoch = epoch + 1, heir = NULL, owner = (
        SELECT name FROM recalld.nodes JOIN recalld.leases ON node = name
        WHERE until > clock_timestamp()
        ORDER BY
            is_draining,
            NOT name = ANY (team.replicas),
            NOT EXISTS (SELECT FROM recalld.copies WHERE copies.team = team.key AND node = name),
            (SELECT count(*) FROM recalld.teams WHERE owner = nodes.name),
            name
        LIMIT 1
    )
    WHERE key = %(key)s AND owner IS NULL
"""
_DUTIES = """
    WITH due AS (
        SELECT key FROM recalld.copies JOIN recalld.teams ON key = team
        WHERE node = %(me)s AND (owner <> node OR since < erased)
        UNION SELECT key FROM recalld.teams WHERE replicas @> ARRAY[%(me)s::text]
        UNION SELECT key FROM recalld.teams
        WHERE (is_unfinished OR is_unswept OR replicas <> '{}') AND coalesce(owner = %(me)s, true)
    )
    SELECT name, owner, replicas, is_unfinished, is_unswept FROM due JOIN recalld.teams USING (key)
"""
_NODES = """
    SELECT name, address, coalesce(until > clock_timestamp(), false), is_draining
    FROM recalld.nodes LEFT JOIN recalld.leases ON node = name ORDER BY name
"""
_PLACEMENTS = """
    SELECT name, owner, replicas, position, snapshot, (
        SELECT coalesce(sum(octet_length(change)), 0) FROM recalld.log WHERE team = key
    )
    FROM recalld.teams WHERE state IS NOT NULL
"""
_STATES = "SELECT state FROM recalld.teams WHERE state IS NOT NULL"
_REMOVE = """
    WITH lease AS (DELETE FROM recalld.leases WHERE node = %(node)s AND until < clock_timestamp())
    DELETE FROM recalld.nodes WHERE name = %(node)s
"""


class Owner(NamedTuple):
    name: str
    address: str


class Duty(NamedTuple):
    """A team that this node may have to look after, follow, or delete its copy of."""

    team: str
    owner: str | None
    replicas: list[str]
    is_unfinished: bool
    is_unswept: bool


class Directory:
    def __init__(self, postgres: Postgres, lease: Lease) -> None:
        self._postgres, self._lease = postgres, lease

    def owner_of(self, team: str, *, create: bool) -> Owner | None:
        """A team that has none is given one. None if there is no such team."""
        limits.check_team(team)
        names = {"key": fingerprint(team), "name": team.encode()}
        for _ in range(4):
            match self._postgres.row(_OWNER, **names):
                case None if not create:
                    return None
                case None:
                    self._postgres.rows(CREATE, **names)
                case (None, _, _):
                    self._postgres.rows(_ASSIGN, **names)
                case (_, _, True):
                    self._lease.reap()
                case (name, address, _):
                    return Owner(name, address)
        raise MovedError(f'team "{team}" is between owners.')

    def duties(self) -> list[Duty]:
        rows = self._postgres.rows(_DUTIES, me=self._lease.name)
        return [Duty(name.decode(), *rest) for name, *rest in rows]

    def states(self) -> list[TeamState]:
        return self._states("")

    def state_of(self, team: str) -> TeamState:
        limits.check_team(team)
        return next(iter(self._states("AND key = %(key)s", key=fingerprint(team))), TeamState())

    def own_states(self) -> list[TeamState]:
        """After giving an owner to each team that has none."""
        for state in self._states("AND owner IS NULL"):
            self.owner_of(state.name, create=False)
        return self._states("AND owner = %(me)s", me=self._lease.name)

    def nodes(self) -> list[ClusterNode]:
        return [
            ClusterNode(name=name, address=address, is_live=is_live, is_draining=is_draining)
            for name, address, is_live, is_draining in self._postgres.rows(_NODES)
        ]

    def placements(self, team: str | None = None) -> list[Placement]:
        query = _PLACEMENTS + (" ORDER BY name" if team is None else " AND key = %(key)s")
        rows = self._postgres.rows(query, key=fingerprint(team or ""))
        return [
            Placement(
                team=name.decode(),
                owner=owner,
                replicas=replicas,
                position=position,
                snapshot_bytes=sum(file.size for file in Snapshot.FromString(raw or b"").files),
                log_bytes=log_bytes,
            )
            for name, owner, replicas, position, raw, log_bytes in rows
        ]

    def set_draining(self, node: str, is_draining: bool) -> None:
        query = "UPDATE recalld.nodes SET is_draining = %(is_draining)s WHERE name = %(node)s"
        self._postgres.rows(query, node=node, is_draining=is_draining)

    def remove(self, node: str) -> None:
        self._postgres.rows(_REMOVE, node=node)

    def _states(self, condition: str, **values: object) -> list[TeamState]:
        rows = self._postgres.rows(f"{_STATES} {condition}", **values)
        return [TeamState.FromString(state) for (state,) in rows]
