"""Serving a store over gRPC, with standard health checks and reflection."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from recalld.model import limits, wire
from recalld.model.tls import Tls
from recalld.node.chore import Chore
from recalld.server.exchange import start_with_streams
from recalld.server.gate import STALLED, STALLED_PROBES, Gate
from recalld.server.handlers import Handlers
from recalld.server.listening import binding
from recalld.server.streams import STREAMS, Streams
from recalld.service import Service
from recalld.service.admission import CROWD

# Threads are started as they are needed. Stalled clients and a crowd each have a bound, and the
# rest are for teams that have few calls in flight.
_CALLS = STALLED + STALLED_PROBES + CROWD + 128
_THREADS = _CALLS + STREAMS + 8  # A stream that is refused needs one for a moment.
_GRACE = 10.0  # Seconds that calls under way have to finish.
_OPTIONS = [
    ("grpc.so_reuseport", 0),  # Or two servers would silently share a port.
    ("grpc.max_receive_message_length", limits.MESSAGE_BYTES),
    ("grpc.keepalive_time_ms", 60_000),  # Frees the streams of clients that have vanished.
    ("grpc.http2.min_ping_interval_without_data_ms", 500),  # By which a hung node is noticed.
    ("grpc.server_handshake_timeout_ms", 10_000),
    ("grpc.max_connection_idle_ms", 600_000),
]


@contextmanager
def serving(service: Service, listen: str, tls: Tls | None = None) -> Iterator[str]:
    """Serve until the block ends, and give the address, with its port if 0 was asked for.

    Importing the service compiles the kernels, so a server that answers at all is warm.
    """

    def bind(server: grpc.Server) -> str:
        credentials = tls and _credentials(tls)
        with binding(service, listen, has_tls=tls is not None) as (ip, port):
            target = f"[{ip}]:{port}" if ip.version == 6 else f"{ip}:{port}"
            if credentials:
                port = server.add_secure_port(target, credentials)
            else:
                port = server.add_insecure_port(target)
        return f"{listen.rpartition(':')[0]}:{port}"

    with running(service, Handlers(service), [Gate(service)], bind) as address:
        yield address


@contextmanager
def running(
    service: Service, handlers: Handlers, gates: Sequence[Gate], bind: Callable[[grpc.Server], str]
) -> Iterator[str]:
    """`bind` gives the server its port, and returns the address."""

    name, status = wire.SERVICE.full_name, health.HealthServicer()
    streams = Streams(handlers.answer, gates, service.meter.streams)
    was_ready: bool | None = None

    def keep_watch() -> None:
        nonlocal was_ready
        if (is_ready := service.is_ready()) != was_ready:  # Each setting is sent to all who watch.
            was_ready, states = is_ready, health_pb2.HealthCheckResponse
            for subject in ("", name):
                status.set(subject, states.SERVING if is_ready else states.NOT_SERVING)
        for gate in gates:
            gate.end_overdue()
        streams.end_overdue()

    with ThreadPoolExecutor(_THREADS, "recalld-call") as threads:
        server = grpc.server(
            threads, interceptors=[*gates], options=_OPTIONS, maximum_concurrent_rpcs=_CALLS
        )
        methods = handlers.by_name()
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(name, methods)])
        keep_watch()
        health_pb2_grpc.add_HealthServicer_to_server(status, server)
        reflection.enable_server_reflection(
            [name, health.SERVICE_NAME, reflection.SERVICE_NAME], server
        )

        address = bind(server)
        start_with_streams(server, lambda exchange: threads.submit(streams.serve, exchange))
        watch = Chore("recalld-watch", 1.0, keep_watch)
        try:
            yield address
        finally:
            watch.stop()
            status.enter_graceful_shutdown()
            stopped = server.stop(_GRACE)
            streams.end_all()
            service.node.stop_merging()
            stopped.wait()


def _credentials(tls: Tls) -> grpc.ServerCredentials:
    tls.server_context()  # For its checks.
    ca, key, cert = tls.read()
    assert key is not None and cert is not None
    return grpc.ssl_server_credentials([(key, cert)], ca, require_client_auth=ca is not None)
