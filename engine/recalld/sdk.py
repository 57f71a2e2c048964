"""The public names, which `import recalld` gives."""

import os
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

import recalld.aio as aio
from recalld.client.attempts import Route
from recalld.client.blocking import Client, Team
from recalld.client.grpc_blocking import GrpcTransport
from recalld.client.itinerary import plan_routes
from recalld.client.many_nodes import ClusterTransport
from recalld.client.operating import Act, ApiKey, CallStats, NewKey, Status
from recalld.client.packs import BootPack, ContextPack, Failure, Omission
from recalld.client.placement import Cluster, ClusterNode, Placement, Relocation
from recalld.client.records import (
    Decay,
    Diversity,
    Explanation,
    Hit,
    Hits,
    Memory,
    Move,
    Verify,
    Written,
)
from recalld.client.reports import (
    Audit,
    Backup,
    Diagnosis,
    Difference,
    Moved,
    Reembedding,
    Resharding,
    Restored,
)
from recalld.client.results import (
    CacheStats,
    ClockJump,
    Ground,
    Health,
    Loaded,
    Provenance,
    Receipt,
    Ruling,
    Session,
    Summary,
    TeamStats,
    Trace,
    Verdict,
    Weights,
)
from recalld.client.upkeep import Compaction, Finding, Policy, Step, Usage
from recalld.embedding import DEFAULT_MODEL, open_embedder
from recalld.model.budgets import Budgets
from recalld.model.clock import clock_from
from recalld.model.errors import (
    AccessDeniedError,
    ConflictError,
    CorruptionError,
    DeadlineExceededError,
    InvalidArgumentError,
    MovedError,
    OverloadedError,
    RecalldError,
    UnauthenticatedError,
    UnavailableError,
)
from recalld.model.tls import Tls
from recalld.model.wire import DEFAULT_ADDRESS

__all__ = [
    "AccessDeniedError",
    "Act",
    "ApiKey",
    "Audit",
    "Backup",
    "BootPack",
    "Budgets",
    "CacheStats",
    "CallStats",
    "Client",
    "ClockJump",
    "Cluster",
    "ClusterNode",
    "Compaction",
    "ConflictError",
    "ContextPack",
    "CorruptionError",
    "DeadlineExceededError",
    "Decay",
    "Diagnosis",
    "Difference",
    "Diversity",
    "Explanation",
    "Failure",
    "Finding",
    "Ground",
    "Health",
    "Hit",
    "Hits",
    "InvalidArgumentError",
    "Loaded",
    "Memory",
    "Move",
    "Moved",
    "MovedError",
    "NewKey",
    "Omission",
    "OverloadedError",
    "Placement",
    "Policy",
    "Provenance",
    "RecalldError",
    "Receipt",
    "Reembedding",
    "Relocation",
    "Resharding",
    "Restored",
    "Ruling",
    "Session",
    "Status",
    "Step",
    "Summary",
    "Team",
    "TeamStats",
    "Tls",
    "Trace",
    "UnauthenticatedError",
    "UnavailableError",
    "Usage",
    "Verdict",
    "Verify",
    "Weights",
    "Written",
    "aio",
    "connect",
    "open",
    "restore",
]


def connect(
    address: str | Sequence[str] = DEFAULT_ADDRESS,
    *,
    timeout: float | None = 30.0,
    api_key: str | None = None,
    tls: Tls | bool = False,
    insecure: bool = False,
) -> Client:
    """A client of `recalld serve`. `timeout` is in seconds for each call, its retries included.

    Given a list of a cluster's nodes, it learns the others and calls whichever suits.
    Without `tls`, an `api_key` is sent to another machine only if `insecure` is set.
    """
    way = plan_routes(address, timeout, api_key, tls, insecure)
    return Client(GrpcTransport(way) if isinstance(way, Route) else ClusterTransport(way))


def open(
    path: str | os.PathLike[str],
    *,
    clock: Callable[[], datetime] | None = None,
    model: str = DEFAULT_MODEL,
    embed_url: str | None = None,
    embed_api_key: str | None = None,
    budgets: Budgets | None = None,
    llm_url: str | None = None,
    llm_model: str | None = None,
    llm_api_key: str | None = None,
) -> Client:
    """The store in a folder, in this process. The folder is made if it is missing."""
    # A program that only connects must not pay for Numba and FAISS.
    from recalld.client.embedded import EmbeddedTransport
    from recalld.distilling.chat import open_chat
    from recalld.service import Service

    embedder = open_embedder(model, url=embed_url, api_key=embed_api_key)
    chat = open_chat(llm_model, llm_url, llm_api_key)
    service = Service.of_store(Path(path), embedder, clock_from(clock), budgets)
    service.node.chat = chat
    return Client(EmbeddedTransport(service))


def restore(
    backup: str | os.PathLike[str],
    data: str | os.PathLike[str],
    *,
    erasures: str | os.PathLike[str] | None = None,
) -> Restored:
    """Check a backup, and make a store of it in a new folder.

    `erasures` is a later erasure ledger, or a store or a backup that holds one. What it names is
    deleted again.
    """
    from recalld.node import restoring

    return Restored(
        *restoring.restore(Path(backup), Path(data), Path(erasures) if erasures else None)
    )
