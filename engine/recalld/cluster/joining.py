"""Putting a cluster's node together."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from recalld.cluster.backing import Backing
from recalld.cluster.duties import Duties
from recalld.cluster.lease import Lease
from recalld.cluster.node import Member
from recalld.cluster.peers import Peers
from recalld.cluster.routing import Router
from recalld.embedding import Embedder
from recalld.model import addresses, limits
from recalld.model.budgets import Budgets
from recalld.model.clock import Clock
from recalld.model.errors import InvalidArgumentError
from recalld.model.tls import Tls

LEASE = 3.0  # Seconds.


@contextmanager
def cluster_service(
    url: str,
    objects: str,
    path: Path,
    embedder: Embedder,
    budgets: Budgets,
    *,
    peer_tls: Tls | None = None,
    lease_seconds: float = LEASE,
    clock: Clock | None = None,
) -> Iterator[Router]:
    """It refuses every call until it has joined."""
    limits.check_range("the lease, in seconds,", lease_seconds, 0.5, 600)
    with ExitStack() as stack:
        backing = stack.enter_context(closing(Backing(url, objects)))
        lease = stack.enter_context(closing(Lease(url, lease_seconds)))
        peers = stack.enter_context(closing(Peers(lease, backing.secret, peer_tls)))
        node = Member(path, embedder, clock or lease.clock, budgets, backing, lease, peers)
        stack.callback(node.close)
        yield Router(node)


def join(service: Router, address: str, name: str | None = None) -> None:
    """Once it listens. `address` is where other nodes and clients reach it."""
    if any(ip.is_unspecified for ip in addresses.resolve(address)) or ":" not in address:
        raise InvalidArgumentError(
            f'other nodes cannot reach this one at "{address}". Give --advertise HOST:PORT.'
        )
    service.node.peers.check_private(address)
    limits.check_name("the node's name", name := name or address)
    service.node.lease.take(name, address, service.node.keys.load)
    Duties(service.node)
