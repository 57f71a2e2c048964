"""The part of a data folder by which its private server is found: a socket, a lock and a log."""

import json
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

_SOCKET_PATH_BYTES = 103  # The limit of macOS. Linux takes 107.


class Holder(NamedTuple):
    """A private server that is starting, serving or leaving."""

    pid: int | None  # None until its starter has signed the lock.
    options: list[str]

    @property
    def way_out(self) -> str:
        return "It leaves when idle" + (f", or at once with: kill {self.pid}" if self.pid else ".")


class PrivateFolder:
    def __init__(self, data: Path) -> None:
        self.data = data
        self.path = data / "private-server"
        self.socket, self.log = self.path / "socket", self.path / "log"
        self._lock = self.path / "lock"

    def make(self) -> None:
        """Whoever reaches the socket owns the store, so only this user may look in."""
        self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.mkdir(mode=0o700, exist_ok=True)
        self.path.chmod(0o700)

    @contextmanager
    def claiming(self) -> Iterator[int | None]:
        """The lock's descriptor, or None if it is taken.

        A process that inherits it holds the lock until it ends, however it ends.
        """
        self.make()
        with self._lock.open("ab") as file:
            if is_ours := _try_lock(file.fileno(), exclusive=True):
                file.truncate(0)
            yield file.fileno() if is_ours else None

    def sign(self, pid: int | None, options: Sequence[str]) -> None:
        self._lock.write_text(json.dumps([pid, options]))

    def holder(self) -> Holder | None:
        try:
            with self._lock.open("rb") as file:
                if _try_lock(file.fileno(), exclusive=False):
                    return None
                return Holder(*json.loads(file.read() or "[null, []]"))
        except FileNotFoundError, NotADirectoryError:
            return None

    def answers(self) -> bool:
        with self.short_socket_path() as path, socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(os.fspath(path)) == 0

    @contextmanager
    def short_socket_path(self) -> Iterator[Path]:
        """A socket can lie at any depth, but the name by which it is reached must be short."""
        if len(os.fsencode(self.socket)) <= _SOCKET_PATH_BYTES:
            yield self.socket
            return
        with TemporaryDirectory(prefix="recalld-") as temporary:
            (link := Path(temporary, "link")).symlink_to(self.path)
            yield link / self.socket.name

    @contextmanager
    def address(self) -> Iterator[str]:
        """For gRPC, until the block ends."""
        with self.short_socket_path() as path:
            yield "unix:" + path.as_uri().removeprefix("file://")


def _try_lock(descriptor: int, *, exclusive: bool) -> bool:
    import fcntl  # Windows lacks it, and the command needs none to reach a server elsewhere.

    try:
        fcntl.flock(descriptor, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
