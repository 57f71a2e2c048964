"""Prometheus metrics over HTTP. A scrape is a GetStatus call, and needs the same key."""

import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from itertools import accumulate
from socketserver import TCPServer
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from recalld.access.keys import Caller
from recalld.model import errors
from recalld.model.clock import Deadline
from recalld.model.tls import Tls
from recalld.server.listening import binding
from recalld.service import Service
from recalld.v1.recalld_pb2 import Status, StatusRequest

_PATIENCE = 2.0  # Seconds. One thread serves all scrapes, so that they cannot crowd out calls.
_POLL = 0.2
_GAUGES = {
    "keys": "API keys that are not revoked.",
    "teams": "Teams in the store.",
    "teams_in_ram": "Teams whose index is open.",
    "calls_in_flight": "Calls that are admitted and not yet answered.",
    "calls_waiting": "Calls that wait for a turn.",
    "streams": "Open Exchange streams.",
    "merges_due": "Teams that wait for the merger.",
    "erasures_pending": "Teams with erased bytes still on disk.",
}
_COUNTERS = {"merges_done": "Steps of background work.", "merges_failed": "Steps that failed."}
_CACHE_FIGURES = {
    "hits": (CounterMetricFamily, "Look-ups that a cache answered."),
    "misses": (CounterMetricFamily, "Look-ups that it did not."),
    "bytes": (GaugeMetricFamily, "A cache's size."),
    "budget": (GaugeMetricFamily, "The most bytes that it may take."),
}
_REFUSALS: dict[type[Exception], HTTPStatus] = {
    errors.UnauthenticatedError: HTTPStatus.UNAUTHORIZED,
    errors.AccessDeniedError: HTTPStatus.FORBIDDEN,
}


class _Figures(Collector):
    def __init__(self, status: Status) -> None:
        self._status = status

    def collect(self) -> Iterator[Metric]:
        status = self._status
        yield from ProcessCollector(registry=None).collect()
        yield GaugeMetricFamily("recalld_problems", "Of `recalld health`.", len(status.problems))
        for family, figures in ((GaugeMetricFamily, _GAUGES), (CounterMetricFamily, _COUNTERS)):
            for name, meaning in figures.items():
                yield family(f"recalld_{name}", meaning, getattr(status, name))
        tiers = GaugeMetricFamily("recalld_memories", "Of the teams in RAM.", labels=["tier"])
        for tier in status.tiers:
            tiers.add_metric([tier.tier], tier.memories)
        yield tiers
        for name, (kind, meaning) in _CACHE_FIGURES.items():
            caches = kind(f"recalld_cache_{name}", meaning, labels=["cache"])
            for cache in status.caches:
                caches.add_metric([cache.name], getattr(cache, name))
            yield caches
        yield from self._calls()

    def _calls(self) -> Iterator[Metric]:
        times = HistogramMetricFamily("recalld_call_seconds", "In the service.", labels=["call"])
        failures = CounterMetricFamily(
            "recalld_call_failures", "By gRPC status.", labels=["call", "status"]
        )
        for call in self._status.calls:
            buckets = zip([*map(str, call.bounds), "+Inf"], accumulate(call.counts), strict=True)
            times.add_metric([call.call], list(buckets), call.seconds)
            for failure in call.failures:
                failures.add_metric([call.call, failure.status], failure.count)
        yield from (times, failures)


class _Scrape(BaseHTTPRequestHandler):
    timeout = _PATIENCE

    def __init__(self, service: Service, *connection: Any) -> None:
        self._service = service
        super().__init__(*connection)

    def do_GET(self) -> None:
        if self.path.partition("?")[0] != "/metrics":
            return self._answer(HTTPStatus.NOT_FOUND, b"The metrics are at /metrics.\n")
        caller = Caller.showing(self.headers.get("Authorization", ""), self.client_address[0])
        try:
            status = self._service.call(caller, "GetStatus", StatusRequest(), Deadline())
        except errors.RecalldError as error:
            code = _REFUSALS.get(type(error), HTTPStatus.SERVICE_UNAVAILABLE)
            return self._answer(code, f"{error}\n".encode())
        assert isinstance(status, Status)
        return self._answer(HTTPStatus.OK, generate_latest(_Figures(status)))

    def log_message(self, *_: Any) -> None:
        """A request's line could hold anything."""

    def _answer(self, code: HTTPStatus, body: bytes) -> None:
        self.send_response(code)
        self.send_header("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class _Server(TCPServer):
    allow_reuse_address = True

    def __init__(self, service: Service, host: str, port: int) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), partial(_Scrape, service))

    def handle_error(self, *_: Any) -> None:
        """Its client has gone, or failed the handshake. The meter counts a failed call."""


@contextmanager
def serving_metrics(service: Service, listen: str, tls: Tls | None = None) -> Iterator[str]:
    """Serve until the block ends, and give the URL."""
    with binding(service, listen, has_tls=tls is not None) as (ip, port):
        server = _Server(service, str(ip), port)
    with server:
        if tls:
            tls.load_into(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
            context.verify_mode = ssl.CERT_NONE if tls.ca is None else ssl.CERT_REQUIRED
            server.socket = context.wrap_socket(
                server.socket, server_side=True, do_handshake_on_connect=False
            )
        name = "recalld-metrics"
        threading.Thread(target=server.serve_forever, args=[_POLL], name=name, daemon=True).start()
        try:
            host = listen.rpartition(":")[0]
            yield f"http{'s' if tls else ''}://{host}:{server.server_address[1]}/metrics"
        finally:
            server.shutdown()
