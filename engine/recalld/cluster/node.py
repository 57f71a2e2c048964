"""A node whose folder is only a cache: its teams come from the cluster, and can leave again."""

from contextlib import suppress
from pathlib import Path

from recalld.cluster.backing import Backing
from recalld.cluster.copies import Copies
from recalld.cluster.copy import Copy
from recalld.cluster.directory import Directory
from recalld.cluster.lease import Lease
from recalld.cluster.peers import Peers
from recalld.cluster.registry import SharedJournal, SharedKeyring
from recalld.embedding import Embedder
from recalld.model.budgets import Budgets
from recalld.model.clock import Clock, Deadline
from recalld.model.errors import MovedError, RecalldError
from recalld.node.node import Node
from recalld.node.team import Team
from recalld.v1.recalld_pb2 import Policy
from recalld.v1.storage_pb2 import TeamState

_GATHERING = 2.0  # Seconds, for each replica.


class Member(Node):
    keys: SharedKeyring

    def __init__(
        self,
        path: Path,
        embedder: Embedder,
        clock: Clock,
        budgets: Budgets,
        backing: Backing,
        lease: Lease,
        peers: Peers,
    ) -> None:
        super().__init__(path, embedder, clock, budgets, backing.id)
        self.lease, self.peers = lease, peers
        self.directory = Directory(backing.postgres, lease)
        self.copies = Copies(backing, lease, self.home, self._teams)
        self.keys = SharedKeyring(backing, self.database, clock)
        self.journal = SharedJournal(backing, self.database, clock)

    def stored(self) -> list[TeamState]:
        return self.directory.states()

    def tended(self) -> list[TeamState]:
        return self.directory.own_states()

    def policy_of(self, name: str) -> Policy:
        return self.directory.state_of(name).policy

    def rate_of(self, name: str) -> int:
        """A call that is passed on is counted by the owner."""
        return team.state.policy.max_rate if (team := self._teams.get(name)) else 0

    def find(self, name: str) -> Team | None:
        return self._in_use(name) or self._if_owned(name, create=False)

    def team(self, name: str) -> Team:
        team = self._in_use(name) or self._if_owned(name, create=True)
        assert team
        return team

    def resume_work(self, state: TeamState) -> None:
        if (team := self._teams.get(state.name)) and team.log.leads:
            super().resume_work(state)

    def gather_notes(self, copy: Copy) -> None:
        """From each replica that answers. They catch up with the log first."""
        for node in set(copy.rows.replicas) - {self.lease.name}:
            with suppress(RecalldError):
                deadline = Deadline.after(_GATHERING)
                copy.keep_notes(self.peers.have_follow(node, copy.team.name, deadline))

    def take_snapshot(self, copy: Copy) -> None:
        # A replica that the trimming left behind would have to fetch the whole team again.
        copy.take_snapshot(before_trimming=lambda: self.gather_notes(copy))

    def _if_owned(self, name: str, *, create: bool) -> Team | None:
        if (owner := self.directory.owner_of(name, create=create)) is None:
            return None
        if owner.name != self.lease.name:
            raise MovedError(f'this node does not own team "{name}".')
        team = self.copies.lead(name).team
        return self._in_use(name) or team

    def _give_back_disk(self, name: str) -> None:
        if self.lease.name:
            with suppress(MovedError):
                self.copies.evict(name)
