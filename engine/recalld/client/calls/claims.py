"""Correcting claims, settling their conflicts, and following them to their sources."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from google.protobuf.message import Message

from recalld.client import messages
from recalld.client.calls import Call, Pages, request_id
from recalld.client.calls.memories import write
from recalld.client.fields import read
from recalld.client.messages import build
from recalld.client.records import Memory, Source, Written
from recalld.client.results import Provenance, Ruling, Weights
from recalld.model.deferred import ArrayLike
from recalld.v1 import recalld_pb2 as pb


def correct(
    team: str,
    /,
    id: str,
    text: str | None = None,
    *,
    vector: ArrayLike | None = None,
    user: str | None = None,
    agent: str | None = None,
    session: str | None = None,
    source: Source | None = None,
    confidence: float | None = None,
    evidence: Sequence[str] | None = None,
    observed_at: datetime | None = None,
    metadata: Mapping[str, Any] | None = None,
    if_version: int | None = None,
) -> Call[Written]:
    """Write a memory's next version. It keeps its key, kind, links, shelf life and metadata."""
    return write("Correct", **locals())


def retract(
    team: str,
    /,
    id: str,
    reason: str | None = None,
    *,
    user: str | None = None,
    outdated: bool = False,
    if_version: int | None = None,
) -> Call[Memory]:
    """Mark a memory as wrong, or as `outdated`. What rests on it is flagged."""
    return _amend("Retract", pb.RetractRequest, **locals())


def verify(
    team: str,
    /,
    id: str,
    reason: str | None = None,
    *,
    user: str | None = None,
    refuted: bool = False,
    if_version: int | None = None,
) -> Call[Memory]:
    """Report a check of a claim: renew it or, if it is `refuted`, retract it as outdated."""
    return _amend("Verify", pb.VerifyRequest, **locals())


def rule(
    team: str,
    /,
    id: str,
    winner: int,
    reason: str | None = None,
    *,
    user: str | None = None,
    if_version: int | None = None,
) -> Call[Memory]:
    """Settle a conflict in favour of one version, and keep the ruling."""
    return _amend("Rule", pb.RuleRequest, **locals())


def rulings(
    team: str, /, *, user: str | None = None, all_users: bool = False
) -> Call[list[Ruling]]:
    """The rulings on the user's memories and the shared ones, the oldest first."""
    request = build(pb.ListRulingsRequest, team=team, user=user, all_users=all_users)
    return Call("ListRulings", request, lambda found: [read(Ruling, r) for r in found.rulings])


def refit(team: str, /) -> Call[Weights]:
    """Fit the weights that settle conflicts to all of the team's rulings."""
    return Call("Refit", build(pb.TeamRequest, team=team), partial(read, Weights))


def history(
    team: str,
    /,
    id: str | None = None,
    *,
    key: str | None = None,
    task: str | None = None,
    user: str | None = None,
) -> Pages:
    """Every version of an id, or of a key in a task, in the order of their writing."""
    return Pages("History", build(pb.HistoryRequest, **locals()))


def why(team: str, /, id: str, *, user: str | None = None) -> Call[Provenance]:
    """The memory, and all that it rests on through `evidence`."""
    return Call("Why", build(pb.GetRequest, **locals()), partial(read, Provenance))


def conflicts(
    team: str, /, *, user: str | None = None, all_users: bool = False, task: str | None = None
) -> Pages:
    """The memories that have `rivals`."""
    return _only("disputed", **locals())


def due(
    team: str, /, *, user: str | None = None, all_users: bool = False, task: str | None = None
) -> Pages:
    """The perishable claims that are overdue for a check."""
    return _only("due", **locals())


def undermined(
    team: str, /, *, user: str | None = None, all_users: bool = False, task: str | None = None
) -> Pages:
    """The memories that rest on a retracted one."""
    return _only("undermined", **locals())


def _amend(method: str, kind: type[Message], **fields: Any) -> Call[Memory]:
    request = build(kind, request_id=request_id(), **fields)
    return Call(method, request, lambda response: Memory(response.memory))


def _only(only: str, team: str, user: str | None, all_users: bool, task: str | None) -> Pages:
    scope = messages.scope(user, all_users, task, None)
    return Pages("List", build(pb.ListRequest, team=team, scope=scope, only=only))
