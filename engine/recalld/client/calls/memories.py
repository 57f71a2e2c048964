"""Writing, reading and deleting memories."""

import inspect
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from recalld.client import messages
from recalld.client.calls import Call, Filter, Pages, request_id
from recalld.client.fields import read
from recalld.client.messages import build
from recalld.client.records import (
    Event,
    Kind,
    Memory,
    Source,
    Tier,
    Verify,
    Written,
)
from recalld.client.results import (
    Loaded,
    Receipt,
)
from recalld.model.deferred import ArrayLike
from recalld.model.errors import InvalidArgumentError
from recalld.v1 import recalld_pb2 as pb


def remember(
    team: str,
    /,
    text: str | None = None,
    *,
    vector: ArrayLike | None = None,
    id: str | None = None,
    user: str | None = None,
    task: str | None = None,
    agent: str | None = None,
    session: str | None = None,
    key: str | None = None,
    kind: Kind | None = None,
    source: Source | None = None,
    confidence: float | None = None,
    importance: int | None = None,
    outcome: str | None = None,
    pinned: bool = False,
    evidence: Sequence[str] | None = None,
    entities: Sequence[str] | None = None,
    relations: Mapping[str, str | Sequence[str]] | None = None,
    event: Event | None = None,
    observed_at: datetime | None = None,
    ttl: timedelta | None = None,
    verify: Verify | None = None,
    tier: Tier | None = None,
    metadata: Mapping[str, Any] | None = None,
    if_version: int | None = None,
) -> Call[Written]:
    """Write a memory, and return it as stored. It is then on disk, and visible to every read."""
    return write("Remember", **locals())


FIELDS = tuple(inspect.signature(remember).parameters)[1:-1]  # Those that a writer can set.


def write(
    method: str, team: str, vector: ArrayLike | None, if_version: int | None, **fields: Any
) -> Call[Written]:
    memory = messages.memory(vector, **fields)
    request = build(
        pb.RememberRequest, team=team, memory=memory, if_version=if_version, request_id=request_id()
    )
    return Call(method, request, Written)


def load(team: str, /, table: Any) -> Call[int]:
    """Write the rows of an Arrow table whose columns are named as `remember`'s arguments.

    Anything that `pyarrow.table` takes will do. A bad row fails the load before it writes.
    """
    return Call("Load", _stream(table, FIELDS, team=team), _count)


def load_new(team: str, /, table: Any) -> Call[Loaded]:
    """As `load`, but leave out each row whose id or key the team has. Each row needs an id.

    A row with a `version` of n is written unless its id has had n versions.
    """
    stream = _stream(table, (*FIELDS, "version"), team=team, only_new=True)
    return Call("Load", stream, partial(read, Loaded))


def _stream(table: Any, columns: Sequence[str], **first: Any) -> Any:
    from recalld.client.tables import LoadStream  # Arrow takes a tenth of a second to import.

    return LoadStream(build(pb.LoadRequest, request_id=request_id(), **first), table, columns)


def get(team: str, /, id: str, *, user: str | None = None) -> Call[Memory | None]:
    """The user's memory of that id, else the shared one, else None."""
    request = build(pb.GetRequest, team=team, id=id, user=user)
    return Call("Get", request, lambda r: Memory(r.memory) if r.HasField("memory") else None)


def list_memories(
    team: str,
    /,
    *,
    user: str | None = None,
    all_users: bool = False,
    task: str | None = None,
    where: Filter | None = None,
    tiers: Sequence[Tier] | None = None,
    page_size: int | None = None,
    with_vectors: bool = False,
    distinct: str | None = None,
) -> Pages:
    """Iterate over memories in the order of their first writing, fetching pages as needed.

    With `distinct`, a field or a metadata path: one memory for each string that it holds, in order.
    """
    scope = messages.scope(user, all_users, task, where, tiers)
    request = build(
        pb.ListRequest,
        team=team,
        scope=scope,
        page_size=page_size,
        with_vectors=with_vectors,
        distinct=distinct,
    )
    return Pages("List", request)


def count(
    team: str,
    /,
    *,
    user: str | None = None,
    all_users: bool = False,
    task: str | None = None,
    where: Filter | None = None,
    tiers: Sequence[Tier] | None = None,
) -> Call[int]:
    """How many memories `list` would give."""
    scope = messages.scope(user, all_users, task, where, tiers)
    return Call("Count", build(pb.CountRequest, team=team, scope=scope), _count)


def forget(
    team: str,
    /,
    id: str | None = None,
    *,
    user: str | None = None,
    all_users: bool = False,
    task: str | None = None,
    where: Filter | None = None,
) -> Call[int]:
    """Delete by id or by filter, in just the scope that is named. Return how many went."""
    if id == "":
        raise InvalidArgumentError("the id is empty.")
    scope = messages.scope(user, all_users, task, where)
    request = build(pb.ForgetRequest, team=team, id=id, scope=scope, request_id=request_id())
    return Call("Forget", request, _count)


def erase(
    team: str,
    /,
    *,
    user: str | None = None,
    all_users: bool = False,
    task: str | None = None,
    where: Filter | None = None,
) -> Call[Receipt]:
    """Delete all that is a user's, or what matches a filter, and remove its bytes from disk."""
    scope = messages.scope(user, all_users, task, where)
    request = build(pb.EraseRequest, team=team, scope=scope, request_id=request_id())
    return Call("Erase", request, partial(read, Receipt))


def prolong(team: str, /, ids: Sequence[str], *, user: str | None = None) -> Call[int]:
    """Start the ttl of those that are live again. Return how many were extended."""
    request = build(pb.ProlongRequest, team=team, ids=messages.names("ids", ids), user=user)
    return Call("Prolong", request, _count)


def once(team: str, /, key: str, *, user: str | None = None) -> Call[bool]:
    """True for exactly one call with this user and key, ever. It is on disk before it returns."""
    request = build(pb.OnceRequest, team=team, key=key, user=user, request_id=request_id())
    return Call("Once", request, lambda response: response.first)


def _count(response: Any) -> int:
    return int(response.count)
