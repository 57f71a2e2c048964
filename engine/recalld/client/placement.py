"""What the SDK gives back about a cluster."""

from dataclasses import dataclass
from functools import partial

from recalld.client.fields import READERS, read
from recalld.v1 import recalld_pb2 as pb


@dataclass(frozen=True, slots=True)
class ClusterNode:
    name: str
    address: str
    is_live: bool
    is_draining: bool


@dataclass(frozen=True, slots=True)
class Placement:
    team: str
    owner: str
    """A node's name. Empty until the team is next called."""
    replicas: list[str]
    position: int
    snapshot_bytes: int
    log_bytes: int


@dataclass(frozen=True, slots=True)
class Cluster:
    nodes: list[ClusterNode]
    teams: list[Placement]


@dataclass(frozen=True, slots=True)
class Relocation:
    before: Placement
    after: Placement


READERS[pb.ClusterNode] = partial(read, ClusterNode)
READERS[pb.Placement] = partial(read, Placement)
READERS[pb.Relocation] = partial(read, Relocation)
