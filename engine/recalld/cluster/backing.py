"""What the nodes of a cluster share. The first to come sets it up."""

import secrets
from contextlib import closing
from importlib.resources import files

import psycopg

from recalld.cluster.objects import Objects
from recalld.cluster.postgres import Postgres, Row
from recalld.model.errors import ConflictError, UnavailableError
from recalld.storage.folder import FORMAT

_SETUP_LOCK = int.from_bytes(b"recalld")


def is_set_up(url: str) -> bool:
    with closing(Postgres(url)) as postgres, postgres.connect() as connection:
        return _has_tables(connection)


def _has_tables(connection: psycopg.Connection[Row]) -> bool:
    return bool(connection.execute("SELECT to_regclass('recalld.cluster')").fetchall()[0][0])


class Backing:
    def __init__(self, url: str, objects_url: str) -> None:
        self.url, self.objects, self.postgres = url, Objects(objects_url), Postgres(url)
        try:
            self.id, found, self.secret = self._identity()
            if found > FORMAT:
                raise ConflictError(
                    f"the cluster has format {found}, and this recalld reads up to {FORMAT}. "
                    "Upgrade recalld."
                )
            # A node with a store of its own would trim the log for snapshots that no other has.
            if not self.objects.names(f"{self.id}/cluster"):
                raise ConflictError(
                    "this is not the object store that the cluster was made with. "
                    "Give every node the same --objects."
                )
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.postgres.close()

    def _identity(self) -> tuple[str, int, str]:
        try:
            with self.postgres.connect() as connection, connection.transaction():
                connection.execute("SELECT pg_advisory_xact_lock(%s)", [_SETUP_LOCK])
                if _has_tables(connection):
                    found = connection.execute("SELECT id, format, secret FROM recalld.cluster")
                    return found.fetchall()[0]
                connection.execute(files(__package__).joinpath("schema.sql").read_text())
                identity = secrets.token_hex(8), FORMAT, secrets.token_hex(32)
                connection.execute("INSERT INTO recalld.cluster VALUES (%s, %s, %s)", identity)
                self.objects.put(f"{identity[0]}/cluster/FORMAT", f"{FORMAT}\n".encode())
                return identity
        except psycopg.Error as error:
            raise UnavailableError(f"cannot set up the cluster's tables: {error}") from None
