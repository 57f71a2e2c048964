"""The transport to a folder's private server, which the first process that needs it starts."""

import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from recalld.client.attempts import Route
from recalld.client.grpc_blocking import GrpcTransport
from recalld.model import wire
from recalld.model.clock import Deadline
from recalld.model.errors import ConflictError, UnavailableError
from recalld.model.trips import UNREPEATABLE
from recalld.server.process import serve_command, server_environment
from recalld.storage.private import Holder, PrivateFolder

_PATIENCE = 50.0  # Seconds for a start. MCP clients commonly give a call 60.
_POLL = 0.02
_CALL_TIMEOUT = 30.0


class PrivateTransport:
    def __init__(
        self,
        folder: PrivateFolder,
        options: Sequence[str],
        *,
        settings: Sequence[str] = (),
        api_key: str | None = wire.AS_OWNER,
    ) -> None:
        """`options` are those of `serve` that a running server must have too.

        `settings` are those that only a start uses.
        """
        self._folder, self._options, self._settings = folder, options, settings
        self._api_key = api_key
        self._lock = threading.Lock()  # Guards all that follows.
        self._link: tuple[Holder, GrpcTransport] | None = None
        self._opened = ExitStack()

    def send(self, method: str, request: Any) -> Any:
        holder, transport = self._reach()
        try:
            return transport.send(method, request)
        except UnavailableError:
            if self._serving() == holder or method in UNREPEATABLE:
                raise
        # The server has gone. The request keeps its id, so the next one applies it only once.
        with self._lock:
            if self._link == (holder, transport):
                self._link = None
        return self._reach()[1].send(method, request)

    def close(self) -> None:
        self._opened.close()

    def _reach(self) -> tuple[Holder, GrpcTransport]:
        deadline = Deadline.after(_PATIENCE)
        with self._lock:
            if self._link is None or self._link[0] != self._folder.holder():
                self._link = None
                self._opened.close()
                try:
                    holder = self._await_server(deadline)
                except OSError as error:
                    raise UnavailableError(f"cannot use the data folder: {error}") from None
                self._check_options(holder)
                address = self._opened.enter_context(self._folder.address())
                route = Route(address, _CALL_TIMEOUT, self._api_key, tls=False, insecure=False)
                self._link = holder, GrpcTransport(route)
                self._opened.callback(self._link[1].close)
            return self._link

    def _serving(self) -> Holder | None:
        holder = self._folder.holder()
        return holder if holder and self._folder.answers() else None

    def _await_server(self, deadline: Deadline) -> Holder:
        started = None
        while (holder := self._serving()) is None:
            if started is not None and started.returncode:
                raise UnavailableError(f"the store's server did not start: {self._cause(started)}")
            if not deadline.left():
                raise UnavailableError(
                    "the store's server is still starting: its first start compiles kernels."
                )
            if started is None or started.returncode == 0:
                started = self._start()
            time.sleep(_POLL)
        return holder

    def _start(self) -> subprocess.Popen[bytes] | None:
        """None if a server is already starting, or still leaving."""
        folder, options = self._folder, self._options
        with folder.claiming() as lock:
            if lock is None:
                return None
            folder.sign(None, options)  # In case this process ends before it signs again.
            with folder.log.open("ab") as log:
                process = subprocess.Popen(
                    serve_command(folder.data, "--private", *options, *self._settings),
                    env=server_environment(),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    pass_fds=[lock],
                    start_new_session=True,  # It outlives its starter, whose group may be killed.
                )
            folder.sign(process.pid, options)
        threading.Thread(target=process.wait, name="recalld-reaper", daemon=True).start()
        return process

    def _cause(self, failed: subprocess.Popen[bytes]) -> str:
        log = self._folder.log
        if failed.returncode == 2:  # The command's status for an error that it has explained.
            return log.read_text(errors="replace").rpartition("recalld: ")[2].partition("\n")[0]
        return f'it ended with status {failed.returncode}. See "{log}".'

    def _check_options(self, holder: Holder) -> None:
        if holder.options != list(self._options):
            raise ConflictError(
                f'the server of "{self._folder.data}" has another --model, --embed-url or LLM. '
                f"Give all its clients the same. {holder.way_out}"
            )


def find_server(folder: PrivateFolder) -> Holder | None:
    """It starts none, but waits for one that is starting or leaving."""
    deadline = Deadline.after(_PATIENCE)
    while (holder := folder.holder()) and deadline.left() and not folder.answers():
        time.sleep(_POLL)
    return holder
