"""The commands that correct claims, and follow them to their history and their sources."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from recalld import ConflictError, Ground, Memory, Team
from recalld.cli.fields import ClaimFields, WritingSession
from recalld.cli.groups import with_option_groups
from recalld.cli.listing import (
    SCOPE_HINT,
    claim_facts,
    flags_of,
    print_entry,
    print_memories,
    print_written,
    text_of,
)
from recalld.cli.memories import exit_no_memory
from recalld.cli.options import Id, Judgement, Reader, UsersAndTask
from recalld.cli.output import AsJson, exit_missing, note, print_each, print_result
from recalld.cli.store import Embedding, TeamInStore
from recalld.cli.values import name_option, typed_time


@with_option_groups
def correct(
    *,
    id: Id,
    claim: ClaimFields,
    session: WritingSession = None,
    store: TeamInStore,
    embedding: Embedding,
    as_json: AsJson = False,
) -> None:
    """Write a memory's next version, and print its id.

    It keeps its key, kind, links, shelf life and metadata.
    """
    with store.open_team(embedding) as team, changing(team, id, claim.user):
        print_written(team.correct(id, session=session, **vars(claim)), as_json)


@with_option_groups
def retract(
    *,
    judgement: Judgement,
    outdated: Annotated[bool, typer.Option("--outdated", help="It was true until now.")] = False,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Mark a memory as wrong, and flag what rests on it."""
    with store.open_team() as team, changing(team, judgement.id, judgement.user):
        memory = team.retract(outdated=outdated, **vars(judgement))
    _print_judged(memory, as_json)


@with_option_groups
def verify(
    *,
    judgement: Judgement,
    refuted: Annotated[bool, typer.Option("--refuted", help="It no longer holds.")] = False,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Report a check of a claim, which renews or refutes it."""
    with store.open_team() as team, changing(team, judgement.id, judgement.user):
        memory = team.verify(refuted=refuted, **vars(judgement))
    _print_judged(memory, as_json)


@with_option_groups
def history(
    *,
    id: Annotated[str | None, typer.Argument(metavar="ID", help="Or give --key.")] = None,
    key: Annotated[str | None, name_option("The memory that holds this key.")] = None,
    task: Annotated[str | None, name_option("The key's task, if it has one.")] = None,
    user: Reader = None,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Print every version of a memory, the oldest first."""
    with store.open_team() as team:
        versions = team.history(id, key=key, task=task, user=user)
    if not versions:
        where = f'in task "{task}"' if task else "and no task"
        exit_no_memory(store, f'"{id}"' if id else f'with the key "{key}" {where}', user)
    print_each(versions, print_version, as_json, "")


@with_option_groups
def why(*, id: Id, user: Reader = None, store: TeamInStore, as_json: AsJson = False) -> None:
    """Follow a memory's evidence back to its sources."""
    with store.open_team() as team:
        provenance = team.why(id, user=user)
    if not provenance.grounds:
        exit_no_memory(store, f'"{id}"', user)
    if as_json:
        print_result(provenance, [], as_json)
        return
    for ground in _depth_first(provenance.grounds):
        label = "  " * ground.depth + "- "
        if memory := ground.memory:
            facts = [memory.id, f"v{memory.version}", memory.status, *claim_facts(memory)]
            print_entry(label, text_of(memory), facts, flags_of(memory))
        else:
            print_entry(label, "(missing)", [ground.id])
    if provenance.truncated:
        note("It rests on more than one answer can hold. Ask about one of these.")


@with_option_groups
def due(scope: UsersAndTask, store: TeamInStore, as_json: AsJson = False) -> None:
    """List the claims that are overdue for a check."""
    with store.open_team() as team:
        print_memories(team.due(**vars(scope)), as_json, f"No claims are due. {SCOPE_HINT}")


@with_option_groups
def undermined(scope: UsersAndTask, store: TeamInStore, as_json: AsJson = False) -> None:
    """List the memories that rest on a retracted one."""
    with store.open_team() as team:
        memories = team.undermined(**vars(scope))
    print_memories(memories, as_json, f"No memories are undermined. {SCOPE_HINT}")


@contextmanager
def changing(team: Team, id: str, user: str | None) -> Iterator[None]:
    """A missing memory is one of several conflicts, and the only one whose status is 1."""
    try:
        yield
    except ConflictError as error:
        if not any(version.user == (user or "") for version in team.history(id, user=user)):
            exit_missing(str(error))
        raise


def print_version(memory: Memory, margin: str = "") -> None:
    facts = [memory.status, *claim_facts(memory)]
    if memory.recorded_at != memory.observed_at:
        facts.append(f"recorded={typed_time(memory.recorded_at)}")
    print_entry(f"{margin}v{memory.version}  ", text_of(memory), facts, flags_of(memory))


def _print_judged(memory: Memory, as_json: bool) -> None:
    if memory.status == "current":
        next_check = f" It is next due at {typed_time(memory.due_at)}." if memory.due_at else ""
        line = f'Renewed "{memory.id}".{next_check}'
    else:
        line = f'Retracted "{memory.id}" as {memory.status}.'
    print_result(memory, [line], as_json)


def _depth_first(grounds: list[Ground]) -> Iterator[Ground]:
    """So that each source is printed under the memory that cites it."""
    cited_by: dict[tuple[str, int], list[Ground]] = defaultdict(list)
    for ground in grounds[1:]:
        cited_by[ground.supports, ground.depth - 1].append(ground)
    waiting = grounds[:1]
    while waiting:
        yield (ground := waiting.pop())
        waiting += reversed(cited_by.pop((ground.id, ground.depth), []))
