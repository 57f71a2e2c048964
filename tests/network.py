"""A server on a loopback port, the ways to call it, and a connection that can be cut."""

import asyncio
import inspect
import socket
import threading
from contextlib import ExitStack, contextmanager, suppress

import grpc
import httpx

import recalld
from recalld.client.attempts import CHANNEL_OPTIONS
from recalld.embedding import open_embedder
from recalld.model import wire
from recalld.model.clock import clock_from
from recalld.server.grpc_server import serving
from recalld.service import Service
from recalld.v1.recalld_pb2 import ApiKey
from recalld.web.serving import serving_http
from tests.harness import PATIENCE, Clock


class Server:
    """A real gRPC server in this process, where a test can hold up its calls."""

    def __init__(self, folder):
        self._folder = folder
        self.start()

    def start(self):
        with ExitStack() as stack:
            self.service = Service.of_store(self._folder, open_embedder(), clock_from(Clock()))
            stack.callback(self.service.node.close)
            self.address = stack.enter_context(serving(self.service, "127.0.0.1:0"))
            self.stop = stack.pop_all().close

    def new_key(self, **rights):
        """Its secret."""
        return self.service.node.keys.create(ApiKey(**rights)).secret

    def restart(self):
        self.stop()
        self.start()


def bearing(secret):
    return ((wire.AUTHORIZATION, f"Bearer {secret}"),)


@contextmanager
def web_client(server):
    """Opens the server's HTTP door too, and gives a client of it."""
    with (
        serving_http(server.service, "127.0.0.1:0") as url,
        httpx.Client(base_url=url, trust_env=False, timeout=PATIENCE) as client,
    ):
        yield client


class Stub:
    """Plain gRPC calls with no SDK and no retries, as another language makes them."""

    def __init__(self, address):
        self.channel = grpc.insecure_channel(address, CHANNEL_OPTIONS)
        for method in wire.SERVICE.methods:
            path, request, response, _ = wire.METHODS[method.name]
            sides = (method.client_streaming, method.server_streaming)
            shape = "_".join("stream" if streams else "unary" for streams in sides)
            call = getattr(self.channel, shape)
            setattr(self, method.name, call(path, request.SerializeToString, response.FromString))

    def close(self):
        self.channel.close()


class Awaited:
    """An async client or team, whose calls run on an event loop and are waited for."""

    def __init__(self, target, loop):
        self._target, self._loop = target, loop

    def __getattr__(self, name):
        def call(*args, **kwargs):
            outcome = _finish(getattr(self._target, name)(*args, **kwargs))
            return asyncio.run_coroutine_threadsafe(outcome, self._loop).result(PATIENCE)

        return call

    def team(self, name):
        return Awaited(self._target.team(name), self._loop)


async def _finish(started):
    return [item async for item in started] if inspect.isasyncgen(started) else await started


@contextmanager
def connect_async(address, **options):
    """`recalld.aio.connect`, behind the blocking client's face so that one test serves both."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    client = Awaited(recalld.aio.connect(address, **options), loop)
    try:
        yield client
    finally:
        client.close()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


CONNECT = {"grpc": recalld.connect, "async-grpc": connect_async}


class Relay:
    """A fixed address that leads to a server, wherever that listens now."""

    def __init__(self, server):
        self._server = server
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._ends = []
        self._passage = threading.Lock()  # Held to add to `_ends`, and while severed.
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    @contextmanager
    def severed(self):
        """Cut every connection. New ones wait until the block ends."""
        with self._passage:
            while self._ends:
                _hang_up(self._ends.pop())
            yield

    def close(self):
        with self.severed():
            _hang_up(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                with self._passage:
                    far = socket.create_connection(self._server.address.split(":"))
                    self._ends += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=_forward, args=ends, daemon=True).start()


def _forward(source, sink):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


def _hang_up(end):
    with end, suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
