"""The connections to PostgreSQL.

Each query is one statement that commits by itself, so a node that is paused holds no lock.
"""

from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from recalld.model.errors import InvalidArgumentError, MovedError, UnavailableError

Row = tuple[Any, ...]

_PATIENCE = 2  # Seconds. It is the least that libpq takes.
_DEFAULTS = {
    "application_name": "recalld",
    "target_session_attrs": "read-write",  # Of several hosts, the one that is primary now.
    "connect_timeout": _PATIENCE,
    "tcp_user_timeout": 2000 * _PATIENCE,
    "keepalives_idle": _PATIENCE,
    "keepalives_interval": 1,
}
_DURABLY = """
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') IN ('off', 'local')
"""


class Postgres:
    def __init__(self, url: str, connections: int = 8) -> None:
        try:
            self._settings: dict[str, Any] = _DEFAULTS | conninfo_to_dict(url)
        except psycopg.Error:  # Its message would quote the password.
            raise InvalidArgumentError(
                "the cluster must be a URL such as postgresql://USER@HOST/DATABASE."
            ) from None
        self._pool = ConnectionPool(
            kwargs=self._settings | {"autocommit": True},
            configure=_configure,
            min_size=0,
            max_size=connections,
            timeout=_PATIENCE,
            reconnect_timeout=0,  # Its pauses would grow, and outlast the outage.
            open=True,
        )

    def rows(self, query: str, **values: object) -> list[Row]:
        """After an error, the statement may or may not have been committed."""
        try:
            with self._pool.connection() as connection:
                cursor = connection.execute(query, values, binary=True)
                return [] if cursor.description is None else cursor.fetchall()
        except (psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction) as error:
            self._pool.drain()  # The others are as likely to be broken.
            raise MovedError(f"the cluster's PostgreSQL cannot be used: {_cause(error)}") from None
        except psycopg.errors.ForeignKeyViolation:
            raise MovedError("a node left the cluster during the call.") from None

    def row(self, query: str, **values: object) -> Row | None:
        return next(iter(self.rows(query, **values)), None)

    def connect(self) -> psycopg.Connection[Row]:
        """For a transaction, at the start."""
        try:
            connection = psycopg.connect(**self._settings, autocommit=True)
        except psycopg.Error as error:
            raise UnavailableError(f"cannot connect to PostgreSQL: {_cause(error)}") from None
        _configure(connection)
        return connection

    def close(self) -> None:
        self._pool.close(timeout=0.1)


def _configure(connection: psycopg.Connection[Row]) -> None:
    connection.execute(_DURABLY)
    connection.execute("SET default_transaction_isolation = 'read committed'")


def _cause(error: psycopg.Error) -> str:
    """The first line alone: the details of an error can quote a row."""
    return str(error).partition("\n")[0]
