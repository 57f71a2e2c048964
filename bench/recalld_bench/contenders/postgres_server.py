"""A throwaway PostgreSQL server with pgvector, tuned for a table in memory."""

import os
import pwd
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import psycopg
from pgvector.psycopg import register_vector

from recalld_bench.contender import scratch_folder
from recalld_bench.contenders.servers import LOOPBACK, find_program, free_port, running
from recalld_bench.errors import MissingRequirementError

_ROLE = "bench"
_DATA = "data"
_SETTINGS = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",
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
    postgres = find_program("postgres").resolve()
    port, password = free_port(), secrets.token_hex()
    command: list[str | Path] = [postgres, "-D", _DATA, "-p", str(port)]
    command += [f"--{setting}={value}" for setting, value in _SETTINGS.items()]
    address = f"postgresql://{_ROLE}:{password}@{LOOPBACK}:{port}/postgres"
    connect = partial(psycopg.connect, address, autocommit=True)
    with scratch_folder() as name:
        folder = Path(name)
        account = _hand_over(folder)
        _create_cluster(postgres.with_name("initdb"), folder, password, account)
        with (
            running(command, folder, connect, psycopg.OperationalError, **account) as connection,
            closing(connection),
        ):
            try:
                connection.execute("CREATE EXTENSION vector")
            except psycopg.NotSupportedError as error:
                raise MissingRequirementError(f"{postgres} has no pgvector extension") from error
            yield address


@contextmanager
def open_cursor(address: str, *settings: str) -> Iterator[psycopg.Cursor[Any]]:
    """A session in which each statement is a transaction."""
    with psycopg.connect(address, autocommit=True) as connection:
        register_vector(connection)
        for setting in settings:
            connection.execute(setting)
        with connection.cursor(binary=True) as cursor:
            yield cursor


def _hand_over(folder: Path) -> dict[str, Any]:
    """PostgreSQL refuses to run as root: give the folder to `nobody`, and say how to run as it."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _create_cluster(initdb: Path, folder: Path, password: str, account: dict[str, Any]) -> None:
    # Without a password, any local user could run programs through the server.
    password_file = folder / "password"
    password_file.write_text(password)
    password_file.chmod(0o644)  # Only the server's account can enter the folder.
    command: list[str | Path] = [initdb, "-D", _DATA, "-U", _ROLE, "--pwfile", password_file]
    command += ["--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync"]
    try:
        subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True, **account)
    except OSError as error:
        who = "the user nobody, who stands in for root," if account else "this user"
        raise MissingRequirementError(f"{who} cannot run {initdb}: {error.strerror}") from error
    except subprocess.CalledProcessError as error:
        raise MissingRequirementError(f"{initdb} failed: {error.stderr.strip()}") from error
