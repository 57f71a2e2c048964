"""The commands that compact a team, move memories in and out of its archive, and track use."""

from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from recalld import Compaction, Step
from recalld.cli.claims import changing
from recalld.cli.groups import with_option_groups
from recalld.cli.listing import SCOPE_HINT, named, print_memories
from recalld.cli.memories import exit_no_memory
from recalld.cli.options import Id, IdOrFilter, Reader, Scope, Users
from recalld.cli.output import AsJson, counted, members_of, note, print_fields, print_result
from recalld.cli.policies import LifecycleOptions
from recalld.cli.recalls import TraceId, exit_no_trace
from recalld.cli.store import Embedding, Llm, TeamInStore, existing_team
from recalld.cli.values import name_option, repeatable_option

_SHOWN = 20  # Steps for each reason.


@with_option_groups
def compact(
    *,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what it would do.")] = False,
    lifecycle: LifecycleOptions,
    store: TeamInStore,
    embedding: Embedding,
    endpoint: Llm,
    as_json: AsJson = False,
) -> None:
    """Run a lifecycle pass now, and print what moved and why.

    Settings hold for this pass alone. The status is 1 if a stage could not be finished.
    """
    with store.open(embedding, endpoint) as client:
        team = existing_team(client, store.team_name)
        done = team.compact(dry_run=dry_run, **lifecycle.settings())
    print_result(done, _told(done, dry_run), as_json)
    if done.failures:
        raise typer.Exit(1)


@with_option_groups
def archive(
    *, id: IdOrFilter = None, scope: Scope, store: TeamInStore, as_json: AsJson = False
) -> None:
    """Take memories out of the live index, by id or by filter."""
    with store.open_team() as team:
        total = team.archive(id, **vars(scope))
    _print_moved("Archived", total, as_json)


@with_option_groups
def unarchive(
    *,
    id: Annotated[
        str | None, typer.Argument(metavar="ID", help="Default: all in the scope.")
    ] = None,
    reason: Annotated[
        Literal["idle", "duplicate", "pruned", "asked"] | None,
        typer.Option(help="Only those that were archived for this."),
    ] = None,
    scope: Scope,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Bring memories back from the archive."""
    with store.open_team() as team:
        total = team.unarchive(id, reason=reason, **vars(scope))
    _print_moved("Restored", total, as_json)


@with_option_groups
def feedback(
    *,
    trace: TraceId,
    used: Annotated[list[str], repeatable_option("ID", "A memory that the agent used.")],
    failed: Annotated[bool, typer.Option("--failed", help="Its task then failed.")] = False,
    users: Users,
    store: TeamInStore,
    embedding: Embedding,
    as_json: AsJson = False,
) -> None:
    """Say which memories of a recall were used."""
    with store.open_team(embedding) as team:
        if not team.feedback(trace, used=used, success=not failed, **vars(users)):
            exit_no_trace(store, trace)
    print_result(True, ["Noted."], as_json)


@with_option_groups
def usage(*, id: Id, user: Reader = None, store: TeamInStore, as_json: AsJson = False) -> None:
    """Print a memory's use, and the importance it has earned."""
    with store.open_team() as team:
        found = team.usage(id, user=user)
    if found is None:
        exit_no_memory(store, f'"{id}"', user)
    print_fields(members_of(found), as_json)


@with_option_groups
def topics(users: Users, store: TeamInStore, as_json: AsJson = False) -> None:
    """List the topics that passes have made."""
    if_none = f"There are no topics. `recalld compact --topics` makes them. {SCOPE_HINT}"
    with store.open_team() as team:
        print_memories(team.topics(**vars(users)), as_json, if_none)


@with_option_groups
def publish(
    *,
    id: Annotated[str, typer.Argument(metavar="ID", help="The topic's id.")],
    to: Annotated[str, name_option("The team that gets the copy.")],
    user: Reader = None,
    store: TeamInStore,
    embedding: Embedding,
    as_json: AsJson = False,
) -> None:
    """Copy a topic to another team, and print the copy's id.

    Every user of that team can read it, and an erasure here does not reach it.
    """
    with store.open_team(embedding) as team, changing(team, id, user):
        written = team.publish(id, to=to, user=user)
    print_result(written, [written.id], as_json)


def _print_moved(verb: str, total: int, as_json: bool) -> None:
    print_result(total, [f"{verb} {counted(total, 'memory', 'memories')}."], as_json)
    if not (total or as_json):
        note(SCOPE_HINT)


def _told(done: Compaction, dry_run: bool) -> Iterator[str]:
    for reason, count in sorted(done.counts.items()):
        yield f"{reason}: {count:,}"
        steps = [step for step in done.steps if step.reason == reason][:_SHOWN]
        yield from map(_step_line, steps)
        if count > len(steps):
            yield f"  and {count - len(steps):,} more"
    yield from (f"Not finished: {failure}" for failure in done.failures)
    if not (total := sum(done.counts.values())):
        yield "Nothing was done." if done.failures and not dry_run else "There is nothing to do."
    elif dry_run:
        yield f"It would take {counted(total, 'step', 'steps')}. Nothing was changed."
    else:
        yield f"It took {counted(total, 'step', 'steps')}."


def _step_line(step: Step) -> str:
    # What an LLM would write has no id or tier yet.
    place = f"{step.source} -> {step.target}" if step.source else step.target
    return "  ".join(["", *filter(None, [step.id, *named(step, "user"), place, step.detail])])
