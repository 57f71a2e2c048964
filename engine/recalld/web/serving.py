"""Serving HTTP from a thread of its own, beside gRPC."""

import ssl
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Route

from recalld.model.addresses import http_listener
from recalld.model.tls import Tls
from recalld.server.idlers import Idlers
from recalld.server.listening import binding
from recalld.service import Service
from recalld.web.api import calls_route, metrics_route
from recalld.web.connections import Connection
from recalld.web.door import THREADS, Door
from recalld.web.inspector.routes import inspector_routes

_WAITING, _PATIENCE = 256, 30  # Connections that wait for their client, and for how many seconds.
_GRACE = 10  # Seconds that answers under way have to be sent.
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # With none at all, a form's Origin would be "null".
    "Cache-Control": "no-store",  # What is erased must not live on in a browser.
}


@contextmanager
def serving_http(service: Service, listen: str, tls: Tls | None = None) -> Iterator[str]:
    """Serve calls, metrics and the inspector until the block ends, and give the URL."""

    def routes(door: Door) -> list[Route]:
        return [calls_route(door), metrics_route(door), *inspector_routes(door)]

    with _serving(service, listen, tls, routes) as url:
        yield url


@contextmanager
def serving_metrics(service: Service, listen: str, tls: Tls | None = None) -> Iterator[str]:
    """The same, with the metrics alone."""
    with _serving(service, listen, tls, lambda door: [metrics_route(door)]) as url:
        yield f"{url}/metrics"


@contextmanager
def _serving(
    service: Service, listen: str, tls: Tls | None, routes: Callable[[Door], list[Route]]
) -> Iterator[str]:
    context, host = tls.server_context() if tls else None, listen.rpartition(":")[0]
    with binding(service, listen, has_tls=tls is not None) as (ip, port):
        listener = http_listener(ip, port)
    url = f"http{'s' if tls else ''}://{host}:{listener.getsockname()[1]}"
    with (
        listener,
        ThreadPoolExecutor(THREADS, "recalld-http-call") as threads,
        ThreadPoolExecutor(1, "recalld-http") as loop_thread,
    ):
        app = Starlette(routes=routes(Door(service, host, threads)))
        server = uvicorn.Server(_config(app, context))
        running = loop_thread.submit(server.run, [listener])
        try:
            yield url
        finally:
            server.should_exit = True
            running.result()


def _config(app: Starlette, context: ssl.SSLContext | None) -> uvicorn.Config:
    idlers = Idlers(_WAITING, _PATIENCE)
    protocol: Any = partial(Connection, idlers)

    async def end_overdue() -> None:
        idlers.end_overdue()

    return uvicorn.Config(
        app,
        http=protocol,
        loop="asyncio",
        ws="none",
        lifespan="off",
        workers=1,
        ssl_context_factory=(lambda *_: context) if context else None,
        headers=list(_HEADERS.items()),
        server_header=False,
        proxy_headers=False,  # The audit log takes no caller's word for its address.
        log_config=None,
        log_level="error",
        access_log=False,  # A URL can hold a user's name or a filter.
        callback_notify=end_overdue,
        timeout_notify=0,  # Each second.
        timeout_keep_alive=_PATIENCE // 2,  # The next request has the rest for its headers.
        timeout_graceful_shutdown=_GRACE,
    )
