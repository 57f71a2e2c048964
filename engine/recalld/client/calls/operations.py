"""Reshaping a team while it serves, and checking a store."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from recalld.client import messages
from recalld.client.calls import Call, Filter
from recalld.client.fields import read
from recalld.client.messages import build
from recalld.client.reports import Audit, Diagnosis, Moved, Reembedding, Resharding
from recalld.v1 import recalld_pb2 as pb


def reshard(team: str, /, shards: int, *, dry_run: bool = False) -> Call[Resharding]:
    """Return when every row is in its new shard. Reads and writes go on meanwhile."""
    return Call("Reshard", build(pb.ReshardRequest, **locals()), partial(read, Resharding))


def cancel_reshard(team: str, /) -> Call[Resharding]:
    """Go back to the number of shards that an unfinished reshard started from."""
    request = build(pb.ReshardRequest, team=team, cancel=True)
    return Call("Reshard", request, partial(read, Resharding))


def split(team: str, /, into: str, *, where: Filter) -> Call[Moved]:
    """Move every user's memories that match the filter to another team, with their history."""
    request = build(
        pb.SplitRequest, team=team, into=into, where=messages.document("the filter", where)
    )
    return Call("Split", request, partial(read, Moved))


def reembed(
    team: str,
    /,
    action: Literal["status", "start", "compare", "switch", "rollback", "commit"] = "status",
    *,
    model: str | None = None,
    url: str | None = None,
    queries: Sequence[str] | None = None,
) -> Call[Reembedding]:
    """One step to another model. `start` takes `model`, and `compare` may take `queries`."""
    messages.names("queries", queries)
    return Call("Reembed", build(pb.ReembedRequest, **locals()), partial(read, Reembedding))


def audit(team: str, /, *, dry_run: bool = False) -> Call[Audit]:
    """Measure recall on the team's recent queries. If it is short, search further from now on."""
    return Call("AuditRecall", build(pb.AuditRequest, **locals()), partial(read, Audit))


def doctor(team: str | None = None, *, rebuild: bool = False) -> Call[Diagnosis]:
    """Check all that is stored, and rebuild what is derived."""
    return Call("Doctor", build(pb.DoctorRequest, **locals()), partial(read, Diagnosis))
