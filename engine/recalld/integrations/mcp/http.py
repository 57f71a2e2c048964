"""Streamable HTTP, and who may use it."""

import logging
import socket
from collections.abc import Callable
from hmac import compare_digest

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from recalld.integrations.mcp.server import MemoryServer
from recalld.model import addresses
from recalld.model.errors import InvalidArgumentError, UnavailableError
from recalld.model.variables import INSECURE, is_set

_PATH = "/mcp"
_GRACE = 10  # Seconds that calls under way have to finish.

log = logging.getLogger(__name__)


def serve_http(
    server: MemoryServer, listen: str, api_key: str | None, ready: Callable[[str], None]
) -> None:
    """Serve until SIGINT or SIGTERM. `ready` is given the URL.

    `api_key` is the one that the server's SDK client has. Each request must show it too, so that
    nobody gains rights by coming this way.
    """
    ip, listener = _bind(listen, has_key=api_key is not None)
    port = listener.getsockname()[1]
    host = f"{listen.rpartition(':')[0]}:{port}"
    hosts = [host, *(f"{name}:{port}" for name in ("localhost", "127.0.0.1", "[::1]"))]
    checks = TransportSecuritySettings(
        allowed_hosts=hosts,
        allowed_origins=[f"http://{each}" for each in hosts],
        validate_host=ip.is_loopback,  # Elsewhere its names are unknown, and the key guards it.
    )
    app: ASGIApp = server.streamable_http_app(
        streamable_http_path=_PATH,
        json_response=True,
        stateless_http=True,
        transport_security=checks,
    )
    if api_key is not None:
        app = _asking_for(api_key.strip(), app)
    config = uvicorn.Config(
        app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=_GRACE
    )
    with listener:
        ready(f"http://{host}{_PATH}")
        uvicorn.Server(config).run([listener])


def _bind(listen: str, *, has_key: bool) -> tuple[addresses.Ip, socket.socket]:
    failure = UnavailableError(addresses.CANNOT_LISTEN.format(listen))
    if not (found := addresses.resolve(listen)):
        raise failure
    if not (ip := found[0]).is_loopback:
        if not has_key:
            raise InvalidArgumentError(
                f'"{listen}" is not a loopback address, so it needs an API key. Make one with '
                "`recalld key create`, and set RECALLD_API_KEY."
            )
        # The SDK refuses to send a key in the clear. An MCP client does not, so this end must.
        if not is_set(INSECURE):
            raise InvalidArgumentError(
                f'"{listen}" is not a loopback address, and MCP has no TLS here, so the key and '
                "memories would cross the network readable. Listen on loopback behind a proxy "
                "with TLS or, on a network that you trust, set RECALLD_INSECURE=true."
            )
        log.warning(addresses.READABLE, listen)
    try:
        return ip, addresses.http_listener(ip, int(listen.rpartition(":")[2]))
    except OSError:
        raise failure from None


def _asking_for(api_key: str, app: ASGIApp) -> ASGIApp:
    refusal = PlainTextResponse(
        "Give the API key, as the header Authorization: Bearer KEY.",
        401,
        {"WWW-Authenticate": "Bearer"},
    )

    def shows_key(scope: Scope) -> bool:
        shown = Headers(scope=scope).get("authorization", "").rpartition(" ")[2]
        return compare_digest(shown.encode(), api_key.encode())

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_allowed = scope["type"] == "lifespan" or shows_key(scope)
        await (app if is_allowed else refusal)(scope, receive, send)

    return guarded
