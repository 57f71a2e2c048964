"""The async SDK."""

from recalld.client.asynchronous import Client, Team
from recalld.client.grpc_async import AsyncGrpcTransport
from recalld.model.wire import DEFAULT_ADDRESS

__all__ = ["Client", "Team", "connect"]


def connect(address: str = DEFAULT_ADDRESS, *, timeout: float | None = 30.0) -> Client:
    """`recalld.connect`, for `async with`."""
    return Client(AsyncGrpcTransport(address, timeout))
