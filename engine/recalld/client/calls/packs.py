"""Context packs."""

from datetime import datetime
from typing import Any

from recalld.client import messages
from recalld.client.calls import Call, Filter
from recalld.client.messages import build
from recalld.client.packs import BootPack, ContextPack, checked_counter
from recalld.model.deferred import ArrayLike
from recalld.packs.tokens import CountTokens
from recalld.v1 import recalld_pb2 as pb


def context(
    team: str,
    /,
    query: str | None = None,
    *,
    vector: ArrayLike | None = None,
    budget: int | None = None,
    user: str | None = None,
    task: str | None = None,
    agent: str | None = None,
    session: str | None = None,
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
    return _packed(ContextPack, **locals())


def boot(
    team: str,
    /,
    query: str | None = None,
    *,
    vector: ArrayLike | None = None,
    budget: int | None = None,
    user: str | None = None,
    task: str | None = None,
    agent: str | None = None,
    session: str | None = None,
    now: datetime | None = None,
    count_tokens: CountTokens | None = None,
) -> Call[BootPack]:
    """A pack for a session's start: the date, standing memories, the handoff from this agent's
    last session with this user, and at most three related sessions.

    Give `session` once that session has events, so that it is not taken for the last one.
    """
    return _packed(BootPack, boot=True, **locals())


def _packed[Pack: ContextPack](
    kind: type[Pack],
    query: str | None,
    vector: ArrayLike | None,
    now: datetime | None,
    count_tokens: CountTokens | None,
    where: Filter | None = None,
    **fields: Any,
) -> Call[Pack]:
    request = build(
        pb.ContextRequest,
        text=query,
        vector=messages.query_vector(vector),
        where=messages.document("the filter", where),
        now=messages.timestamp("now", now),
        **fields,
    )
    if count_tokens is None:
        return Call("Context", request, kind.of)
    from recalld.packs.packing import pack  # Few clients need this, or its `regex`.

    count = checked_counter(count_tokens)  # It cannot cross the wire, so the packing is done here.
    return Call("GatherContext", request, lambda found: kind.of(pack(found, count)))
