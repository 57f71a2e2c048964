"""The commands that write memories, and read them by name or by filter."""

from typing import NoReturn

from recalld.cli.fields import MemoryFields
from recalld.cli.groups import with_option_groups
from recalld.cli.listing import print_memories, print_written, text_of
from recalld.cli.options import Id, Reader, ReadScope, WithVectors
from recalld.cli.output import AsJson, exit_missing, fields_of, print_fields, print_result
from recalld.cli.store import Embedding, TeamInStore


@with_option_groups
def remember(
    memory: MemoryFields, store: TeamInStore, embedding: Embedding, as_json: AsJson = False
) -> None:
    """Write a memory, and print its id."""
    arguments = memory.arguments()
    with store.open_team(embedding, create=True) as team:
        print_written(team.remember(**arguments), as_json)


@with_option_groups
def get(*, id: Id, user: Reader = None, store: TeamInStore, as_json: AsJson = False) -> None:
    """Print every field of one memory."""
    with store.open_team() as team:
        memory = team.get(id, user=user)
    if memory is None:
        exit_no_memory(store, f'"{id}"', user)
    rivals = "\n".join(f"v{rival.version}: {text_of(rival)}" for rival in memory.rivals)
    print_fields(fields_of(memory) if as_json else memory.to_dict() | {"rivals": rivals}, as_json)


@with_option_groups
def list_memories(
    scope: ReadScope, store: TeamInStore, with_vectors: WithVectors = False, as_json: AsJson = False
) -> None:
    """Print memories in the order of their first writing."""
    with store.open_team() as team:
        print_memories(team.list(with_vectors=with_vectors, **vars(scope)), as_json)


@with_option_groups
def count(scope: ReadScope, store: TeamInStore, as_json: AsJson = False) -> None:
    """Print how many memories `list` would give."""
    with store.open_team() as team:
        total = team.count(**vars(scope))
    print_result(total, [str(total)], as_json)


def exit_no_memory(store: TeamInStore, which: str, user: str | None) -> NoReturn:
    hint = "" if user else " A private one needs --user."
    exit_missing(f'team "{store.team_name}" has no memory {which}.{hint}')
