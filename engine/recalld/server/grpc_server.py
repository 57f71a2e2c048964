"""Serving a store over gRPC, with standard health checks and reflection."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from recalld.model import limits, wire
from recalld.model.errors import UnavailableError
from recalld.server.handlers import STREAMS, Handlers
from recalld.service import Service

_CALL_THREADS = 64
_GRACE = 10.0  # Seconds that calls under way have to finish.
_OPTIONS = [
    ("grpc.so_reuseport", 0),  # Or two servers would silently share a port.
    ("grpc.max_receive_message_length", limits.MESSAGE_BYTES),
    ("grpc.keepalive_time_ms", 60_000),  # Frees the streams of clients that have vanished.
]


@contextmanager
def serving(service: Service, listen: str) -> Iterator[str]:
    """Serve until the block ends, and give the address, with its port if 0 was asked for.

    Importing the service compiles the kernels, so a server that answers at all is warm.
    """
    handlers = Handlers(service)
    with ThreadPoolExecutor(STREAMS + _CALL_THREADS, "recalld-call") as threads:
        server = grpc.server(threads, options=_OPTIONS)
        name, methods = wire.SERVICE.full_name, handlers.by_name()
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(name, methods)])
        status = health.HealthServicer()
        status.set(name, health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(status, server)
        reflection.enable_server_reflection(
            [name, health.SERVICE_NAME, reflection.SERVICE_NAME], server
        )

        host, _, port = listen.rpartition(":")
        try:
            if not host or not port.isdecimal() or int(port) > 65535:
                raise RuntimeError
            address = f"{host}:{server.add_insecure_port(listen)}"
        except RuntimeError:
            raise UnavailableError(
                f'cannot listen on "{listen}": it is in use, or not a HOST:PORT of this machine.'
            ) from None
        server.start()
        try:
            yield address
        finally:
            status.enter_graceful_shutdown()
            stopped = server.stop(_GRACE)
            handlers.end_streams()
            service.node.stop_merging()
            stopped.wait()
