"""The transports to a cluster: one to each node, and an itinerary for each call."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from recalld.client.attempts import Route
from recalld.client.grpc_async import AsyncGrpcTransport
from recalld.client.grpc_blocking import GrpcTransport
from recalld.client.itinerary import Atlas, Itinerary
from recalld.model.errors import MovedError, OverloadedError
from recalld.model.trips import UNREPEATABLE
from recalld.v1.recalld_pb2 import ListTeamsRequest


class _Nodes[OneNode: (GrpcTransport, AsyncGrpcTransport)]:
    def __init__(self, atlas: Atlas, connect: Callable[[Route], OneNode]) -> None:
        self._atlas = atlas
        self._open: dict[Route, OneNode] = {}
        self._connect: Callable[[Route], OneNode] = connect

    def _to(self, route: Route) -> OneNode:
        return self._open.get(route) or self._open.setdefault(route, self._connect(route))


class ClusterTransport(_Nodes[GrpcTransport]):
    def __init__(self, atlas: Atlas) -> None:
        super().__init__(atlas, GrpcTransport)

    def send(self, method: str, request: Any) -> Any:
        if method in UNREPEATABLE:  # It gets one try, so find a node that is up.
            self.send("ListTeams", ListTeamsRequest())
        itinerary = Itinerary(self._atlas, method, request)
        while True:
            route, trip = itinerary.next_stop()
            try:
                response = self._to(route).send(method, request, trip)
            except (MovedError, OverloadedError) as error:
                time.sleep(itinerary.pause_after(error))
            else:
                itinerary.arrived()
                return response

    def close(self) -> None:
        self._atlas.close()
        for transport in self._open.copy().values():
            transport.close()


class AsyncClusterTransport(_Nodes[AsyncGrpcTransport]):
    def __init__(self, atlas: Atlas) -> None:
        super().__init__(atlas, AsyncGrpcTransport)

    async def send(self, method: str, request: Any) -> Any:
        if method in UNREPEATABLE:  # It gets one try, so find a node that is up.
            await self.send("ListTeams", ListTeamsRequest())
        itinerary = Itinerary(self._atlas, method, request)
        while True:
            route, trip = itinerary.next_stop()
            try:
                response = await self._to(route).send(method, request, trip)
            except (MovedError, OverloadedError) as error:
                await asyncio.sleep(itinerary.pause_after(error))
            else:
                itinerary.arrived()
                return response

    async def close(self) -> None:
        self._atlas.close()
        for transport in self._open.copy().values():
            await transport.close()
