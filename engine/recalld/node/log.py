"""Where a team's changes become durable. It is all that a team knows of a cluster."""

from typing import Protocol

from recalld.model.change import Change
from recalld.recall.usage import UseStore
from recalld.storage.database import Database
from recalld.storage.ledger import Ledger


class Log(Protocol):
    @property
    def leads(self) -> bool:
        """Whether this node may write the team."""

    @property
    def durable(self) -> int:
        """The last ticket that a sync has covered."""

    def write(self, ledger: Ledger, change: Change, request_id: str) -> int:
        """Write the change, and return its ticket. It needs the team's write lock."""

    def sync(self) -> int:
        """Make all that has been written durable, and return the last ticket that is."""

    def drop(self, ledger: Ledger) -> None:
        """Delete the whole team, durably."""

    def purge(self) -> None:
        """Remove what has been deleted from wherever it is kept beyond this node's disk."""

    def uses(self, ledger: Ledger) -> UseStore: ...


class LocalLog:
    """RocksDB's own."""

    leads = True

    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def durable(self) -> int:
        return self._database.synced

    def write(self, ledger: Ledger, change: Change, request_id: str) -> int:
        return ledger.write(change, request_id)

    def sync(self) -> int:
        return self._database.sync()

    def drop(self, ledger: Ledger) -> None:
        ledger.drop()
        self.sync()

    def purge(self) -> None:
        """Nothing is kept elsewhere."""

    def uses(self, ledger: Ledger) -> UseStore:
        return ledger
