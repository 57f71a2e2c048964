"""This node's membership: its right to serve, renewed by a heartbeat that also brings the time."""

import logging
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from recalld.cluster.postgres import Postgres
from recalld.model.clock import SECOND
from recalld.model.errors import ConflictError, MovedError
from recalld.node.chore import Chore

# Unlike the monotonic clock, this one goes on while the machine is suspended.
steady = partial(time.clock_gettime, getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))

_BEATS = 6  # In the length of a lease.
_TRUSTED = 0.9  # Of a lease. The rest is for clocks that differ in their rates.

_TAKE = """
    WITH node AS (
        INSERT INTO recalld.nodes (name, address) SELECT %(name)s, %(address)s
        WHERE NOT EXISTS (SELECT FROM recalld.leases WHERE node = %(name)s)
        ON CONFLICT (name) DO UPDATE SET address = excluded.address RETURNING name
    )
    INSERT INTO recalld.leases
    SELECT name, %(token)s, clock_timestamp() + make_interval(secs => %(seconds)s), -1 FROM node
    ON CONFLICT DO NOTHING
"""
_RENEW = """
    UPDATE recalld.leases
    SET until = clock_timestamp() + make_interval(secs => %(seconds)s), keys_seen = %(keys_seen)s
    WHERE node = %(name)s AND token = %(token)s
    RETURNING (SELECT keys_version FROM recalld.cluster), (
        SELECT jsonb_object_agg(name, address) FROM recalld.nodes JOIN recalld.leases ON node = name
    )
"""
_TIME = "SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint"
_REAP = "DELETE FROM recalld.leases WHERE until < clock_timestamp()"

log = logging.getLogger(__name__)


class Lease:
    def __init__(self, url: str, seconds: float) -> None:
        self.seconds = seconds
        self.name = self.address = ""
        self.token = ""  # A new one means that every team was lost with the one before.
        self.addresses: dict[str, str] = {}  # Of the nodes that have a lease.
        self._postgres = Postgres(url, connections=1)  # A beat never waits behind an append.
        self._until = self._since = 0.0
        self._keys_seen = -1
        self._is_cut_off = False
        self._offset = 0
        self._set_clock()

    def clock(self) -> int:
        """PostgreSQL's."""
        return int(steady() * SECOND) + self._offset

    def take(self, name: str, address: str, load_keys: Callable[[], None]) -> None:
        """An earlier process of the same name is given the time to be found dead."""
        self.name, self.address, self._load_keys = name, address, load_keys
        give_up = steady() + 3 * self.seconds
        while not self._take_anew():
            if steady() > give_up:
                raise ConflictError(f'a live node is named "{name}". Choose another --node-name.')
            time.sleep(self.seconds / _BEATS)
        self._heartbeat = Chore("recalld-lease", self.seconds / _BEATS, self._beat)

    def is_held(self) -> bool:
        return steady() < self._until

    def check(self) -> str:
        """The token, if no other node can have been given this one's teams."""
        until, token = self._until, self.token
        if steady() >= until:
            raise MovedError("this node has no lease: it cannot reach the cluster's PostgreSQL.")
        return token

    def reap(self) -> None:
        """End the leases that have run out. After an outage, all get the time to renew first."""
        if self._since + self.seconds / 2 < steady() < self._until:
            self._postgres.rows(_REAP)

    def close(self) -> None:
        """Give it up, so that the teams need not wait for it to run out."""
        if hasattr(self, "_heartbeat"):
            self._heartbeat.stop()
            self._until = 0.0
            with suppress(MovedError):
                self._query("DELETE FROM recalld.leases WHERE token = %(token)s")
        self._postgres.close()

    def _beat(self) -> None:
        try:
            if not self._renew():
                log.warning("this node's lease was ended, and its teams have gone to others")
                self._take_anew()
            self._set_clock()
            self._is_cut_off = False
        except MovedError as error:
            if not self._is_cut_off:
                log.warning("the lease cannot be renewed: %s", error)
            self._is_cut_off = True

    def _take_anew(self) -> bool:
        self._until, self.token = 0.0, secrets.token_hex(16)
        self._query(f"{_REAP} AND node = %(name)s")
        self._query(_TAKE)
        return self._renew()

    def _renew(self) -> bool:
        asked_at = steady()
        if not (rows := self._query(_RENEW)):
            return False
        keys_version, self.addresses = rows[0]
        if keys_version != self._keys_seen:  # Before it serves again, and then it says so.
            self._load_keys()
            self._keys_seen = keys_version
            return self._renew()
        if steady() >= self._until:
            self._since = steady()
        self._until = asked_at + _TRUSTED * self.seconds
        return True

    def _set_clock(self) -> None:
        before, ((theirs,),), after = steady(), self._postgres.rows(_TIME), steady()
        earliest, latest = (theirs - int(moment * SECOND) for moment in (after, before))
        if not earliest <= self._offset <= latest:
            self._offset = (earliest + latest) // 2

    def _query(self, query: str) -> list[tuple[int, dict[str, str]]]:
        names = {"name": self.name, "address": self.address, "token": self.token}
        return self._postgres.rows(query, **names, seconds=self.seconds, keys_seen=self._keys_seen)
