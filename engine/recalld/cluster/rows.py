"""One team's rows in PostgreSQL. Each statement of an owner checks its epoch as it writes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from recalld.cluster.lease import Lease
from recalld.cluster.postgres import Postgres, Row
from recalld.model.change import fingerprint
from recalld.model.errors import MovedError
from recalld.node.reembedding import phase_of
from recalld.v1.storage_pb2 import Snapshot, TeamState

_STILL_OWNED = "key = %(key)s AND owner = %(me)s AND epoch = %(epoch)s"
_CLAIM = """
    UPDATE recalld.teams SET epoch = epoch + 1, heir = NULL
    WHERE key = %(key)s AND owner = (SELECT node FROM recalld.leases WHERE token = %(token)s)
    RETURNING epoch, snapshot, (
        SELECT coalesce(sum(octet_length(change)), 0) FROM recalld.log WHERE team = key
    )
"""
# It can be sent again when its fate is unknown. It then still writes the team's row, and so waits
# for any synchronous standby as the first did.
_APPEND = f"""
    WITH head AS (
        UPDATE recalld.teams SET position = %(last)s, state = %(state)b, is_unfinished = %(is_busy)s
        WHERE {_STILL_OWNED} AND position BETWEEN %(before)s AND %(last)s RETURNING key
    ), entries AS (
        INSERT INTO recalld.log SELECT key, %(before)s + number, %(epoch)s, change
        FROM head, unnest(%(changes)b::bytea[]) WITH ORDINALITY AS given (change, number)
        ON CONFLICT DO NOTHING
    )
    SELECT FROM head
"""
_TAIL = """
    SELECT teams.position, erased, owner, replicas, entry.position, change
    FROM recalld.teams LEFT JOIN LATERAL (
        SELECT *, sum(octet_length(change)) OVER (ORDER BY position) - octet_length(change) AS start
        FROM recalld.log WHERE team = key AND position > %(after)s ORDER BY position LIMIT 2000
    ) AS entry ON start < 16e6
    WHERE key = %(key)s ORDER BY entry.position
"""
_PURGED_HERE = """
    UPDATE recalld.copies SET since = erased FROM head WHERE team = key AND node = %(me)s
"""
_DROP = f"""
    WITH head AS (
        UPDATE recalld.teams SET
            position = position + 1, base = position + 1, erased = position + 1, state = NULL,
            snapshot = NULL, generation = generation + 1, is_unswept = true, is_unfinished = false,
            replicas = '{{}}'
        WHERE {_STILL_OWNED} RETURNING key, erased
    ), entries AS (DELETE FROM recalld.log USING head WHERE team = key
    ), uses AS (DELETE FROM recalld.uses USING head WHERE team = key
    ), here AS ({_PURGED_HERE})
    SELECT erased FROM head
"""
_NEXT_GENERATION = f"""
    UPDATE recalld.teams SET generation = generation + 1, is_unswept = true WHERE {_STILL_OWNED}
    RETURNING generation, snapshot
"""
_ABANDON = """
    UPDATE recalld.teams SET is_unswept = true,
        generation = greatest(generation, %(generation)s::bigint + 1)
    WHERE key = %(key)s RETURNING snapshot
"""
_SET_SNAPSHOT = f"""
    WITH head AS (
        UPDATE recalld.teams SET snapshot = %(snapshot)s, base = %(position)s,
            erased = CASE WHEN %(is_purge)s THEN %(position)s ELSE erased END
        WHERE {_STILL_OWNED} AND generation = %(generation)s AND base <= %(position)s
        RETURNING key, erased
    ), entries AS (DELETE FROM recalld.log USING head WHERE team = key AND position <= %(position)s
    ), here AS ({_PURGED_HERE})
    SELECT FROM head
"""
WRITE_USES = """
    INSERT INTO recalld.uses SELECT key, given.*
    FROM head, unnest(%(names)b::bytea[], %(values)b::bytea[]) AS given
    ON CONFLICT (team, name) DO UPDATE SET value = excluded.value RETURNING 1
"""
_VOUCH = """
    SELECT since, base, snapshot, (
        SELECT epoch FROM recalld.log WHERE log.team = key AND log.position = %(position)s
    )
    FROM recalld.teams JOIN recalld.copies ON team = key
    WHERE key = %(key)s AND node = %(me)s AND since >= erased
"""
_BEGIN_COPY = """
    WITH head AS (SELECT key, erased, base, snapshot FROM recalld.teams WHERE key = %(key)s),
    here AS (
        INSERT INTO recalld.copies SELECT key, %(me)s, erased FROM head
        ON CONFLICT (team, node) DO UPDATE SET since = excluded.since
    )
    SELECT erased, base, snapshot FROM head
"""
_IS_WANTED = """
    SELECT coalesce(%(me)s IN (owner, heir), false) OR %(me)s = ANY (replicas), since < erased
    FROM recalld.teams LEFT JOIN recalld.copies ON team = key AND node = %(me)s WHERE key = %(key)s
"""
_UNPURGED = """
    SELECT node, coalesce(until > clock_timestamp(), false)
    FROM recalld.teams JOIN recalld.copies ON team = key LEFT JOIN recalld.leases USING (node)
    WHERE key = %(key)s AND since < erased ORDER BY node
