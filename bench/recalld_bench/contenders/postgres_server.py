"""A throwaway PostgreSQL server with pgvector, tuned for a table in memory."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from pgvector.psycopg import register_vector

from recalld_bench.errors import MissingRequirementError
from recalld_bench.postgres import throwaway_postgres

_SETTINGS = {
    # The table and an index build fit in memory, and the build uses every core.
    "shared_buffers": "1GB",
    "maintenance_work_mem": "1GB",
    "max_parallel_maintenance_workers": (os.cpu_count() or 1) - 1,
    # A table that is made and filled in one transaction is then fsynced instead of logged.
    "wal_level": "minimal",
    "max_wal_senders": 0,
    # Compiling, starting workers and planning anew each cost more than a short search gains.
    "jit": "off",
    "max_parallel_workers_per_gather": 0,
    "plan_cache_mode": "force_generic_plan",
    # A write is acknowledged only once it is on disk, and no checkpoint falls due among the writes.
    "synchronous_commit": "on",
    "max_wal_size": "8GB",
    "checkpoint_timeout": "1h",
    # It would start in the middle of the timed searches.
    "autovacuum": "off",
}


@contextmanager
def postgres_with_pgvector() -> Iterator[str]:
    """Gives the server's address, for `open_cursor`."""
    with throwaway_postgres(_SETTINGS) as server:
        try:
            server.execute("CREATE EXTENSION vector")
        except psycopg.NotSupportedError as error:
            raise MissingRequirementError(f"{server.program} has no pgvector extension") from error
        yield server.url()


@contextmanager
def open_cursor(address: str, *settings: str) -> Iterator[psycopg.Cursor[Any]]:
    """A session in which each statement is a transaction."""
    with psycopg.connect(address, autocommit=True) as connection:
        register_vector(connection)
        for setting in settings:
            connection.execute(setting)
        with connection.cursor(binary=True) as cursor:
            yield cursor
