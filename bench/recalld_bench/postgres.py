"""A throwaway PostgreSQL server on loopback."""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import psycopg

from recalld_bench.contender import scratch_folder
from recalld_bench.contenders.servers import LOOPBACK, find_program, free_port, running
from recalld_bench.errors import MissingRequirementError

_ROLE = "bench"
_DATA = "data"


class PostgresServer:
    def __init__(self, folder: Path, settings: Mapping[str, object], password: str) -> None:
        self.folder, self.password, self.port = folder, password, free_port()
        self.program, self._launcher = _find_postgres(), _hand_over(folder)
        self.settings = {"listen_addresses": LOOPBACK, "unix_socket_directories": "", **settings}
        self._running = ExitStack()

    def url(self, database: str = "postgres", ports: Sequence[int] = ()) -> str:
        """`ports` stand in for its own: those of relays, or of it and its standby."""
        hosts = ",".join(f"{LOOPBACK}:{port}" for port in ports or [self.port])
        return f"postgresql://{_ROLE}:{self.password}@{hosts}/{database}"

    def execute(self, statement: str, *values: object) -> list[tuple[Any, ...]]:
        with psycopg.connect(self.url(), autocommit=True) as connection:
            cursor = connection.execute(statement, values or None)
            return [] if cursor.description is None else cursor.fetchall()

    def new_database(self) -> str:
        """Its URL."""
        self.execute(f"CREATE DATABASE {(name := f'd{secrets.token_hex(6)}')}")
        return self.url(name)

    def start(self) -> None:
        command = [*self._launcher, str(self.program), "-D", _DATA, "-p", str(self.port)]
        command += [f"--{setting}={value}" for setting, value in self.settings.items()]
        connect = partial(self.execute, "SELECT")
        self._running.enter_context(
            running(command, self.folder, connect, psycopg.OperationalError)
        )

    def stop(self) -> None:
        self._running.close()

    def crash(self) -> None:
        """With no checkpoint, so that its next start must recover from the write-ahead log."""
        pid = (self.folder / _DATA / "postmaster.pid").read_text().split()[0]
        os.kill(int(pid), signal.SIGQUIT)
        self.stop()

    def follow(self, primary: PostgresServer) -> None:
        """Start as its standby, from a new copy of its data."""
        shutil.rmtree(self.folder / _DATA, ignore_errors=True)
        options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
        self.run("pg_basebackup", "-h", LOOPBACK, "-p", str(primary.port), *options)
        self.start()

    def run(self, tool: str, *options: str) -> None:
        """One of PostgreSQL's that makes its data folder."""
        command = [*self._launcher, str(self.program.with_name(tool)), "-D", _DATA, "-U", _ROLE]
        variables = os.environ | {"PGPASSWORD": self.password}
        try:
            subprocess.run(
                [*command, *options],
                cwd=self.folder,
                env=variables,
                check=True,
                capture_output=True,
                text=True,
            )
        except OSError as error:
            raise MissingRequirementError(f"cannot run {tool}: {error.strerror}") from error
        except subprocess.CalledProcessError as error:
            who = ", run by the user nobody in place of root," if self._launcher else ""
            raise MissingRequirementError(f"{tool}{who} failed: {error.stderr.strip()}") from error


@contextmanager
def throwaway_postgres(settings: Mapping[str, object]) -> Iterator[PostgresServer]:
    with scratch_folder() as name:
        _create_cluster(server := PostgresServer(Path(name), settings, secrets.token_hex()))
        try:
            server.start()
            yield server
        finally:
            server.stop()


@contextmanager
def throwaway_standby(primary: PostgresServer) -> Iterator[PostgresServer]:
    """Whichever of the two is primary acknowledges only what the other has too."""
    with scratch_folder() as name:
        primary.execute("ALTER SYSTEM SET synchronous_standby_names = '*'")
        standby = PostgresServer(Path(name), primary.settings, primary.password)
        try:
            standby.follow(primary)
            primary.execute("SELECT pg_reload_conf()")
            yield standby
        finally:
            standby.stop()


def _find_postgres() -> Path:
    """Debian keeps it off PATH."""
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"))
    if debians and not shutil.which("postgres"):
        return debians[-1]
    return find_program("postgres").resolve()


def _hand_over(folder: Path) -> list[str]:
    """PostgreSQL refuses to run as root: give the folder to `nobody`, and say how to run as it."""
    if os.geteuid() != 0:
        return []
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, user := nobody.pw_uid, group := nobody.pw_gid)
    # Popen's own `user` makes it fork, which gRPC's threads do not always survive.
    return [str(find_program("setpriv")), f"--reuid={user}", f"--regid={group}", "--clear-groups"]


def _create_cluster(server: PostgresServer) -> None:
    # Without a password, any local user could run programs through the server.
    password_file = server.folder / "password"
    password_file.write_text(server.password)
    password_file.chmod(0o644)  # Only the server's account can enter the folder.
    options = ["--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync"]
    server.run("initdb", "--pwfile", password_file.name, *options)