"""


class Claim(NamedTuple):
    epoch: int
    snapshot: Snapshot
    log_bytes: int


class Tail(NamedTuple):
    """The next entries of the log."""

    head: int
    erased: int
    entries: list[tuple[int, bytes]]


class TeamRows:
    def __init__(self, postgres: Postgres, lease: Lease, team: str) -> None:
        self._postgres, self._lease = postgres, lease
        self.team, self.key = team, fingerprint(team)
        self.epoch = 0  # Of this node's claim. No owner has 0.
        self.owner: str | None = None  # These two are as last read or written.
        self.replicas: list[str] = []

    def claim(self, token: str) -> Claim:
        """From here on, no earlier owner can write."""
        epoch, snapshot, log_bytes = self._owned(_CLAIM, token=token)
        return Claim(epoch, Snapshot.FromString(snapshot or b""), log_bytes)

    def append(self, changes: Sequence[bytes], state: TeamState) -> None:
        """`state` is that after the last."""
        self._owned(
            _APPEND,
            changes=changes,
            before=state.position - len(changes),
            last=state.position,
            state=state.SerializeToString(),
            is_busy=is_unfinished(state),
        )

    def tail(self, after: int) -> Tail:
        rows = self._rows(_TAIL, after=after)
        head, erased, self.owner, self.replicas = rows[0][:4]
        return Tail(head, erased, [row[4:] for row in rows if row[4]])

    def drop(self) -> int:
        """Returns its position."""
        (position,), self.replicas = self._owned(_DROP), []
        return int(position)

    def next_generation(self) -> tuple[int, Snapshot]:
        """Also the snapshot. No other of an earlier generation can become it any more."""
        generation, snapshot = self._owned(_NEXT_GENERATION)
        return generation, Snapshot.FromString(snapshot or b"")

    def set_snapshot(self, snapshot: Snapshot, *, is_purge: bool) -> None:
        """And trim the log."""
        self._owned(
            _SET_SNAPSHOT,
            snapshot=snapshot.SerializeToString(),
            position=snapshot.state.position,
            generation=snapshot.generation,
            is_purge=is_purge,
        )

    def abandon(self, generation: int) -> bool:
        """Make sure that it never becomes the snapshot. False if it already has."""
        ((snapshot,),) = self._rows(_ABANDON, generation=generation)
        return Snapshot.FromString(snapshot or b"").generation != generation

    def mark_swept(self, generation: int) -> None:
        self._rows(
            "UPDATE recalld.teams SET is_unswept = false "
            "WHERE key = %(key)s AND generation = %(generation)s",
            generation=generation,
        )

    def set_replicas(self, nodes: list[str]) -> None:
        self._set("replicas = %(nodes)s", nodes=nodes)
        self.replicas = nodes

    def name_heir(self, node: str | None) -> None:
        self._set("heir = %(node)s", node=node)

    def hand_over(self, node: str) -> None:
        self._set("owner = %(node)s, epoch = epoch + 1", node=node)

    def usage(self) -> list[tuple[bytes, bytes]]:
        return self._rows("SELECT name, value FROM recalld.uses WHERE team = %(key)s")

    def write_usage(self, by_name: Mapping[bytes, bytes]) -> None:
        head = f"WITH head AS (SELECT key FROM recalld.teams WHERE {_STILL_OWNED} FOR SHARE)"
        self._owned(head + WRITE_USES, names=[*by_name], values=[*by_name.values()])

    def vouch_for(self, state: TeamState) -> int | None:
        """The `since` of this node's copy, if that is free of erased bytes and the log leads on
        from it. A crash can leave it with changes that never reached the log."""
        for since, base, snapshot, epoch in self._rows(_VOUCH, position=state.position):
            if snapshot and base == state.position:
                epoch = Snapshot.FromString(snapshot).state.epoch
            return since if epoch == state.epoch else None
        return None

    def begin_copy(self) -> tuple[int, int, Snapshot]:
        """Its `since`, and the position and the snapshot from which it starts."""
        ((since, base, snapshot),) = self._rows(_BEGIN_COPY)
        return since, base, Snapshot.FromString(snapshot or b"")

    def note_stray_copy(self) -> None:
        """For one that a node finds on its disk. If it was not listed, it must be purged."""
        self._rows("INSERT INTO recalld.copies VALUES (%(key)s, %(me)s, -1) ON CONFLICT DO NOTHING")

    def end_copy(self) -> None:
        self._rows("DELETE FROM recalld.copies WHERE team = %(key)s AND node = %(me)s")

    def is_wanted_and_unpurged(self) -> tuple[bool, bool]:
        """Whether this node is to have a copy, and whether its own may hold erased bytes."""
        for is_wanted, is_unpurged in self._rows(_IS_WANTED):
            return is_wanted, bool(is_unpurged)
        return False, False

    def unpurged_copies(self) -> dict[str, bool]:
        """For each node that may hold erased bytes, whether it is live."""
        return dict(self._rows(_UNPURGED))

    def _set(self, assignments: str, **values: object) -> None:
        query = f"UPDATE recalld.teams SET {assignments} WHERE {_STILL_OWNED} RETURNING 1"
        self._owned(query, **values)

    def _owned(self, query: str, **values: object) -> Row:
        for row in self._rows(query, epoch=self.epoch, **values):
            return row
        self.epoch = 0
        raise MovedError(f'this node does not own team "{self.team}".')

    def _rows(self, query: str, **values: object) -> list[Row]:
        return self._postgres.rows(query, key=self.key, me=self._lease.name, **values)


def is_unfinished(state: TeamState) -> bool:
    return bool(state.unpurged) or phase_of(state) == "filling"
