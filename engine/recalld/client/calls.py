"""Each verb of the SDK, once: its arguments, its request, and how its response is read.

`blocking.py` and `asynchronous.py` turn these into methods.
"""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from datetime import datetime, timedelta
from typing import Any, Generic, NamedTuple, TypeVar

from numpy.typing import ArrayLike

from recalld.client import messages
from recalld.client.messages import build
from recalld.client.packs import ContextPack, checked_counter
from recalld.client.records import (
    Decay,
    Diversity,
    Hit,
    Kind,
    Memory,
    Mode,
    Source,
    TeamStats,
    Tier,
)
from recalld.model.errors import InvalidArgumentError
from recalld.packs.packing import pack
from recalld.packs.tokens import CountTokens
from recalld.v1 import recalld_pb2 as pb

Result = TypeVar("Result")
Filter = Mapping[str, Any]


class Call(NamedTuple, Generic[Result]):
    method: str
    request: Any
    read: Callable[[Any], Result]


def _request_id() -> str:
    return os.urandom(16).hex()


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
    observed_at: datetime | None = None,
    ttl: timedelta | None = None,
    tier: Tier | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> Call[Memory]:
    """Write a memory, and return it as stored. It is then on disk, and visible to every read."""
    given = {name: value for name, value in locals().items() if value is not None}
    del given["team"]
    for name in given.keys() & messages.CONVERSIONS.keys():
        given[name] = messages.CONVERSIONS[name](name, given[name])
    memory = build(pb.Memory, **given | messages.vector_fields(vector))
    request = build(pb.RememberRequest, team=team, memory=memory, request_id=_request_id())
    return Call("Remember", request, lambda response: Memory(response.memory))


def load(team: str, /, table: Any) -> Call[int]:
    """Write the rows of an Arrow table whose columns are named as `remember`'s arguments.

    Anything that `pyarrow.table` takes will do. A bad row fails the load before it writes.
    """
    from recalld.client.tables import LoadStream  # Arrow takes a tenth of a second to import.

    first = build(pb.LoadRequest, team=team, request_id=_request_id())
    columns = list(inspect.signature(remember).parameters)[1:]
    return Call("Load", LoadStream(first, table, columns), _count)


def recall(
    team: str,
    /,
    text: str | None = None,
    *,
    vector: ArrayLike | None = None,
    k: int = 10,
    mode: Mode | None = None,
    min_relevance: float | None = None,
    user: str | None = None,
    all_users: bool = False,
    task: str | None = None,
    where: Filter | None = None,
    decay: Decay | bool = True,
    diversity: Diversity | bool = False,
    now: datetime | None = None,
    recall_target: float | None = None,
    with_vectors: bool = False,
    cache: bool = True,
) -> Call[list[Hit]]:
    """The k memories that score best for a text or a vector, the best first."""
    request = build(
        pb.RecallRequest,
        team=team,
        text=text,
        vector=_query_vector(vector),
        k=k,
        mode=mode,
        min_relevance=min_relevance,
        scope=messages.scope(user, all_users, task, where),
        decay=_decay(decay),
        diversity=_diversity(diversity),
        now=messages.timestamp("now", now),
        recall_target=recall_target,
        with_vectors=with_vectors,
        no_cache=not cache,
    )
    return Call("Recall", request, _hits)


def recall_batch(
    team: str, /, queries: Iterable[str | ArrayLike], **options: Any
) -> Call[list[list[Hit]]]:
    """`recall` for each text or vector, with the same options, in one round trip."""
    if isinstance(queries, str):
        raise InvalidArgumentError("recall_batch takes a list of queries, not one string.")
    singles = [
        recall(team, query, **options)
        if isinstance(query, str)
        else recall(team, vector=query, **options)
        for query in queries
    ]
    request = pb.RecallBatchRequest(requests=[single.request for single in singles])
    return Call("RecallBatch", request, lambda response: list(map(_hits, response.responses)))


