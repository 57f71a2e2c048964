"""Sessions and their events."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any, get_args

from recalld.client import messages
from recalld.client.calls import Call, Pages, request_id
from recalld.client.calls.memories import list_memories, remember
from recalld.client.fields import read
from recalld.client.messages import build
from recalld.client.records import Event, Tier, Written
from recalld.client.results import Session
from recalld.model.deferred import ArrayLike
from recalld.model.errors import InvalidArgumentError
from recalld.v1 import recalld_pb2 as pb


def open_session(
    team: str,
    /,
    id: str | None = None,
    *,
    user: str | None = None,
    agent: str | None = None,
    task: str | None = None,
) -> Call[Session]:
    """Open a session, or return it if it is open. Its id is generated unless given."""
    session = build(pb.Session, id=id, user=user, agent=agent, task=task)
    request = build(pb.OpenSessionRequest, team=team, session=session, request_id=request_id())
    return Call("OpenSession", request, partial(read, Session))


def append(
    team: str, /, session: str, event: Event, text: str | None = None, **fields: Any
) -> Call[Written]:
    """Add an event to an open session. `fields` are those of `remember`, `user` among them."""
    if not event:
        raise InvalidArgumentError("the event's type is empty.")
    return remember(team, text, session=session, event=event, **fields)


def events(
    team: str,
    /,
    session: str,
    *,
    user: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> Pages:
    """A session's events in the order of their appending: from `since`, and before `until`."""
    where = {"session": session, "user": user or "", "event": {"$exists": True}}
    times = {name: time for name, time in (("$gte", since), ("$lt", until)) if time is not None}
    where |= {"observed_at": times} if times else {}
    return list_memories(team, user=user, where=where, tiers=get_args(Tier))


def close_session(
    team: str,
    /,
    id: str,
    *,
    user: str | None = None,
    outcome: str | None = None,
    done: Sequence[str] | None = None,
    decided: Sequence[str] | None = None,
    open: Sequence[str] | None = None,
    vector: ArrayLike | None = None,
) -> Call[Session]:
    """Close a session. Its summary becomes a memory, and the next session's handoff."""
    parts = {"done": done, "decided": decided, "open": open}
    request = build(
        pb.CloseSessionRequest,
        team=team,
        id=id,
        user=user,
        outcome=outcome,
        summary=build(pb.Summary, **{name: messages.names(name, parts[name]) for name in parts}),
        vector=messages.query_vector(vector),
        request_id=request_id(),
    )
    return Call("CloseSession", request, partial(read, Session))


def sessions(
    team: str,
    /,
    *,
    user: str | None = None,
    all_users: bool = False,
    agent: str | None = None,
    limit: int | None = None,
) -> Call[list[Session]]:
    """A user's sessions, the last opened first. `limit` is 100 unless given."""
    request = build(pb.ListSessionsRequest, **locals())
    return Call("ListSessions", request, lambda found: [read(Session, s) for s in found.sessions])
