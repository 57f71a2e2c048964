"""Recalling, and asking why a recall answered as it did."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from recalld.client import messages
from recalld.client.calls import Call, Filter
from recalld.client.fields import read
from recalld.client.messages import build
from recalld.client.records import Decay, Diversity, Hits, Mode, Tier
from recalld.client.results import Trace, Verdict
from recalld.model.deferred import ArrayLike
from recalld.model.errors import InvalidArgumentError
from recalld.model.memory import ANY_LINK
from recalld.v1 import recalld_pb2 as pb

_NO_DECAY = pb.Decay(floor=1.0)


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
    tiers: Sequence[Tier] | None = None,
    decay: Decay | bool = True,
    diversity: Diversity | bool = False,
    now: datetime | None = None,
    as_of: datetime | None = None,
    valid_at: datetime | None = None,
    follow: Sequence[str] | bool = False,
    agent: str | None = None,
    session: str | None = None,
    explain: bool = False,
    recall_target: float | None = None,
    with_vectors: bool = False,
    cache: bool = True,
) -> Call[Hits]:
    """The k memories that score best for a text or a vector, the best first."""
    request = build(
        pb.RecallRequest,
        team=team,
        text=text,
        vector=messages.query_vector(vector),
        k=k,
        mode=mode,
        min_relevance=min_relevance,
        scope=messages.scope(user, all_users, task, where, tiers),
        decay=_decay(decay),
        diversity=_diversity(diversity),
        now=messages.timestamp("now", now),
        recall_target=recall_target,
        with_vectors=with_vectors,
        no_cache=not cache,
    )
    if (
        as_of is not None
        or valid_at is not None
        or follow
        or agent is not None
        or session is not None
        or explain
    ):
        times = {"as_of": as_of, "valid_at": valid_at}
        rare = {name: messages.timestamp(name, time) for name, time in times.items()}
        links = [ANY_LINK] if follow is True else messages.names("follow", follow or None)
        request.MergeFrom(
            build(
                pb.RecallRequest,
                follow=links,
                agent=agent,
                session=session,
                explain=explain,
                **rare,
            )
        )
    return Call("Recall", request, Hits)


def recall_batch(
    team: str, /, queries: Iterable[str | ArrayLike], **options: Any
) -> Call[list[Hits]]:
    """`recall` for each text or vector, with the same options, in one round trip."""
    if isinstance(queries, str):
        raise InvalidArgumentError("recall_batch takes a list of queries, not one string.")
    shared, request = recall(team, **options).request, pb.RecallBatchRequest()
    for query in queries:
        (single := request.requests.add()).CopyFrom(shared)
        if isinstance(query, str):
            single.MergeFrom(build(pb.RecallRequest, text=query))
        else:
            single.vector = messages.query_vector(query) or b""
    return Call("RecallBatch", request, lambda response: list(map(Hits, response.responses)))


def prewarm(
    team: str, /, *, agent: str | None = None, user: str | None = None, task: str | None = None
) -> Call[int]:
    """Get ready for an agent's or a user's first recall. Return how many memories are in RAM."""
    return Call("Prewarm", build(pb.PrewarmRequest, **locals()), lambda done: int(done.memories))


def why_not(team: str, /, id: str, query: str | None = None, **options: Any) -> Call[Verdict]:
    """The stage at which `recall(query, **options)` drops the memory."""
    request = build(pb.WhyNotRequest, id=id, recall=recall(team, query, **options).request)
    return Call("WhyNot", request, partial(read, Verdict))


def trace(
    team: str, /, id: str, *, user: str | None = None, all_users: bool = False
) -> Call[Trace | None]:
    """One of the team's last 1,000 recalls, by its `trace_id` and the user who made it."""
    request = build(pb.GetTraceRequest, team=team, id=id, user=user, all_users=all_users)
    return Call("GetTrace", request, lambda found: Trace.of(found) if found.id else None)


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