def context(
    team: str,
    /,
    query: str | None = None,
    *,
    vector: ArrayLike | None = None,
    budget: int | None = None,
    user: str | None = None,
    task: str | None = None,
    where: Filter | None = None,
    now: datetime | None = None,
    k: int = 10,
    min_relevance: float | None = None,
    count_tokens: CountTokens | None = None,
) -> Call[ContextPack]:
    """Pinned memories, constraints, preferences and the k best hits, as text for a prompt.

    The whole text is within `budget` tokens (default 1,000), by `count_tokens` or else by a
    cautious estimate. `where` narrows the hits alone.
    """
    request = build(
        pb.ContextRequest,
        team=team,
        text=query,
        vector=_query_vector(vector),
        budget=budget,
        user=user,
        task=task,
        where=messages.document("the filter", where),
        now=messages.timestamp("now", now),
        k=k,
        min_relevance=min_relevance,
    )
    if count_tokens is None:
        return Call("Context", request, ContextPack.read)
    count = checked_counter(count_tokens)  # It cannot cross the wire, so the packing is done here.
    return Call("GatherContext", request, lambda found: ContextPack.read(pack(found, count)))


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
    page_size: int | None = None,
    with_vectors: bool = False,
) -> pb.ListRequest:
    """Iterate over memories in the order of their first writing, fetching pages as needed."""
    scope = messages.scope(user, all_users, task, where)
    return build(
        pb.ListRequest, team=team, scope=scope, page_size=page_size, with_vectors=with_vectors
    )


def page(request: pb.ListRequest) -> Call[list[Memory]]:
    """Reading the response moves the request on; `after` is 0 again at the end."""

    def read(response: pb.ListResponse) -> list[Memory]:
        request.after = response.next
        return list(map(Memory, response.memories))

    return Call("List", request, read)


def count(
    team: str,
    /,
    *,
    user: str | None = None,
    all_users: bool = False,
    task: str | None = None,
    where: Filter | None = None,
) -> Call[int]:
    """How many memories `list` would give."""
    scope = messages.scope(user, all_users, task, where)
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
    request = build(pb.ForgetRequest, team=team, id=id, scope=scope, request_id=_request_id())
    return Call("Forget", request, _count)


def stats(team: str, /) -> Call[TeamStats]:
    """The team's size, model and index."""
    return Call("GetStats", build(pb.TeamRequest, team=team), _stats)


def configure(
    team: str,
    /,
    *,
    shards: int | None = None,
    memory_budget: int | None = None,
    language: str | None = None,
) -> Call[TeamStats]:
    """Set the number of shards, the bytes for vector codes, or the language of the texts."""
    policy = build(pb.Policy, shards=shards, memory_budget=memory_budget, language=language)
    return Call("SetPolicy", build(pb.SetPolicyRequest, team=team, policy=policy), _stats)


def optimize(team: str, /) -> Call[TeamStats]:
    """Return when index building has caught up. Reads are right without it, only slower."""
    return Call("Optimize", build(pb.TeamRequest, team=team), _stats)


def drop(team: str, /) -> Call[bool]:
    """Delete the team and all of its memories. Return whether it existed."""
    return Call("DropTeam", build(pb.TeamRequest, team=team), lambda response: response.existed)


def teams() -> Call[list[str]]:
    return Call("ListTeams", pb.ListTeamsRequest(), lambda response: list(response.teams))


_NO_DECAY = pb.Decay(floor=1.0)


def _query_vector(vector: ArrayLike | None) -> bytes | None:
    return None if vector is None else messages.floats(vector, most_axes=1).tobytes()


def _decay(decay: Decay | bool | None) -> pb.Decay | None:
    if isinstance(decay, Decay):
        half_life = messages.duration("half_life", decay.half_life)
        return build(pb.Decay, half_life=half_life, floor=decay.floor)
    return _NO_DECAY if _switch("decay", decay) is False else None


def _diversity(diversity: Diversity | bool | None) -> pb.Diversity | None:
    if not isinstance(diversity, Diversity):
        return pb.Diversity() if _switch("diversity", diversity) else None
    if diversity.per_session == 0:
        raise InvalidArgumentError("per_session must be at least 1, or None for no cap.")
    mmr, minority, per_session = diversity.mmr, diversity.minority, diversity.per_session
    return build(pb.Diversity, mmr=mmr, minority=minority, per_session=per_session)


def _switch(name: str, value: object) -> bool | None:
    if value is None or isinstance(value, bool):
        return value
    raise InvalidArgumentError(f"{name} must be a recalld.{name.title()} or False, not {value!r}.")


def _hits(response: pb.RecallResponse) -> list[Hit]:
    return list(map(Hit, response.hits))


def _count(response: Any) -> int:
    return int(response.count)


def _stats(response: pb.TeamStats) -> TeamStats:
    return TeamStats(*(getattr(response, field.name) for field in fields(TeamStats)))
