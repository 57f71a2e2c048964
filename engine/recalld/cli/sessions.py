"""`recalld session`."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any

import typer

from recalld import ConflictError, Memory, Session, Team
from recalld.cli.fields import EventFields
from recalld.cli.groups import with_option_groups
from recalld.cli.listing import SCOPE_HINT, flags_of, named, print_entry, print_written, text_of
from recalld.cli.options import Users
from recalld.cli.output import (
    AsJson,
    exit_missing,
    members_of,
    print_each,
    print_labelled,
    print_result,
)
from recalld.cli.store import Embedding, TeamInStore
from recalld.cli.values import (
    name_option,
    repeatable_option,
    time_option,
    typed_time,
    vector_option,
)
from recalld.client.records import Event
from recalld.model import limits
from recalld.model.memory import EVENTS

app = typer.Typer(help="Open, append to, read and close sessions.", no_args_is_help=True)

SessionId = Annotated[str, typer.Argument(metavar="SESSION", help="The session's id.")]
User = Annotated[str | None, name_option("The user whose session it is.")]

_EVENT_WIDTH = max(map(len, EVENTS))


@app.command("open")
@with_option_groups
def open_session(
    *,
    id: Annotated[str | None, typer.Argument(metavar="SESSION", help="Default: a new id.")] = None,
    user: User = None,
    agent: Annotated[str | None, name_option("The agent that is at work.")] = None,
    task: Annotated[str | None, name_option("The task that it belongs to.")] = None,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Open a session, unless it is open, and print its id."""
    with store.open_team(create=True) as team:
        session = team.open_session(id, user=user, agent=agent, task=task)
    print_result(session, [session.id], as_json)


@app.command()
@with_option_groups
def append(
    session: SessionId,
    event: Annotated[Event, typer.Argument(metavar="TYPE", help="What it is.")],
    memory: EventFields,
    store: TeamInStore,
    embedding: Embedding,
    as_json: AsJson = False,
) -> None:
    """Add an event to an open session, and print the event's id."""
    with store.open_team(embedding) as team, _changing(team, session, memory.user):
        print_written(team.append(session, event, **memory.arguments()), as_json)


@app.command()
@with_option_groups
def events(
    *,
    session: SessionId,
    user: User = None,
    since: Annotated[datetime | None, time_option("From this time.")] = None,
    until: Annotated[datetime | None, time_option("Before this time.")] = None,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Print a session's events in order."""
    with store.open_team() as team:
        if not (found := team.events(session, user=user, since=since, until=until)):
            _exit_if_missing(team, session, user)
    print_each(found, _print_event, as_json, "No events match.")


@app.command()
@with_option_groups
def close(
    *,
    session: SessionId,
    user: User = None,
    outcome: Annotated[str | None, name_option("A label such as success.")] = None,
    done: Annotated[list[str] | None, repeatable_option("TEXT", "What was done.")] = None,
    decided: Annotated[list[str] | None, repeatable_option("TEXT", "What was decided.")] = None,
    open: Annotated[list[str] | None, repeatable_option("TEXT", "What is still open.")] = None,
    vector: Annotated[Any, vector_option("A vector for the summary, not its embedding.")] = None,
    store: TeamInStore,
    embedding: Embedding,
    as_json: AsJson = False,
) -> None:
    """Close a session. Its summary is the next one's handoff."""
    with store.open_team(embedding) as team, _changing(team, session, user):
        closed = team.close_session(
            session,
            user=user,
            outcome=outcome,
            done=done,
            decided=decided,
            open=open,
            vector=vector,
        )
    left = f"Its summary is {closed.summary_id}." if closed.summary_id else "It left no summary."
    print_result(closed, [f'Closed session "{closed.id}". {left}'], as_json)


@app.command("list")
@with_option_groups
def list_sessions(
    *,
    users: Users,
    agent: Annotated[str | None, name_option("Just this agent's.")] = None,
    limit: Annotated[int | None, typer.Option(help="The most sessions. Default: 100.")] = None,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Print sessions and their summaries, the last opened first."""
    with store.open_team() as team:
        found = team.sessions(agent=agent, limit=limit, **vars(users))
    print_each(found, _print_session, as_json, f"No sessions match. {SCOPE_HINT}")


@contextmanager
def _changing(team: Team, id: str, user: str | None) -> Iterator[None]:
    try:
        yield
    except ConflictError:
        _exit_if_missing(team, id, user)
        raise


def _exit_if_missing(team: Team, id: str, user: str | None) -> None:
    ids = [session.id for session in team.sessions(user=user, limit=limits.PAGE)]
    if id not in ids and len(ids) < limits.PAGE:  # A full list may have left it out.
        hint = f' for user "{user}".' if user else ". A user's needs --user."
        exit_missing(f'team "{team.name}" has no session "{id}"{hint}')


def _print_event(event: Memory) -> None:
    facts = [event.id, typed_time(event.observed_at), *named(event, "agent", "outcome")]
    print_entry(f"{event.event:{_EVENT_WIDTH}}  ", text_of(event), facts, flags_of(event))


def _print_session(session: Session) -> None:
    state = f"closed={typed_time(session.closed_at)}" if session.closed_at else "still open"
    facts = [f"opened={typed_time(session.opened_at)}", state]
    print_entry("- ", session.id, facts + named(session, "user", "agent", "task", "outcome"))
    for part, items in (members_of(session.summary) if session.summary else {}).items():
        for item in items:
            print_labelled(f"  {part}: ", item)
