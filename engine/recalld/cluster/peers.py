"""Calls to the other nodes."""

import threading
from typing import Any

from recalld.client.attempts import Route
from recalld.client.grpc_blocking import GrpcTransport
from recalld.cluster.lease import Lease
from recalld.model.addresses import stays_on_this_machine
from recalld.model.clock import Deadline
from recalld.model.errors import InvalidArgumentError, MovedError
from recalld.model.tls import Tls
from recalld.model.trips import OWNER_ONLY, Trip
from recalld.model.variables import INSECURE, is_set
from recalld.v1.recalld_pb2 import FollowRequest, FollowResponse


class Peers:
    def __init__(self, lease: Lease, secret: str, tls: Tls | None) -> None:
        self._lease, self._secret, self._tls = lease, secret, tls or False
        self._insecure = is_set(INSECURE)
        self._transports: dict[str, GrpcTransport] = {}
        self._lock = threading.Lock()

    def check_private(self, address: str) -> None:
        """Calls between nodes carry the cluster's secret, which has an admin's rights."""
        if not (self._tls or self._insecure or stays_on_this_machine(address)):
            raise InvalidArgumentError(
                f'the cluster\'s secret would travel to "{address}" readable. Give every node '
                f"--tls-cert and --tls-key or, on a network that you trust, set {INSECURE}=true."
            )

    def send(self, address: str, method: str, request: Any, trip: Trip) -> Any:
        if address not in self._transports:
            self.check_private(address)
            with self._lock:
                if address not in self._transports:
                    route = Route(address, None, self._secret, self._tls, True, is_one_of_many=True)
                    self._transports[address] = GrpcTransport(route)
        return self._transports[address].send(method, request, trip)

    def have_follow(self, node: str, team: str, deadline: Deadline) -> FollowResponse:
        """Returns once the node has all of the team's log."""
        if not (address := self._lease.addresses.get(node)):
            raise MovedError(f'the node "{node}" is down.')
        request, trip = FollowRequest(team=team), Trip(OWNER_ONLY, deadline)
        notes: FollowResponse = self.send(address, "Follow", request, trip)
        return notes

    def close(self) -> None:
        for transport in self._transports.copy().values():
            transport.close()
