"""The async SDK."""

from collections.abc import Sequence

from recalld.client.asynchronous import Client, Team
from recalld.client.attempts import Route
from recalld.client.grpc_async import AsyncGrpcTransport
from recalld.client.itinerary import plan_routes
from recalld.client.many_nodes import AsyncClusterTransport
from recalld.model.tls import Tls
from recalld.model.wire import DEFAULT_ADDRESS

__all__ = ["Client", "Team", "connect"]


def connect(
    address: str | Sequence[str] = DEFAULT_ADDRESS,
    *,
    timeout: float | None = 30.0,
    api_key: str | None = None,
    tls: Tls | bool = False,
    insecure: bool = False,
) -> Client:
    """`recalld.connect`, for `async with`."""
    way = plan_routes(address, timeout, api_key, tls, insecure)
    return Client(AsyncGrpcTransport(way) if isinstance(way, Route) else AsyncClusterTransport(way))
