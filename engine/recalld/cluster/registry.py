"""The API keys and the audit log, which a cluster keeps in PostgreSQL."""

import time

from recalld.access.journal import KEPT, Journal
from recalld.access.keys import PEER, Caller, Keyring
from recalld.cluster.backing import Backing
from recalld.cluster.postgres import Postgres
from recalld.model.clock import Clock
from recalld.storage.database import Database
from recalld.v1.recalld_pb2 import Act, ApiKey, CreateKeyResponse
from recalld.v1.storage_pb2 import StoredKey

_SAVE = """
    WITH saved AS (
        INSERT INTO recalld.keys VALUES (%(id)s, %(stored)s)
        ON CONFLICT (id) DO UPDATE SET stored = excluded.stored WHERE %(is_revoked)s
    )
    UPDATE recalld.cluster SET keys_version = keys_version + 1
"""
_UNAWARE = "SELECT FROM recalld.leases WHERE keys_seen < %(version)s AND until > clock_timestamp()"
_RECORD = """
    WITH new AS (INSERT INTO recalld.acts (act) VALUES (%(act)s) RETURNING number)
    DELETE FROM recalld.acts WHERE number <= (SELECT number FROM new) - %(kept)s
"""


def save_key(postgres: Postgres, stored: StoredKey) -> None:
    """A key that is revoked stays so."""
    raw, is_revoked = stored.SerializeToString(), stored.key.HasField("revoked_at")
    postgres.rows(_SAVE, id=stored.key.id, stored=raw, is_revoked=is_revoked)


class SharedKeyring(Keyring):
    """Each node has all keys in RAM. A change returns once no node can serve without it."""

    def __init__(self, backing: Backing, database: Database, clock: Clock) -> None:
        super().__init__(database, clock)
        self._postgres = backing.postgres
        self._grants[Caller.showing(backing.secret, "").digest] = PEER
        self.load()

    def load(self) -> None:
        with self._lock:
            for (stored,) in self._postgres.rows("SELECT stored FROM recalld.keys"):
                self._show(StoredKey.FromString(stored))

    def create(self, asked: ApiKey) -> CreateKeyResponse:
        created = super().create(asked)
        self._await_all_nodes()
        return created

    def revoke(self, id: str) -> ApiKey:
        revoked = super().revoke(id)
        self._await_all_nodes()
        return revoked

    def _save(self, stored: StoredKey) -> None:
        save_key(self._postgres, stored)

    def _await_all_nodes(self) -> None:
        ((version,),) = self._postgres.rows("SELECT keys_version FROM recalld.cluster")
        while self._postgres.rows(_UNAWARE, version=version):
            time.sleep(0.02)


class SharedJournal(Journal):
    def __init__(self, backing: Backing, database: Database, clock: Clock) -> None:
        super().__init__(database, clock)
        self._postgres = backing.postgres

    def latest(self, count: int) -> list[Act]:
        query = "SELECT act FROM recalld.acts ORDER BY number DESC LIMIT %(count)s"
        return [Act.FromString(act) for (act,) in reversed(self._postgres.rows(query, count=count))]

    def _store(self, act: bytes) -> None:
        self._postgres.rows(_RECORD, act=act, kept=KEPT)
